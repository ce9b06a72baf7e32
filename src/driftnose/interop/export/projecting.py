"""Fitting a network's projection: its axes, and the centres from which it measures distances."""

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.interop.export.network import Projection, Quantised
from driftnose.methods.numerics import class_means, principal_axes, rank_within, squared_distances

RIDGE = 0.003  # a variance, beside the columns' 1: directions that vary less are not magnified further
WIDE, WIDE_ROWS = 256, 800  # beyond so many columns, as many principal axes are found, from so many rows
CLUSTERS, ROUNDS = 20, 12
FEWEST_ROWS = 10  # distinct ones, in a cluster whose mean is kept: the mean of fewer would tell too much of each


def fit_projection(usual: Floats, codes: Ints, directions: Floats, n_more: int) -> Projection:
    """On the span of the directions, and on the principal components of what those leave.

    As in factor analysis, a column is weighed by how little of it the others leave unexplained.
    """
    variances, axes = principal_components(usual)
    clearness = np.sqrt(1 + 1e-5 - np.square(axes.astype(float)) @ (variances / (variances + RIDGE)))
    emphasis = Quantised.of(clearness / clearness.max())
    usual = usual * emphasis.values
    span = np.linalg.qr(directions / emphasis.values[:, None])[0]
    more = principal_components(usual - usual @ span @ span.T)[1][:, :n_more]
    span = np.linalg.qr(np.hstack([span, more]))[0]
    means, deviations = _clusters(usual @ span, codes)
    turn = principal_components(deviations)[1]
    basis = Quantised.of((span @ turn).T)
    total, within = (np.sqrt(np.square(Z @ turn).mean(axis=0) + RIDGE) for Z in (usual @ span, deviations))
    return Projection(emphasis, basis, 1 / total, Quantised.of(means @ turn / within), total / within)


def _clusters(Z: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """The means of clusters, and each row's deviation from its own. It is k-means, in the clusters' own metric."""
    Z, firsts = np.unique(Z, axis=0, return_index=True)
    codes = codes[firsts]
    parts = max(min(CLUSTERS, len(Z) // (2 * FEWEST_ROWS)) // len(np.unique(codes)), 1)
    members = codes * parts + rank_within(codes) % parts
    for _ in range(ROUNDS):
        members = np.unique(members, return_inverse=True)[1]
        means = class_means(Z, members, np.ones(len(Z), np.float32), int(members.max()) + 1)
        deviations, sizes = Z - means[members], np.bincount(members)
        variances, axes = principal_components(deviations)
        whitener = axes / np.sqrt(variances + RIDGE)
        members = squared_distances(Z @ whitener, means @ whitener).argmin(axis=1)
    large = sizes >= FEWEST_ROWS
    return means[large] if large.any() else np.zeros_like(means[:1]), deviations


def principal_components(rows: Floats) -> tuple[Floats, Floats]:
    """The variances, falling, and their axes as columns. Of a wide table, only the leading ones."""
    span = principal_axes(rows[:: 1 + len(rows) // WIDE_ROWS], WIDE)
    Z = (rows if span is None else rows @ span).astype(float)
    variances, axes = np.linalg.eigh(Z.T @ Z / len(Z))
    return np.abs(variances[::-1]).astype(np.float32), (axes if span is None else span @ axes)[:, ::-1].astype(
        np.float32
    )
