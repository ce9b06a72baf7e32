"""A distance in which gases are far apart and all else is near.

Differences between a row and its nearest neighbours come from noise and concentration, not from the gas. Whitening
by their scatter shrinks those directions, which gives better neighbours, and so on.
"""

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.numerics import TINY, inverse_root, nearest, scatter, squared_distances, whitener

NEIGHBOURS = 6
ROUNDS = 3
RIDGE = 0.02
TOTAL_SHARE = 0.5  # of the rows' whole scatter at first, so that neighbours are found across concentrations
MEMORY_SHARE = 0.1  # of the scatter within the memory's classes, beside the neighbours' in a large batch
DENOISING = 2.0  # the variance, in units of the neighbours', at which the filter halves a direction
FEW_SAMPLES, SAMPLES_PER_DIMENSION = 150, 1.2  # with the fewer of these, the neighbours get half of their say


def nuisance_scatter(V: Floats, labels: Ints, within_classes: Floats, n_classes: int) -> Floats:
    """The scatter of all that is not the gas.

    Parameters
    ----------
    V : ndarray of shape (n_rows, n_dimensions)
        Patterns measured by the instrument as it is now.
    labels : ndarray of shape (n_rows,)
        Class codes, or -1 where unknown. Rows known to differ are not neighbours.
    within_classes : ndarray of shape (n_dimensions, n_dimensions)
        The scatter within the memory's classes, of trace 1. A small batch relies on it.
    """
    if len(V) < 2:
        return within_classes
    k = int(np.clip(len(V) // (3 * n_classes), 1, NEIGHBOURS))
    say = len(V) ** 2 / (len(V) ** 2 + min(FEW_SAMPLES, SAMPLES_PER_DIMENSION * V.shape[1]) ** 2)
    apart = (labels[:, None] != labels) & (labels[:, None] >= 0) & (labels >= 0) if labels.max() >= 0 else False
    C = TOTAL_SHARE * V.T @ V / V.size + within_classes
    for _ in range(ROUNDS):
        Z = V @ whitener(C, RIDGE)
        D = squared_distances(Z, Z)
        D[apart | (D < 1e-5 * D[0].mean() + 1e-3)] = np.inf  # nor is a copy of a row its neighbour
        C = say * _neighbour_scatter(V, *nearest(D, k)) + (1 - say + MEMORY_SHARE) * within_classes
    return C


def denoised(W: Floats, V: Floats) -> Floats:
    """``W`` with a Wiener filter, which fades the directions in which rows differ no more than neighbours do."""
    Z = V @ W
    D = squared_distances(Z[:100], Z)
    np.fill_diagonal(D, np.inf)
    noise = float(np.median(D.min(axis=1))) / Z.shape[1] if len(Z) > 1 else 0
    Z -= Z.mean(axis=0)
    T = Z.T @ Z / len(Z)
    root = inverse_root(T, DENOISING * noise + 0.003 * float(np.trace(T)) / len(T) + TINY)
    return W @ (root.T @ (root @ T))


def to_unit(W: Floats, sample: Floats) -> Floats:
    """``W`` scaled so that the median distance between distinct rows of ``sample`` is 1."""
    Z = sample @ W
    D = np.sort(squared_distances(Z, Z), axis=None)
    distinct = D[np.searchsorted(D, 1e-4 * float(np.square(Z).sum(axis=1).mean()) + TINY) :]
    return W / float(np.sqrt(distinct[len(distinct) // 2])) if len(distinct) else W


def _neighbour_scatter(V: Floats, neighbours: Ints, squares: Floats) -> Floats:
    """The sum over neighbouring pairs of their difference's outer product, each counted as if of one length."""
    found = np.isfinite(squares)
    if not found.any():
        return np.zeros((V.shape[1], V.shape[1]), V.dtype)
    differences = V[neighbours]
    differences -= V[:, None]
    return scatter(differences.reshape(-1, V.shape[1]), 1 / (squares.ravel() + 0.1 * np.median(squares[found])))
