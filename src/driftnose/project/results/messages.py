"""What all results share: a verdict, findings and a next step in plain words, and a form for JSON."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

import numpy as np

from driftnose.drift import DriftCheck
from driftnose.messages import count, listing, percent

WIDE = 0.05  # a range of accuracy beyond this is shown instead of its best estimate


@dataclass(frozen=True)
class Step:
    """What to do next: a sentence, and the name of the command that does it or what it is ``about``."""

    text: str
    command: Literal["add", "ask", "tell", "predict", "close-audit"] | None = None
    about: Literal["unreadable", "sensors", "unfamiliar", "doubtful", "audit", "shortfall"] | None = None


class Result(ABC):
    """What a step of the workflow found. The command line, the report and the page all show these words."""

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The main finding, in a sentence or two."""

    @property
    def findings(self) -> list[str]:
        """What else deserves attention, a sentence or two each."""
        return []

    @property
    def next_step(self) -> Step | None:
        """What to do next, where this result decides that."""
        return None

    @property
    def warning(self) -> bool:
        """Whether the result is bad news, which must not look like a success."""
        return False

    def to_dict(self) -> dict[str, Any]:
        """The words and the figures, as JSON can hold them. Tables are left out."""
        words = {"verdict": self.verdict, "findings": self.findings, "next_step": plain(self.next_step)}
        return {**words, "warning": self.warning, **plain(self)}


def plain(value: Any) -> Any:
    """Dataclasses and named tuples as dictionaries, without the fields that are hidden from their repr."""
    if isinstance(value, DriftCheck):
        shifts = dict(zip(value.feature_names, value.shifts.round(4).tolist(), strict=True))
        return plain(vars(value) | {"drifted": value.drifted, "features": value.features, "shifts": shifts})
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.repr}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return plain(value._asdict()) if hasattr(value, "_asdict") else [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def batch_name(name: str, *, opening: bool = False) -> str:
    """A batch in a sentence, or at its ``opening``. A name that says "batch" itself needs no second one.

    Examples
    --------
    >>> batch_name("march"), batch_name("march", opening=True), batch_name("batch10")
    ('batch march', 'Batch march', 'batch10')
    """
    return name if name.lower().startswith("batch") else f"{'Batch' if opening else 'batch'} {name}"


def unconfirmed_warning(classes: Iterable[object]) -> str:
    """What to say of the classes that no answer has named since the last drift."""
    names = listing(map(str, classes))
    return f"No label since the drift for {names}. Before relying on those, add a known sample of each."


def older_questions(older: Mapping[str, int]) -> list[str]:
    """What to say of the questions that are open in other batches."""
    places = (f"{count(n, 'question')} in {batch_name(name)}" for name, n in older.items())
    return [f"Still open: {listing(places)}."] if older else []


def accuracy_text(expected: float | None, interval: tuple[float, float] | None) -> str:
    """An expected accuracy as people are shown it: its range where that is wide, and nothing without classes.

    Examples
    --------
    >>> accuracy_text(0.9876, (0.97, 0.999)), accuracy_text(0.7712, (0.626, 0.912))
    ('98.7%', '62% to 91%')
    """
    if expected is None:
        return ""
    if interval is None or not is_wide(interval):
        return percent(expected)
    return " to ".join(percent(math.floor(bound * 100 + 1e-9) / 100) for bound in interval)


def time_text(time: str) -> str:
    """A time of the history, for people.

    Examples
    --------
    >>> time_text("2025-03-01T08:30:12+00:00")
    '2025-03-01 08:30:12 UTC'
    """
    return time.replace("T", " ").replace("+00:00", " UTC")


def is_wide(interval: tuple[float, float]) -> bool:
    """Whether one figure would claim more than is known."""
    return interval[1] - interval[0] > WIDE


def amount_text(value: float, unit: str = "") -> str:
    """An amount or its error, to three digits.

    Examples
    --------
    >>> amount_text(12.345, "ppm"), amount_text(0.00012345), amount_text(12345.6), amount_text(3.0)
    ('12.3 ppm', '0.000123', '12300', '3')
    """
    return f"{np.format_float_positional(value, 3, fractional=False, trim='-')} {unit}".strip()


def short_name(analyte: str, unit: str) -> str:
    """An analyte's name without its unit.

    Examples
    --------
    >>> short_name("CO (mg/m³)", "mg/m³"), short_name("no2_ppb", "ppb"), short_name("ppm", "ppm")
    ('CO', 'no2', '')
    """
    return re.sub(rf"(^|[\s_(\[]+){re.escape(unit)}[)\]]?$", "", analyte, flags=re.IGNORECASE) if unit else analyte


def of_analyte(analyte: str, unit: str) -> str:
    """Such as " of CO", to stand beside a figure in the unit. It is empty for an analyte named after its unit."""
    return (name := short_name(analyte, unit)) and f" of {name}"
