"""How far a batch is from the reference.

Each batch row is compared with the reference rows most like it, so a change in the mix of gases is no change at all.
Without drift the differences are noise: as large as those within the reference, and pointing every way. Drift makes
them larger, or makes them point the same way.
"""

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.numerics import TINY, inverse_root, nearest, squared_distances
from driftnose.methods.pattern import PatternView
from driftnose.methods.scale import Scale

NEIGHBOURS = 3
RIDGE = 0.02
NOISE_ROWS = 20
SIGNAL = 10  # a direction with this many times the usual variance carries gas and concentration, more than drift
# What is put down to chance, however many rows there are:
EXCESS = 0.5  # the length of the differences, beyond that of the reference's own
AGREEMENT = 0.04  # the mean cosine between them
AGREEMENT_BEYOND = 0.15  # the same for rows stronger or weaker than the reference's, which have no true likes
FEWEST_ROWS = 3


def drift_distance(old: Floats, new: Floats, origin: Floats) -> float:
    """How far ``new`` is from ``old``, as a multiple of the most that chance explains. Each row is a sample."""
    scale = Scale.of(old, origin)
    A, B = _patterns(old, new, scale)
    if len(A) < FEWEST_ROWS:
        return 0.0
    centred = np.vstack([A - A.mean(axis=0), B - B.mean(axis=0)])
    # Few rows span few directions. The ridge stands in for the noise in the others, which would pass for drift.
    noise = np.median(np.sort(squared_distances(A[:NOISE_ROWS], A), axis=1)[:, 1]) / 2
    C, ridge = centred.T @ centred / len(centred), RIDGE + max(0.1 * old.shape[1], float(noise)) / len(centred)
    root = inverse_root(C, ridge)
    within, across = _like_rows(A @ root.T, B @ root.T)

    damping = inverse_root(C, SIGNAL * float(np.median(root.diagonal() ** -2)))
    quiet = damping.T @ damping @ root.T
    A, B = A @ quiet, B @ quiet
    usual = np.square(A - A[within].mean(axis=1)).sum(axis=1)
    differences = B - A[across].mean(axis=1)
    squares = np.square(differences).sum(axis=1)

    floor = 0.01 * usual.mean() + TINY  # coarse readings may show no noise to compare with
    excess = np.sqrt(np.median(squares / (usual[across].mean(axis=1) + floor))) - 1
    agreement = _mean_pair_product(differences / np.sqrt(squares + floor)[:, None])
    shared = np.zeros((len(B), len(A)), np.float32)  # rows with a neighbour in common agree by that alone
    np.put_along_axis(shared, across, 1 / across.shape[1], axis=1)
    allowed = AGREEMENT + (AGREEMENT_BEYOND - AGREEMENT) * _share_beyond(scale.relative(old), scale.relative(new))
    return max(
        float(excess) / (EXCESS + 2 / len(A) + 2 / len(B)),
        agreement / (allowed + 2 / len(B) + 0.8 * _mean_pair_product(shared)),
        0.0,
    )


def novel_share(old: Floats, new: Floats, origin: Floats) -> float:
    """The share of ``new`` that is further from ``old`` than nine in ten old rows are from their nearest."""
    A, B = _patterns(old[distinct_rows(old)], new, Scale.of(old, origin))
    if len(A) < FEWEST_ROWS:
        return float(len(B) > FEWEST_ROWS)
    D = squared_distances(A, A)
    np.fill_diagonal(D, np.inf)
    return float(np.mean(squared_distances(B, A).min(axis=1) > np.quantile(D.min(axis=1), 0.9)))


def distinct_rows(X: Floats) -> Ints:
    """Positions, in order, of the first of each set of equal rows: a copy is not a second measurement."""
    firsts: dict[bytes, int] = {}
    for position, row in enumerate(X):
        firsts.setdefault(row.tobytes(), position)
    return np.fromiter(firsts.values(), np.intp)


def _patterns(old: Floats, new: Floats, scale: Scale) -> tuple[Floats, Floats]:
    both = np.vstack([old, new])
    V = PatternView.fit_transform(both, np.ones(len(both), np.float32), scale)[1]
    return V[: len(old)], V[len(old) :]


def _like_rows(A: Floats, B: Floats) -> tuple[Ints, Ints]:
    """The nearest rows of ``A``: to each other row of ``A``, and to each row of ``B``."""
    k, D = int(np.clip(len(A) // 20, 1, NEIGHBOURS)), squared_distances(A, A)
    np.fill_diagonal(D, np.inf)
    return nearest(D, k)[0], nearest(squared_distances(B, A), k)[0]


def _share_beyond(old: Floats, new: Floats) -> float:
    """The share of the new rows whose strength is outside the usual range of the old."""
    strengths, (low, high) = np.abs(new).sum(axis=1), np.quantile(np.abs(old).sum(axis=1), [0.02, 0.98])
    return float(np.mean((strengths < low) | (strengths > high)))


def _mean_pair_product(rows: Floats) -> float:
    """The mean inner product of two different rows."""
    return float(np.square(rows.sum(axis=0)).sum() - np.square(rows).sum()) / max(len(rows) * (len(rows) - 1), 1)
