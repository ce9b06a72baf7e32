"""What adding and removing measurements give back."""

from dataclasses import dataclass

from driftnose.errors import Remedy
from driftnose.messages import count, listing
from driftnose.project.results.messages import Result, batch_name
from driftnose.project.storage.records import Unreadable

HEAVY_LOSS = 0.2  # of a file's rows, from which their loss is the main finding


@dataclass(frozen=True)
class Hint:
    """Something in a file that was not used, and the option that would use it."""

    cause: str
    remedy: Remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy.advice}."


def left_out(unreadable: tuple[Unreadable, ...]) -> list[str]:
    """Findings that name the first few rows that could not be used."""
    found = [f"Left out{f' {row.id}' * bool(row.id)}: {row.cause}" for row in unreadable[:5]]
    if rest := [row.id or f"row {row.position + 1}" for row in unreadable[5:]]:
        found.append(f"Also left out: {listing(rest, 20)}.")
    return found


def heavy_loss(source: str, readable: int, unreadable: int) -> str:
    """A sentence and a space if much of a file could not be used, and otherwise nothing.

    Examples
    --------
    >>> heavy_loss("june.csv", 10, 290), heavy_loss("june.csv", 290, 10)
    ('290 of the 300 rows of june.csv are unreadable, and were left out. ', '')
    """
    total = readable + unreadable
    if unreadable < max(2, HEAVY_LOSS * total):
        return ""
    return f"{unreadable:,} of the {total:,} rows of {source} are unreadable, and were left out. "


@dataclass(frozen=True)
class Added(Result):
    """What became of a file.

    Attributes
    ----------
    new : bool
        Whether any of its rows was new to the project.
    rows : int
        Those that were stored in ``batch`` or, if none was new, that it already held.
    answers : int
        The samples whose labels or amounts it gave.
    known : int
        Its rows that the project already had, in any batch or the reference. They are not stored again.
    """

    batch: str
    source: str
    new: bool
    rows: int
    answers: int
    unreadable: tuple[Unreadable, ...] = ()
    remarks: tuple[str, ...] = ()
    known: int = 0
    hints: tuple[Hint, ...] = ()

    @property
    def verdict(self) -> str:
        labels = f" Its labels count as {count(self.answers, 'answer')}." if self.answers else ""
        if self.new:
            rows = count(self.rows, "new row" if self.known else "row")
            return f"{self._loss}Added {rows} from {self.source} to {batch_name(self.batch)}.{labels}"
        place = batch_name(self.batch) if self.rows == self.known else "the project"
        return f"{self._loss}The rows of {self.source} are already in {place}.{labels or ' Nothing was changed.'}"

    @property
    def findings(self) -> list[str]:
        return [*map(str, self.hints), *self.remarks, *left_out(self.unreadable)]

    @property
    def warning(self) -> bool:
        return bool(self._loss)

    @property
    def _loss(self) -> str:
        return heavy_loss(self.source, self.known + self.rows * self.new, len(self.unreadable))


@dataclass(frozen=True)
class Removed(Result):
    """The rows and answers that were taken out: all of a batch, or those of the one file ``source``."""

    batch: str
    rows: int
    answers: int
    source: str | None = None

    @property
    def verdict(self) -> str:
        what = f"{self.source} from {batch_name(self.batch)}" if self.source else batch_name(self.batch)
        return f"Removed {what}, with {count(self.rows, 'row')} and {count(self.answers, 'answer')}."

    @property
    def findings(self) -> list[str]:
        return ["Its answers no longer count, but they stay in the history."] if self.answers else []
