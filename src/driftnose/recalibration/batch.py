"""A user's batch, and the rows of it that the methods see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.checks import Columns, check_groups, check_rows, own
from driftnose.methods.samples import Samples

LEFT_OUT = -1


@dataclass(frozen=True)
class Batch:
    """The readable rows of a batch. Below the loop, a row is a position in ``X``; to the user, in the batch as given.

    Attributes
    ----------
    X, samples
        The readable rows, and their samples.
    readable, given
        Which of the user's rows those are, and the samples of all the user's rows.
    """

    X: Floats
    samples: Samples
    readable: Bools
    given: Samples

    @classmethod
    def checked(cls, columns: Columns, X: Any, groups: Any) -> Batch:
        """Check a batch against the reference's columns."""
        values, readable = columns.readable_batch(X)
        samples = given = Samples(len(readable), check_groups(groups, len(readable)))
        if len(values) < len(readable):
            samples = Samples(len(values), check_groups(given.codes[readable], len(values)))
        return cls(own(values), samples, readable, given)

    def positions(self, rows: Ints) -> Ints:
        """Where these rows of ``X`` stand in the batch as given."""
        return rows if self.samples is self.given else self._positions[rows]

    def locate(self, positions: Ints) -> Ints:
        """The row of ``X`` for each position. An unreadable one gets another row of its sample, or ``LEFT_OUT``."""
        return positions if self.samples is self.given else self._rows[positions]

    def find(self, positions: Any) -> Ints:
        """Check a user's positions, and give the rows of ``X`` for those that have one."""
        rows = self.locate(check_rows(positions, self.given.n_rows))
        return rows[rows != LEFT_OUT]

    def candidates(self, among: Any, pending: Any, answered: Ints) -> tuple[Bools, Ints]:
        """The rows that may be asked, and one row of each sample whose answer is on its way."""
        size = self.given.n_rows
        allowed = np.full(size, among is None)
        if among is not None:
            is_mask = np.shape(among) == (size,) and np.asarray(among).dtype == bool
            allowed[np.asarray(among) if is_mask else check_rows(among, size)] = True
        allowed = allowed if self.samples is self.given else allowed[self.readable]
        allowed[answered] = False
        if len(waiting := self.find(pending)):
            waiting = self.samples.distinct(np.setdiff1d(waiting, answered))
            allowed[self.samples.whole(waiting)] = False
        return allowed, waiting

    @cached_property
    def _positions(self) -> Ints:
        return np.flatnonzero(self.readable)

    @cached_property
    def _rows(self) -> Ints:
        codes, of_sample = self.given.codes, np.full(len(self.given), LEFT_OUT)
        of_sample[codes[self.readable]] = np.arange(len(self.X))
        return np.where(self.readable, self.readable.cumsum() - 1, of_sample[codes])
