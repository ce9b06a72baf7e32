"""The drift itself: a gain and an offset for each feature, on a logarithmic scale.

A batch's mean differs from the memory's because of drift, and because its mix of gases differs. The mix is
therefore estimated too, and the batch is compared with the memory as it would be at that mix.
"""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.default.logistic import Logistic
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import TINY, asinh, class_means, one_hot, principal_axes, scatter, sinh, whitener
from driftnose.methods.pattern import KNEE, MAX_DIMENSIONS, reciprocal, standardise
from driftnose.methods.scale import Scale

ROWS_FOR_GAIN = 30  # a batch of this size gives half of its say to the spreads that it shows
DRIFT_COST = 0.6  # of a shift that all rows share, against the same distance from each row to its class
MIXED_ODDS = 1.15  # how much better the explanation that little has drifted must be, since it is the less flexible
ROUNDS = 2


@dataclass(frozen=True)
class DriftMap:
    """Maps compressed readings of the memory to those of the batch: ``(old - source) × gain + target``."""

    source: Floats
    target: Floats
    gain: Floats


class Alignment:
    """A classifier of the memory, and the drift that carries it over to a sample of the batch."""

    def __init__(self, memory: Memory, batch: Floats) -> None:
        self._memory, self._batch = memory, batch
        self._old_scale, self._new_scale = Scale.of(memory.X, memory.origin), Scale.of(batch, memory.origin)
        self._old, self._new = _compress(memory.X, self._old_scale), _compress(batch, self._new_scale)
        y, weight, n_classes = memory.y, memory.weight, memory.n_classes
        self._means = class_means(self._old, y, weight, n_classes)
        self._deviations = self._old - self._means[y]
        self._variances = class_means(self._deviations**2, y, weight, n_classes)
        self._mix = (np.bincount(y, weight) / weight.sum()).astype(np.float32)
        self._centre, self._variance = self._moments(self._mix)
        self._gain = reciprocal(np.sqrt(self._variance))
        self._logistic = Logistic.fit(standardise(self._old, self._centre, self._gain), one_hot(y, n_classes), weight)

    def probabilities(self, X: Floats, drift: DriftMap | None) -> Floats:
        """The memory's opinion of raw rows, with the drift taken out, or as they are."""
        if drift is None:
            return self._classify(_compress(X, self._old_scale))
        return self._undrifted(_compress(X, self._new_scale), drift)

    def moved_memory(self, drift: DriftMap) -> Floats:
        """The memory's raw rows as the drifted instrument would measure them."""
        moved = (self._old - drift.source) * drift.gain + drift.target
        return self._new_scale.raw(sinh(np.clip(moved, -30, 30)) / KNEE)

    def drift_given(self, P: Floats) -> DriftMap:
        """The drift, if the batch's rows have these class probabilities. New classes say nothing about it."""
        P = P[:, : len(self._mix)] + TINY
        mix, shares = P.sum(axis=0) / P.sum(), P.sum(axis=1) / P.sum()
        source, old_variance = self._moments(mix)
        target = shares @ self._new
        new_variance = shares @ (self._new - target) ** 2
        # Spreads tell of gain only where they come from differences between gases, and there are rows to show them.
        variety = float(1 - mix.max()) / (1 - 1 / max(len(mix), 2))
        say, floor = variety * len(P) / (len(P) + ROWS_FOR_GAIN), 0.01 * self._variance + TINY
        return DriftMap(source, target, ((new_variance + floor) / (old_variance + floor)) ** (say / 2))

    def drift_without_answers(self) -> DriftMap:
        """The likelier of two explanations: the mix is as it was, or the sensors are nearly as they were."""
        same_mix = self.drift_given(np.broadcast_to(self._mix, (len(self._new), len(self._mix))))
        for _ in range(ROUNDS - 1):
            same_mix = self.drift_given(self._undrifted(self._new, same_mix))
        as_measured = _compress(self._batch, self._old_scale)
        same_sensors = self.drift_given(one_hot(self._classify(as_measured).argmax(axis=1), len(self._mix)))

        W = self._noise_whitener()
        rows, means = as_measured @ W, self._means @ W

        def misfit(drift: DriftMap) -> float:
            residuals = rows - means[self._undrifted(self._new, drift).argmax(axis=1)]
            return float(residuals.var(axis=0).sum() + DRIFT_COST * np.square(residuals.mean(axis=0)).sum())

        return same_sensors if MIXED_ODDS * misfit(same_sensors) < misfit(same_mix) else same_mix

    def _moments(self, mix: Floats) -> tuple[Floats, Floats]:
        mean = mix @ self._means
        return mean, mix @ (self._variances + (self._means - mean) ** 2)

    def _classify(self, compressed: Floats) -> Floats:
        return self._logistic(standardise(compressed, self._centre, self._gain))

    def _undrifted(self, compressed: Floats, drift: DriftMap) -> Floats:
        return self._classify((compressed - drift.target) / drift.gain + drift.source)

    def _noise_whitener(self) -> Floats:
        deviations = self._deviations * self._gain
        axes = principal_axes(standardise(self._old, self._centre, self._gain), MAX_DIMENSIONS)
        W = whitener(scatter(deviations if axes is None else deviations @ axes, self._memory.weight), 0.3)
        return self._gain[:, None] * (W if axes is None else axes @ W)


def _compress(X: Floats, scale: Scale) -> Floats:
    return asinh(KNEE * scale.relative(X))
