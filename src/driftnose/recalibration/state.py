"""The models that follow from one set of answers. Each is worked out on first use."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.errors import InputError
from driftnose.methods import Learner, Method, Model, Task
from driftnose.methods.appraisal import Appraisal
from driftnose.methods.samples import Samples
from driftnose.recalibration.answers import Told
from driftnose.recalibration.experience import Experience
from driftnose.recalibration.predictor import Predictor

if TYPE_CHECKING:
    from driftnose.methods.amounts import AmountLearner, AmountModel


@dataclass(frozen=True)
class Start:
    """The work on a batch that needs no answers."""

    past: Experience
    X: Floats
    samples: Samples
    method: Method
    seed: int

    @cached_property
    def task(self) -> Task:
        memory = self.past.memory
        X, y = (memory.X, memory.y) if memory.known.all() else (memory.X[memory.known], memory.y[memory.known])
        return Task(X, y, self.past.compensation(self.X), self.seed, self.samples, memory)

    @cached_property
    def learner(self) -> Learner:
        return self.method.start(self.task)

    @cached_property
    def amount_learner(self) -> AmountLearner:
        from driftnose.methods.amounts import AmountLearner

        assert self.past.amounts
        return AmountLearner(self.past.amounts, self.X, self.samples.codes, self.seed)


@dataclass(frozen=True)
class State:
    """A batch with its answers. It never changes, so a copy of a recalibration can share it."""

    start: Start
    told: Told

    @cached_property
    def model(self) -> Model:
        return self.start.learner.fit(self.told.coded)

    @cached_property
    def appraisal(self) -> Appraisal:
        return Appraisal(self.start.task, self.told.coded, self.model)

    @cached_property
    def amounts(self) -> AmountModel:
        assert self.start.past.analytes
        told, width = self.told.by_row(self.told.amounts), len(self.start.past.analytes.names)
        values = np.array(list(told.values()), float).reshape(-1, width)
        return self.start.amount_learner.fit(np.array(list(told), np.intp), values, self._classify)

    @cached_property
    def labeller(self) -> Predictor:
        """The classes alone, from the model as it is. The appraisal changes probabilities, but never their order."""
        past = self.start.past
        return Predictor(past.columns, self.told.classes, self.model if past.classes else None, past.compensation)

    @cached_property
    def classifier(self) -> Predictor:
        """The predictor without its amounts."""
        past = self.start.past
        model = self.appraisal.classifier if past.classes else None
        return Predictor(past.columns, self.told.classes, model, past.compensation)

    @cached_property
    def predictor(self) -> Predictor:
        past, alone = self.start.past, self.classifier
        if past.analytes is None:
            return alone
        return Predictor(
            past.columns, alone.labels, alone.model, past.compensation, past.analytes, self.amounts.regressor
        )

    def pick(self, n: int, for_classes: int, candidates: Bools, pending: Ints) -> Ints:
        """One row of each of ``n`` samples: first those that the method wants, then those that the amounts want."""
        samples, picked = self.start.samples, np.empty(0, np.intp)
        while left := n - len(picked):
            if len(picked):
                candidates = candidates.copy()
                candidates[samples.whole(picked)] = False
            waiting = np.append(pending, picked) if len(picked) else pending
            if len(picked) < for_classes:
                rows = self._method_picks(for_classes - len(picked), candidates, waiting)
            else:
                rows = self.amounts.pick(left, candidates, waiting)[0]
            picked = np.append(picked, rows if len(rows) == 1 else samples.distinct(rows))
        return picked

    def _method_picks(self, n: int, candidates: Bools, pending: Ints) -> Ints:
        rows = np.asarray(self.model.pick(n, candidates, pending), np.intp)
        if len(set(rows.tolist())) != n or len(rows) != n or not candidates[rows].all():
            raise InputError(f"{self.start.method!r} was asked for {n} distinct candidates, but picked rows {rows}.")
        return rows

    def _classify(self, rows: Ints) -> Floats:
        """Probabilities of the batch's rows by class code, which are certain where there is a label."""
        P, coded = self.classifier.by_code(self.start.X[rows]).copy(), self.told.coded
        labelled = np.isin(rows, coded.rows)
        P[labelled] = np.eye(coded.n_classes)[coded.y[np.searchsorted(coded.rows, rows[labelled])]]
        return P
