"""Which samples to ask about: those whose answers remove the most variance over the batch (Cohn, 1996)."""

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.amounts.analyte import AnalyteFit
from driftnose.methods.amounts.regressor import by_class

DISCOUNT = 0.25  # a row's variance counts less the larger it is, since the aim is the mean error and not its square


class _Uncertainty:
    """One analyte's uncertainty at some rows: ``root @ root.T`` is the covariance among the rows of a class."""

    def __init__(self, fit: AnalyteFit, X: Floats, classes: Ints) -> None:
        basis, self.classes, self.noise = fit.prior.basis, classes, fit.posterior.noise[classes]
        self.root = basis(basis.standardise(X), classes)
        self.variances, self.removed = np.empty(len(X)), np.empty(len(X))
        for code, rows in by_class(classes):
            self.root[rows] = self.root[rows] @ fit.posterior.roots[code]
            self._update(rows)

    def gains(self) -> Floats:
        """The share of the mean error that each row's answer would remove."""
        return 1 - np.sqrt(np.maximum(1 - self.removed / (self.variances ** (1 - DISCOUNT)).sum(), 0))

    def answer(self, row: int) -> None:
        """Take the row as answered. How much that removes does not depend on the answer."""
        rows, told, variance = self.classes == self.classes[row], self.root[row].copy(), self.variances[row]
        self.root[rows] -= np.outer(self.root[rows] @ told, told / (variance + np.sqrt(variance * self.noise[row])))
        self._update(rows)

    def _update(self, rows: Bools) -> None:
        root = self.root[rows]
        variances = self.variances[rows] = np.vecdot(root, root) + self.noise[rows]
        self.removed[rows] = np.vecdot(root @ (root.T / variances**DISCOUNT @ root), root) / variances


def most_informative(fits: list[AnalyteFit], X: Floats, classes: Ints, pending: int, n: int) -> tuple[Ints, Floats]:
    """Pick ``n`` rows, one after another, to serve all analytes.

    The first ``pending`` rows will be answered anyway. The others are the candidates, and stand for the batch too.
    Returns positions in ``X``, and the share of the expected error that each one removes.
    """
    analytes = [_Uncertainty(fit, X, classes) for fit in fits]
    picks, gains = list(range(pending)), []
    answered = 0
    for _ in range(n):
        for row in picks[answered:]:
            for analyte in analytes:
                analyte.answer(row)
        answered = len(picks)
        gain = np.mean([analyte.gains() for analyte in analytes], axis=0)
        gain[picks] = -1
        picks.append(int(gain.argmax()))
        gains.append(gain[picks[-1]])
    return np.array(picks[pending:], np.intp), np.array(gains)
