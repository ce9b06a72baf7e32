"""The drift itself: a gain and an offset for each feature, on a logarithmic scale.

A batch's mean differs from the memory's because of drift, and because its mix of gases differs. The mix is
therefore estimated too, and the batch is compared with the memory as it would be at that mix.
"""

from dataclasses import dataclass, replace

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.default.logistic import Logistic
from driftnose.methods.default.scarcity import scarcity
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import (
    TINY,
    asinh,
    class_means,
    one_hot,
    principal_axes,
    scatter,
    sinh,
    softmax,
    whitener,
)
from driftnose.methods.pattern import KNEE, MAX_DIMENSIONS, reciprocal, standardise
from driftnose.methods.samples import sample_means
from driftnose.methods.scale import Scale

SAMPLES_FOR_GAIN = 8  # a batch of this size gives half of its say to the spreads that it shows
DRIFT_COST = 0.6  # of a shift that all rows share, against the same distance from each row to its class
# How much better the explanation that little has drifted must be, since it is the less flexible; more with few samples.
MIXED_ODDS, SCARCE_ODDS = 1.15, 0.35
PENALTY, STEPS = 0.015, 10  # of the memory's classifier; strong, because the fit must survive drift
CONFIDENCE = 1.5  # gives back some of the certainty that the penalty takes
EVENNESS = 0.95  # how far a batch of few samples is taken to hold every class, from 0 to 1
EVEN_ROUNDS, EVEN_SHARPNESS = 5, 3.0


@dataclass(frozen=True)
class DriftMap:
    """Maps compressed readings of the memory to those of the batch: ``(old - source) × gain + target``.

    ``bias`` is added to the memory's scores for each class.
    """

    source: Floats
    target: Floats
    gain: Floats
    bias: Floats | float = 0.0


@dataclass(frozen=True)
class Undrifting:
    """Raw rows to standardised readings, as the memory's instrument would have measured them."""

    scale: Scale
    centre: Floats
    gain: Floats

    def __call__(self, X: Floats) -> Floats:
        return standardise(_compress(X, self.scale), self.centre, self.gain)


