"""A project's facts, told to a ``Recalibration``, and what each answer has brought."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from driftnose.arrays import Floats, Ints
from driftnose.project.analysis.history import BatchHistory, groups_of
from driftnose.project.labelling.amounts import amount_matrix
from driftnose.project.storage.ledger import Answer, labels_of
from driftnose.project.storage.records import Rows, Settings
from driftnose.recalibration import Experience, Recalibration

FOLDS = 10
PLOTTED = 500  # answers


class Point(NamedTuple):
    """What was expected of the model after so many answers. Without classes the accuracy is None."""

    answers: int
    expected_accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    expected_errors: dict[str, float]

    @classmethod
    def of_run(cls, run: Recalibration, answers: int, settings: Settings) -> Self:
        """Where a recalibration stands."""
        errors = dict(zip(settings.amounts, run.expected_error.tolist(), strict=True)) if settings.amounts else {}
        return cls(answers, run.expected_accuracy, run.accuracy_interval, errors)


def first_experience(reference: Rows, settings: Settings) -> Experience:
    """What the reference teaches."""
    experience = Experience.of_reference(
        reference.X,
        reference.labels.to_list() if settings.label else None,
        groups=groups_of(reference),
        amounts=dict(zip(settings.amounts, reference.amounts.T, strict=True))
        if reference.amounts is not None
        else None,
        ambient=[settings.features.index(name) for name in settings.ambient],
    )
    return replace(experience, columns=replace(experience.columns, names=settings.features))


def resume(
    experience: Experience, X: Floats, groups: Ints | None, answers: Mapping[int, Answer], settings: Settings
) -> Recalibration:
    """A batch's recalibration, with its answers told."""
    targets = [np.nan if target is None else target for target in settings.target_error] or None
    options = settings.method, settings.seed, settings.target_accuracy
    run = Recalibration.resume(experience, X, *options, groups=groups, target_error=targets)
    teach(run, answers)
    return run


def teach(run: Recalibration, answers: Mapping[int, Answer]) -> None:
    """Tell labels and amounts, of which an answer may have only some."""
    if labels := labels_of(answers):
        run.tell(list(labels), list(labels.values()))
    if measured := {row: answer for row, answer in answers.items() if answer.amounts}:
        run.tell(list(measured), amounts=amount_matrix(measured, len(run.analytes)))


def learning_curve(run: Recalibration, history: BatchHistory, points: int, known: dict[int, Point]) -> list[Point]:
    """What was expected after the first k of the present answers, for up to ``points`` values of k.

    The values of k lie on a grid that doubles, and ``known`` keeps them, so that one more answer costs one more fit.
    """
    answers, settings = list(history.ledger.taught.items()), history.settings
    curve, earlier = [Point.of_run(run, len(answers), settings)], copy(run)
    earlier.cancel_audit()
    stride = 1 << (max(len(answers) - 1, 0) // max(points - 1, 1)).bit_length()
    for k in reversed(range(0, len(answers), stride)):
        if (key := hash(frozenset(answers[:k]))) not in known:
            earlier.forget([row for row, _ in answers[k:]])
            known[key] = Point.of_run(earlier, k, settings)
        curve.append(known[key])
    return curve[::-1]


def amount_fits(run: Recalibration, history: BatchHistory) -> pl.DataFrame:
    """Each measured amount beside its estimates: before any answer, and by a model that has not learnt that one."""
    analytes, ledger, rows = history.settings.amounts, history.ledger, history.rows
    answers = dict([(row, answer) for row, answer in ledger.known.items() if answer.amounts][-PLOTTED:])
    positions, measured = np.array(list(answers), np.intp), amount_matrix(answers, len(analytes))
    before, after = np.empty_like(measured), np.empty_like(measured)

    def without(forgotten: list[int], asked: Ints) -> Floats:
        other = copy(run)
        other.forget(forgotten)
        return other.predict_amounts(rows.X[asked])

    if answers:
        before = without(list(ledger.known), positions)
    for fold in range(min(FOLDS, len(answers))):
        after[fold::FOLDS] = without(positions[fold::FOLDS].tolist(), positions[fold::FOLDS])
    frame = pl.DataFrame(
        {
            "analyte": pl.Series(analytes * len(answers), dtype=pl.String),
            "id": rows.names.gather(positions.repeat(len(analytes))),
            "measured": measured.ravel(),
            "before": before.ravel(),
            "after": after.ravel(),
        }
    )
    return frame.filter(pl.col("measured").is_not_nan())
