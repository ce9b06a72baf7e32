"""Features that no longer measure: stuck at one value, or piled up at the end of their range."""

import numpy as np

from driftnose.arrays import Bools, Floats, Ints

FEWEST_ROWS = 5
FEWEST_SAMPLES = 3  # replicates of one sample may well read the same
SMALLEST_PILE = 0.02  # as a share of the rows
PROMINENCE = 5  # a coarse converter repeats every value, so a pile has this many times the repeats of other values
NEAR_VALUES = 5


def saturated_features(X: Floats, samples: Ints | None = None, reference: Floats | None = None) -> Bools:
    """Which features pile up at their highest or lowest value. Constant and two-valued ones do not count.

    A pile at zero is taken for no response, unless a ``reference`` shows that the feature always had one. With a
    reference, only piles far beyond its own repeats count.

    Examples
    --------
    >>> readings = np.linspace(1, 2, 50)
    >>> saturated_features(np.c_[readings, readings.clip(max=1.8), readings.round(1)]).tolist()
    [False, True, False]
    """
    saturated = np.zeros(X.shape[1], bool)
    for end in (X.min(axis=0), X.max(axis=0)):
        piled = X == end
        sizes = piled.sum(axis=0)
        for j in np.flatnonzero((sizes >= max(FEWEST_ROWS, SMALLEST_PILE * len(X))) & (sizes < len(X))):
            values, repeats = np.unique(X[:, j], return_counts=True)
            near = repeats[np.argsort(np.abs(values - end[j]))[1 : NEAR_VALUES + 1]]
            if reference is None:
                unusual = len(values) > 2 and end[j] != 0
            else:
                unusual = sizes[j] / len(X) > SMALLEST_PILE + PROMINENCE * _commonest_share(reference[:, j])
                unusual &= bool(np.sum(reference[:, j] == end[j]) < FEWEST_ROWS)
            spread = samples is None or len(np.unique(samples[piled[:, j]])) >= FEWEST_SAMPLES
            saturated[j] |= unusual and spread and sizes[j] >= PROMINENCE * near.max()
    return saturated


def stuck_features(X: Floats, samples: Ints | None, reference: Floats) -> Bools:
    """Which features are constant, although they varied too much in the reference for that to be chance."""
    n_samples = len(X) if samples is None else len(np.unique(samples))
    stuck = (X == X[0]).all(axis=0) & (len(X) >= FEWEST_ROWS)
    for j in np.flatnonzero(stuck):
        share = _commonest_share(reference[:, j])
        stuck[j] = share < 0.5 and share ** (n_samples - 1) < 1e-3
    return stuck


def _commonest_share(column: Floats) -> float:
    return float(np.unique(column, return_counts=True)[1].max() / len(column))
