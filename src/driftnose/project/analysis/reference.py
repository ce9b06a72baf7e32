"""Is the reference good enough to build on?"""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.messages import count, listing, percent
from driftnose.methods.ordering import shuffled_rows
from driftnose.project.results.messages import Result, Step
from driftnose.project.results.steps import left_out
from driftnose.project.storage.records import Input, Rows, Settings, Unreadable
from driftnose.readers import Column
from driftnose.recalibration import Recalibration

FOLDS = 5
SAMPLE = 2000  # rows that are cross-validated, shared evenly among the classes
SMALL_CLASS = 10
CONFUSED = 0.1  # two classes are too alike if this share of one is taken for the other
OVERFLOW = 1e5  # times a feature's usual size


@dataclass(frozen=True)
class ClassCheck:
    """A class of the reference. Its cross-validated ``accuracy`` is None if it has only one row."""

    label: str
    rows: int
    accuracy: float | None


@dataclass(frozen=True)
class ReferenceCheck(Result):
    """The reference's quality.

    Attributes
    ----------
    accuracy : float or None
        The mean of the classes' cross-validated accuracies.
    small : tuple of str
        Classes with too few rows.
    alike : tuple of pairs of str
        Classes that are taken for each other.
    stuck, overflowed : tuple of str
        Features that never change, and features with absurd readings or many at the end of their range.
    columns : tuple of Column
        The role of each column of the file.
    """

    rows: int
    accuracy: float | None
    classes: tuple[ClassCheck, ...]
    small: tuple[str, ...]
    alike: tuple[tuple[str, str], ...]
    stuck: tuple[str, ...]
    overflowed: tuple[str, ...]
    columns: tuple[Column, ...]
    unreadable: tuple[Unreadable, ...]
    remarks: tuple[str, ...]

    @property
    def verdict(self) -> str:
        score = "" if self.accuracy is None else f" Cross-validated accuracy is {percent(self.accuracy)}."
        return f"The reference has {count(self.rows, 'row')} of {count(len(self.classes), 'class')}.{score}"

    @property
    def findings(self) -> list[str]:
        found = [*self.remarks]
        if self.small:
            found.append(f"Too small to learn well, at under {SMALL_CLASS} rows: {listing(self.small, 10)}.")
        found += [f"Too alike to tell apart reliably: {first} and {second}." for first, second in self.alike[:10]]
        if self.stuck:
            found.append(f"Stuck at one value: {listing(self.stuck)}.")
        if self.overflowed:
            found.append(f"Overflowed or at the end of the range: {listing(self.overflowed)}.")
        return found + left_out(self.unreadable)

    @property
    def next_step(self) -> Step:
        return Step("Add a batch of new measurements.", "add")


def check_reference(reference: Rows, settings: Settings, input: Input) -> ReferenceCheck:
    """Cross-validate the default method on the reference, and look at each feature."""
    labels, y = np.unique(reference.labels.to_list(), return_inverse=True)
    names, sizes = labels.tolist(), np.bincount(y)
    confusion = _confusion(reference.X, y, settings.seed)
    shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
    scores = [float(shares[code, code]) if confusion[code].any() else None for code in range(len(names))]
    confused = (shares >= CONFUSED) & (confusion >= 2)
    stuck, overflowed = np.ptp(reference.X, axis=0) == 0, _overflowed(reference.X)
    return ReferenceCheck(
        rows=len(y),
        accuracy=float(shares.trace() / confusion.any(axis=1).sum()) if confusion.any() else None,
        classes=tuple(map(ClassCheck, names, sizes.tolist(), scores, strict=False)),
        small=tuple(labels[sizes < SMALL_CLASS].tolist()),
        alike=tuple((names[i], names[j]) for i, j in np.argwhere(np.triu(confused | confused.T, 1))),
        stuck=tuple(settings.features[j] for j in np.flatnonzero(stuck)),
        overflowed=tuple(settings.features[j] for j in np.flatnonzero(overflowed & ~stuck)),
        columns=settings.columns,
        unreadable=input.unreadable,
        remarks=input.remarks,
    )


def _confusion(X: Floats, y: Ints, seed: int) -> Ints:
    """Counts of true against predicted class, over stratified folds that ignore the order of the rows."""
    n_classes, order = int(y.max()) + 1, shuffled_rows(X, seed)
    members = [order[y[order] == code][: max(FOLDS, SAMPLE // n_classes)] for code in range(n_classes)]
    rows = np.concatenate(members)
    fold = np.where(np.bincount(y)[y[rows]] > 1, np.arange(len(rows)) % FOLDS, -1)
    confusion = np.zeros((n_classes, n_classes), int)
    for held_out in set(fold.tolist()) - {-1}:
        train, test = rows[fold != held_out], rows[fold == held_out]
        run = Recalibration(X[train], y[train], X[train], random_state=seed)
        np.add.at(confusion, (y[test], run.predict(X[test])), 1)
    return confusion


def _overflowed(X: Floats) -> Bools:
    def overflowed(column: Floats) -> bool:
        values, repeats = np.unique(column, return_counts=True)
        magnitudes = np.abs(values[values != 0])
        absurd = bool(magnitudes.size) and magnitudes.max() > OVERFLOW * np.median(magnitudes)
        # A coarse converter repeats every value, so a pile must stand out from the values below it.
        piled = len(values) > 2 and values[-1] != 0 and repeats[-1] > max(0.02 * len(column), 5 * repeats[-6:-1].max())
        return bool(absurd or piled)

    return np.array([overflowed(column) for column in X.T])
