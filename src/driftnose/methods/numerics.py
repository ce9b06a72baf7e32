"""Small-matrix mathematics that the default method and the drift check share.

SciPy has some of it, but importing it would add 0.2 s or more to every command.
"""

from collections.abc import Callable

import numpy as np

from driftnose.arrays import Floats, Ints

BLOCK = 16
TINY = 1e-9  # keeps a quotient finite where data are degenerate; the quantities that it guards are near 1


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Squared Euclidean distances, of shape (len(A), len(B))."""
    D = A @ B.T  # NumPy does half the work where they are one array
    D *= -2
    D += np.vecdot(A, A)[:, None]
    D += np.vecdot(B, B)
    return np.abs(D, out=D)


def nearest(D: Floats, k: int) -> tuple[Ints, Floats]:
    """Columns and values of the ``k`` smallest entries in each row of ``D``, which is overwritten.

    For a small ``k``, repeated minima are several times quicker than a partition.
    """
    rows = np.arange(len(D))
    columns, values = np.empty((len(D), k), np.intp), np.empty((len(D), k), D.dtype)
    for rank in range(k):
        columns[:, rank] = best = D.argmin(axis=1)
        values[:, rank] = D[rows, best]
        D[rows, best] = np.inf
    return columns, values


def expit(odds: Floats) -> Floats:
    """Probabilities from log-odds."""
    return 0.5 + 0.5 * np.tanh(odds / 2)


def bisect(rising: Callable[[float], float], value: float, low: float, high: float, steps: int) -> float:
    """Where a rising function reaches ``value``, or the nearer bound if it does not."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < value else (low, middle)
    return (low + high) / 2


def softmax(scores: Floats, axis: int = 1) -> Floats:
    """Probabilities in proportion to ``exp(scores)``."""
    odds = np.exp(np.maximum(scores - scores.max(axis=axis, keepdims=True), -40))
    return odds / odds.sum(axis=axis, keepdims=True)


def asinh(X: Floats) -> Floats:
    """``np.arcsinh``, which NumPy vectorises only for AVX-512 processors. Elsewhere this is four times as quick."""
    Y = X * X
    Y += 1
    np.sqrt(Y, out=Y)
    Y += np.abs(X)
    return np.copysign(np.log(Y, out=Y), X, out=Y)


def sinh(X: Floats) -> Floats:
    """``np.sinh``, for the same reason."""
    Y = np.exp(X)
    return (Y - 1 / Y) / 2


def one_hot(codes: Ints, n_classes: int) -> Floats:
    """A float32 indicator matrix of shape (len(codes), n_classes)."""
    return (np.asarray(codes)[:, None] == np.arange(n_classes)).astype(np.float32)


def class_means(V: Floats, y: Ints, weights: Floats, n_classes: int) -> Floats:
    """Weighted means of shape (n_classes, n_columns)."""
    shares = one_hot(y, n_classes) * weights[:, None]
    return shares.T @ V / (shares.sum(axis=0)[:, None] + TINY)


def scatter(deviations: Floats, weights: Floats) -> Floats:
    """The weighted sum of the rows' outer products, scaled to a trace of 1."""
    scaled = deviations * np.sqrt(weights)[:, None]
    return unit_trace(scaled.T @ scaled)


def unit_trace(C: Floats) -> Floats:
    """``C`` scaled to a trace of 1, unless it is zero."""
    return C / (np.trace(C) + TINY)


def inverse_root(C: Floats, diagonal: float | Floats) -> Floats:
    """The lower triangular ``R`` for which ``R.T @ R`` is the inverse of ``C + diag(diagonal)``."""
    if not len(C):
        return C
    padded = C.copy()
    padded.flat[:: len(C) + 1] += diagonal
    return _triangular_inverse(np.linalg.cholesky(padded))


def _triangular_inverse(L: Floats) -> Floats:
    """Of a lower triangle, by blocks, which is several times quicker than a general inverse."""
    if len(L) <= 2 * BLOCK:
        return np.linalg.inv(L.T).T  # an upper triangle needs no pivoting, so its zeros stay exact
    starts, R = [*range(0, len(L) - BLOCK, BLOCK), len(L) - BLOCK], np.zeros_like(L)
    corners = np.linalg.inv(np.array([L[start : start + BLOCK, start : start + BLOCK].T for start in starts])).mT
    for start, corner in zip(starts, corners, strict=True):
        R[start : start + BLOCK, :start] = -corner @ (L[start : start + BLOCK, :start] @ R[:start, :start])
        R[start : start + BLOCK, start : start + BLOCK] = corner
    return R


def whitener(C: Floats, ridge: float) -> Floats:
    """``W`` such that ``V @ W`` makes the scatter ``C`` round. ``ridge`` is a share of its mean eigenvalue."""
    return inverse_root(unit_trace(C), ridge / len(C)).T


def principal_axes(V: Floats, limit: int) -> Floats | None:
    """At most ``limit`` leading directions of centred rows, as columns, or None if there are no more columns."""
    if V.shape[1] <= limit:
        return None
    return np.linalg.qr(V.T @ np.linalg.eigh(V @ V.T)[1][:, ::-1][:, :limit])[0]


def rank_within(groups: Ints) -> Ints:
    """How many earlier entries are of the same group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.intp)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def even_sample(groups: Ints, size: int) -> Ints:
    """Positions, in order, of at most ``size`` entries: the first of each group, shared as evenly as possible."""
    return np.sort(np.argsort(rank_within(groups), kind="stable")[:size])
