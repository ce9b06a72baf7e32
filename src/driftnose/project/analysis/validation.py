"""Cross-validation of a reference by sample: the rows of one sample are never on both sides of a fold."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.numerics import rank_within
from driftnose.methods.ordering import shuffled_rows
from driftnose.methods.samples import find_samples
from driftnose.project.storage.records import Rows, Settings
from driftnose.recalibration import Recalibration

FOLDS = 5
MOST_ROWS = 2000  # that are cross-validated, shared evenly among the classes


@dataclass(frozen=True, eq=False)
class Validation:
    """What the default method makes of samples that it has not seen.

    Attributes
    ----------
    confusion : ndarray of shape (n_classes, n_classes)
        Samples by true and predicted class. Each row counts as its share of its sample.
    samples : ndarray of shape (n_classes,)
        How many there are of each class.
    repeats : bool
        Whether rows without groups were plainly repeats, and were counted as one sample.
    errors : ndarray of shape (n_analytes,)
        The mean absolute error of amounts, or NaN where none could be held out.
    """

    confusion: Floats
    samples: Ints
    repeats: bool
    errors: Floats


def cross_validate(reference: Rows, y: Ints, settings: Settings) -> Validation:
    """Stratified folds that ignore the order of the rows. ``y`` has the class codes, all 0 without classes."""
    n_classes, rows = int(y.max()) + 1, _drawn(reference, y, settings.seed)
    X, codes, ambient = reference.X[rows], y[rows], [settings.features.index(name) for name in settings.ambient]
    amounts = np.empty((len(rows), 0)) if reference.amounts is None else reference.amounts[rows]
    given = reference.groups is not None
    samples = reference.leads[rows] if given else find_samples(X, codes if settings.label else None)
    _, firsts, samples, sizes = np.unique(samples, return_index=True, return_inverse=True, return_counts=True)
    turn = np.lexsort([firsts, codes[firsts]]).argsort()
    drawn = np.bincount(codes[firsts], minlength=n_classes)
    fold = np.where(drawn[codes] > 1, turn[samples] % FOLDS, -1)
    confusion, misses = np.zeros((n_classes, n_classes)), np.full(amounts.shape, np.nan)
    for held_out in set(fold.tolist()) - {-1}:
        train, test = fold != held_out, fold == held_out
        known = np.flatnonzero(~np.isnan(amounts[train]).all(axis=0))
        if not settings.label and not len(known):
            continue
        run = Recalibration(
            X[train],
            codes[train] if settings.label else None,
            X[train],
            random_state=settings.seed,
            reference_groups=samples[train] if given else None,
            groups=samples[train] if given else None,
            amounts=amounts[train][:, known] if len(known) else None,
            ambient=ambient,
        )
        if settings.label:
            np.add.at(confusion, (codes[test], run.predict(X[test])), 1 / sizes[samples[test]])
        if len(known):
            misses[np.ix_(test, known)] = np.abs(run.predict_amounts(X[test]) - amounts[test][:, known])
    weights = np.isfinite(misses) / sizes[samples, None]
    totals = weights.sum(axis=0)
    errors = np.where(totals > 0, np.nansum(misses * weights, axis=0) / np.maximum(totals, 1e-300), np.nan)
    repeats = not given and len(firsts) < len(rows)
    counted = drawn if repeats else np.bincount(y[reference.leads == np.arange(len(y))])
    return Validation(confusion, counted, repeats, errors)


def _drawn(reference: Rows, y: Ints, seed: int) -> Ints:
    """Shuffled rows of each class. Every sample gives one before any gives a second."""
    order = shuffled_rows(reference.X, seed)
    if reference.groups is not None:
        order = order[rank_within(reference.leads[order]).argsort(kind="stable")]
    return order[rank_within(y[order]) < max(FOLDS, MOST_ROWS // (int(y.max()) + 1))]
