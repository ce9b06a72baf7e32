"""The default method, from the task to a model for each set of answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.default.model import MAX_ANSWERS, DefaultModel
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.scene import Scene
from driftnose.methods.drift import drift_distance, novel_share
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import even_sample
from driftnose.methods.ordering import lowest, row_keys
from driftnose.methods.protocol import Answers, Task
from driftnose.methods.samples import Samples
from driftnose.methods.threads import one_thread

SCAN = 900  # rows searched for odd ones: at least this many, a sixteenth of a large batch, and at most MAX_SCAN
MAX_SCAN = 6000
LOOKS = ((200, 80), (600, 600))  # rows of the memory and the batch that are compared for drift: a glance first
CLEAR = 2.0  # the factor, either side of the threshold, beyond which a glance is enough
RETURNED = 0.35  # the share of novel rows that shows other gases than those met since the last drift
CONTRADICTIONS = 3


@dataclass(frozen=True)
class Default:
    """The default method. It has no parameters: one configuration serves all instruments."""

    def start(self, task: Task) -> DefaultLearner:
        if DefaultLearner not in task.shared:
            memory = task.memory or Memory.of_reference(task.X_reference, task.y_reference)
            samples = task.samples or Samples(len(task.X_batch))
            task.shared[DefaultLearner] = DefaultLearner(memory, task.X_batch, samples, task.seed)
        return task.shared[DefaultLearner]


class DefaultLearner:
    """Decides whether the batch has drifted from the memory, first from its rows and then from the answers."""

    @one_thread
    def __init__(self, memory: Memory, X: Floats, samples: Samples, seed: int) -> None:
        self.X, self.samples, self.keys = X, samples, row_keys(X, seed)
        self._latest: tuple[Answers, DefaultModel] | None = None
        self._memory = memory = memory.working_sample(seed)
        self._scanned = lowest(self.keys, int(np.clip(len(X) // 16, SCAN, MAX_SCAN)))
        for n_old, n_new in LOOKS:
            old, new = memory.X[memory.first(n_old, memory.fresh)], X[self._scanned[:n_new]]
            distance = drift_distance(old, new, memory.origin)
            if not 1 / CLEAR < distance < CLEAR:
                break
        drifted = distance > 1
        if not drifted and len(np.unique(memory.y[memory.fresh])) < memory.n_classes:
            # Gases that come back after a drift have that drift still to learn, though the check sees only a new mix.
            drifted = novel_share(old, new, memory.origin) > RETURNED + 1 / len(new)
        self._scene = Scene(memory, X, self._scanned, drifted)

    def fit(self, answers: Answers) -> DefaultModel:
        """The latest model is kept, since the appraisal asks for the same one."""
        latest = self._latest
        if latest is None or latest[0] is not answers:
            self._latest = latest = answers, self._fit(answers)
        return latest[1]

    @one_thread
    def _fit(self, answers: Answers) -> DefaultModel:
        order = lowest(self.keys[answers.rows])
        if len(order) > MAX_ANSWERS:
            order = order[even_sample(answers.y[order], max(MAX_ANSWERS, answers.n_classes))]
        rows, y = answers.rows[order], answers.y[order]
        scene = self._scene
        field = scene.extended(scene.pool, rows)
        if not scene.drifted and _contradicted(field.mean[field.places(rows)], y):
            scene = self._drifted_scene
            field = scene.extended(scene.pool, rows)
        return DefaultModel(self, Posterior(scene, field, rows, y, answers.n_classes), answers.rows)

    @cached_property
    def offset(self) -> float:
        """Without drift, the memory is a test set, and corrects the log-odds that a row is right by this much."""
        nothing = np.empty(0, np.intp)
        return self._fit(Answers(nothing, nothing, self._memory.n_classes)).offset_to_cross_validation()

    @cached_property
    def _drifted_scene(self) -> Scene:
        return Scene(self._memory, self.X, self._scanned, drifted=True)


def _contradicted(scores: Floats, y: Ints) -> bool:
    """Whether the answers overturn what the memory was sure of, more often than a careless laboratory would."""
    sure = (scores.max(axis=1) > 0.8) & (y < scores.shape[1])
    overturned = int(np.sum(sure & (scores.argmax(axis=1) != y)))
    return overturned >= CONTRADICTIONS and overturned > 0.4 * sure.sum()
