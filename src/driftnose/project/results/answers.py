"""What answering, skipping, withdrawing and undoing give back."""

from collections import Counter
from dataclasses import dataclass

from driftnose.messages import count, listing
from driftnose.project.results.messages import Result
from driftnose.project.results.questions import Questions
from driftnose.project.storage.ledger import Action

NOUNS = {
    Action.ANSWERED: "answer",
    Action.CORRECTED: "correction",
    Action.SKIPPED: "skipped sample",
    Action.ANNOTATED: "note",
}


@dataclass(frozen=True)
class Change:
    """What happened to one sample: its ``label`` and ``amounts`` now, and the label that it had ``before``.

    ``text`` and ``before_text`` are the whole answers in words. The latter is empty unless an answer was replaced.
    """

    batch: str
    id: str
    action: Action
    label: str | None
    before: str | None
    amounts: tuple[str, ...] = ()
    text: str = ""
    before_text: str = ""


@dataclass(frozen=True)
class Told(Result):
    """What answering, skipping, withdrawing or undoing did.

    Attributes
    ----------
    batches : tuple of str
        The batches that were addressed, changed or not, the oldest first.
    unchanged : int
        Samples of which the project already knew what was said.
    blank : int
        Lines without an answer.
    passed_over : int
        Lines about rows that were left out of their batch or, on request, that were no open question.
    outdated : tuple of str
        The ids of lines whose answer was told before and has been changed since. The change stands.
    replacements : Questions or None
        After open questions were skipped: all that are open now, with the others that were chosen in their place.
    complete : bool
        Whether this was a worksheet of which the project now holds every cell, so that it may be overwritten.
    """

    batches: tuple[str, ...]
    changes: tuple[Change, ...]
    unchanged: int = 0
    blank: int = 0
    passed_over: int = 0
    outdated: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    replacements: Questions | None = None
    complete: bool = False

    @property
    def verdict(self) -> str:
        done = Counter(NOUNS.get(change.action, "withdrawal") for change in self.changes)
        return f"Recorded {listing(count(n, noun) for noun, n in done.items())}." if done else "Nothing was changed."

    @property
    def findings(self) -> list[str]:
        altered = [f"{c.id} was {c.before_text}, and is now {c.text}." for c in self.changes if c.before_text]
        counts = {"Already known": self.unchanged, "Without an answer": self.blank, "Passed over": self.passed_over}
        if len(altered) > 10:
            altered[10:] = [f"In all, {len(altered):,} earlier answers were changed."]
        if self.outdated:
            altered.append(
                f"The sheet is out of date for {listing(self.outdated, 10)}: what it says was told before and has been "
                "changed since. The change stands. To go back, give that answer on its own."
            )
        if above := [c.id for c in self.changes if any(amount.startswith(">") for amount in c.amounts)]:
            altered.append(f"An amount above a limit is kept, but cannot teach the model: {listing(above)}.")
        return [*self.remarks, *altered, *(f"{what}: {count(n, 'row')}." for what, n in counts.items() if n)]

    @property
    def warning(self) -> bool:
        return bool(self.outdated)
