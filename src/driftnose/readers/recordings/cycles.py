"""Heater cycles, put together from a reading for each chip and step."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Floats, Ints
from driftnose.readers.columns.names import step_names

CHIP, STEP, OHMS, CYCLE = "\0chip", "\0step", "\0ohms", "\0cycle"  # no user's column has such a name
MAX_PENDING = 100_000  # readings of cycles under way; only garbled chip names come near it


class Cycles:
    """Complete cycles from readings that come in any portions, in memory that does not grow with their number.

    A cycle begins where a chip's step does not rise. It is complete when it has had ``steps`` steps in a row, from 0
    or 1, each with a positive resistance.

    Parameters
    ----------
    steps : int
    constant : column names
        A cycle in which one of these changes, such as the label, is not complete.
    averaged : column names
        Their mean over the cycle is kept. Of any other column, the first value is.
    """

    def __init__(self, steps: int, constant: Sequence[str] = (), averaged: Sequence[str] = ()) -> None:
        self.steps, self._constant, self._averaged = steps, constant, averaged
        self._pending: tuple[pl.DataFrame, Floats] | None = None
        self.partial = 0
        """The number of cycles that have begun and are not complete."""

    def feed(self, readings: pl.DataFrame) -> pl.DataFrame:
        """The cycles that these readings complete, in the order in which they began.

        ``readings`` has the columns `CHIP` (text), `STEP`, `OHMS` and any others. The result has `CYCLE`, its
        number on that chip, and the logarithms of the resistances in place of the last two.
        """
        # A stream waits on this for every line, so the work is NumPy's, whose calls cost least.
        chip = _keys(readings[CHIP])
        if readings[CHIP].null_count():
            chip[readings[CHIP].is_null().to_numpy()] = np.nan
        leading = chip, readings[STEP].to_numpy(), readings[OHMS].to_numpy(), np.zeros(len(chip))
        keys = (_keys(readings[name]) for name in self._constant)
        rows = np.column_stack([*leading, *keys, *(readings[name].to_numpy() for name in self._averaged)])
        if self._pending:
            readings, rows = self._pending[0].vstack(readings), np.vstack([self._pending[1], rows])
        at = np.flatnonzero(np.isfinite(rows[:, 0] + rows[:, 1]))
        at = at[np.argsort(rows[at, 0], kind="stable")]
        repeated = np.logical_and.reduce([_as_before(rows[at, column]) for column in range(3)])
        at = at[~repeated]  # a logger may poll faster than the heater steps
        chips, step, ohms, carried, *constants = (rows[at, column] for column in range(4 + len(self._constant)))

        same_chip, position = _as_before(chips), np.arange(len(at))
        before = step[position - 1]
        begins = ~same_chip | (step <= before)
        begun, first = np.cumsum(new := begins & (carried == 0)), _latest(~same_chip)
        cycle = carried[first] + begun - begun[first] + new[first]
        follows = np.logical_and.reduce([step == before + 1, *map(_as_before, constants)])
        sound = (ohms > 0) & np.isfinite(ohms) & np.where(begins, (step == 0) | (step == 1), follows)
        start, faults = _latest(begins), np.cumsum(~sound)
        length = np.where(faults == faults[start] - ~sound[start], position - start + 1, 0)
        ends = np.flatnonzero(length == self.steps)
        ends = ends[np.argsort(at[start[ends]])]
        self.partial += int(new.sum()) - len(ends)

        last = np.flatnonzero(np.append(~same_chip[1:], True))[np.cumsum(~same_chip) - 1]
        under_way = (start == start[last]) & (length[last] > 0) & (length[last] < self.steps)
        kept = np.flatnonzero(under_way | (position == last))
        kept = kept[np.argsort(at[kept])][-MAX_PENDING:]
        pending = rows[at[kept]]
        pending[:, 3] = cycle[kept]
        pending[~under_way[kept] & (step[kept] <= 1), 2] = np.nan  # or it would begin its cycle anew
        self._pending = readings[at[kept]], pending

        members = at[ends[:, None] + np.arange(1 - self.steps, 1)]
        means = rows[members, 4 + len(self._constant) :].mean(axis=1).round(2)
        numbers = {CYCLE: cycle[ends].astype(int), **dict(zip(self._averaged, means.T, strict=True))}
        numbers |= zip(step_names(self.steps), np.log(rows[members, 2]).T, strict=True)
        firsts = (column for column in readings[members[:, 0]] if column.name not in (STEP, OHMS, *numbers))
        return pl.DataFrame([*firsts, *(pl.Series(name, cells, nan_to_null=True) for name, cells in numbers.items())])


def _keys(cells: pl.Series) -> Floats:
    """A number that is the same for equal cells, and small enough for a float to hold exactly."""
    return (cells.hash().to_numpy() >> 11).astype(float)


def _as_before(values: Floats) -> Bools:
    return np.append(False, values[1:] == values[:-1])[: len(values)]


def _latest(marks: Bools) -> Ints:
    """For each position, the last marked one up to it."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), 0))
