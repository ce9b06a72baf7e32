"""The facts that a project holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from driftnose.arrays import Floats, Ints
from driftnose.project.storage.marks import Marks
from driftnose.readers import Acquisition, Column


@dataclass(frozen=True)
class Settings:
    """What was chosen at ``init``.

    Attributes
    ----------
    features : tuple of str
        The columns that a model reads, the ``ambient`` ones included.
    label, id, group : str or None
        The reference's columns for these. Without a label there are no classes.
    group_from : str or None
        A regular expression that finds a sample's name in a row's id.
    amounts, units, target_error : tuple
        One an analyte: its column, its unit or "", and the expected error that is good enough, or None.
    version : str
        Of the driftnose that made the file.
    acquisition : Acquisition
        How the reference was measured, and by which definitions its features were computed.
    """

    features: tuple[str, ...]
    label: str | None
    id: str | None
    columns: tuple[Column, ...]
    method: str
    seed: int
    target_accuracy: float
    version: str
    acquisition: Acquisition = field(hash=False)
    group: str | None = None
    group_from: str | None = None
    amounts: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    target_error: tuple[float | None, ...] = ()
    ambient: tuple[str, ...] = ()


@dataclass(frozen=True)
class Batch:
    """A batch at a glance. ``time`` is when it was added, in UTC and ISO 8601, like all times in a project."""

    number: int
    name: str
    time: str
    rows: int
    answers: int
    open_questions: int
    removed: bool = False


class Unreadable(NamedTuple):
    """A row that was left out: its position among the rows of its file, its id, and a sentence on why."""

    position: int
    id: str
    cause: str


@dataclass(frozen=True)
class Input:
    """A file that was read. ``rows`` counts the rows that were stored, and ``removed`` is when they were taken out."""

    batch: str
    time: str
    source: str
    sha256: str
    rows: int
    unreadable: tuple[Unreadable, ...]
    remarks: tuple[str, ...]
    number: int
    removed: str | None


@dataclass(frozen=True)
class Event:
    """One line of the history.

    Attributes
    ----------
    action : str
        The text of an ``Action``.
    id, row : str and int, or None
        The sample's name, and the position of its first row. There is no row once it has been taken out.
    source, sha256 : str
        The sheet or program that it came from, and the hash of a file.
    details : dict
        A worksheet's further columns, or an audit's score.
    """

    time: str
    batch: str
    action: str
    id: str | None
    label: str | None
    source: str
    number: int
    row: int | None
    amounts: tuple[str, ...]
    by: str
    details: dict[str, Any] = field(hash=False)
    sha256: str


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
    groups : polars Series of str, or None
        The name of each row's sample. Without groups, each row is a sample.
    amounts : ndarray of shape (n_rows, n_analytes), or None
        What a model learns from ``amount_texts``, with NaN where nothing is known. A stored batch has none.
    amount_texts : tuple of polars Series of str
        For each analyte, amounts such as "12.5", "<0.5" or "".
    """

    X: Floats
    ids: pl.Series
    labels: pl.Series
    notes: pl.DataFrame
    unreadable: tuple[Unreadable, ...] = ()
    groups: pl.Series | None = None
    amounts: Floats | None = None
    amount_texts: tuple[pl.Series, ...] = ()

    @property
    def names(self) -> pl.Series:
        """The name of each row's sample."""
        return self.ids if self.groups is None else self.groups

    @cached_property
    def leads(self) -> Ints:
        """For each row, the position of its sample's first row."""
        if self.groups is None:
            return np.arange(len(self.X))
        numbered = self.groups.alias("group").to_frame().with_row_index()
        return numbered.select(pl.col("index").first().over("group")).to_series().to_numpy().astype(np.intp)

    @cached_property
    def marks(self) -> Marks:
        """What finds these rows among others."""
        return Marks.of(self.X)

    def take(self, rows: Ints) -> Rows:
        """Some of the rows, without the list of unreadable ones."""
        X, notes = self.X[rows], self.notes[rows] if self.notes.width else self.notes
        X.flags.writeable = False
        groups = None if self.groups is None else self.groups[rows]
        amounts = None if self.amounts is None else self.amounts[rows]
        texts = tuple(texts[rows] for texts in self.amount_texts)
        return Rows(X, self.ids[rows], self.labels[rows], notes, (), groups, amounts, texts)

    def without_answers(self) -> Rows:
        """The rows as a batch stores them."""
        return replace(self, labels=pl.repeat("", len(self.X), eager=True), amounts=None, amount_texts=())

    def notes_of(self, row: int) -> dict[str, str]:
        """The notes on one row, by column."""
        return self.notes.row(row, named=True) if self.notes.width else {}
