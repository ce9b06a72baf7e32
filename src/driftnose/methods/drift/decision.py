"""Has the instrument drifted? The drift check and the default method both ask here, so they cannot disagree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.drift.conditions import AmbientEffect, changed_conditions
from driftnose.methods.drift.distance import distinct_rows, drift_distance
from driftnose.methods.drift.faults import saturated_features, stuck_features
from driftnose.methods.drift.gains import estimate_gains
from driftnose.methods.ordering import lowest, row_keys

type Verdict = Literal["drift", "no drift", "ambient", "too few samples"]

MOST_SAMPLES = 600  # of each side: enough to see any drift that matters, at a cost that does not grow with the data
GLANCE = 200, 80  # samples of the reference and of the batch that are compared first
CLEAR = 2.0  # the factor, either side of the threshold, beyond which a glance is enough
FEWEST_SAMPLES, AMPLE_SAMPLES = 5, 100
# "No drift" is said only if this loss, or one of a standard deviation, would be seen in a quarter of the features.
TRIAL_LOSS = 0.3


class Draw:
    """Rows of one side, drawn at random by their values, so that their order has no effect."""

    def __init__(self, X: Floats, samples: Ints | None, ambient: Bools) -> None:
        self._X, self._samples, self._ambient, self._keys = X, samples, ambient, row_keys(X, 0)
        if samples is not None:
            least = np.full(samples.max() + 1, np.iinfo(np.uint64).max, np.uint64)
            np.minimum.at(least, samples, self._keys)
            leads = np.flatnonzero(self._keys == least[samples])
            self._leads: Ints = leads[lowest(self._keys[leads], MOST_SAMPLES)]
        else:
            self._leads = lowest(self._keys, MOST_SAMPLES)

    def positions(self, n: int = MOST_SAMPLES) -> Ints:
        """One row of each of up to ``n`` samples."""
        rows = self._leads[:n]
        return rows[distinct_rows(self._X[rows])]

    def sensors(self, n: int = MOST_SAMPLES) -> Floats:
        """The sensors' readings at ``positions``."""
        return self._without_ambient(self._X[self.positions(n)])

    def conditions(self) -> Floats:
        """The ambient readings at ``positions``."""
        return self._X[self.positions()][:, self._ambient]

    def with_replicates(self) -> tuple[Floats, Ints | None]:
        """The sensors' readings in a draw of rows rather than samples, and the sample of each."""
        rows = lowest(self._keys, MOST_SAMPLES)
        rows = rows[distinct_rows(self._X[rows])]
        return self._without_ambient(self._X[rows]), None if self._samples is None else self._samples[rows]

    def _without_ambient(self, X: Floats) -> Floats:
        return X[:, ~self._ambient] if self._ambient.any() else X


@dataclass(frozen=True, eq=False)
class DriftDecision:
    """What a batch shows against the reference. Each answer is worked out when it is first asked for.

    ``origin`` and ``faults`` have an entry for each feature that is not ambient.
    """

    old: Draw
    new: Draw
    origin: Floats
    distance: float

    @property
    def moved(self) -> bool:
        """Whether the sensors read differently, be it by drift, a fault or other conditions."""
        return self.distance > 1 or self._failing

    @cached_property
    def drifted(self) -> bool:
        """Whether they read differently, and a change of conditions does not explain it."""
        if not self.moved or self.ambient_effect is None or self._failing:
            return self.moved
        return not self.ambient_effect.explains(estimate_gains(self.old.sensors(), self.new.sensors(), self.origin))

    @cached_property
    def verdict(self) -> Verdict:
        if self.moved:
            return "drift" if self.drifted else "ambient"
        return "no drift" if self._would_see_drift() else "too few samples"

    @cached_property
    def faults(self) -> tuple[Bools, Bools]:
        """Which features have become stuck, and which saturated."""
        (reference, _), (X, samples) = self.old.with_replicates(), self.new.with_replicates()
        return stuck_features(X, samples, reference), saturated_features(X, samples, reference)

    @cached_property
    def ambient_effect(self) -> AmbientEffect | None:
        """What the change of conditions does to the sensors, or None if they have not changed."""
        before, after = self.old.conditions(), self.new.conditions()
        if not before.size or not changed_conditions(before, after).any():
            return None
        return AmbientEffect.of(self.old.sensors(), self.new.sensors(), before, after)

    @property
    def _failing(self) -> bool:
        return bool(np.any(self.faults))

    def _would_see_drift(self) -> bool:
        old, new = self.old.sensors(), self.new.sensors()
        if not FEWEST_SAMPLES <= (fewest := min(len(old), len(new))) < AMPLE_SAMPLES:
            return fewest >= AMPLE_SAMPLES
        loss = np.clip(TRIAL_LOSS * (new - self.origin), -old.std(axis=0), old.std(axis=0))
        return drift_distance(old, new - loss * (np.arange(len(self.origin)) < len(self.origin) / 4), self.origin) > 1


def decide_drift(
    old: Floats,
    new: Floats,
    origin: Floats,
    old_samples: Ints | None = None,
    new_samples: Ints | None = None,
    ambient: Bools | None = None,
) -> DriftDecision:
    """Compare a batch with the reference, counting each sample once.

    Parameters
    ----------
    old, new : ndarray of shape (n_rows, n_features)
        All rows of each side, in any order.
    origin : ndarray of shape (n_features,)
        Each feature's reading for no response.
    old_samples, new_samples : ndarray of shape (n_rows,), optional
        The code of each row's sample. By default each row is one.
    ambient : ndarray of bool, optional
        Which features are conditions rather than sensors.
    """
    ambient = np.zeros(len(origin), bool) if ambient is None else ambient
    before, after, origin = Draw(old, old_samples, ambient), Draw(new, new_samples, ambient), origin[~ambient]
    distance = drift_distance(before.sensors(GLANCE[0]), after.sensors(GLANCE[1]), origin)
    if 1 / CLEAR < distance < CLEAR and (len(old) > GLANCE[0] or len(new) > GLANCE[1]):
        distance = drift_distance(before.sensors(), after.sensors(), origin)
    return DriftDecision(before, after, origin, distance)
