"""Multinomial logistic regression, in about a millisecond."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.numerics import inverse_root, principal_axes, softmax
from driftnose.methods.pattern import MAX_DIMENSIONS

PENALTY = 0.015  # on the mean loss; strong, because the fit must survive drift
CONFIDENCE = 1.5  # gives back some of the certainty that the penalty takes
INTERCEPT = 3.0  # the value of the constant column: the larger, the less the intercepts are penalised
STEPS = 10


@dataclass(frozen=True)
class Logistic:
    """Coefficients of shape (n_features, n_classes), and an intercept for each class."""

    coefficients: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, X: Floats, Y: Floats, weights: Floats, steps: int = STEPS) -> Logistic:
        """Fit standardised float32 rows to one-hot classes.

        Each step is Newton's with a fixed bound in place of the Hessian, which is therefore inverted only once,
        and with Nesterov's momentum.
        """
        axes = principal_axes(X, MAX_DIMENSIONS)
        A = np.hstack([X if axes is None else X @ axes, np.full((len(X), 1), INTERCEPT, X.dtype)])
        weighted = A * (weights / weights.sum())[:, None]
        root = inverse_root(weighted.T @ A / 4, PENALTY)
        step, columns, targets = root.T @ root, np.ascontiguousarray(A.T), np.ascontiguousarray(Y.T)
        B = previous = np.zeros((Y.shape[1], A.shape[1]), X.dtype)
        for t in range(steps):
            ahead = B + t / (t + 3) * (B - previous)
            gradient = (softmax(ahead @ columns, axis=0) - targets) @ weighted + PENALTY * ahead
            B, previous = ahead - gradient @ step, B
        slopes = B[:, :-1].T
        return cls(slopes if axes is None else axes @ slopes, INTERCEPT * B[:, -1])

    def __call__(self, X: Floats) -> Floats:
        """Probabilities of shape (len(X), n_classes)."""
        return softmax(CONFIDENCE * (X @ self.coefficients + self.intercepts))
