"""Which samples to ask about: those whose answers remove the most variance over the batch (Cohn, 1996)."""

from itertools import product

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.analyte import AnalyteFit
from driftnose.methods.amounts.regressor import by_class

DISCOUNT = 0.25  # a row's variance counts less the larger it is, since the aim is the mean error and not its square


class _Uncertainty:
    """One analyte's uncertainty at the pool's rows and then at more rows ``X``.

    ``root @ root.T`` is the covariance among the rows of a class. What one class says of another is left out.
    """

    def __init__(self, fit: AnalyteFit, X: Floats, classes: Ints) -> None:
        basis, functions = fit.prior.basis, fit.prior.pool
        if len(X):
            functions = np.vstack([functions, basis(basis.standardise(X), classes[len(functions) :])])
        self.classes, self.noise = classes, fit.posterior.noise
        self.rows = {code: np.flatnonzero(rows) for code, rows in by_class(classes)}
        self.roots = {code: functions[rows] @ fit.posterior.roots[code] for code, rows in self.rows.items()}
        self.variances, self.removed, self.changed = np.empty(len(classes)), np.empty(len(classes)), set(self.rows)

    def gains(self) -> Floats:
        """The share of the mean error that each row's answer would remove."""
        while self.changed:
            code = self.changed.pop()
            root, rows = self.roots[code], self.rows[code]
            variances = self.variances[rows] = np.vecdot(root, root) + self.noise[code]
            weighted = root * variances[:, None] ** (-DISCOUNT / 2)
            self.removed[rows] = np.vecdot(root @ (weighted.T @ weighted), root) / variances
        return 1 - np.sqrt(np.maximum(1 - self.removed / (self.variances ** (1 - DISCOUNT)).sum(), 0))

    def answer(self, row: int) -> None:
        """Take the row as answered. How much that removes does not depend on the answer."""
        code = int(self.classes[row])
        root, noise = self.roots[code], self.noise[code]
        told = root[np.searchsorted(self.rows[code], row)]
        variance = told @ told + noise
        root -= np.outer(root @ told, told / (variance + np.sqrt(variance * noise)))
        self.changed.add(code)


def most_informative(
    fits: list[AnalyteFit], X: Floats, classes: Ints, candidates: Ints, pending: Ints, n: int
) -> tuple[Ints, Floats]:
    """Pick ``n`` candidates, one after another, to serve all analytes. The ``pending`` will be answered anyway.

    ``classes`` and all positions cover the pool's rows and then more rows ``X``.
    Returns places in ``candidates``, and the share of the expected error that each one removes.
    """
    analytes, answered = [_Uncertainty(fit, X, classes) for fit in fits], pending
    picks, gains = np.empty(n, np.intp), np.empty(n)
    for step in range(n):
        for analyte, row in product(analytes, answered):
            analyte.answer(row)
        gain = np.mean([analyte.gains()[candidates] for analyte in analytes], axis=0)
        gain[picks[:step]] = -1
        picks[step], gains[step] = gain.argmax(), gain.max()
        answered = candidates[picks[step : step + 1]]
    return picks, gains
