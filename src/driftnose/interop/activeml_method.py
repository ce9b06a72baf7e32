"""scikit-activeml's pool strategies as driftnose methods."""

from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from driftnose.arrays import Bools, Floats, Ints
from driftnose.errors import InputError, import_extra
from driftnose.messages import listing
from driftnose.methods import Answers, Task
from driftnose.methods.comparison.classifiers import logistic_regression
from driftnose.methods.ordering import shuffled_rows

# Each name's class in skactiveml.pool, its parameters, and whether it is shown the reference.
STRATEGIES: dict[str, tuple[str, dict[str, str], bool]] = {
    "margin": ("UncertaintySampling", {"method": "margin_sampling"}, True),
    "entropy": ("UncertaintySampling", {"method": "entropy"}, True),
    "least-confident": ("UncertaintySampling", {"method": "least_confident"}, True),
    "badge": ("Badge", {}, True),
    "falcun": ("Falcun", {}, True),
    "random": ("RandomSampling", {}, True),
    "coreset": ("CoreSet", {}, False),
    "maxherding": ("MaxHerding", {}, False),
    "probcover": ("ProbCover", {}, False),
    "typiclust": ("TypiClust", {}, False),
}


@dataclass(frozen=True)
class ActiveMLMethod:
    """A pool strategy picks the rows, and a classifier is fitted to the answers. Each batch is z-scored on its own.

    Parameters
    ----------
    strategy : skactiveml.base.SingleAnnotatorPoolQueryStrategy
        One whose ``query`` needs ``X`` and ``y``, and at most a classifier ``clf``.
    classifier : scikit-learn classifier with predict_proba, optional
        By default, logistic regression with C = 10.
    with_reference : bool
        Whether the reference's rows count as labelled rows of the pool. Strategies that cover a pool from a cold
        start do better without them; the reference then trains the classifier only until two classes are answered.

    Examples
    --------
    >>> from driftnose import Recalibration
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(120), Simulator().measure(100, age=6)
    >>> Recalibration(old.X, old.y, new.X, ActiveMLMethod.named("margin")).ask(5).shape
    (5,)
    """

    strategy: Any
    classifier: Any = None
    with_reference: bool = True

    @classmethod
    def named(cls, name: str, **parameters: Any) -> Self:
        """One of ``STRATEGIES``, with any parameters of its class."""
        if name.lower() not in STRATEGIES:
            raise InputError(f"There is no method activeml:{name}. The strategies are: {', '.join(STRATEGIES)}.")
        kind, usual, with_reference = STRATEGIES[name.lower()]
        strategy = getattr(import_extra("skactiveml.pool", "activeml"), kind)(**usual)
        if unknown := parameters.keys() - (known := strategy.get_params(deep=False)):
            raise InputError(f"activeml:{name} has no parameter {min(unknown)!r}. It has {listing(known, 20)}.")
        return cls(strategy.set_params(**parameters), None, with_reference)

    def start(self, task: Task) -> _Pool:
        """Scale the rows."""
        return _Pool(self, task)


class _Pool:
    """The batch's rows in a random order, so that no strategy can use the file's, and then the reference's."""

    def __init__(self, method: ActiveMLMethod, task: Task) -> None:
        self.method, self.seed, self.order = method, task.seed, shuffled_rows(task.X_batch, task.seed)
        self.place = np.argsort(self.order)
        self.scaler = StandardScaler().fit(task.X_batch)
        batch, reference = self.scaler.transform(task.X_batch), StandardScaler().fit_transform(task.X_reference)
        self.X = np.vstack([batch[self.order], reference])
        self.y = np.concatenate([np.full(len(batch), np.nan), task.y_reference])

    def fit(self, answers: Answers) -> _Model:
        return _Model(self, answers)


class _Model:
    def __init__(self, pool: _Pool, answers: Answers) -> None:
        self.pool, self.answers, self.y = pool, answers, pool.y.copy()
        self.y[pool.place[answers.rows]] = answers.y

    def pick(self, n: int, candidates: Bools, pending: Ints) -> Ints:
        pool = self.pool
        strategy = clone(pool.method.strategy).set_params(missing_label=np.nan, random_state=pool.seed)
        arguments = {"clf": self._unfitted()} if "clf" in signature(strategy.query).parameters else {}
        shown, among = self._shown(pool.method.with_reference), np.flatnonzero(candidates[pool.order])
        return pool.order[strategy.query(pool.X[shown], self.y[shown], candidates=among, batch_size=n, **arguments)]

    def predict_proba(self, X: Floats) -> Floats:
        return self._fitted.predict_proba(self.pool.scaler.transform(X))

    @cached_property
    def _fitted(self) -> Any:
        shown = self._shown(self.pool.method.with_reference or len(set(self.answers.y)) < 2)
        return self._unfitted().fit(self.pool.X[shown], self.y[shown])

    def _shown(self, with_reference: bool) -> slice:
        return slice(None if with_reference else len(self.pool.order))

    def _unfitted(self) -> Any:
        given = self.pool.method.classifier
        return import_extra("skactiveml.classifier", "activeml").SklearnClassifier(
            logistic_regression(C=10) if given is None else clone(given),
            classes=np.arange(self.answers.n_classes),
            random_state=self.pool.seed,
        )
