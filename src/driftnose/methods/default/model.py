"""The default method after a set of answers: its questions, its classifier and what it hands on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.default.classifier import Ensemble
from driftnose.methods.default.discriminant import Refinement, refine
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.preparation import POOL
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import rank_within, softmax
from driftnose.methods.ordering import lowest
from driftnose.methods.samples import sample_means
from driftnose.methods.threads import one_thread

MAX_ANSWERS = 1000  # beyond this, a sample with equal room for each class is used
INFERRED_WEIGHT = 0.03
SCARCE = 0.2  # from this scarcity on, the whole classifier says which samples are in doubt
AGEING = 0.7  # the factor on a remembered row's weight at each drift


@dataclass(frozen=True, eq=False)
class DefaultModel:
    """Each part is worked out on first use. ``answered`` are the leads of all samples with a label."""

    posterior: Posterior
    answered: Ints

    def pick(self, n: int, candidates: Bools, pending: Ints) -> Ints:
        return self.plan(n, candidates, pending)[0]

    @one_thread
    def plan(self, n: int, candidates: Bools, pending: Ints) -> tuple[Ints, Floats]:
        """The rows for ``pick``, and the share of the errors that each one's answer is expected to remove."""
        posterior, prepared, batch = self.posterior, self.posterior.prepared, self.posterior.prepared.batch
        pool, planned, pending = posterior.pool, min(n, MAX_ANSWERS), batch.leads(pending)
        if len(pending):
            pending = np.unique(pending)
            pending = pending[lowest(batch.keys[pending], MAX_ANSWERS)]
        extra = pending
        rows = batch.stand_ins(pool.leads, candidates)
        if len(pool.leads) < len(batch.samples) and np.count_nonzero(rows >= 0) < max(n, POOL // 2):
            others = batch.draw(planned + POOL, candidates)
            extra = np.append(pending, others[~np.isin(others, pending)])
        if len(extra) and (pool := prepared.extended(pool, extra)) is not posterior.pool:
            rows = batch.stand_ins(pool.leads, candidates)
            posterior = Posterior(prepared, pool, posterior.places, posterior.y, posterior.scores.shape[1])
        wrong, scarcity = posterior.chance_of_error(), prepared.scarcity
        if scarcity > SCARCE:
            P = sample_means(self.predict_proba(batch.X[pool.rows]), pool.owners)
            rival = np.sort(P, axis=1)[:, :-1].max(axis=1, initial=0).astype(np.float32)
            wrong = wrong ** (1 - scarcity) * (rival + 0.001) ** scarcity
        free, waiting = rows >= 0, pool.places(pending)
        free[posterior.places] = free[waiting] = False
        places, gains = posterior.plan(min(planned, int(np.count_nonzero(free))), free, waiting, wrong)
        rows = rows[places]
        if len(rows) < n:  # so many labels leave nothing to choose by
            rest = np.setdiff1d(np.flatnonzero(candidates), rows)
            rest = rest[lowest(batch.keys[rest])]
            rest = rest[
                np.argsort(rank_within(batch.leads(rest)) + np.isin(batch.leads(rest), pool.leads), stable=True)
            ]
            rows = np.append(rows, rest[: n - len(rows)])
        return rows, np.append(gains, np.zeros(n - len(gains)))

    def predict_proba(self, X: Floats) -> Floats:
        return self.classifier.predict_proba(X)

    @cached_property
    @one_thread
    def classifier(self) -> Ensemble:
        """It holds a few small arrays, and nothing else of the batch."""
        return Ensemble.of(self.posterior, self.refinement)

    @cached_property
    @one_thread
    def refinement(self) -> Refinement:
        return refine(self.posterior)

    @one_thread
    def carry(self) -> Memory:
        """The memory for the next batch: this batch's rows first, then the older ones, moved by any drift."""
        posterior, refined = self.posterior, self.refinement
        prepared, pool, old = posterior.prepared, posterior.pool, posterior.prepared.memory
        y, weight = _inferred(refined.scores)
        known = np.zeros(len(y), bool)
        y[posterior.places], weight[posterior.places], known[posterior.places] = posterior.y, 1, True
        of, X = pool.owners, prepared.batch.X[pool.rows]
        new = Memory(X, y[of], known[of], np.ones(len(X), bool), weight[of], of, old.origin, old.informative)

        revised = prepared.fresh & ~old.known  # today's answers also speak for recent rows that have none
        y, weight = old.y.copy(), np.maximum(old.weight * (AGEING if prepared.drifted else 1), 1e-3)
        y[revised], weight[revised] = _inferred(refined.scorer(refined.remembered[revised] @ refined.W))
        return new.before(replace(old, X=refined.memory_X, y=y, fresh=prepared.fresh, weight=weight))


def _inferred(scores: Floats) -> tuple[Ints, Floats]:
    return scores.argmax(axis=1), INFERRED_WEIGHT * softmax(8 * scores).max(axis=1) ** 2
