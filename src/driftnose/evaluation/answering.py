"""A method's questions, answered from a batch whose labels are all known."""

import numpy as np

from driftnose.arrays import Ints
from driftnose.datasets import Labelled
from driftnose.methods import Method
from driftnose.recalibration import Recalibration


def uses_labels(method: Method) -> bool:
    """Whether a method takes labels of the batch. It does unless it says otherwise."""
    return getattr(method, "uses_labels", True)


def affordable(method: Method, batch: Labelled, labels: int) -> int:
    """The labels that a method gets of a budget: one row is always left to score."""
    return min(labels, len(batch) - 1) if uses_labels(method) else 0


def answered(
    method: Method, reference: Labelled, batch: Labelled, budget: int, seed: int, per_round: int
) -> tuple[Recalibration, Ints]:
    """A recalibration on the rows as given, after ``budget`` true answers, and the rows that it asked about."""
    run = Recalibration(reference.X, reference.y, batch.X, method, seed)
    picked: list[int] = []
    for spent in range(0, budget, per_round):
        rows = run.ask(min(per_round, budget - spent))
        run.tell(rows, batch.y[rows])
        picked.extend(rows)
    return run, np.array(picked, np.intp)
