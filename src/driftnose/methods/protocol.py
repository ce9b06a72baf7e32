"""What a method is: three small steps, each a pure function of its arguments.

``method.start(task)`` does the work that needs no answers, ``learner.fit(answers)`` gives a model, and the model
picks rows and classifies. A method never sees a label of the batch except in ``Answers``.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.memory import Memory
from driftnose.methods.samples import Samples


@dataclass(frozen=True)
class Task:
    """A reference and a batch, already checked: finite, read-only, float64, with the same columns.

    Attributes
    ----------
    X_reference : ndarray of shape (n_reference, n_features)
    y_reference : ndarray of shape (n_reference,)
        Class codes. Each code from 0 to the largest occurs.
    X_batch : ndarray of shape (n_batch, n_features)
    seed : int
        The only source of randomness that a method may use.
    samples : Samples, optional
        Which rows of the batch are of one sample.
    memory : Memory, optional
        The reference's rows with their samples and, after earlier batches, the rows whose class was only inferred.
    shared : dict
        Work on this task that a method and the appraisal both need, so that it is done once.
    """

    X_reference: Floats
    y_reference: Ints
    X_batch: Floats
    seed: int
    samples: Samples | None = None
    memory: Memory | None = None
    shared: dict[object, Any] = field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class Answers:
    """All the answers so far, sorted by row, so that the order in which they came leaves no trace.

    Attributes
    ----------
    rows : ndarray of shape (n_answers,)
        Positions in the batch: every row of each sample that has a label. May be empty.
    y : ndarray of shape (n_answers,)
        Class codes. Classes that the reference lacks follow the reference's codes.
    n_classes : int
        Classes in the reference and the answers together.
    """

    rows: Ints
    y: Ints
    n_classes: int


class Classifier(Protocol):
    """The part of a model that classifies."""

    def predict_proba(self, X: Floats) -> Floats:
        """Probabilities of shape (len(X), n_classes), by class code. The largest is the prediction."""


class Model(Classifier, Protocol):
    """A method's state after a set of answers. It must not change when used."""

    def pick(self, n: int, candidates: Bools, pending: Ints) -> Ints:
        """Choose ``n`` distinct rows of the batch, best first.

        ``candidates`` marks the rows that may be chosen, of which there are at least ``n`` (and ``n`` ≥ 1).
        ``pending`` lists rows that are at the lab but not yet answered. They are never candidates.
        Where two of the rows chosen are of one sample, the loop asks again for another.
        """


class Learner(Protocol):
    """A method that has seen its task."""

    def fit(self, answers: Answers) -> Model:
        """Give the model for these answers. It is called again whenever they change, so leave slow work to the
        model's first use."""


@runtime_checkable
class Method(Protocol):
    """A way to pick rows and classify. It holds parameters only, so one object can serve many tasks."""

    def start(self, task: Task) -> Learner:
        """Do the work that needs no answers."""
