"""Which rows are measurements of one sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import TINY, asinh, squared_distances

REPEAT_REACH, REPEAT_GAP = 3.0, 6.0  # in usual distances to the nearest row: to a repeat at most, to a sample at least
PLAIN_SHARE = 0.6  # of the rows must lie in such clumps
FEWEST_SAMPLES = 3


@dataclass(frozen=True)
class Samples:
    """The sample of each of ``n_rows`` rows. Without ``groups``, each row is a sample, and nothing is stored.

    Attributes
    ----------
    groups : ndarray of shape (n_rows,), or None
        Codes from 0 up, each of which occurs.

    Examples
    --------
    >>> samples = Samples(5, np.array([0, 1, 0, 2, 1]))
    >>> len(samples), samples.rows_of(np.array([1, 2])).tolist(), samples.distinct(np.array([4, 1, 3])).tolist()
    (3, [1, 4, 3], [4, 3])
    """

    n_rows: int
    groups: Ints | None = None

    def __len__(self) -> int:
        return self.n_rows if self.groups is None else len(self._sizes)

    @property
    def codes(self) -> Ints:
        """The sample of every row."""
        return np.arange(self.n_rows) if self.groups is None else self.groups

    def of(self, rows: Ints) -> Ints:
        """The sample of each of these rows."""
        return rows if self.groups is None else self.groups[rows]

    def sizes(self, samples: Ints) -> Ints:
        """How many rows each of these samples has."""
        return np.ones(len(samples), np.intp) if self.groups is None else self._sizes[samples]

    def rows_of(self, samples: Ints) -> Ints:
        """All rows of these samples, one sample after the other."""
        if self.groups is None or not len(samples):
            return samples
        order, ends = self._index
        sizes = self._sizes[samples]
        return order[np.repeat(ends[samples] - sizes.cumsum(), sizes) + np.arange(sizes.sum())]

    def whole(self, rows: Ints) -> Ints:
        """All rows of the samples that these rows are of."""
        return rows if self.groups is None else self.rows_of(np.unique(self.groups[rows]))

    def distinct(self, rows: Ints) -> Ints:
        """The first of these rows of each sample, in their order."""
        return rows[np.sort(np.unique(self.of(rows), return_index=True)[1])]

    def leads(self, keys: NDArray[np.uint64]) -> Ints:
        """For each sample, its row with the lowest key."""
        least, leads = np.full(len(self), np.iinfo(np.uint64).max, np.uint64), np.empty(len(self), np.intp)
        np.minimum.at(least, self.codes, keys)
        rows = np.flatnonzero(keys == least[self.codes])
        leads[self.of(rows)] = rows
        return leads

    def count(self, among: Bools) -> int:
        """How many samples have a row in the mask."""
        return int(np.count_nonzero(among if self.groups is None else np.bincount(self.groups[among])))

    @cached_property
    def _sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        return np.argsort(self.codes, kind="stable"), self._sizes.cumsum()


def numbered(codes: Ints) -> tuple[Ints, Ints]:
    """Codes from 0 up in order of first appearance, and where each first appears."""
    _, firsts, inverse = np.unique(codes, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return np.argsort(order)[inverse], firsts[order]


def sample_means(V: Floats, samples: Ints) -> Floats:
    """The mean row of each sample, given codes as ``numbered`` makes them."""
    if not len(V) or samples[-1] == len(V) - 1:
        return V
    sizes = np.bincount(samples)
    return np.add.reduceat(V[np.argsort(samples, kind="stable")], sizes.cumsum() - sizes) / sizes[:, None].astype(
        V.dtype
    )


def find_samples(X: Floats, y: Ints | None = None) -> Ints:
    """A sample code for each row, where no groups are known: rows that are plainly repeats share one.

    Repeats are plain when most rows lie in clumps that are far narrower than the gaps between them. Clumps as large
    as a class are not samples, so with class codes ``y`` there must be two clumps a class. Time and memory grow
    with the square of the number of rows: pass a few thousand at most.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> lots = rng.uniform(1, 9, (8, 4))
    >>> len(set(find_samples(lots))), len(set(find_samples(rng.normal(lots.repeat(5, axis=0), 0.01))))
    (8, 8)
    """
    alone = np.arange(len(X))
    if len(X) <= FEWEST_SAMPLES:
        return alone
    centred = X - X.mean(axis=0)
    Z = asinh(centred / (centred.std(axis=0) + TINY * np.abs(X).max(axis=0) + 1e-300))
    D = squared_distances(Z, Z)
    np.fill_diagonal(D, np.inf)
    if y is not None:
        D[y[:, None] != y] = np.inf
    spacing = float(np.quantile(D.min(axis=1), PLAIN_SHARE, method="lower")) + TINY
    linked = (D <= REPEAT_REACH**2 * spacing) | np.eye(len(X), dtype=bool)
    leaders = linked.argmax(axis=1)
    while not np.array_equal(leaders, lower := np.where(linked, leaders, len(X)).min(axis=1)):
        leaders = lower[lower]
    _, codes, sizes = np.unique(leaders, return_inverse=True, return_counts=True)
    crowded = np.bincount(codes, ((D <= REPEAT_GAP**2 * spacing) & (codes[:, None] != codes)).any(axis=1)) > 0
    plain = (sizes > 1) & ~crowded
    fewest = max(FEWEST_SAMPLES, 0 if y is None else 2 * len(np.unique(y)))
    return codes if sizes[plain].sum() >= PLAIN_SHARE * len(X) and plain.sum() >= fewest else alone
