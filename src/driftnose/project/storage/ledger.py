"""A batch's questions and answers as they stand, worked out from its events."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NamedTuple


class Action(StrEnum):
    """What an event in the history records. Each member equals its text."""

    ADDED = "added"
    REMOVED = "removed"
    INPUT_REMOVED = "took out a file"
    ASKED = "asked"
    AUDITED = "drawn for audit"
    RELEASED = "released from audit"
    AUDIT_CLOSED = "closed audit"
    AUDIT_CANCELLED = "cancelled audit"
    ANSWERED = "answered"
    CORRECTED = "corrected"
    ANNOTATED = "annotated"
    SKIPPED = "skipped"
    WITHDRAWN = "withdrawn"
    UNDONE = "undone"
    RETARGETED = "set target accuracy"
    ERROR_RETARGETED = "set target error"
    ISSUED = "issued results"


CHANGES = frozenset({Action.ANSWERED, Action.CORRECTED, Action.SKIPPED, Action.WITHDRAWN, Action.UNDONE})


class Answer(NamedTuple):
    """What is known of a sample.

    Attributes
    ----------
    label : str or None
    amounts : tuple of str
        One text an analyte, such as "12.5" or "<0.5", and "" where it is not known. Empty if none is.
    skipped : bool
        Whether the sample was given up. It then has neither label nor amounts.
    """

    label: str | None = None
    amounts: tuple[str, ...] = ()
    skipped: bool = False

    @property
    def given(self) -> bool:
        """Whether there is a label or an amount."""
        return self.label is not None or bool(self.amounts)

    def over(self, earlier: Answer) -> Answer:
        """This answer, with its gaps filled from an earlier one. A skip or a withdrawal replaces all.

        Examples
        --------
        >>> Answer(None, ("", "7")).over(Answer("air", ("1", "2")))
        Answer(label='air', amounts=('1', '7'), skipped=False)
        """
        if not self.given:
            return self
        merged = tuple(new or old for new, old in zip(self.amounts, earlier.amounts, strict=False))
        return Answer(earlier.label if self.label is None else self.label, merged or self.amounts or earlier.amounts)

    def text(self, analytes: Sequence[str] = ()) -> str:
        """The answer in a sentence.

        Examples
        --------
        >>> Answer("air", ("<0.5", "")).text(["CO", "NO2"]), SKIP.text(), WITHDRAW.text()
        ('air, CO <0.5', 'skipped', 'unlabelled')
        """
        pairs = (pair for pair in zip(analytes, self.amounts, strict=False) if pair[1])
        amounts = (
            f"{amount} {name}" if name.lower() in ("ppm", "ppb") else f"{name} {amount}" for name, amount in pairs
        )
        return ", ".join(filter(None, [self.label, *amounts])) or ("skipped" if self.skipped else "unlabelled")


SKIP, WITHDRAW = Answer(skipped=True), Answer()


class Entry(NamedTuple):
    """An event to record. ``row`` is the first row of the sample ``id``, or None for an event of the whole batch."""

    action: Action
    row: int | None = None
    id: str | None = None
    label: str | None = None
    amounts: tuple[str, ...] = ()
    details: Mapping[str, Any] = MappingProxyType({})


@dataclass
class Ledger:
    """A sample goes by the position of its first row in the batch.

    Attributes
    ----------
    asked : dict
        Every sample ever asked, in that order, and whether it belongs to the present audit.
    known : dict
        The answer of each sample that has one, in the order of the answers.
    skipped : set
    changes : list
        What ``undo`` can take back, the newest last: a sample, and what was known of it before.
    former : dict
        For each sample, the answers and skips that have been replaced or taken back since it was last asked.
    """

    asked: dict[int, bool] = field(default_factory=dict)
    known: dict[int, Answer] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    changes: list[tuple[int, Answer]] = field(default_factory=list)
    former: dict[int, set[Answer]] = field(default_factory=dict)

    @classmethod
    def of_events(cls, events: Iterable[Sequence[Any]]) -> Ledger:
        """Replay ``(action, row, label)`` or ``(action, row, label, amounts)`` events.

        Examples
        --------
        >>> ledger = Ledger.of_events([("asked", 7, None), ("asked", 2, None), ("answered", 7, "ethanol")])
        >>> ledger.open, ledger.answers
        ([2], {7: 'ethanol'})
        """
        ledger = cls()
        for action, row, label, *amounts in events:
            match action:
                case Action.ASKED | Action.AUDITED:
                    ledger.asked[row] = action == Action.AUDITED
                    ledger.former.pop(row, None)
                case Action.RELEASED if row in ledger.known:
                    ledger.asked[row] = False
                case Action.RELEASED:
                    del ledger.asked[row]
                case Action.ANNOTATED:
                    pass
                case Action.UNDONE:
                    ledger._set(*ledger.changes.pop())
                case _:
                    ledger.changes.append((row, ledger.state(row)))
                    ledger._set(
                        row, Answer(label, tuple(amounts[0] or ()) if amounts else (), action == Action.SKIPPED)
                    )
        return ledger

    @property
    def open(self) -> list[int]:
        """Samples that were asked and are neither answered nor skipped, the oldest question first."""
        return [row for row in self.asked if row not in self.known and row not in self.skipped]

    @property
    def taught(self) -> dict[int, Answer]:
        """The answers that the model learns from."""
        return {row: answer for row, answer in self.known.items() if not self.asked.get(row)}

    @property
    def held_out(self) -> dict[int, Answer]:
        """The answers of the present audit, which are kept from the model, to score it."""
        return {row: self.known[row] for row, drawn in self.asked.items() if drawn and row in self.known}

    @property
    def labels(self) -> dict[int, str]:
        """The labels of all answers."""
        return labels_of(self.known)

    @property
    def answers(self) -> dict[int, str]:
        """The labels that the model learns from."""
        return labels_of(self.taught)

    @property
    def audit(self) -> dict[int, str]:
        """The labels of the present audit."""
        return labels_of(self.held_out)

    def state(self, row: int) -> Answer:
        """What is known of a sample."""
        return SKIP if row in self.skipped else self.known.get(row, WITHDRAW)

    def outdated(self, row: int, answer: Answer) -> bool:
        """Whether this was said of the sample before, and has been changed since."""
        if answer.over(present := self.state(row)) == present:
            return False
        return any(answer.over(former) == former for former in self.former.get(row, ()))

    def _set(self, row: int, answer: Answer) -> None:
        if (before := self.state(row)) != WITHDRAW:
            self.former.setdefault(row, set()).add(before)
        if answer.given:
            self.known[row] = answer
        else:
            self.known.pop(row, None)
        if answer.skipped:
            self.skipped.add(row)
        else:
            self.skipped.discard(row)


def labels_of(answers: Mapping[int, Answer]) -> dict[int, str]:
    """The labels among some answers."""
    return {row: answer.label for row, answer in answers.items() if answer.label is not None}
