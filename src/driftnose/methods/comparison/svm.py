"""An RBF support vector machine, fitted by scikit-learn and evaluated by matrix products, which is much faster."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.svm import SVC

from driftnose.arrays import Floats, Ints, in_blocks
from driftnose.methods.comparison.classifiers import fit_quietly, rank_first
from driftnose.methods.comparison.kernels import BLOCK_CELLS, gaussian
from driftnose.methods.numerics import squared_distances


@dataclass(frozen=True)
class OneVsOne:
    """The one-against-one machines of a fitted ``SVC``, in LIBSVM's layout."""

    support: Ints
    bounds: Ints
    coefficients: Floats
    intercepts: Floats

    @classmethod
    def of(cls, svc: SVC) -> Self:
        sign = -1 if len(svc.classes_) == 2 else 1  # scikit-learn turns LIBSVM's signs round for two classes
        return cls(svc.support_, np.r_[0, svc.n_support_.cumsum()], sign * svc.dual_coef_, sign * svc.intercept_)

    def margins(self, kernel: Floats) -> Floats:
        """From the kernel of shape (n_support, n_rows), how far class i beats class j: shape (K, K, n_rows)."""
        shares = np.stack([self.coefficients[:, a:b] @ kernel[a:b] for a, b in pairwise(self.bounds)])
        i, j = np.triu_indices(len(shares), 1)
        margins = np.zeros((len(shares), len(shares), kernel.shape[1]))
        margins[i, j] = shares[i, j - 1] + shares[j, i] + self.intercepts[:, None]
        margins[j, i] = -margins[i, j]
        return margins


def vote(margins: Floats) -> Ints:
    """The class that wins most pairs, as in ``SVC.predict``: a drawn pair goes to the later, a drawn vote the first."""
    later = np.tri(len(margins), k=-1, dtype=bool)[:, :, None]
    return np.where(later, margins >= 0, margins > 0).sum(axis=1).argmax(axis=0)


class SupportVectorMachine:
    """Predicts as ``SVC`` does. Its probabilities rank the classes by their margins, and are not calibrated."""

    def __init__(self, X: Floats, y: Ints, C: float, gamma: float, max_iter: int) -> None:
        self.machines = OneVsOne.of(fit_quietly(SVC(C=C, gamma=gamma, max_iter=max_iter, random_state=0), X, y))
        self.vectors, self.gamma = X[self.machines.support], gamma

    def __call__(self, X: Floats) -> Floats:
        cells_a_row = max(len(self.vectors), len(self.machines.bounds) ** 2)
        return in_blocks(self._probabilities, X, max(1, 4 * BLOCK_CELLS // cells_a_row))

    def _probabilities(self, X: Floats) -> Floats:
        margins = self.machines.margins(gaussian(squared_distances(self.vectors, X), self.gamma))
        return rank_first(softmax(log_expit(2 * margins).sum(axis=1).T, axis=1), vote(margins))
