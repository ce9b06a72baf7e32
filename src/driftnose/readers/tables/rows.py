"""The rows that are extracted from a table, and what is wrong with any of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Floats, Ints

SURPLUS = "surplus"


class Block(NamedTuple):
    """Some rows, as a reader hands them over.

    Attributes
    ----------
    lines : integer array of shape (rows,)
        Each row's number in the file.
    numbers : writable float64 array of shape (rows, features)
        The features, with NaN where a cell is not a plain number.
    cells : frame of text
        Columns named by position ("0", "1", …): all that are not features, and each feature that has a NaN. A cell
        is null where empty. An optional column `SURPLUS` holds what stands beyond the last name of the header.
    """

    lines: Ints
    numbers: Floats
    cells: pl.DataFrame

    @property
    def unread(self) -> Bools:
        """True for each row without any reading."""
        unread = np.asarray(np.isnan(self.numbers[:, :1]).all(axis=1))
        unread[unread] = np.isnan(self.numbers[unread]).all(axis=1)
        return unread

    def without(self, rows: list[int]) -> Block:
        """The other rows."""
        if not rows:
            return self
        keep = np.ones(len(self.lines), bool)
        keep[rows] = False
        return Block(self.lines[keep], self.numbers[keep], self.cells.filter(keep))


@dataclass(frozen=True, slots=True)
class Fault:
    """The first reading of a row that cannot be used. As a string it is a sentence for the user.

    Attributes
    ----------
    row : int
        The position in `TableRows.X`.
    place : str
        Such as ``march.csv, line 12``.
    column : str
        Empty if the row has more cells than the header, so that its readings may have shifted.
    text : str
        What the cell holds.
    """

    row: int
    place: str
    column: str
    text: str

    def __str__(self) -> str:
        if not self.column:
            return f"{self.place}: there are more cells than the header has names."
        found = f"holds {self.text[:40]!r}, which is not a usable number" if self.text else "is empty"
        return f"{self.place}: {self.column!r} {found}."


@dataclass(frozen=True)
class TableRows:
    """Every row of a table.

    Attributes
    ----------
    X : C-ordered float64 array of shape (rows, features)
        NaN where a reading is at fault.
    text : polars frame of strings
        The text columns, named as they were asked for. Outer spaces are gone, and an empty cell is ``""``.
    faults : list of Fault
        One for each row that has a NaN, in order.
    remarks : list of str
        The table's remarks, and those on rows that were left out.
    lines : integer array of shape (rows,)
        Each row's line or row number in the file, from 1.
    """

    X: Floats
    text: pl.DataFrame
    faults: list[Fault]
    remarks: list[str]
    lines: Ints
    _place: Callable[[int], str]

    def __len__(self) -> int:
        return len(self.X)

    @property
    def good(self) -> Bools:
        """True for each row that has all its readings."""
        good = np.ones(len(self), bool)
        good[[fault.row for fault in self.faults]] = False
        return good

    def place(self, row: int) -> str:
        """Where a row stands in the file, such as ``march.csv, line 12``."""
        return self._place(int(self.lines[row]))


def tidy(cells: pl.DataFrame) -> pl.DataFrame:
    """Text without outer spaces, and null where nothing is left."""
    stripped = pl.all().str.strip_chars()
    return cells.select(pl.when(stripped != "").then(stripped))
