"""A method's questions, answered from a batch whose labels are all known."""

import numpy as np

from driftnose.arrays import Ints
from driftnose.datasets import Labelled
from driftnose.methods import Method, make_method
from driftnose.recalibration import Recalibration


def uses_labels(method: Method) -> bool:
    """Whether a method takes labels of the batch. It does unless it says otherwise."""
    return getattr(method, "uses_labels", True)


def affordable(method: Method, batch: Labelled, labels: int) -> int:
    """The answers that a method gets of a budget: one sample is always left to score."""
    samples = len(batch) if batch.groups is None else len({*batch.groups.tolist()})
    return min(labels, samples - 1) if uses_labels(method) else 0


def unasked(run: Recalibration, picked: Ints) -> Ints:
    """The rows of the samples that were not asked about. A replicate of a told row would flatter any score."""
    samples = run.samples
    return np.flatnonzero(~np.isin(samples, samples[picked]))


def answered(
    method: Method, reference: Labelled, batch: Labelled, budget: int, seed: int, per_round: int, amounts: bool = False
) -> tuple[Recalibration, Ints]:
    """A recalibration on the rows as given, after ``budget`` true answers, and the rows that it asked about.

    In ordinary use the amounts choose some of the questions, whatever the method. Here that would credit the method
    under test with picks that are not its own, so any but the default method chooses them all.
    """

    def start(amounts: bool) -> Recalibration:
        return Recalibration(
            reference.X,
            reference.y if reference.has_classes else None if amounts else np.zeros(len(reference), int),
            batch.X,
            method,
            seed,
            reference_groups=reference.groups,
            groups=batch.groups,
            amounts=reference.amounts if amounts else None,
            ambient=[reference.feature_names.index(name) for name in reference.ambient],
        )

    def tell(run: Recalibration, rows: Ints) -> None:
        labels = batch.y[rows] if batch.has_classes else None if run.analytes else np.zeros(len(rows), int)
        run.tell(rows, labels, batch.amounts[rows] if run.analytes else None)

    run, picked = start(amounts and method == make_method("default")), np.empty(0, np.intp)
    for spent in range(0, budget, per_round):
        rows = run.ask(min(per_round, budget - spent))
        tell(run, rows)
        picked = np.append(picked, rows)
    if amounts and not run.analytes:
        tell(run := start(amounts=True), picked)
    return run, picked
