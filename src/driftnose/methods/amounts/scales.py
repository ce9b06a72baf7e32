"""The scales on which readings and amounts are related by a straight line."""

from dataclasses import dataclass, replace

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import asinh

KNEE = 20.0  # asinh(KNEE × x) is a logarithm for readings of the usual size, and a straight line through zero
LARGEST = 1e100
LARGEST_EXPONENT = 80.0  # of an amount on a logarithmic scale; it still fits a float32


@dataclass(frozen=True)
class ReadingScale:
    """Standardises some ``columns`` of raw rows, after ``asinh(knee × x)`` for those whose ``knee`` is not 0."""

    columns: Ints
    knee: Floats
    mean: Floats
    gain: Floats

    @classmethod
    def of(cls, X: Floats, columns: Ints, logarithmic: Bools) -> ReadingScale:
        """The scale that standardises ``X``. A constant column is measured in tenths of its size."""
        sizes = np.abs(X[:, columns])
        sizes = np.where((usual := np.median(sizes, axis=0)) > 0, usual, sizes.max(axis=0))
        knee = logarithmic[columns] * KNEE / np.where(sizes > 0, sizes, KNEE)
        scale = cls(columns, knee, np.zeros(len(columns)), np.ones(len(columns)))
        V = scale(X)
        mean, spread = V.mean(axis=0), V.std(axis=0)
        spread = np.where(spread > 1e-12 * np.abs(mean), spread, np.where(mean, np.abs(mean) / 10, 1))
        return replace(scale, mean=mean, gain=1 / spread)

    def __call__(self, X: Floats) -> Floats:
        V = np.clip(X[:, self.columns], -LARGEST, LARGEST, dtype=float)
        if self.knee.any():
            V = np.where(self.knee, asinh(V * self.knee), V)
        V -= self.mean
        V *= self.gain
        return V


@dataclass(frozen=True)
class AmountScale:
    """A Box-Cox scale: ``((amount + shift) ** power - mean) / spread``, with the logarithm for a power of 0.

    The power is 0, 0.5 or 1. No amount is given below ``least``, which is 0 or minus infinity.
    """

    power: float
    shift: float
    least: float
    mean: float = 0.0
    spread: float = 1.0
    most: float = np.inf

    def __call__(self, amounts: Floats) -> Floats:
        shifted = amounts + self.shift
        return ((shifted**self.power if self.power else np.log(shifted)) - self.mean) / self.spread

    def amounts(self, levels: Floats) -> Floats:
        """The inverse: amounts in the user's unit."""
        values = self.mean + self.spread * levels
        if self.power == 0:
            values = np.exp(np.minimum(values, LARGEST_EXPONENT))
        elif self.power != 1:
            values = np.maximum(values, 0) ** (1 / self.power)
        return np.clip(values - self.shift, self.least, self.most)

    def log_slope(self, amounts: Floats) -> Floats:
        """The logarithm of the derivative, which makes errors on different scales comparable."""
        if self.power == 1:
            return np.full(len(amounts), -np.log(self.spread))
        return np.log((self.power or 1) / self.spread) + (self.power - 1) * np.log(amounts + self.shift)


def amount_scales(reference: Floats, answers: Floats) -> tuple[AmountScale, ...]:
    """The scales that can hold all of these amounts. Amounts can be negative only if one of them is."""
    amounts = np.concatenate([reference, answers])
    if amounts.min() < 0:
        return (AmountScale(1, 0, -np.inf),)
    positive = reference[reference > 0] if reference.any() else amounts[amounts > 0]
    shift = 0.0 if amounts.all() else float(positive.min()) / 2 if len(positive) else 1.0
    return AmountScale(0, shift, 0), AmountScale(0.5, shift, 0), AmountScale(1, 0, 0)
