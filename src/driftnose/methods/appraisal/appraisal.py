"""Any method's model, judged by the default method's reading of the same rows and answers."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.appraisal import consistency
from driftnose.methods.appraisal.accuracy import Calibrated, expected_accuracy, interval
from driftnose.methods.appraisal.evidence import Evidence, cross_validated_precision
from driftnose.methods.appraisal.familiarity import Familiarity
from driftnose.methods.default import Default
from driftnose.methods.memory import Memory
from driftnose.methods.protocol import Answers, Classifier, Model, Task
from driftnose.methods.threads import one_thread

ROUND, ROUND_GAIN = 10, 0.002  # so many labels must put right this share of the batch, and more after very many
USUAL_STRANGE = 0.05  # without drift, unfamiliar rows beyond this share are toss-ups
UNMET = 0.35  # after n samples, the next is unlike them all once in n + 1 times, and is then wrong this often
UNREPEATED = 0.03  # the least error after drift, until a second answer for each class has put the first to the test
ANSWER_RELIEF = 0.4  # the factor, for each new answer, on the error that the batch before was expected to have


class Appraisal:
    """Each part is worked out on first use."""

    def __init__(self, task: Task, answers: Answers, model: Model) -> None:
        self._default, self._model, self._shared = Default().start(task).fit(answers), model, task.shared
        self._posterior, self._prepared = self._default.posterior, self._default.posterior.prepared

    @cached_property
    def accuracy(self) -> float:
        """The chance that a row of a new sample is classified rightly."""
        if self._model is self._default:
            return self._best_accuracy
        X = self._prepared.batch.X[self._posterior.pool.rows]
        chances = self._calibrated.predict_proba(X)[np.arange(len(X)), self._model.predict_proba(X).argmax(axis=1)]
        return min(float(self.evidence.shares @ chances), 1.0)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Bounds that hold the true accuracy nine times in ten."""
        return interval(self.evidence, self.accuracy)

    @property
    def classifier(self) -> Classifier:
        """The model to predict with. Only the default method leaves its probabilities to be calibrated."""
        return self._calibrated if self._model is self._default else self._model

    @cached_property
    @one_thread
    def evidence(self) -> Evidence:
        if self._prepared not in self._shared:
            self._shared[self._prepared] = cross_validated_precision(self._prepared)
        return Evidence.of(self._default, self._shared[self._prepared])

    @cached_property
    @one_thread
    def familiarity(self) -> Familiarity:
        return Familiarity.of(self._posterior, self._default.refinement)

    def gains(self, n: int, candidates: Bools, pending: Ints) -> Floats:
        """The share of the batch that each of the default method's next ``n`` labels is expected to put right."""
        room = float(self.evidence.shares @ self.evidence.ceilings) - self._best_accuracy
        return self._default.plan(n, candidates, pending)[1] * max(room, 0)

    @property
    def all_answered(self) -> bool:
        """Whether every sample has a label, where rows that are plainly repeats are one sample."""
        return len(self._default.answered) == len(self._prepared.batch.samples)

    @cached_property
    def exhausted(self) -> bool:
        """Whether more labels cannot raise the accuracy by enough to matter."""
        posterior, evidence, samples = self._posterior, self.evidence, self._prepared.batch.samples
        ceiling = evidence.shares @ posterior.proven_confusion.diagonal()[evidence.probabilities.argmax(axis=1)]
        if self.all_answered or consistency.exhausted(posterior, self._best_accuracy, float(ceiling)):
            return True
        effort = len(posterior.y) / consistency.patience(posterior)
        if self._prepared.drifted and effort < 1:
            return False
        candidates = np.ones(samples.n_rows, bool)
        candidates[samples.whole(self._default.answered)] = False
        n = min(ROUND, samples.count(candidates))
        return bool(
            self.gains(n, candidates, np.empty(0, np.intp)).sum() < n / ROUND * ROUND_GAIN * max(effort, 1) ** 2
        )

    @one_thread
    def doubts(self) -> tuple[Ints, Ints]:
        """A row of each answer that the rest contradict, the most doubtful first, and the classes suggested."""
        doubted, suggested = consistency.doubts(self._posterior)
        return self._posterior.pool.leads[self._posterior.places[doubted]], suggested

    def unconfirmed(self) -> Ints:
        """The classes that no label has named since the last drift."""
        return np.setdiff1d(self._prepared.memory.y, self._posterior.named)

    def earlier_rows(self) -> Floats:
        """The memory's rows, as the instrument would measure them now."""
        return self._default.refinement.memory_X

    def carry(self) -> Memory:
        """The memory for the next batch."""
        memory = self._default.carry()
        return memory if memory.fresh.all() else replace(memory, error=np.array(1 - self._best_accuracy))

    @cached_property
    def _best_accuracy(self) -> float:
        """That of the default method."""
        posterior, prepared, evidence = self._posterior, self._prepared, self.evidence
        caps = [consistency.plateau(posterior), 1 - float(prepared.memory.error) * ANSWER_RELIEF ** len(posterior.y)]
        caps.append(1 - UNMET * prepared.scarcity / (prepared.samples + 1))
        if prepared.drifted:
            labels_a_class = len(posterior.y) / len(np.unique(evidence.probabilities.argmax(axis=1)))
            caps.append(1 - UNREPEATED * float(np.clip(2 - labels_a_class, 0, 1)))
        else:
            strange = self.familiarity.unfamiliar(prepared.batch.X[posterior.pool.rows])
            caps.append(1 - (float(evidence.shares @ strange) - USUAL_STRANGE) / 2)
        return min(consistency.agreement(posterior) * expected_accuracy(evidence), *caps)

    @cached_property
    @one_thread
    def _calibrated(self) -> Calibrated:
        return Calibrated.to(self._best_accuracy, self._default.classifier, self.evidence)
