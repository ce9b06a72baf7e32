"""What all results share: a verdict, findings and a next step in plain words, and a form for JSON."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

from driftnose.messages import listing


@dataclass(frozen=True)
class Step:
    """What to do next: a sentence, and the name of the command that does it, if one does."""

    text: str
    command: Literal["add", "ask", "tell", "predict"] | None = None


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

    def to_dict(self) -> dict[str, Any]:
        """The words and the figures, as JSON can hold them. Tables are left out."""
        return {"verdict": self.verdict, "findings": self.findings, "next_step": plain(self.next_step), **plain(self)}


def plain(value: Any) -> Any:
    """Dataclasses and named tuples as dictionaries, without the fields that are hidden from their repr."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value) if field.repr}
    if isinstance(value, tuple | list):
        return value._asdict() if hasattr(value, "_asdict") else [plain(item) for item in value]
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
