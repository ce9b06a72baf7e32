"""Class densities with a shape and a width of their own, which tell a narrow class from a wide one around it."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.numerics import TINY, class_means, inverse_root

DIMENSIONS = 12
POOLING = 0.7  # the share of a class's shape that is that of all classes
RIDGE = 0.02
DEGREES = 4.0  # of freedom: heavy tails, since drift leaves rows far from every class


@dataclass(frozen=True)
class ClassDensities:
    """A Student distribution for each class, in the rows' leading principal directions.

    Attributes
    ----------
    axes : ndarray of shape (n_features, n_dimensions)
    means : ndarray of shape (n_classes, n_dimensions)
    roots : ndarray of shape (n_classes, n_dimensions, n_dimensions)
        Each makes its class round.
    """

    axes: Floats
    means: Floats
    roots: Floats

    @classmethod
    def fit(cls, X: Floats, y: Ints, weights: Floats, n_classes: int) -> ClassDensities:
        """Fit weighted rows that are about centred."""
        X = X.astype(float)
        axes = np.linalg.svd(X[:: 1 + len(X) // 200], full_matrices=False)[2][:DIMENSIONS].T
        Z, d = X @ axes, axes.shape[1]
        means = class_means(Z, y, weights, n_classes)
        deviations = (Z - means[y]) * np.sqrt(weights)[:, None]
        pooled = deviations.T @ deviations / weights.sum()
        pooled += (RIDGE * np.trace(pooled) / d + TINY) * np.eye(d)
        roots = []
        for code in range(n_classes):
            own = deviations[y == code].T @ deviations[y == code] / weights[y == code].sum()
            width = np.trace(np.linalg.solve(pooled, own)) / d + RIDGE
            roots.append(inverse_root((1 - POOLING) * own + POOLING * width * pooled, TINY).T)
        return cls(axes, means, np.array(roots))

    def __call__(self, X: Floats) -> Floats:
        """Log densities of shape (len(X), n_classes)."""
        squares = np.square((X @ self.axes - self.means[:, None]) @ self.roots).sum(axis=2).T
        volumes = np.log(self.roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return volumes - (DEGREES + self.axes.shape[1]) / 2 * np.log(DEGREES + squares)
