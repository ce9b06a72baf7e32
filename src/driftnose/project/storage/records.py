"""The facts that a project holds."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from driftnose.arrays import Floats
from driftnose.readers import Column


@dataclass(frozen=True)
class Settings:
    """What was chosen at ``init``. ``version`` is that of the driftnose which made the file."""

    features: tuple[str, ...]
    label: str
    id: str | None
    columns: tuple[Column, ...]
    method: str
    seed: int
    target_accuracy: float
    version: str


@dataclass(frozen=True)
class Batch:
    """A batch at a glance. ``time`` is when it was added, in UTC and ISO 8601, like all times in a project."""

    number: int
    name: str
    time: str
    rows: int
    answers: int
    open_questions: int


class Unreadable(NamedTuple):
    """A row that was left out: its position among the rows of its file, its id, and a sentence on why."""

    position: int
    id: str
    cause: str


@dataclass(frozen=True)
class Input:
    """A file that was read. ``rows`` counts the rows that were taken."""

    batch: str
    time: str
    source: str
    sha256: str
    rows: int
    unreadable: tuple[Unreadable, ...]
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Event:
    """One line of the history. ``action`` is the text of an ``Action``, and ``source`` says where it came from."""

    time: str
    batch: str
    action: str
    id: str | None
    label: str | None
    source: str


@dataclass(frozen=True, eq=False)
class Rows:
    """The readable rows of a batch, a file or the reference.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    ids : polars Series of str
    labels : polars Series of str
        What the label column held, and "" where it held nothing. For a stored batch all are "": its labels are
        answers.
    notes : polars DataFrame of str
    unreadable : tuple of Unreadable
    """

    X: Floats
    ids: pl.Series
    labels: pl.Series
    notes: pl.DataFrame
    unreadable: tuple[Unreadable, ...] = ()

    def notes_of(self, row: int) -> dict[str, str]:
        """The notes on one row, by column."""
        return self.notes.row(row, named=True) if self.notes.width else {}
