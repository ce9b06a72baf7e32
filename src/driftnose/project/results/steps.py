"""What adding and removing give back."""

from dataclasses import dataclass

from driftnose.messages import count, listing
from driftnose.project.results.messages import Result, batch_name
from driftnose.project.storage.records import Unreadable


def left_out(unreadable: tuple[Unreadable, ...]) -> list[str]:
    """Findings that name the first few rows that could not be used."""
    found = [f"Left out{f' {row.id}' * bool(row.id)}: {row.cause}" for row in unreadable[:5]]
    if rest := [row.id or f"row {row.position + 1}" for row in unreadable[5:]]:
        found.append(f"Also left out: {listing(rest, 20)}.")
    return found


@dataclass(frozen=True)
class Added(Result):
    """A file's ``rows`` are in ``batch``. ``new`` is false if they were there before. Its labels gave ``answers``."""

    batch: str
    source: str
    new: bool
    rows: int
    answers: int
    unreadable: tuple[Unreadable, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        labels = f" Its labels count as {count(self.answers, 'answer')}." if self.answers else ""
        if self.new:
            return f"Added {count(self.rows, 'row')} from {self.source} to {batch_name(self.batch)}.{labels}"
        return f"The rows of {self.source} are already in {batch_name(self.batch)}.{labels or ' Nothing was changed.'}"

    @property
    def findings(self) -> list[str]:
        return [*self.remarks, *left_out(self.unreadable)]


@dataclass(frozen=True)
class Removed(Result):
    """A batch that was taken out, with the number of its rows and answers."""

    batch: str
    rows: int
    answers: int

    @property
    def verdict(self) -> str:
        return f"Removed {batch_name(self.batch)}, with {count(self.rows, 'row')} and {count(self.answers, 'answer')}."

    @property
    def findings(self) -> list[str]:
        return ["Its answers no longer count, but they stay in the history."] if self.answers else []
