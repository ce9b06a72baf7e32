"""What a command did on each device."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from driftnose.errors import DriftnoseError
from driftnose.messages import count, listing
from driftnose.project import Added, Questions, Result, Step, Told
from driftnose.project.results.intake import heavy_loss
from driftnose.project.results.messages import older_questions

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
    return found[:most] + [f"There are {len(found) - most:,} more like these."] * (len(found) > most)


@dataclass(frozen=True)
class FleetResult[T](Result):
    """What became of each device.

    Attributes
    ----------
    devices : dict
        The result on each device where the command succeeded, by name.
    errors : dict
        Why it did not on the others, which are unchanged. The name "" stands for rows without a device.
    remarks : tuple of str
        What concerns the table or the fleet as a whole.
    """

    devices: dict[str, T] = field(repr=False)
    errors: dict[str, DriftnoseError] = field(repr=False)
    remarks: tuple[str, ...] = ()
    summary: str = field(default="", repr=False, kw_only=True)

    @property
    def failures(self) -> dict[str, str]:
        """The ``errors`` in words."""
        return {device: str(self.errors[device]) for device in sorted(self.errors)}

    @property
    def verdict(self) -> str:
        return self.summary

    @property
    def findings(self) -> list[str]:
        worst_first = sorted(self.devices.items(), key=lambda pair: not _is_warning(pair[1]))
        return [*self.remarks, *gathered((name, note) for name, result in worst_first for note in self._notes(result))]

    @property
    def warning(self) -> bool:
        return bool(self.errors) or any(map(_is_warning, self.devices.values()))

    def to_dict(self) -> dict[str, Any]:
        devices = {name: r.to_dict() if isinstance(r, Result) else r for name, r in self.devices.items()}
        return super().to_dict() | {"devices": devices, "failures": self.failures}

    def _notes(self, result: T) -> list[str]:
        """What is worth saying of one device among many."""
        return [result.verdict, *result.findings] if isinstance(result, Result) else []


def _is_warning(result: object) -> bool:
    return isinstance(result, Result) and result.warning


@dataclass(frozen=True)
class FleetAdded(FleetResult[Added]):
    """Each device's new batch. ``created`` names the devices that the fleet did not have."""

    created: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        every = self.devices.values()
        new, answers = [added for added in every if added.new], sum(added.answers for added in every)
        rows, lost = sum(added.rows for added in new), sum(len(added.unreadable) for added in every)
        source = next((added.source for added in every), "")
        return (
            heavy_loss(source, rows + sum(added.known for added in every), lost)
            + f"Added {count(rows, 'row')} to {count(len(new), 'device')}."
            + f" The rows of {count(len(every) - len(new), 'device')} had been added before." * (len(new) < len(every))
            + f" The labels count as {count(answers, 'answer')}." * bool(answers)
        )

    @property
    def findings(self) -> list[str]:
        return [f"New in the fleet: {listing(self.created)}."] * bool(self.created) + super().findings

    def _notes(self, result: Added) -> list[str]:
        return [result.verdict] * result.warning + result.findings


class FleetQuestions(FleetResult[Questions]):
    """The samples to label, on each device that has any."""

    @property
    def verdict(self) -> str:
        if not (total := sum(len(asked.questions) for asked in self.devices.values())):
            return "No sample has to be kept."
        return f"Keep {count(total, 'sample')} from {count(len(self.devices), 'device')} for labelling."

    @property
    def findings(self) -> list[str]:
        questions = [question for asked in self.devices.values() for question in asked.questions]
        counts = {
            "Asked before and still open": sum(question.repeated for question in questions),
            "Drawn at random for an audit": sum(question.audit for question in questions),
        }
        return [*self.remarks, *(f"{what}: {n:,}." for what, n in counts.items() if n)]

    @property
    def next_step(self) -> Step | None:
        return Step("Have them analysed, and give the answers.", "tell") if self.devices else None

    @classmethod
    def of(cls, asked: dict[str, Questions], errors: dict[str, DriftnoseError]) -> FleetQuestions:
        """From every device's result, with or without questions."""
        older = gathered((name, note) for name, result in asked.items() for note in older_questions(result.older))
        return cls({name: result for name, result in asked.items() if result.questions}, errors, tuple(older))


class FleetTold(FleetResult[Told]):
    """What changed on each device for which there was an answer."""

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
        return Told((), result.changes, outdated=result.outdated, remarks=result.remarks).findings
