"""A Gaussian process over class scores, which spreads each answer to the rows like it."""

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.numerics import inverse_root, squared_distances

NOISE = 0.02
NEAR_SHARE = 0.4
NEAR_POWER = 6  # the kernel multiplies it out
FARTHEST = 14.0  # a squared distance; beyond it the kernel is as good as 0, and its powers would be denormal
SURPRISE = 2.0  # an answer's squared, standardised leave-one-out residual, beyond which it is believed less


def kernel(A: Floats, B: Floats) -> Floats:
    """Two Gaussians: a wide one that spans a gas, and a narrow one that spans a group of rows within it."""
    exact = A.astype(float, copy=False)  # or it may not factorise
    D = np.minimum(squared_distances(exact, exact if B is A else B.astype(float, copy=False)), FARTHEST, dtype=A.dtype)
    wide = np.exp(np.negative(D, out=D), out=D)
    near = wide * wide
    near *= near * near
    return (1 - NEAR_SHARE) * wide + NEAR_SHARE * near


def noisy_root(covariance: Floats) -> Floats:
    """``R`` such that ``R.T @ R`` is the inverse of labelled rows' covariance with their noise."""
    return inverse_root(covariance, NOISE)


def left_out(root: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    """By how much the other rows miss each labelled row, and the variance that they expect there."""
    variances = 1 / np.einsum("ij,ij->j", root, root)
    return root.T @ (root @ residuals) * variances[:, None], variances


def surprise(misses: Floats, variances: Floats) -> Floats:
    """Each labelled row's squared miss from ``left_out``, in units of the variance expected there."""
    return np.square(misses).sum(axis=1) / variances


def doubting_root(root: Floats, covariance: Floats, residuals: Floats) -> Floats:
    """``noisy_root`` with more noise on each row that the others contradict, as a heavy-tailed likelihood gives."""
    misses, variances = left_out(root, residuals)
    unexplained = np.einsum("ij,ij->i", misses, misses) / SURPRISE - variances
    return inverse_root(covariance, NOISE + np.maximum(unexplained, 0)) if (unexplained > 0).any() else root
