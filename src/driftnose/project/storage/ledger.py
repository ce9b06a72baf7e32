"""A batch's questions and answers as they stand, worked out from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

RowState = tuple[str | None, bool]  # a row's label, and whether it is skipped
SKIP: RowState = (None, True)
WITHDRAW: RowState = (None, False)


class Action(StrEnum):
    """What an event in the history records. Each member equals its text."""

    ADDED = "added"
    REMOVED = "removed"
    ASKED = "asked"
    AUDITED = "drawn for audit"
    ANSWERED = "answered"
    CORRECTED = "corrected"
    SKIPPED = "skipped"
    WITHDRAWN = "withdrawn"
    UNDONE = "undone"
    RETARGETED = "set target accuracy"


@dataclass
class Ledger:
    """Rows go by their position in the batch.

    Attributes
    ----------
    asked : dict
        Every row ever asked, in that order, and whether it was drawn for an audit.
    labels : dict
        The label of each answered row, in the order of the answers.
    skipped : set
    changes : list
        What ``undo`` can take back, the newest last: a row, with its former label and whether it was skipped.
    former : dict
        For each row, the answers and skips that have been replaced or taken back since it was last asked.
    """

    asked: dict[int, bool] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    skipped: set[int] = field(default_factory=set)
    changes: list[tuple[int, str | None, bool]] = field(default_factory=list)
    former: dict[int, set[RowState]] = field(default_factory=dict)

    @classmethod
    def of_events(cls, events: Iterable[tuple[str, int, str | None]]) -> Ledger:
        """Replay ``(action, row, label)`` events.

        Examples
        --------
        >>> ledger = Ledger.of_events([("asked", 7, None), ("asked", 2, None), ("answered", 7, "ethanol")])
        >>> ledger.open, ledger.answers
        ([2], {7: 'ethanol'})
        """
        ledger = cls()
        for action, row, label in events:
            if action in (Action.ASKED, Action.AUDITED):
                ledger.asked[row] = action == Action.AUDITED
                ledger.former.pop(row, None)
            elif action == Action.UNDONE:
                ledger._set(*ledger.changes.pop())
            else:
                ledger.changes.append((row, *ledger.state(row)))
                ledger._set(row, label, action == Action.SKIPPED)
        return ledger

    @property
    def open(self) -> list[int]:
        """Rows that were asked and are neither answered nor skipped, the oldest question first."""
        return [row for row in self.asked if row not in self.labels and row not in self.skipped]

    @property
    def answers(self) -> dict[int, str]:
        """The labels that the model learns from."""
        return {row: label for row, label in self.labels.items() if not self.asked.get(row)}

    @property
    def audit(self) -> dict[int, str]:
        """The labels that are kept from the model, to score it."""
        return {row: self.labels[row] for row, drawn in self.asked.items() if drawn and row in self.labels}

    def state(self, row: int) -> RowState:
        """A row's label, and whether it is skipped."""
        return self.labels.get(row), row in self.skipped

    def outdated(self, row: int, state: RowState) -> bool:
        """Whether this was said of the row before, and has been changed since."""
        return state in self.former.get(row, ()) and state != self.state(row)

    def _set(self, row: int, label: str | None, skipped: bool) -> None:
        if row in self.labels or row in self.skipped:
            self.former.setdefault(row, set()).add(self.state(row))
        if label is None:
            self.labels.pop(row, None)
        else:
            self.labels[row] = label
        if skipped:
            self.skipped.add(row)
        else:
            self.skipped.discard(row)
