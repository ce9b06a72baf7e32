"""The default method's classifier: the discriminant of the pool, weighed against plain models of the answers."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats, in_blocks
from driftnose.methods.default.discriminant import Discriminant, Refinement
from driftnose.methods.default.joint import Joint
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.numerics import softmax
from driftnose.methods.threads import one_thread

LINEAR, CURVED = 0.15, 0.35  # the weights of the logistic regression and the class densities, with few samples
MIXED_LINEAR, MIXED_CURVED = 0.3, 1.5  # more, times the share of the memory's samples that lie nearest to another class
MOST_CLASSES = 7  # their few dimensions and steps cannot keep more apart, so with more they count less
LEAST = 0.1  # with less weight they are left out, and cost no time
FLOOR = 0.01  # added to probabilities, so that no one model can veto a class


@dataclass(frozen=True)
class Ensemble:
    """Raw rows to probabilities: the models' weighted geometric mean.

    Attributes
    ----------
    weights : tuple of float
        Of the discriminant, and of the two models of ``joint``. They add up to 1.
    confusion : ndarray of shape (n_classes, n_classes)
        Shares each probability with the classes that overlap it.
    """

    discriminant: Discriminant
    joint: Joint | None
    weights: tuple[float, float, float]
    confusion: Floats

    @classmethod
    def of(cls, posterior: Posterior, refined: Refinement) -> Ensemble:
        """The plain models count for more the fewer samples there are, and the less the classes lie apart."""
        prepared = posterior.prepared
        room = min(MOST_CLASSES / prepared.memory.n_classes, 1) ** 2
        linear = room * (LINEAR * prepared.scarcity + MIXED_LINEAR * prepared.mixed_up)
        curved = room * (CURVED * prepared.scarcity + MIXED_CURVED * prepared.mixed_up)
        own = max(1 - linear - curved, 0)
        weights = own / (own + linear + curved), linear / (own + linear + curved), curved / (own + linear + curved)
        joint = Joint.fit(posterior, refined.drift) if linear + curved > LEAST else None
        confusion = posterior.confusion.astype(float)
        return cls(
            refined.discriminant(prepared.view), joint, weights, confusion / confusion.sum(axis=1, keepdims=True)
        )

    @one_thread
    def predict_proba(self, X: Floats) -> Floats:
        """Probabilities by class code. Sums are in float64, so that a row's company changes no visible digit."""
        return in_blocks(self._probabilities, X, 256)

    def _probabilities(self, X: Floats) -> Floats:
        P = self.discriminant(X)
        if self.joint:
            P = softmax(np.tensordot(self.weights, np.log(np.array([P, *self.joint(X)]) + FLOOR), 1))
        return P @ self.confusion
