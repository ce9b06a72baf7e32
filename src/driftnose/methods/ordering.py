"""A random order of rows that depends on their values, and never on where they stand in the file."""

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Floats, Ints, in_blocks
from driftnose.methods.numerics import rank_within


def row_keys(X: Floats, seed: int) -> NDArray[np.uint64]:
    """A seeded hash of each float64 row. Integer arithmetic makes it the same on every machine."""
    multipliers = np.random.default_rng(seed).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(2) + 1

    def combine(block: Floats) -> NDArray[np.uint64]:
        bits = block.view(np.uint64)
        folded = bits >> np.uint64(32)  # a whole number or a sign has only high bits, which a product would lose
        folded ^= bits
        return np.einsum("ij,j->i", folded, multipliers)

    keys = scrambled(in_blocks(combine, X, 256))
    if (np.diff(np.sort(keys)) == 0).any():  # copies of a row must not all be drawn together
        keys = scrambled(keys + rank_within(keys).astype(np.uint64))
    return keys


def scrambled(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Other keys, whose order has nothing to do with that of these."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # the SplitMix64 finaliser
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(multiplier)
    return keys


def lowest(keys: NDArray[np.uint64], n: int | None = None) -> Ints:
    """Positions of the ``n`` lowest keys (all, by default), in rising order."""
    if n is None or n >= len(keys):
        return np.argsort(keys, kind="stable")
    drawn = np.sort(np.argpartition(keys, n)[:n])
    return drawn[np.argsort(keys[drawn], kind="stable")]


def shuffled_rows(X: Floats, seed: int, n: int | None = None) -> Ints:
    """Positions of ``n`` rows (all, by default) drawn at random. Reordering ``X`` draws the same rows."""
    return lowest(row_keys(X, seed), n)
