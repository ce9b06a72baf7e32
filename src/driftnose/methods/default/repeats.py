"""Rows that are plainly repeats of one sample, where no groups are known."""

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.numerics import TINY, squared_distances
from driftnose.methods.ordering import shuffled_rows
from driftnose.methods.samples import PLAIN_SHARE, REPEAT_GAP, REPEAT_REACH, find_samples

MOST_ROWS = 3000  # of more rows than this, a pool holds few repeats
PROBES, PROBED_COLUMNS = 24, 16


def plain_repeats(X: Floats, n_classes: int, y: Ints | None = None) -> Ints | None:
    """A sample code for each row, or None unless the rows fall into tight clumps, two or more a class."""
    if not 2 * n_classes < len(X) <= MOST_ROWS or not _clumped(X):
        return None
    codes = find_samples(X, y)
    return codes if 2 * n_classes <= codes.max() + 1 < len(X) else None


def _clumped(X: Floats) -> bool:
    """Whether a few rows have clear space around them. It spares most batches the comparison of every pair."""
    Z = np.ascontiguousarray(X[:, :: 1 + (X.shape[1] - 1) // PROBED_COLUMNS])
    probes = shuffled_rows(Z, 0, PROBES)
    Z = Z - Z.mean(axis=0)
    Z /= np.abs(Z).max(axis=0) + 1e-300
    D = squared_distances(Z[probes], Z)
    D /= np.quantile(np.partition(D, 1, axis=1)[:, 1], PLAIN_SHARE) + TINY
    return bool(np.mean(((D > REPEAT_REACH**2) & (D < REPEAT_GAP**2)).any(axis=1)) < 0.5)
