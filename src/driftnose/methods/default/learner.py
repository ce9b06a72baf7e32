"""The default method, from the task to a model for each set of answers."""

from dataclasses import dataclass, replace

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.default.model import MAX_ANSWERS, DefaultModel
from driftnose.methods.default.pool import SampledBatch
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.preparation import Preparation
from driftnose.methods.default.repeats import plain_repeats
from driftnose.methods.drift import decide_drift, novel_share
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import even_sample
from driftnose.methods.ordering import lowest
from driftnose.methods.protocol import Answers, Task
from driftnose.methods.samples import Samples
from driftnose.methods.threads import one_thread

SCAN = 900  # samples searched for odd ones: at least this many, a sixteenth of a large batch, and at most MAX_SCAN
MAX_SCAN = 6000
RETURNED = 0.35  # the share of novel rows that shows other gases than those met since the last drift
CONTRADICTIONS = 3


@dataclass(frozen=True)
class Default:
    """The default method. It has no parameters: one configuration serves all instruments."""

    def start(self, task: Task) -> DefaultLearner:
        if DefaultLearner not in task.shared:
            task.shared[DefaultLearner] = DefaultLearner(task)
        return task.shared[DefaultLearner]


class DefaultLearner:
    """Decides whether the batch has drifted from the memory, first from its rows and then from the answers."""

    @one_thread
    def __init__(self, task: Task) -> None:
        memory = task.memory or Memory.of_reference(task.X_reference, task.y_reference)
        samples = task.samples or Samples(len(task.X_batch))
        self._drifted = _drifted(memory, task.X_batch, samples)
        self._memory, self._X, self._seed = _with_repeats(memory.working_sample(task.seed)), task.X_batch, task.seed
        self._samples, self._prepared = samples, dict[tuple[bool, bool], Preparation]()
        self._repeats = plain_repeats(task.X_batch, memory.n_classes) if samples.groups is None else None
        self._latest: tuple[Answers, DefaultModel] | None = None

    def fit(self, answers: Answers) -> DefaultModel:
        """The latest model is kept, since the appraisal asks for the same one."""
        latest = self._latest
        if latest is None or latest[0] is not answers:
            self._latest = latest = answers, self._fit(answers)
        return latest[1]

    @one_thread
    def _fit(self, answers: Answers) -> DefaultModel:
        # Rows that look like repeats but have different labels are not repeats.
        found = np.empty(0) if self._repeats is None else self._repeats[answers.rows]
        merged = self._repeats is not None and len(set(found)) == len(set(zip(found, answers.y, strict=True)))
        prepared = self._preparation(self._drifted, merged)
        batch, answered, y = prepared.batch, answers.rows, answers.y
        if batch.samples.groups is not None:
            answered, firsts = np.unique(batch.leads(answered), return_index=True)
            y = y[firsts]
        order = lowest(batch.keys[answered])
        if len(order) > MAX_ANSWERS:
            order = order[even_sample(y[order], max(MAX_ANSWERS, answers.n_classes))]
        leads, y = answered[order], y[order]
        pool = prepared.extended(prepared.pool, leads)
        if not prepared.drifted and _contradicted(pool.mean[pool.places(leads)], y):
            prepared = self._preparation(True, merged)
            pool = prepared.extended(prepared.pool, leads)
        return DefaultModel(Posterior(prepared, pool, pool.places(leads), y, answers.n_classes), answered)

    def _preparation(self, drifted: bool, merged: bool) -> Preparation:
        if (drifted, merged) not in self._prepared:
            X, seed = self._X, self._seed
            batch = SampledBatch(X, Samples(len(X), self._repeats) if merged else self._samples, seed)
            scanned = batch.draw(int(np.clip(len(batch.samples) // 16, SCAN, MAX_SCAN)))
            self._prepared[drifted, merged] = Preparation(self._memory, batch, scanned, drifted)
        return self._prepared[drifted, merged]


def _with_repeats(memory: Memory) -> Memory:
    """A reference without groups, with its plain repeats as samples."""
    if not (memory.known & memory.fresh).all() or memory.shares.min() < 1:
        return memory
    found = plain_repeats(memory.X, memory.n_classes, memory.y)
    return memory if found is None else replace(memory, sample=found)


def _drifted(memory: Memory, X: Floats, samples: Samples) -> bool:
    fresh = slice(None) if memory.fresh.all() else memory.fresh
    decision = decide_drift(memory.X[fresh], X, memory.origin, memory.sample[fresh], samples.groups)
    if decision.moved or len(np.unique(memory.y[fresh])) == memory.n_classes:
        return decision.moved
    # Gases that come back after a drift have that drift still to learn, though the check sees only a new mix.
    old, new = decision.old.sensors(200), decision.new.sensors(80)
    return novel_share(old, new, memory.origin) > RETURNED + 1 / len(new)


def _contradicted(scores: Floats, y: Ints) -> bool:
    """Whether the answers overturn what the memory was sure of, more often than a careless laboratory would."""
    sure = (scores.max(axis=1) > 0.8) & (y < scores.shape[1])
    overturned = int(np.sum(sure & (scores.argmax(axis=1) != y)))
    return overturned >= CONTRADICTIONS and overturned > 0.4 * sure.sum()
