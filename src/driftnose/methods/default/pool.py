"""The samples that stand for a batch, so that no later cost grows with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import rank_within
from driftnose.methods.ordering import lowest, row_keys, scrambled
from driftnose.methods.samples import Samples

REPLICATE_ROWS = 800  # shared among the samples of a batch, each of which keeps FEWEST_REPLICATES at least
FEWEST_REPLICATES = 3


class SampledBatch:
    """A batch's samples in a random order. Each goes by its lead, the row that comes first in that order."""

    def __init__(self, X: Floats, samples: Samples, seed: int) -> None:
        self.X, self.samples, self._row_keys = X, samples, row_keys(X, seed)
        self.keys, self._leads = self._row_keys, None
        if samples.groups is not None:
            self._leads = samples.leads(self._row_keys)
            self.keys = scrambled(self._row_keys)  # or large samples would come first

    def leads(self, rows: Ints) -> Ints:
        """The lead of each row's sample."""
        return rows if self._leads is None else self._leads[self.samples.of(rows)]

    def draw(self, n: int, among: Bools | None = None) -> Ints:
        """The leads of the first ``n`` samples, of all or of those that have a row in the mask."""
        if among is not None:
            rows = np.unique(self.leads(np.flatnonzero(among)))
        elif self._leads is not None:
            rows = self._leads
        else:
            return lowest(self.keys, n)
        return rows[lowest(self.keys[rows], n)]

    def replicates(self, leads: Ints) -> tuple[Ints, Ints]:
        """Some rows of each of these samples, and for each row the position of its sample."""
        if self._leads is None:
            return leads, np.arange(len(leads))
        codes = self.samples.of(leads)
        rows, owners = self.samples.rows_of(codes), np.repeat(np.arange(len(leads)), self.samples.sizes(codes))
        order = np.lexsort((self._row_keys[rows], owners))
        kept = order[rank_within(owners) < max(REPLICATE_ROWS // len(self.samples), FEWEST_REPLICATES)]
        return rows[kept], owners[kept]

    def stand_ins(self, leads: Ints, among: Bools) -> Ints:
        """For each of these samples, its first row in the mask, or -1."""
        if self._leads is None:
            return np.where(among[leads], leads, -1)
        found = np.where(among[leads], leads, -1)
        others = self.samples.whole(leads[found < 0])
        others = others[among[others]]
        first = {int(self.leads(row)): row for row in others[lowest(self._row_keys[others])][::-1]}
        return np.array([first.get(lead, row) for lead, row in zip(leads.tolist(), found, strict=True)], np.intp)


@dataclass(frozen=True)
class Pool:
    """Some samples of the batch, and the process's prior on them, given the memory but no answers.

    Attributes
    ----------
    leads : ndarray of shape (n,)
    mass : ndarray of shape (n,)
        The share of the batch that each sample stands for.
    patterns : ndarray of shape (n, n_dimensions)
        The mean of each sample's ``row_patterns``.
    rows, owners : ndarray of shape (n_rows,)
        The samples' rows in the batch, and the place of each one's sample.
    mean : ndarray of shape (n, n_classes)
    covariance : ndarray of shape (n, n)
    """

    leads: Ints
    mass: Floats
    patterns: Floats
    rows: Ints
    owners: Ints
    row_patterns: Floats
    mean: Floats
    covariance: Floats

    @cached_property
    def squared_covariance(self) -> Floats:
        return np.square(self.covariance)

    @cached_property
    def row_shares(self) -> Floats:
        """The share of its sample that each row is."""
        return (1 / np.bincount(self.owners)[self.owners]).astype(np.float32)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {lead: place for place, lead in enumerate(self.leads.tolist())}

    def places(self, leads: Ints) -> Ints:
        """Where samples of the batch are in this pool, or -1."""
        return np.array([self._places.get(lead, -1) for lead in leads.tolist()], np.intp)
