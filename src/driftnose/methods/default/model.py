"""The default method after a set of answers: its questions, its classifier, its estimate and what it hands on."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.default import trust
from driftnose.methods.default.classifier import Classifier, Refinement, refine
from driftnose.methods.default.familiarity import Familiarity
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.scene import POOL
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import softmax
from driftnose.methods.ordering import lowest
from driftnose.methods.threads import one_thread

if TYPE_CHECKING:
    from driftnose.methods.default.learner import DefaultLearner

MAX_ANSWERS = 1000  # beyond this, a sample with equal room for each class is used
ROUND, ROUND_GAIN = 10, 0.002  # without drift, so many labels must put right this share of the batch
USUAL_STRANGE = 0.05  # unfamiliar rows beyond this share are toss-ups, where only earlier answers vouch for a batch
INFERRED_WEIGHT = 0.03
AGEING = 0.7  # the factor on a remembered row's weight at each drift


class DefaultModel:
    """Each part is worked out on first use."""

    def __init__(self, learner: DefaultLearner, posterior: Posterior, answered: Ints) -> None:
        self._learner, self._posterior, self._scene, self._answered = learner, posterior, posterior.scene, answered

    def pick(self, n: int, candidates: Bools, pending: Ints) -> Ints:
        return self._plan(n, candidates, pending)[0]

    def gains(self, n: int, candidates: Bools, pending: Ints) -> Floats:
        """The share of the batch that each of the rows from ``pick`` is expected to put right."""
        return self._plan(n, candidates, pending)[1] * max(float(self._unlabelled @ self._ceilings) - self._accuracy, 0)

    @one_thread
    def _plan(self, n: int, candidates: Bools, pending: Ints) -> tuple[Ints, Floats]:
        posterior, keys = self._posterior, self._learner.keys
        field, planned = posterior.field, min(n, MAX_ANSWERS)
        pending = pending[lowest(keys[pending], MAX_ANSWERS)] if len(pending) else pending
        extra = pending
        if np.count_nonzero(candidates[field.rows]) < max(n, POOL // 2):
            others = np.flatnonzero(candidates)
            others = others[lowest(keys[others], n + POOL)]
            extra = np.append(pending, others[: planned + POOL])
        if len(extra) and (field := self._scene.extended(field, extra)) is not posterior.field:
            rows = posterior.field.rows[posterior.places]
            posterior = Posterior(self._scene, field, rows, posterior.y, posterior.scores.shape[1])
        places, gains = posterior.plan(planned, candidates[field.rows], field.places(pending))
        rows = field.rows[places]
        if n > planned:  # so many labels leave nothing to choose by
            rest = np.setdiff1d(np.flatnonzero(candidates), rows)
            rows = np.append(rows, rest[lowest(keys[rest], n - planned)])
        return rows, np.append(gains, np.zeros(n - planned))

    def detached(self) -> Classifier:
        return self.classifier

    def rows_seen(self) -> Floats:
        """The memory's rows, as the instrument would measure them now."""
        return self._refinement.memory_X

    def predict_proba(self, X: Floats) -> Floats:
        return self.classifier.predict_proba(X)

    @cached_property
    @one_thread
    def classifier(self) -> Classifier:
        refined, view = self._refinement, self._scene.view
        scorer = refined.scorer
        exact = replace(scorer, means=scorer.means.astype(float), points=scorer.points.astype(float))
        sharpness = trust.sharpness_for(refined.scores, self._unlabelled, self._posterior.confusion, self._accuracy)
        confusion = self._posterior.confusion.astype(float)
        confusion /= confusion.sum(axis=1, keepdims=True)
        return Classifier(view, view.fold(refined.W), exact, sharpness, confusion)

    @cached_property
    @one_thread
    def familiarity(self) -> Familiarity:
        return Familiarity.of(self._posterior, self._refinement)

    def expected_accuracy(self, predict_proba: Callable[[Floats], Floats] | None = None) -> float:
        """The expected accuracy on the unlabelled rows: of this model, or of another one's probabilities."""
        if predict_proba is None:
            return self._accuracy
        X = self._learner.X[self._posterior.field.rows]
        chosen = predict_proba(X).argmax(axis=1)
        return min(float(self._unlabelled @ self.predict_proba(X)[np.arange(len(X)), chosen]), 1.0)

    def exhausted(self) -> bool:
        """Whether more labels cannot raise the accuracy by enough to matter."""
        ceilings = self._posterior.proven_confusion.diagonal()[self._refinement.scores.argmax(axis=1)]
        if trust.exhausted(self._posterior, self._accuracy, float(self._unlabelled @ ceilings)):
            return True
        if self._scene.drifted:
            return False
        candidates = np.ones(len(self._learner.X), bool)
        candidates[self._answered] = False
        n = min(ROUND, int(np.count_nonzero(candidates)))
        return bool(self.gains(n, candidates, np.empty(0, np.intp)).sum() < n / ROUND * ROUND_GAIN)

    @one_thread
    def doubts(self) -> tuple[Ints, Ints]:
        """The answered rows that the rest contradict, the most doubtful first, and the classes suggested."""
        doubted, suggested = trust.doubts(self._posterior)
        return self._posterior.field.rows[self._posterior.places[doubted]], suggested

    def unconfirmed(self) -> Ints:
        """The classes that no label has named since the last drift."""
        return np.setdiff1d(self._scene.memory.y, self._posterior.named)

    @one_thread
    def carry(self) -> Memory:
        """The memory for the next batch: this batch's rows first, then the older ones, moved by any drift."""
        posterior, scene, refined, old = self._posterior, self._scene, self._refinement, self._scene.memory
        y, weight = _inferred(refined.scores)
        known = np.zeros(len(y), bool)
        y[posterior.places], weight[posterior.places], known[posterior.places] = posterior.y, 1, True
        new = Memory(
            self._learner.X[posterior.field.rows],
            y,
            known,
            np.ones(len(y), bool),
            weight,
            self._learner.samples.of(posterior.field.rows),
            old.origin,
        )

        revised = scene.fresh & ~old.known  # today's answers also speak for recent rows that have none
        y, weight = old.y.copy(), np.maximum(old.weight * (AGEING if scene.drifted else 1), 1e-3)
        y[revised], weight[revised] = _inferred(refined.scorer(refined.remembered[revised] @ refined.W))
        return new.before(replace(old, X=refined.memory_X, y=y, fresh=scene.fresh, weight=weight))

    @cached_property
    @one_thread
    def _refinement(self) -> Refinement:
        return refine(self._posterior)

    @cached_property
    def _unlabelled(self) -> Floats:
        """The share of the unlabelled rows that each row of the field stands for; of all rows, if none is left."""
        field = self._posterior.field
        mass = field.mass * ~np.isin(field.rows, self._answered)
        return (mass if mass.any() else field.mass) / (mass.sum() or field.mass.sum())

    @cached_property
    def _ceilings(self) -> Floats:
        """The most that each row's chance of being right can be, given the classes that overlap its own."""
        return self._posterior.confusion.diagonal()[self._refinement.scores.argmax(axis=1)]

    @cached_property
    @one_thread
    def _accuracy(self) -> float:
        odds, credence, cap = self._log_odds, 1.0, trust.plateau(self._posterior)
        if self._scene.tested:
            odds = odds + np.where(self._strange, min(self._learner.offset, 0), self._learner.offset)
        else:
            credence = trust.credence(self._posterior)
            if not self._scene.drifted:
                cap = min(cap, 1 - (float(self._unlabelled @ self._strange) - USUAL_STRANGE) / 2)
        return min(credence * float(self._unlabelled @ np.minimum(trust.chances(odds), self._ceilings)), cap)

    @cached_property
    def _log_odds(self) -> Floats:
        return trust.log_odds(self._posterior, self._refinement)

    @cached_property
    def _strange(self) -> Bools:
        return self.familiarity.unfamiliar(self._learner.X[self._posterior.field.rows])

    def offset_to_cross_validation(self) -> float:
        """The change in log-odds that makes the familiar rows as often right as the memory's held-out ones."""
        shares = self._unlabelled * ~self._strange
        if not shares.any():
            return 0.0
        shares, precision = shares / shares.sum(), self._scene.precision[self._refinement.scores.argmax(axis=1)]
        return trust.offset_for(self._log_odds, self._ceilings, shares, float(shares @ precision))


def _inferred(scores: Floats) -> tuple[Ints, Floats]:
    return scores.argmax(axis=1), INFERRED_WEIGHT * softmax(8 * scores).max(axis=1) ** 2
