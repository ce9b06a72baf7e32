"""Taking the effect of humidity, temperature and the like out of the sensors' readings."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Bools, Floats, Ints, in_blocks
from driftnose.methods.numerics import TINY, class_means

CHANCE = 3.0  # an effect is taken out as far as its F statistic exceeds this
LARGEST = 5.0  # the logarithm of the largest factor that is applied


@dataclass(frozen=True)
class Compensation:
    """Rows with ambient columns, to the sensors' readings as they would be in the reference's mean conditions.

    With ``d = X[:, ambient] - centre``, those are ``X[:, ~ambient] * exp(-d @ gains) - d @ offsets``.

    Attributes
    ----------
    ambient : ndarray of bool, of shape (n_features,)
    centre : ndarray of shape (n_ambient,)
    gains, offsets : ndarray of shape (n_ambient, n_sensors)
        A feature that keeps its sign has gains, and any other has offsets.
    """

    ambient: Bools
    centre: Floats
    gains: Floats
    offsets: Floats

    @classmethod
    def fit(cls, X: Floats, y: Ints, samples: Ints, ambient: Bools) -> Compensation:
        """Regress the sensors on the conditions within each class, where the evidence of the samples suffices.

        Concentration moves all sensors together and hides the effect, so it is a second regressor.
        """
        sensors, conditions = X[:, ~ambient], X[:, ambient]
        signed = (sensors > 0).all(axis=0) | (sensors < 0).all(axis=0)
        slopes: Floats = np.zeros((conditions.shape[1], sensors.shape[1]))
        if ambient.any():
            L = np.where(signed, np.log(np.abs(sensors) + 1e-300), sensors)
            L, H = (A - class_means(A, y, np.ones(len(y)), int(y.max()) + 1)[y] for A in (L, conditions))
            sizes, spreads = L.std(axis=0) + TINY, conditions.std(axis=0) + TINY
            L, H, free = L / sizes, H / spreads, len(np.unique(samples)) - len(np.unique(y))
            common = (L * np.copysign(1, L.T @ L[:, L.var(axis=0).argmax()])).mean(axis=1, keepdims=True)
            concentration = common - H @ _evident_slopes(H, common, np.empty((len(H), 0)), free)
            slopes = _evident_slopes(H, L, concentration, free) * sizes / spreads[:, None]
        return cls(ambient, conditions.mean(axis=0), slopes * signed, slopes * ~signed)

    def __call__(self, X: Floats) -> Floats:
        """The compensated readings, of shape (len(X), n_sensors)."""
        return in_blocks(self._compensated, X) if self.ambient.any() else X

    def restored(self, sensors: Floats, conditions: Floats) -> Floats:
        """The rows that give these compensated readings in these conditions."""
        X = np.empty((len(sensors), len(self.ambient)))
        factors, shifts = self._effect(conditions)
        X[:, self.ambient], X[:, ~self.ambient] = conditions, (sensors + shifts) * factors
        return X

    def _compensated(self, X: Floats) -> Floats:
        factors, shifts = self._effect(X[:, self.ambient])
        return np.ascontiguousarray(X[:, ~self.ambient] / factors - shifts)

    def _effect(self, conditions: Floats) -> tuple[Floats, Floats]:
        change = conditions - self.centre
        return np.exp(np.clip(change @ self.gains, -LARGEST, LARGEST)), change @ self.offsets


def _evident_slopes(H: Floats, Y: Floats, others: Floats, free: int) -> Floats:
    """Least-squares slopes of ``Y`` on ``H`` beside ``others``, shrunk as far as chance explains them."""
    H, Y = (A - others @ np.linalg.lstsq(others, A)[0] for A in (H, Y))
    slopes = np.linalg.solve(H.T @ H + 1e-3 * len(H) * np.eye(H.shape[1]), H.T @ Y)
    explained, left = np.square(H @ slopes).sum() / H.shape[1], np.square(Y - H @ slopes).sum()
    statistic = explained * max(free - H.shape[1] - others.shape[1], 0) / (left + TINY)
    return slopes * max(1 - CHANCE / (float(statistic) + TINY), 0)
