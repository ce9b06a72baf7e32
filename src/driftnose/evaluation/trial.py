"""One method on one pair of batches, through the same loop that users run."""

import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from driftnose.arrays import Ints
from driftnose.checks import check_count
from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.evaluation.answering import affordable, answered, unasked
from driftnose.evaluation.outcome import Outcome
from driftnose.evaluation.tuning import Search, check_search, grid_of, tune
from driftnose.methods import Method

Tuning = Literal["fair", "test"]


@dataclass(frozen=True)
class Trial:
    """Shuffle the rows, answer a method's questions, and score it on the samples that it did not ask about.

    Parameters
    ----------
    method : Method
    reference, batch : Labelled
        Their groups and ambient columns are passed on to the recalibration.
    labels : int
        The budget, in samples. One is always left to score, and a method with ``uses_labels = False`` gets none.
    seed : int
        For the shuffle and the method. Every method sees the same order for the same seed.
    per_round : int
        Samples asked for before any of them is answered.
    tuning : {"fair", "test"}
        ``fair`` runs the method as it is. ``test`` first searches its ``grid`` for the best accuracy on the scored
        rows, which no user can do, so its results are optimistic.
    search : {"coarse", "full"}
        How ``test`` tuning covers the grid.
    amounts : bool
        Whether each answer also gives the concentration, and its estimate is scored. Without classes, it always does.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> from driftnose.methods import make_method
    >>> nose = Simulator()
    >>> outcome = Trial(make_method("default"), nose.measure(120), nose.measure(100, age=6), labels=10).run()
    >>> outcome.labels, int(outcome.scored.sum())
    (10, 90)
    """

    method: Method
    reference: Labelled
    batch: Labelled
    labels: int
    seed: int = 0
    per_round: int = 1
    tuning: Tuning = "fair"
    search: Search = "coarse"
    amounts: bool = False

    def __post_init__(self) -> None:
        check_count(self.labels, "The number of labels")
        check_count(self.seed, "A seed")
        check_count(self.per_round, "The number of labels in a round", 1)
        old, new = self.reference.feature_names, self.batch.feature_names
        if old and new and old != new:
            raise InputError(f"Batch {self.batch.name!r} must have its reference's features, in the same order.")
        if self.tuning not in ("fair", "test"):
            raise InputError(f"tuning must be 'fair' or 'test', not {self.tuning!r}.")
        check_search(self.search)
        if self.reference.has_classes != self.batch.has_classes:
            raise InputError(f"Of {self.reference.name!r} and {self.batch.name!r}, only one has labels.")
        for rows in (self.reference, self.batch) if self._with_amounts else ():
            if not rows.has_amounts:
                raise InputError(f"Batch {rows.name!r} has no amounts to score.")

    @property
    def _with_amounts(self) -> bool:
        return self.amounts or not self.batch.has_classes

    def run(self) -> Outcome:
        """Carry the trial out."""
        order = _order(self.batch, self.seed)
        reference, batch = shuffled(self.reference, self.seed), self.batch.take(order)
        budget = affordable(self.method, batch, self.labels)
        method, tuned, start = self.method, {}, time.perf_counter()
        if self.tuning == "test" and batch.has_classes:
            method = tune(method, reference, batch, budget, self.seed, search=self.search, per_round=self.per_round)
            tuned = {name: getattr(method, name, None) for name in grid_of(method)}

        run, picked = answered(method, reference, batch, budget, self.seed, self.per_round, self._with_amounts)
        rows, amounts = self.batch, {}
        truth, predicted = (rows.y, run.predict(rows.X)) if rows.has_classes else ((), ())
        if run.analytes:
            values = np.array([rows.amounts, run.predict_amounts(rows.X), *run.amount_intervals(rows.X)])
            names = reference.analytes or [f"amount{k + 1}" for k in range(len(run.analytes))]
            amounts = dict(zip(names, np.moveaxis(values, 2, 0), strict=True))
        seconds, scored = time.perf_counter() - start, np.isin(np.arange(len(rows)), order[unasked(run, picked)])
        return Outcome.of(order[picked], scored, truth, predicted, seconds, tuned=tuned, amounts=amounts)


def run_named(job: tuple[str, Trial]) -> Outcome:
    """Run a trial of the method with that name, so that any error says which of many trials it came from."""
    name, trial = job
    place = f"{name}, from {trial.reference.name} to {trial.batch.name}, seed {trial.seed}"
    try:
        return trial.run()
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except Exception as error:
        error.add_note(f"In the trial of {place}.")
        raise


def shuffled(rows: Labelled, seed: int) -> Labelled:
    """The rows in the order in which a trial with this seed presents them. Files are often sorted by label."""
    return rows.take(_order(rows, seed))


def _order(rows: Labelled, seed: int) -> Ints:
    return np.random.default_rng([seed, len(rows)]).permutation(len(rows))
