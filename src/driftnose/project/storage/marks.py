"""One number for each stored row, by which an input that may hold a given row is found without reading it."""

import sqlite3

import numpy as np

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


def write_marks(db: sqlite3.Connection, input: int, X: Floats) -> Floats:
    """Store an input's marks, sorted, and return them."""
    marks = np.sort(row_marks(X)).astype("<f8")
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (input, marks.data.cast("B")))
    return marks
