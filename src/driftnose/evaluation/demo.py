"""The whole job on a simulated instrument."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from driftnose.datasets import Labelled, Simulator
from driftnose.drift import DriftCheck, check_drift
from driftnose.evaluation.bench import benchmark
from driftnose.methods.comparison.classifiers import logistic_regression
from driftnose.recalibration import Recalibration

METHODS = ("default", "random", "cdal")
BUDGETS = (6, 12, 30)
MONTHS = 12
ROWS = 600
SEEDS = 3
REPLICATES = 3
AMOUNT_ANSWERS = 18


@dataclass(frozen=True)
class AmountDemo:
    """Mean errors on new samples in ppm: before the answers, after them and as expected. ``covered`` is in percent."""

    answers: int
    before: float
    after: float
    expected: float
    covered: float


@dataclass(frozen=True)
class Demo:
    """What happened to the instrument. Accuracies are in percent.

    Attributes
    ----------
    before, after : float
        A plain classifier's accuracy on fresh rows, when new and after ``MONTHS``.
    recalibrated : dict
        For each method, its mean accuracy over ``SEEDS`` seeds with each of ``BUDGETS``.
    labels, stop_reason, expected, reached
        Where the default method stopped when left to decide, what it expected then, and the truth.
    """

    nose: Simulator
    before: float
    after: float
    drift: DriftCheck
    recalibrated: dict[str, list[float]]
    labels: int
    stop_reason: str
    expected: float
    reached: float
    amounts: AmountDemo


def run_demo(seed: int = 0) -> Demo:
    """Calibrate the simulated instrument with this seed, age it, and recalibrate it by each method."""
    nose = Simulator(seed=seed)
    reference, fresh, batch = nose.measure(ROWS), nose.measure(ROWS, seed=1), nose.measure(ROWS, MONTHS)
    plain = make_pipeline(StandardScaler(), logistic_regression(C=10)).fit(reference.X, reference.y)
    summary = benchmark([reference, batch], METHODS, labels=BUDGETS, seeds=range(SEEDS), workers=1).summary()
    run = _until_enough(reference, batch)
    rest = batch.take(~np.isin(np.arange(ROWS), list(run.answers)))
    return Demo(
        nose=nose,
        before=100 * plain.score(fresh.X, fresh.y),
        after=100 * plain.score(batch.X, batch.y),
        drift=check_drift(reference.X, batch.X),
        recalibrated={name: summary.filter(method=name)["accuracy"].to_list() for name in METHODS},
        labels=len(run.answers),
        stop_reason=run.stop_reason or "a tenth of the rows labelled",
        expected=100 * np.asarray(run.expected_accuracy).item(),
        reached=100 * float(np.mean(run.predict(rest.X) == rest.y)),
        amounts=_how_much(replace(nose, hygrometer=True)),
    )


def _until_enough(reference: Labelled, batch: Labelled) -> Recalibration:
    run = Recalibration(reference.X, reference.y, batch.X)
    while not run.enough and len(run.answers) < ROWS // 10:
        rows = run.ask(2)
        run.tell(rows, batch.y[rows])
    return run


def _how_much(nose: Simulator) -> AmountDemo:
    reference = nose.measure(ROWS, replicates=REPLICATES)
    batch, later = nose.measure(ROWS, MONTHS, replicates=REPLICATES), nose.measure(ROWS, MONTHS, seed=1)
    run = Recalibration(
        reference.X, reference.y, batch.X, amounts=reference.amounts, ambient=[len(nose.feature_names) - 1],
        reference_groups=reference.groups, groups=batch.groups,
    )  # fmt: skip

    def error() -> float:
        return float(np.abs(run.predict_amounts(later.X) - later.amounts).mean())

    before = error()
    for _ in range(AMOUNT_ANSWERS // 2):
        rows = run.ask(2)
        run.tell(rows, batch.y[rows], amounts=batch.amounts[rows])
    low, high = run.amount_intervals(later.X)
    covered = 100 * float(np.mean((low <= later.amounts) & (later.amounts <= high)))
    return AmountDemo(AMOUNT_ANSWERS, before, error(), np.asarray(run.expected_error).item(), covered)
