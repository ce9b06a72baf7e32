"""Multinomial logistic regression, in about a millisecond. Importing scikit-learn alone takes most of a second."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.numerics import inverse_root, principal_axes, softmax
from driftnose.methods.pattern import MAX_DIMENSIONS

INTERCEPT = 3.0  # the value of the constant column: the larger, the less the intercepts are penalised


@dataclass(frozen=True)
class Logistic:
    """Coefficients of shape (n_features, n_classes), and an intercept for each class."""

    coefficients: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, X: Floats, Y: Floats, weights: Floats, penalty: float, steps: int) -> Logistic:
        """Fit standardised float32 rows to one-hot classes, with a ridge ``penalty`` on the mean loss.

        Each step is Newton's with a fixed bound in place of the Hessian, which is therefore inverted only once,
        and with Nesterov's momentum.
        """
        axes = principal_axes(X, MAX_DIMENSIONS)
        A = np.hstack([X if axes is None else X @ axes, np.full((len(X), 1), INTERCEPT, X.dtype)])
        weighted = A * (weights / weights.sum())[:, None]
        root = inverse_root(weighted.T @ A / 4, penalty)
        step, columns, targets = root.T @ root, np.ascontiguousarray(A.T), np.ascontiguousarray(Y.T)
        B = previous = np.zeros((Y.shape[1], A.shape[1]), X.dtype)
        for t in range(steps):
            ahead = B + t / (t + 3) * (B - previous)
            gradient = (softmax(ahead @ columns, axis=0) - targets) @ weighted + penalty * ahead
            B, previous = ahead - gradient @ step, B
        slopes = B[:, :-1].T
        return cls(slopes if axes is None else axes @ slopes, INTERCEPT * B[:, -1])

    def __call__(self, X: Floats) -> Floats:
        """Log-odds of shape (len(X), n_classes)."""
        return X @ self.coefficients + self.intercepts
