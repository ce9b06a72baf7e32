"""A row as a pattern across the sensors and a strength, so that concentration acts on one column only."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.numerics import asinh, principal_axes
from driftnose.methods.scale import Scale

KNEE = 3.0  # asinh(KNEE × x) is a logarithm for readings of the usual size, and a straight line through zero
FAINTEST = 1e-3  # added to a row's strength, so that a row of zeros has a pattern
CLIP = 6.0  # standard deviations
STILL = 1e-6  # a column that varies less is constant, to the precision of a float32
MAX_DIMENSIONS = 192


def reciprocal(spread: Floats) -> Floats:
    """``1 / spread``, and 0 for a constant column, which then counts for nothing."""
    return (spread > STILL) / np.maximum(spread, STILL)


@dataclass(frozen=True)
class PatternView:
    """Turns raw rows into standardised patterns.

    Metal-oxide sensors respond to concentration by a power law, so a row is divided by its strength (its mean
    magnitude) and compressed. The logarithm of the strength is one more column, so nothing is lost.

    Attributes
    ----------
    mean, gain : ndarray of shape (n_features + 1,)
    axes : ndarray of shape (n_features + 1, n_dimensions), or None
        The leading principal directions, for tables wider than ``MAX_DIMENSIONS``.
    """

    scale: Scale
    mean: Floats
    gain: Floats
    axes: Floats | None

    @classmethod
    def fit_transform(cls, X: Floats, weights: Floats, scale: Scale) -> tuple[PatternView, Floats]:
        """The view that standardises these weighted rows, and their patterns."""
        raw, shares = _raw_patterns(X, scale), weights / weights.sum(dtype=float)
        mean = (shares @ raw).astype(np.float32)
        gain = reciprocal(np.sqrt(shares @ (raw - mean) ** 2)).astype(np.float32)
        V = standardise(raw, mean, gain)
        axes = principal_axes(V * np.sqrt(weights)[:, None], MAX_DIMENSIONS)
        return cls(scale, mean, gain, axes), V if axes is None else V @ axes

    def __call__(self, X: Floats) -> Floats:
        """Float32 patterns of shape (len(X), n_dimensions)."""
        V = self.columns(X)
        return V if self.axes is None else V @ self.axes

    def columns(self, X: Floats) -> Floats:
        """The patterns before any projection on ``axes``."""
        return standardise(_raw_patterns(X, self.scale), self.mean, self.gain)

    def fold(self, W: Floats) -> Floats:
        """The float64 matrix that does to ``columns(X)`` what ``W`` does to the patterns."""
        return (W if self.axes is None else self.axes @ W).astype(float)


def standardise(values: Floats, mean: Floats, gain: Floats) -> Floats:
    """``(values - mean) × gain``, clipped so that one wild reading cannot decide a row."""
    V = values - mean
    V *= gain
    return np.clip(V, -CLIP, CLIP, out=V)


def _raw_patterns(X: Floats, scale: Scale) -> Floats:
    readings = scale.relative(X)
    strength = np.abs(readings).sum(axis=1, keepdims=True) / int(np.isfinite(scale.sizes).sum()) + FAINTEST
    readings *= KNEE / strength
    return np.hstack([asinh(readings), np.log(strength)])
