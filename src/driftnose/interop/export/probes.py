"""Rows on which the full model is questioned: the measured ones, and simulated ones around and between them."""

from collections.abc import Callable

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.interop.export.network import KNEE
from driftnose.interop.export.scaling import Scaling
from driftnose.methods.numerics import asinh, nearest, sinh, squared_distances

NEIGHBOURS = 6
BISECTIONS = 4


class Probes:
    """Varies measured rows on a logarithmic scale, on which gains and concentrations are shifts.

    ``codes`` are the rows' classes. A row's neighbours are of its own class.
    """

    def __init__(self, X: Floats, codes: Ints, scaling: Scaling, rng: np.random.Generator) -> None:
        self._scaling, self._rng, self._rows = scaling, rng, asinh(KNEE * scaling(X))
        self._spread = self._rows.std(axis=0)
        Z = (self._rows - self._rows.mean(axis=0)) / np.maximum(self._spread, 1e-9)
        D = squared_distances(Z, Z)
        D[codes[:, None] != codes] = np.inf
        np.fill_diagonal(D, np.inf)
        neighbours, distances = nearest(D, NEIGHBOURS)
        self._neighbours = np.where(np.isfinite(distances), neighbours, np.arange(len(X))[:, None])

    def alike(self, n: int, weights: Floats | None = None) -> Floats:
        """Rows such as the instrument could measure next, each near a measured one that is drawn by its weight."""
        return self._raw(self._alike(n, weights))

    def around(self, n: int, weights: Floats) -> Floats:
        """Such rows, which also vary as other substances' rows do."""
        return self._raw(self._alike(n, weights) + self._sizes(0.05, 0.8, n) * self._steps(n))

    def between(self, n: int) -> Floats:
        """Mixtures of two rows, and rows a little beyond either."""
        first, second = self._alike(n), self._alike(n)
        return self._raw(first + self._uniform(-0.4, 0.5, n) * (second - first))

    def astray(self, n: int) -> Floats:
        """Rows of another substance or strength, or from a sensor at fault: from barely so to far off."""
        rng, rows = self._rng, self._alike(n)
        shift, noise, strength, fault = np.array_split(rows, [5 * n // 10, 8 * n // 10, 9 * n // 10])
        for _ in range(3):
            shift += self._sizes(0.03, 0.8, len(shift)) * (self._any(len(shift)) - self._any(len(shift)))
            shift += self._sizes(0.1, 4, len(shift)) * self._steps(len(shift))
        noise += self._sizes(0.01, 1.5, len(noise)) * self._spread * rng.standard_normal(noise.shape, np.float32)
        strength[:] = asinh(sinh(strength) * self._sizes(0.1, 10, len(strength)))
        columns = rng.integers(rows.shape[1], size=len(fault))
        fault[np.arange(len(fault)), columns] += 4 * self._spread[columns] * rng.standard_normal(len(fault))
        return self._raw(rows)

    def borderline(self, n: int, decide: Callable[[Floats], Ints]) -> Floats:
        """Up to ``n`` rows near the borders between decisions, found by bisection."""
        first = self._alike(n)
        decisions, other = decide(self._raw(first)), self._rng.permutation(n)
        differ = decisions != decisions[other]
        first, second, decisions = first[differ], first[other[differ]], decisions[differ]
        for _ in range(BISECTIONS if differ.any() else 0):
            middle = first + self._uniform(0.3, 0.7, len(first)) * (second - first)
            same = (decide(self._raw(middle)) == decisions)[:, None]
            first, second = np.where(same, middle, first), np.where(same, second, middle)
        return self._raw(np.vstack([first[::2], second[1::2]]))

    def _alike(self, n: int, weights: Floats | None = None) -> Floats:
        rows = self._rng.choice(len(self._rows), n, p=None if weights is None else weights / weights.sum())
        return (
            self._rows[rows]
            + self._uniform(-0.3, 0.6, n) * self._steps(n, rows)
            + self._uniform(-0.4, 0.4, n) * self._steps(n, rows)
        )

    def _steps(self, n: int, rows: Ints | None = None) -> Floats:
        """From measured rows to one of their neighbours: the ways in which a substance's rows vary."""
        rows = self._rng.integers(len(self._rows), size=n) if rows is None else rows
        return self._rows[self._neighbours[rows, self._rng.integers(NEIGHBOURS, size=n)]] - self._rows[rows]

    def _any(self, n: int) -> Floats:
        return self._rows[self._rng.integers(len(self._rows), size=n)]

    def _uniform(self, low: float, high: float, n: int) -> Floats:
        return self._rng.uniform(low, high, (n, 1)).astype(np.float32)

    def _sizes(self, low: float, high: float, n: int) -> Floats:
        return np.exp(self._uniform(np.log(low), np.log(high), n))

    def _raw(self, rows: Floats) -> Floats:
        return self._scaling.raw(sinh(np.clip(rows, -20, 20).astype(float)) / KNEE)
