"""Samples of a drifted batch that may be of a substance which the memory lacks.

After drift no row is like the memory's, so the samples are judged against each other. Such a substance points another
way than any remembered row, and it crowds into some class beside that class's own samples.
"""

import numpy as np

from driftnose.arrays import Bools, Floats
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.process import NEAR_POWER
from driftnose.methods.numerics import TINY, class_means, squared_distances
from driftnose.methods.samples import sample_means

LIMIT = 0.15  # of the logarithm of a sample's gap times its class's share, above the median
ORDINARY = 4.0  # squared gaps up to this many times those within the memory are no sign of anything
LEAST_GAP = 0.15  # nor are those of under 22 degrees, which a drift that is only estimated leaves
VOUCHED = 0.8  # the process's variance below which answers nearby speak for a sample


def suspects(posterior: Posterior) -> Bools:
    """True for each sample of the pool that no answer vouches for, and that may be of an unknown substance."""
    prepared, pool, memory = posterior.prepared, posterior.pool, posterior.prepared.memory
    if not prepared.drifted or not (unvouched := posterior.variance > VOUCHED).any():
        return np.zeros(len(pool.leads), bool)
    old = prepared.alignment.standardised
    new = sample_means(prepared.alignment.undrifting(prepared.drift)(prepared.batch.X[pool.rows]), pool.owners)
    deviations = old - class_means(old, memory.y, memory.weight, memory.n_classes)[memory.y]
    strength = np.linalg.svd(deviations[:: 1 + len(old) // 100], full_matrices=False)[2][0]
    old, new = _directions(old, strength), _directions(new, strength)
    within = squared_distances(old[:100], old)
    within[memory.sample[:100, None] == memory.sample] = 4  # as far as directions can be

    Z = pool.patterns @ prepared.W
    smoothing = np.exp(-NEAR_POWER * np.minimum(squared_distances(Z, Z), 10))
    smoothing /= smoothing.sum(axis=1, keepdims=True)
    gaps = smoothing @ np.log(squared_distances(new, old).min(axis=1) + 1e-6)
    classes = (smoothing @ posterior.scores).argmax(axis=1)
    oddness = gaps + smoothing @ np.log(np.bincount(classes, pool.mass)[classes])
    beyond_ordinary = gaps > np.log(max(ORDINARY * float(np.median(within.min(axis=1))), LEAST_GAP))
    return unvouched & beyond_ordinary & (oddness > np.median(oddness[: len(prepared.drawn)]) + LIMIT)


def _directions(Z: Floats, strength: Floats) -> Floats:
    """Rows of unit length, without the direction in which concentration moves them."""
    Z = Z - np.outer(Z @ strength, strength)
    return Z / (np.linalg.norm(Z, axis=1, keepdims=True) + TINY)
