"""Columns of pure noise, which drown a pattern when there are many."""

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import TINY, class_means

SPREADS = 4.5  # how far beyond chance a correlation must be, in standard errors, to show that a column means something
FEWEST_SAMPLES = 30
FEWEST_NOISY, NOISY_SHARE = 4, 0.25  # a few quiet sensors are kept, since a gas that is not known yet may move them
MOST_PARTNERS = 256


def informative_columns(X: Floats, y: Ints) -> Bools:
    """All columns, unless many go with neither the classes ``y`` nor other columns. Rows are distinct samples."""
    every, n = np.ones(X.shape[1], bool), len(X)
    if n < FEWEST_SAMPLES or X.shape[1] <= FEWEST_NOISY:
        return every
    Z = X - X.mean(axis=0)
    Z /= np.abs(Z).max(axis=0) + 1e-300
    Z = (Z / (Z.std(axis=0) + TINY)).astype(np.float32)
    sizes = np.bincount(y)
    between = sizes @ np.square(class_means(Z, y, np.ones(n, np.float32), len(sizes)))  # chi-squared by chance
    tells = between > len(sizes) - 1 + SPREADS * np.sqrt(2 * (len(sizes) - 1)) + SPREADS
    if not tells.any() or (~tells).sum() < max(FEWEST_NOISY, NOISY_SHARE * len(tells)):
        return every
    partners = Z[:, np.argsort(-between)[: min(tells.sum(), MOST_PARTNERS)]]
    informative = tells | (np.abs(Z.T @ partners).max(axis=1) > SPREADS * np.sqrt(n))
    return informative if (~informative).sum() >= max(FEWEST_NOISY, NOISY_SHARE * len(tells)) else every
