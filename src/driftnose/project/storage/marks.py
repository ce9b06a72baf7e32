"""One number for each stored row, by which an input that may hold a given row is found without reading it."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Floats, in_blocks

ROUNDING = 1e-9  # a spreadsheet keeps ten digits or more, and a quartz sensor's signal lies in the eighth
_WEIGHTS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37])  # no whole multiples of them cancel


def row_marks(X: Floats) -> Floats:
    """A weighted mean of the logarithms of a dozen readings, which ``ROUNDING`` moves by no more than itself.

    Examples
    --------
    >>> marks = row_marks(np.array([[1 / 3, 7.0], [0.3333333333, 7.0], [7.0, 1 / 3]]))
    >>> (np.abs(marks[1:] - marks[0]) <= ROUNDING).tolist()
    [True, False]
    """
    columns = np.unique(np.arange(len(_WEIGHTS)) * (X.shape[1] - 1) // (len(_WEIGHTS) - 1))
    weights = _WEIGHTS[: len(columns)] / _WEIGHTS[: len(columns)].sum()
    return in_blocks(lambda block: (np.log(np.abs(block[:, columns]) + 1e-30) * weights).sum(axis=1), X, 4096)


class Marks(NamedTuple):
    """The sorted marks of some rows, and the position of the row that has each."""

    values: Floats
    rows: NDArray[np.int32]

    @classmethod
    def of(cls, X: Floats) -> Marks:
        """Those of these readings."""
        values = row_marks(X)
        order = values.argsort()
        return cls(values[order].astype("<f8", copy=False), order.astype("<i4"))

    def nearest(self, values: Floats) -> tuple[NDArray[np.int32], Floats]:
        """For each of some sorted marks, the row with the nearest of these, and how far that is."""
        above = self.values.searchsorted(values)
        up, down = (np.abs(self.values.take(at, mode="clip") - values) for at in (above, above - 1))
        return self.rows.take(above - (down < up), mode="clip"), np.minimum(up, down)


def write_marks(db: sqlite3.Connection, input: int, marks: Marks) -> None:
    """Store an input's marks."""
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (input, marks.values.tobytes() + marks.rows.tobytes()))


def read_marks(db: sqlite3.Connection, input: int, rows: int) -> Marks | None:
    """The marks of an input with so many rows, unless it has none."""
    (data,) = db.execute("SELECT marks FROM marks WHERE input = ?", (input,)).fetchone() or [None]
    if not isinstance(data, bytes) or len(data) != 12 * rows:
        return None
    return Marks(np.frombuffer(data, "<f8", rows), np.frombuffer(data, "<i4", rows, 8 * rows))
