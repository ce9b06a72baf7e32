"""How measurements were made, so that a change of settings is never taken for drift."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Literal, Self

from driftnose.errors import InputError, Remedy
from driftnose.readers.columns.names import curve_sensors, cycle_steps

FEATURE_VERSION = 2
ACQUISITION = "acquisition"  # the column in which a table of features says how they were made
INTERVAL_TOLERANCE = 0.15  # a microcontroller's loop keeps time no better


@dataclass(frozen=True)
class Acquisition:
    """How a table's features were measured and computed, as far as its files say.

    Give a reference's to `read_table` as ``like``, and later files are converted to it or refused.

    Attributes
    ----------
    features : tuple of str
    kind : {"table", "curves", "cycles"}
        Whether the features were given, or computed from response curves or from heater cycles.
    version : int, optional
        Of the definitions of computed features.
    units : mapping
        The unit of each column, or for curves of each sensor, that states one.
    interval : float, optional
        The seconds between a curve's readings.
    readings : (int, int), optional
        The fewest and the most readings that a curve usually has.
    heater_profile : str, optional
        The profile's name. Profiles are compared by their steps, which are among the ``settings``.
    settings : mapping
        What cannot be converted, such as the duty cycle, the type of board or a gas flow.

    Examples
    --------
    >>> reference = Acquisition(("CO_change",), "curves", 2, {"CO": "kΩ"}, interval=0.5, readings=(120, 120))
    >>> print(Acquisition.from_json(reference.to_json()))
    a reading every 0.5 s; 120 readings; in kΩ
    """

    features: tuple[str, ...] = ()
    kind: Literal["table", "curves", "cycles"] = "table"
    version: int | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    interval: float | None = None
    readings: tuple[int, int] | None = None
    heater_profile: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        parts = [
            self.interval and f"a reading every {self.interval:.3g} s",
            self.readings and f"{self.length} readings",
            self.units and f"in {', '.join(dict.fromkeys(self.units.values()))}",
            self.heater_profile,
            *(f"{name}: {value}" for name, value in self.settings.items()),
        ]
        return "; ".join(part for part in parts if isinstance(part, str))

    @property
    def length(self) -> str:
        """`readings` in words."""
        return " to ".join(f"{count:,}" for count in dict.fromkeys(self.readings or ()))

    def to_json(self) -> str:
        """As text that `from_json` reads."""
        return json.dumps({key: value for key, value in asdict(self).items() if value}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Undo `to_json`."""
        stored = json.loads(text)
        known = {item.name: stored[item.name] for item in fields(cls) if item.name in stored}
        known.update((key, tuple(known[key])) for key in ("features", "readings") if key in known)
        return cls(**known)

    def differences(self, reference: Acquisition) -> list[str]:
        """What sets this apart from a reference, each as a phrase. What either leaves unsaid is taken to agree."""
        found = [
            f"its {name} is {value}, and the reference's {reference.settings[name]}"
            for name, value in self.settings.items()
            if reference.settings.get(name, value) != value
        ]
        steps, usual_steps = cycle_steps(self.features), cycle_steps(reference.features)
        if steps and usual_steps and steps != usual_steps and not found:
            found.append(f"its heater profile has {steps} steps, and the reference's {usual_steps}")
        if self.interval and reference.interval and abs(self.interval / reference.interval - 1) > INTERVAL_TOLERANCE:
            found.append(
                f"its sampling interval is {self.interval:.3g} s, and the reference's {reference.interval:.3g} s"
            )
        elif self.readings and reference.readings:
            fewest, most = reference.readings
            if self.readings[1] < max(0.9 * fewest - (most - fewest), fewest / 2) or self.readings[0] > 1.5 * most:
                timed = self.interval and reference.interval
                what = "duration differs" if timed else "duration or sampling interval differs"
                found.append(f"its {what}, with {self.length} readings to the reference's {reference.length}")
        return found

    def check_against(self, reference: Acquisition, name: str) -> None:
        """Refuse the input called ``name`` if its features cannot be compared with a reference's."""
        if found := self.differences(reference):
            raise InputError(
                f"{name} was not measured as the reference was: {'; '.join(found)}. That would look like drift. "
                "Measure with the reference's settings, or start a project for the new ones."
            )
        if curve_sensors(reference.features) and len({self.version, reference.version} - {None}) > 1:
            raise InputError(
                f"{name} has features of definition {self.version}, and the reference of definition "
                f"{reference.version}. That would look like drift.",
                Remedy("like", "Give the recordings themselves, or compute their features like the project's"),
            )
