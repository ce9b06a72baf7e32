"""Plain models of the memory and the answers together, on the readings with the drift taken out.

They need no structure in the batch, so they hold where it has few samples, or where classes are cut from a continuum.
"""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.default.alignment import DriftMap, Undrifting
from driftnose.methods.default.gaussian import ClassDensities
from driftnose.methods.default.logistic import Logistic
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.numerics import one_hot, softmax

EVEN_ANSWERS = 3  # after drift, so many answers weigh as much as the memory
PENALTY, STEPS = 0.003, 40
DENSITY_SHARPNESS = 0.5


@dataclass(frozen=True)
class Joint:
    """Raw rows to the probabilities of a logistic regression, and those of class densities."""

    undrifting: Undrifting
    logistic: Logistic
    densities: ClassDensities

    @classmethod
    def fit(cls, posterior: Posterior, drift: DriftMap | None) -> Joint:
        prepared, pool, n_classes = posterior.prepared, posterior.pool, posterior.scores.shape[1]
        memory, undrifting, (told, labels) = prepared.memory, prepared.alignment.undrifting(drift), posterior.told_rows
        X = np.vstack([prepared.alignment.standardised, undrifting(prepared.batch.X[pool.rows[told]])])
        y, remembered = np.append(memory.y, labels), memory.weight * memory.shares
        if prepared.drifted:
            remembered *= EVEN_ANSWERS / remembered.sum()
        weights = np.append(remembered, pool.row_shares[told]).astype(np.float32)
        balanced = weights / np.bincount(y, weights).astype(np.float32)[y]
        logistic = Logistic.fit(X, one_hot(y, n_classes), balanced, PENALTY, STEPS)
        return cls(undrifting, logistic, ClassDensities.fit(X, y, weights, n_classes))

    def __call__(self, X: Floats) -> tuple[Floats, Floats]:
        Z = self.undrifting(X).astype(float)
        return softmax(self.logistic(Z)), softmax(DENSITY_SHARPNESS * self.densities(Z))
