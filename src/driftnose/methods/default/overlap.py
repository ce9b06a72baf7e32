"""How well the memory's own rows can be classified, and which classes no number of labels will tell apart."""

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.numerics import (
    class_means,
    expit,
    one_hot,
    rank_within,
    scatter,
    squared_distances,
    whitener,
)

STRAYS = 0.08  # the share of a class that may look like another before that counts as overlap
FEWEST_ROWS = 6
FOLDS = 5
RIDGE = 0.02
LASTING = 1.5  # the log-odds, before any answer, that classes still overlap after drift
STRAY_ANSWERS = 0.1  # how often the other answers mistake one for a class that does not overlap its own


def confusion(V: Floats, y: Ints, neighbours: Ints, n_classes: int) -> Floats:
    """Entry ``[a, b]`` is the share of the rows that look like class ``a`` and are of class ``b``.

    A mistake counts only as far as the nearest neighbour and a cross-validated classifier both make it, so that it
    is the data's and not one model's. ``V`` are patterns of the classes ``y``, nearest to ``neighbours``.
    """
    sizes = np.bincount(y, minlength=n_classes)
    judged = sizes >= FEWEST_ROWS

    def mistakes(guesses: Ints) -> Floats:
        counts = one_hot(guesses, n_classes).T @ one_hot(y, n_classes)
        mutual = (counts + counts.T) / 2 * np.outer(judged, judged) * (1 - np.eye(n_classes))
        strays = 1 + STRAYS * np.minimum.outer(sizes, sizes)
        return np.where(mutual > strays, mutual, 0)

    counts = mistakes(neighbours)
    if counts.any():
        counts = np.minimum(counts, mistakes(held_out_guesses(V, y, np.arange(len(y)), n_classes)))
    shares = counts / np.maximum(sizes, counts.sum(axis=1) + 1)[:, None]
    return weighted(shares, 1)


def lasting(known: Floats, guesses: Ints, y: Ints) -> Floats:
    """For each pair of classes, the chance that their overlap in ``known`` has outlasted the drift.

    ``guesses`` are what the other answers make of each answer ``y``. Classes that overlap get mixed up.
    """
    counts = one_hot(guesses, len(known)).T @ one_hot(y, len(known))
    mixed_up, told_apart = counts + counts.T, np.add.outer(counts.diagonal(), counts.diagonal())
    rate = np.clip(2 * known, STRAY_ANSWERS, 0.5)  # questions go to the harder rows
    evidence = mixed_up * np.log(rate / STRAY_ANSWERS) + told_apart * np.log((1 - rate) / (1 - STRAY_ANSWERS))
    return expit(LASTING + evidence)


def weighted(known: Floats, weights: Floats | int) -> Floats:
    """A confusion matrix with each overlap scaled by its weight."""
    shares = known * weights * (1 - np.eye(len(known)))
    return (shares + np.diag(1 - shares.sum(axis=1))).astype(np.float32)


def held_out_guesses(V: Floats, y: Ints, samples: Ints, n_classes: int) -> Ints:
    """Classes given without sight of the sample: by the nearest mean or the nearest row, whichever does better."""
    classes = y[np.unique(samples, return_index=True)[1]]
    folds, guesses = ((rank_within(classes) + classes) % FOLDS)[samples], np.zeros((2, len(y)), np.intp)
    for fold in np.unique(folds) if np.ptp(folds) else ():
        held = folds == fold
        seen = (~held).astype(np.float32)
        means = class_means(V, y, seen, n_classes)
        W = whitener(scatter(V - means[y], seen), RIDGE)
        Z = V @ W
        absent = np.where(np.bincount(y, seen, n_classes) > 0, 0, np.inf)
        guesses[0, held] = (squared_distances(Z[held], means @ W) + absent).argmin(axis=1)
        guesses[1, held] = y[~held][squared_distances(Z[held], Z[~held]).argmin(axis=1)]
    return guesses[(guesses == y).sum(axis=1).argmax()]
