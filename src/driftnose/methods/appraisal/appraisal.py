"""Any method's model, judged by the default method's reading of the same rows and answers."""

from functools import cached_property

from driftnose.methods.default import Default
from driftnose.methods.protocol import Answers, Model, Task


class Appraisal:
    """Each part is worked out on first use."""

    def __init__(self, task: Task, answers: Answers, model: Model) -> None:
        self.default, self._model = Default().start(task).fit(answers), model

    @cached_property
    def accuracy(self) -> float:
        """The chance that a row of a new sample is classified rightly."""
        return self.default.expected_accuracy(None if self._model is self.default else self._model.predict_proba)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Bounds that hold the true accuracy nine times in ten."""
        error = 1 - self.accuracy
        return max(1 - 3 * error, 0.0), 1 - error / 4
