"""Heater cycles, put together from a reading for each chip and step."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Ints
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
        self._pending: pl.DataFrame | None = None
        self.partial = 0
        """The number of cycles that have begun and are not complete."""

    def feed(self, readings: pl.DataFrame) -> pl.DataFrame:
        """The cycles that these readings complete, in the order in which they began.

        ``readings`` has the columns `CHIP` (text), `STEP`, `OHMS` and any others. The result has `CYCLE`, its
        number on that chip, and the logarithms of the resistances in place of the last two.
        """
        rows = readings.drop_nulls([CHIP, STEP]).with_columns(pl.lit(0, pl.Int64).alias(CYCLE))
        rows = rows if self._pending is None else pl.concat([self._pending, rows], rechunk=True)
        chips = rows[CHIP].cast(pl.Enum(rows[CHIP].unique())).to_physical().to_numpy()
        at = np.argsort(chips, kind="stable")
        step, ohms = rows[STEP].to_numpy()[at], rows[OHMS].to_numpy()[at]
        fresh = ~(_as_before(chips[at]) & _as_before(step) & _as_before(ohms))  # a logger may poll faster than it steps
        at, step, ohms = at[fresh], step[fresh], ohms[fresh]

        same_chip, carried, position = _as_before(chips[at]), rows[CYCLE].to_numpy()[at], np.arange(len(at))
        begins = ~same_chip | (step <= np.roll(step, 1))
        begun = np.cumsum(new := begins & (carried == 0))
        first = _latest(~same_chip)
        cycle = carried[first] + begun - begun[first] + new[first]
        follows = step == np.roll(step, 1) + 1
        for name in self._constant:
            cells = rows[name].gather(at)
            follows &= cells.eq_missing(cells.shift()).to_numpy()
        sound = (ohms > 0) & np.isfinite(ohms) & np.where(begins, np.isin(step, (0, 1)), follows)
        start = _latest(begins)
        faults = np.cumsum(~sound)
        length = np.where(faults == faults[start] - ~sound[start], position - start + 1, 0)
        ends = np.flatnonzero(length == self.steps)
        ends = ends[np.argsort(at[start[ends]])]
        self.partial += int(new.sum()) - len(ends)

        last = np.flatnonzero(~np.roll(same_chip, -1))[np.cumsum(~same_chip) - 1]
        under_way = (start == start[last]) & (length[last] > 0) & (length[last] < self.steps)
        kept = np.flatnonzero(under_way | (position == last))
        kept = kept[np.argsort(at[kept])][-MAX_PENDING:]
        spent = np.where(under_way[kept] | (step[kept] > 1), ohms[kept], np.nan)  # which must not begin a cycle anew
        self._pending = rows[at[kept]].with_columns(pl.Series(CYCLE, cycle[kept]), pl.Series(OHMS, spent))

        members = ends[:, None] + np.arange(1 - self.steps, 1)
        means = (
            pl.Series(name, rows[name].to_numpy()[at[members]].mean(axis=1).round(2), nan_to_null=True)
            for name in self._averaged
        )
        firsts = rows[at[members[:, 0]]].drop(STEP, OHMS).with_columns(pl.Series(CYCLE, cycle[ends]), *means)
        return firsts.hstack(pl.DataFrame(np.log(ohms[members]), list(step_names(self.steps)), orient="row"))


def _as_before(values: np.ndarray) -> Bools:
    return np.r_[False, values[1:] == values[:-1]][: len(values)]


def _latest(marks: Bools) -> Ints:
    """For each position, the last marked one up to it."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), 0))
