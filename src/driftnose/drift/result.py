"""What a drift check found."""

import json
import math
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from driftnose.arrays import Floats
from driftnose.messages import count, listing
from driftnose.methods.drift import Verdict


@dataclass(frozen=True)
class SensorChange:
    """A sensor in one batch. ``shift`` is the median of its features' shifts, and ``fault`` is None while it works."""

    name: str
    features: tuple[Hashable, ...]
    shift: float
    drifted: bool
    fault: Literal["stuck", "saturated"] | None

    def __str__(self) -> str:
        # A reading on a large baseline can drift by much less than a percent.
        return (
            f"{self.name} ({self.shift:+.0%})" if abs(self.shift) >= 0.01 else f"{self.name} ({100 * self.shift:+.1g}%)"
        )


@dataclass(frozen=True)
class AmbientChange:
    """A condition that has left the reference's range, with the lowest and highest usual reading of each side.

    Examples
    --------
    >>> print(AmbientChange("humidity", reference=(35.1, 44.9), batch=(75.2, 84.8)))
    humidity 75–85, reference 35–45
    """

    name: Hashable
    reference: tuple[float, float]
    batch: tuple[float, float]

    def __str__(self) -> str:
        places = max(0, math.ceil(-math.log10(np.ptp([*self.reference, *self.batch]) / 10 or 1)))
        batch, reference = (
            (" to " if ends[0] < 0 else "–").join(dict.fromkeys(f"{end:z.{places}f}" for end in ends))
            for ends in (self.batch, self.reference)
        )
        return f"{self.name if isinstance(self.name, str) else f'column {self.name}'} {batch}, reference {reference}"


@dataclass(frozen=True, eq=False)
class DriftCheck:
    """Whether, how far and where a batch has drifted. Features go by name, or by position in arrays.

    Attributes
    ----------
    verdict : {"drift", "no drift", "ambient", "too few samples"}
        ``"ambient"`` is a difference that the change of conditions explains. With ``"too few samples"`` no drift
        was seen, but a large one could have been missed.
    distance : float
        How far the readings have moved, as a multiple of the most that chance explains.
    sensors : tuple of SensorChange
        Every sensor, the worst first.
    shifts : ndarray of shape (n_features,)
        The change of each feature's physical reading on like rows: -0.3 is a loss of 30%. Ambient columns have 0.
    shared_shift : float
        The change that all sensors share, and that is left out of ``shifts`` because concentration may explain it.
    ambient : tuple of AmbientChange
        The conditions that have changed.
    stuck : tuple
        Features that varied in the reference and are constant in the batch.
    saturated : tuple
        Features that pile up at their highest or lowest value in the batch, and did not in the reference.
    feature_names : tuple
        What each entry of ``shifts`` is of.
    """

    verdict: Verdict
    distance: float
    sensors: tuple[SensorChange, ...]
    shifts: Floats
    shared_shift: float
    ambient: tuple[AmbientChange, ...]
    stuck: tuple[Hashable, ...]
    saturated: tuple[Hashable, ...]
    feature_names: tuple[Hashable, ...]

    @property
    def drifted(self) -> bool:
        """Whether the verdict is ``"drift"``. It is also the truth value of the check."""
        return self.verdict == "drift"

    def __bool__(self) -> bool:
        return self.drifted

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DriftCheck) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.sensors)

    @property
    def features(self) -> tuple[Hashable, ...]:
        """The features of the sensors that have drifted, the worst sensor's first."""
        return tuple(feature for sensor in self.sensors if sensor.drifted for feature in sensor.features)

    @property
    def findings(self) -> list[str]:
        """What a user should know beside the verdict, as sentences."""
        found, drifted = [], [sensor for sensor in self.sensors if sensor.drifted]
        if drifted:
            worst = listing(map(str, drifted[:4]))
            found.append(
                f"Drift shows in {len(drifted):,} of {count(len(self.sensors), 'sensor')}"
                + (f", most in {worst}." if len(drifted) > 4 else f": {worst}.")
            )
        elif self.drifted:
            found.append("The readings have changed, but no one sensor stands out.")
        if stuck := listing(sensor.name for sensor in self.sensors if sensor.fault == "stuck"):
            found.append(f"Stuck at one value: {stuck}. A sensor may have failed.")
        if saturated := listing(sensor.name for sensor in self.sensors if sensor.fault == "saturated"):
            found.append(f"At the end of the range in many rows: {saturated}. A sensor may be saturated.")
        if self.ambient:
            found.append(f"Conditions have changed: {'; '.join(map(str, self.ambient))}.")
        if self.verdict == "ambient":
            found[-1] += " That explains the change in the readings."
        if self.verdict == "too few samples":
            found.append("There are too few samples to tell whether the sensors have drifted.")
        return found

    def to_json(self) -> str:
        """The check as text, for a cache."""
        return json.dumps(asdict(self) | {"shifts": self.shifts.tolist()}, separators=(",", ":"), default=str)

    @classmethod
    def from_json(cls, text: str | bytes) -> DriftCheck:
        """The inverse of ``to_json``."""

        def tuples(fields: dict[str, Any]) -> dict[str, Any]:
            return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}

        fields = json.loads(text, object_hook=tuples)
        fields["sensors"] = tuple(SensorChange(**sensor) for sensor in fields["sensors"])
        fields["ambient"] = tuple(AmbientChange(**change) for change in fields["ambient"])
        return cls(**fields | {"shifts": np.array(fields["shifts"])})
