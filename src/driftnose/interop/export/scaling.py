"""The first step of a compact model: raw readings to multiples of their usual size, in usual conditions."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from driftnose.arrays import Bools, Floats
from driftnose.methods.ambient import LARGEST, Compensation
from driftnose.methods.scale import Scale

ABSURD = 30  # times the largest reading seen, at the least


@dataclass(frozen=True)
class Scaling:
    """With ``d = (X - origin)[:, ambient]``, a row becomes ``(X × exp(-d @ gains) - d @ offsets - origin) × scale``.

    Attributes
    ----------
    origin, scale : float32 arrays of shape (n_features,)
    ambient : ndarray of bool, of shape (n_features,)
    gains, offsets : float32 arrays of shape (n_ambient, n_features)
        Those of the full model's ``Compensation``, and 0 for the ambient columns themselves.
    limit : float
        A scaled reading of this size is absurd.
    """

    origin: Floats
    scale: Floats
    ambient: Bools
    gains: Floats
    offsets: Floats
    limit: float

    @classmethod
    def of(cls, X: Floats, zeros: Floats, compensation: Compensation) -> Self:
        """For the rows ``X``. ``zeros`` are the sensors' readings for no response."""
        ambient, sensors = compensation.ambient, compensation(X)
        origin, sizes = np.zeros((2, X.shape[1]))
        gains, offsets = np.zeros((2, int(ambient.sum()), X.shape[1]), np.float32)
        gains[:, ~ambient], offsets[:, ~ambient] = compensation.gains, compensation.offsets
        origin[~ambient], origin[ambient] = zeros, compensation.centre
        sizes[~ambient], sizes[ambient] = Scale.of(sensors, zeros).sizes, np.abs(X[:, ambient]).mean(axis=0)
        # A median is some row's own reading, so it is rounded.
        scale = np.array([f"{1 / (size or 1):.3g}" for size in sizes], np.float32)
        scaling = cls(origin.astype(np.float32), scale, ambient, gains, offsets, np.inf)
        largest = float(np.clip(np.abs(scaling(X)).max(), 1, 1e12))
        return replace(scaling, limit=10.0 ** math.ceil(math.log10(ABSURD * largest)))

    def __call__(self, X: Floats) -> Floats:
        """Float32 readings, with 0 for an absurd one."""
        readings = self._unchecked(X)
        return np.where(np.abs(readings) < self.limit, readings, 0)

    def absurd(self, X: Floats) -> Bools:
        """True for a row with a reading that is not a number, or far beyond any that the sensors have given."""
        return ~(np.abs(self._unchecked(X)) < self.limit).all(axis=1)

    def raw(self, readings: Floats) -> Floats:
        """The rows that scale to these readings."""
        X = readings.astype(float) / self.scale + self.origin
        if not self.ambient.any():
            return X
        factors, shifts = self._effect(X)
        return (X + shifts) / factors

    def _unchecked(self, X: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            X = X.astype(np.float32)
            if self.ambient.any():
                factors, shifts = self._effect(X)
                X = X * factors - shifts
            return (X - self.origin) * self.scale

    def _effect(self, X: Floats) -> tuple[Floats, Floats]:
        change = X[:, self.ambient] - self.origin[self.ambient]
        return np.exp(np.clip(-change @ self.gains, -LARGEST, LARGEST)), change @ self.offsets
