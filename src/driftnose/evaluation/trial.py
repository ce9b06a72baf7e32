"""One method on one pair of batches, through the same loop that users run."""

import time
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score

from driftnose.arrays import Bools, Ints
from driftnose.checks import check_count
from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.evaluation.answering import affordable, answered
from driftnose.evaluation.tuning import Search, check_search, grid_of, tune
from driftnose.methods import Method

Tuning = Literal["fair", "test"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a trial gave. Rows are numbered as in the batch before it was shuffled.

    Attributes
    ----------
    picked : ndarray of shape (n_labels,)
        The rows whose label was asked for, in the order of asking.
    classes : ndarray of shape (n_classes,)
    codes : ndarray of shape (2, n_batch)
        ``truth`` and ``predicted`` as small positions in ``classes``, because a benchmark keeps thousands of these.
    seconds : float
        From the unscaled rows to the predictions, with any tuning.
    tuned : dict
        The values that ``test`` tuning chose for the parameters in the method's grid.
    """

    picked: Ints
    classes: NDArray[Any]
    codes: Ints
    seconds: float
    tuned: dict[str, Any]

    @classmethod
    def of(
        cls, picked: Ints, truth: NDArray[Any], predicted: NDArray[Any], seconds: float, tuned: dict[str, Any]
    ) -> Self:
        """From the labels themselves."""
        classes, codes = np.unique(np.concatenate([truth, predicted]), return_inverse=True)
        return cls(picked, classes, codes.astype(np.min_scalar_type(len(classes))).reshape(2, -1), seconds, tuned)

    @property
    def truth(self) -> NDArray[Any]:
        """The label of each row of the batch."""
        return self.classes[self.codes[0]]

    @property
    def predicted(self) -> NDArray[Any]:
        """The prediction for each row of the batch."""
        return self.classes[self.codes[1]]

    @property
    def labels(self) -> int:
        """The number of labels really used."""
        return len(self.picked)

    @property
    def scored(self) -> Bools:
        """True for the rows whose label was not asked for."""
        return ~np.isin(np.arange(self.codes.shape[1]), self.picked)

    @property
    def accuracy(self) -> float:
        """Over the scored rows, in percent."""
        return 100 * float(np.mean(np.equal(*self.codes[:, self.scored])))

    @property
    def macro_f1(self) -> float:
        """The mean F1 score of the classes that the scored rows have or are given, in percent."""
        return 100 * float(f1_score(*self.codes[:, self.scored], average="macro"))


@dataclass(frozen=True)
class Trial:
    """Shuffle the rows, answer a method's questions, and score it on the rows that it did not ask about.

        Parameters
        ----------
        method : Method
        reference, batch : Labelled
        labels : int
            The budget. One row is always left to score, and a method with ``uses_labels = False`` gets none.
        seed : int
            For the shuffle and the method. Every method sees the same order for the same seed.
        per_round : int
            Rows asked for before any of them is answered.
        tuning : {"fair", "test"}
            ``fair`` runs the method as it is. ``test`` first searches its ``grid`` for the best accuracy on the scored
            rows, which no user can do, so its results are optimistic.
        search : {"coarse", "full"}
            How ``test`` tuning covers the grid.

        Examples
        --------
        >>> from driftnose.datasets import Simulator
        >>> from driftnose.evaluation.answering import affordable, answered
    from driftnose.evaluation.tuning import Search, check_search, grid_of, tune
    from driftnose.methods import make_method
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

    def run(self) -> Outcome:
        """Carry the trial out."""
        order = _order(self.batch, self.seed)
        reference, batch = shuffled(self.reference, self.seed), self.batch.take(order)
        budget = affordable(self.method, batch, self.labels)
        method, tuned, start = self.method, {}, time.perf_counter()
        if self.tuning == "test":
            method = tune(method, reference, batch, budget, self.seed, search=self.search, per_round=self.per_round)
            tuned = {name: getattr(method, name, None) for name in grid_of(method)}

        run, picked = answered(method, reference, batch, budget, self.seed, self.per_round)
        predicted = run.predict(batch.X)
        seconds = time.perf_counter() - start
        return Outcome.of(order[picked], self.batch.y, predicted[np.argsort(order)], seconds, tuned)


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