class Alignment:
    """A classifier of the memory, and the drift that carries it over to some rows of the batch.

    ``owners`` number the samples of those rows, from 0 up. ``standardised`` are the memory's own rows, undrifted.
    """

    def __init__(self, memory: Memory, batch: Floats, owners: Ints) -> None:
        self._memory, self._batch, self._owners = memory, batch, owners
        self._shares = (1 / np.bincount(owners)[owners]).astype(np.float32)
        self._old_scale, self._new_scale = memory.scale_of(memory.X), memory.scale_of(batch)
        self._old, self._new = _compress(memory.X, self._old_scale), _compress(batch, self._new_scale)
        y, weight, n_classes = memory.y, memory.weight, memory.n_classes
        self._means = class_means(self._old, y, weight, n_classes)
        self._deviations = self._old - self._means[y]
        self._variances = class_means(self._deviations**2, y, weight, n_classes)
        self._mix = (np.bincount(y, weight) / weight.sum()).astype(np.float32)
        self._centre, self._variance = self._moments(self._mix)
        self._gain = reciprocal(np.sqrt(self._variance))
        self.standardised = standardise(self._old, self._centre, self._gain)
        self._logistic = Logistic.fit(self.standardised, one_hot(y, n_classes), weight, PENALTY, STEPS)

    def undrifting(self, drift: DriftMap | None) -> Undrifting:
        """What takes this drift out of raw rows, or leaves them as they are."""
        if drift is None:
            return Undrifting(self._old_scale, self._centre, self._gain)
        centre = drift.target + (self._centre - drift.source) * drift.gain
        return Undrifting(self._new_scale, centre, self._gain / drift.gain)

    def probabilities(self, X: Floats, drift: DriftMap | None) -> Floats:
        """The memory's classifier on raw rows, with the drift taken out, or as they are."""
        return softmax(CONFIDENCE * self._logistic(self.undrifting(drift)(X)) + (drift.bias if drift else 0))

    def moved_memory(self, drift: DriftMap) -> Floats:
        """The memory's raw rows as the drifted instrument would measure them."""
        moved = (self._old - drift.source) * drift.gain + drift.target
        return np.where(
            self._memory.informative, self._new_scale.raw(sinh(np.clip(moved, -30, 30)) / KNEE), self._memory.X
        )

    def drift_given(self, P: Floats) -> DriftMap:
        """The drift, if the batch's samples have these class probabilities. New classes say nothing about it."""
        n, P = len(P), (P[self._owners, : len(self._mix)] + TINY) * self._shares[:, None]
        mix, shares = P.sum(axis=0) / P.sum(), P.sum(axis=1) / P.sum()
        source, old_variance = self._moments(mix)
        target = shares @ self._new
        new_variance = shares @ (self._new - target) ** 2
        # Spreads tell of gain only where they come from differences between gases, and there are rows to show them.
        variety = float(1 - mix.max()) / (1 - 1 / max(len(mix), 2))
        say, floor = variety * n / (n + SAMPLES_FOR_GAIN), 0.01 * self._variance + TINY
        return DriftMap(source, target, ((new_variance + floor) / (old_variance + floor)) ** (say / 2))

    def drift_without_answers(self) -> DriftMap:
        """The likelier of two explanations: the mix is as it was, or the sensors are nearly as they were."""
        same_mix = self.drift_given(np.broadcast_to(self._mix, (self._owners[-1] + 1, len(self._mix))))
        same_mix = self.drift_given(self._evened(self._scores(same_mix))[0])
        as_measured = _compress(self._batch, self._old_scale)
        scores = self._logistic(standardise(as_measured, self._centre, self._gain))
        same_sensors = self.drift_given(one_hot(sample_means(scores, self._owners).argmax(axis=1), len(self._mix)))

        W = self._noise_whitener()
        rows, means = as_measured @ W, self._means @ W

        def misfit(scores: Floats) -> float:
            residuals = rows - means[scores.argmax(axis=1)[self._owners]]
            return float(residuals.var(axis=0).sum() + DRIFT_COST * np.square(residuals.mean(axis=0)).sum())

        scores = self._scores(same_mix)
        if (MIXED_ODDS + SCARCE_ODDS * scarcity(len(scores)) ** 4) * misfit(self._scores(same_sensors)) < misfit(
            scores
        ):
            return same_sensors
        return replace(same_mix, bias=self._evened(scores)[1])

    def _scores(self, drift: DriftMap) -> Floats:
        """The memory's scores for each sample of the batch."""
        undrifting = self.undrifting(drift)
        scores = self._logistic(standardise(self._new, undrifting.centre, undrifting.gain))
        return CONFIDENCE * sample_means(scores, self._owners)

    def _evened(self, scores: Floats) -> tuple[Floats, Floats]:
        """Probabilities that give each class a fairer share of the batch, and the bias that does it (Sinkhorn)."""
        bias, wanted = np.zeros(scores.shape[1], np.float32), np.sqrt(self._mix) / np.sqrt(self._mix).sum()
        for _ in range(EVEN_ROUNDS if (evenness := EVENNESS * scarcity(len(scores))) else 0):
            shares = softmax(EVEN_SHARPNESS * (scores + bias)).mean(axis=0)
            bias = evenness * (bias + np.log(wanted / (shares + 1e-3)) / EVEN_SHARPNESS)
        return softmax(scores + bias), bias

    def _moments(self, mix: Floats) -> tuple[Floats, Floats]:
        mean = mix @ self._means
        return mean, mix @ (self._variances + (self._means - mean) ** 2)

    def _noise_whitener(self) -> Floats:
        deviations = self._deviations * self._gain
        axes = principal_axes(self.standardised, MAX_DIMENSIONS)
        W = whitener(scatter(deviations if axes is None else deviations @ axes, self._memory.weight), 0.3)
        return self._gain[:, None] * (W if axes is None else axes @ W)


def _compress(X: Floats, scale: Scale) -> Floats:
    return asinh(KNEE * scale.relative(X))
