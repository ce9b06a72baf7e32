"""What a command did on each device."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from driftnose.messages import count, listing
from driftnose.project import Added, Questions, Removed, Result, Step, Told
from driftnose.project.results.intake import left_out

T = TypeVar("T")

SHOWN = 10


def gathered(notes: Iterable[tuple[str, str]], most: int = SHOWN) -> list[str]:
    """``(device, sentence)`` pairs as findings. A sentence that holds for several devices is said once.

    Examples
    --------
    >>> gathered([("A", "Stuck."), ("B", "Stuck."), ("C", "Too hot.")])
    ['A and B: Stuck.', 'C: Too hot.']
    """
    devices: dict[str, list[str]] = {}
    for device, note in notes:
        devices.setdefault(note, []).append(device)
    found = [f"{listing(names)}: {note}" if any(names) else note for note, names in devices.items()]
    return found[:most] + [f"There are {len(found) - most:,} more like these. --json has all."] * (len(found) > most)


@dataclass(frozen=True)
class FleetResult[T](Result):
    """The base of a fleet's results.

    Attributes
    ----------
    devices : dict
        The result on each device where the command succeeded, by name.
    failures : dict
        Why it did not on the others, which are unchanged. The name "" stands for rows without a device.
    remarks : tuple of str
        What was noticed in the table as a whole.
    """

    devices: dict[str, T] = field(repr=False)
    failures: dict[str, str]
    remarks: tuple[str, ...] = ()

    @property
    def findings(self) -> list[str]:
        return [*self.remarks, *gathered((name, note) for name, r in self.devices.items() for note in self._notes(r))]

    def to_dict(self) -> dict[str, Any]:
        devices = {name: r.to_dict() if isinstance(r, Result) else r for name, r in self.devices.items()}
        return super().to_dict() | {"devices": devices}

    def _notes(self, result: T) -> list[str]:
        """What is worth saying of one device among many."""
        return []


@dataclass(frozen=True)
class FleetAdded(FleetResult[Added]):
    """Each device's new batch. ``created`` names the devices that the fleet did not have."""

    created: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        new = [added for added in self.devices.values() if added.new]
        answers, old = sum(added.answers for added in self.devices.values()), len(self.devices) - len(new)
        return (
            f"Added {count(sum(added.rows for added in new), 'row')} to {count(len(new), 'device')}."
            + f" The rows of {count(old, 'device')} had been added before." * bool(old)
            + f" The labels count as {count(answers, 'answer')}." * bool(answers)
        )

    @property
    def findings(self) -> list[str]:
        return [f"New in the fleet: {listing(self.created)}."] * bool(self.created) + super().findings

    def _notes(self, result: Added) -> list[str]:
        return [*result.remarks, *left_out(result.unreadable)]


@dataclass(frozen=True)
class FleetRemoved(FleetResult[Removed]):
    """The batch that was taken out of each device."""

    @property
    def verdict(self) -> str:
        rows, answers = sum(r.rows for r in self.devices.values()), sum(r.answers for r in self.devices.values())
        return f"Removed {count(rows, 'row')} and {count(answers, 'answer')} from {count(len(self.devices), 'device')}."


@dataclass(frozen=True)
class FleetQuestions(FleetResult[Questions]):
    """The rows to label, on each device that has any."""

    @property
    def verdict(self) -> str:
        if not (total := sum(len(asked.questions) for asked in self.devices.values())):
            return "No sample has to be kept."
        return f"Keep {count(total, 'sample')} from {count(len(self.devices), 'device')} for labelling."

    @property
    def findings(self) -> list[str]:
        repeated = sum(question.repeated for asked in self.devices.values() for question in asked.questions)
        return super().findings + [f"Asked before and still open: {repeated:,}."] * bool(repeated)

    @property
    def next_step(self) -> Step | None:
        return Step("Have them analysed, and give the labels.", "tell") if self.devices else None


@dataclass(frozen=True)
class FleetTold(FleetResult[Told]):
    """What the sheet changed on each device for which it has a label."""

    @property
    def verdict(self) -> str:
        changes = tuple(change for told in self.devices.values() for change in told.changes)
        changed = count(sum(bool(told.changes) for told in self.devices.values()), "device")
        return f"{Told((), changes).verdict[:-1]}{f' on {changed}' * bool(changes)}."

    @property
    def findings(self) -> list[str]:
        known = sum(told.unchanged for told in self.devices.values())
        passed = sum(told.passed_over for told in self.devices.values())
        return super().findings + Told((), (), unchanged=known, passed_over=passed).findings

    def _notes(self, result: Told) -> list[str]:
        return Told((), result.changes).findings


@dataclass(frozen=True)
class FleetExport(FleetResult[str]):
    """The path of each device's model. ``wanting`` names the devices that need more labels."""

    wanting: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        return f"Wrote {count(len(self.devices), 'model')}."

    @property
    def findings(self) -> list[str]:
        return [f"Exported, though short of labels: {listing(self.wanting)}."] * bool(self.wanting)
