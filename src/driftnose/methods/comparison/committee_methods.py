"""Methods whose last step is the paper's classifier, which it calls the chair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.comparison.base import Comparison, ProbabilityFunction, joined
from driftnose.methods.comparison.classifiers import Probabilities
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.comparison.svm import SupportVectorMachine
from driftnose.methods.protocol import Answers

Grid = dict[str, Sequence[Any]]


def decades(first: int, last: int) -> tuple[float, ...]:
    """The powers of ten from 10^first to 10^last."""
    return tuple(float(f"1e{power}") for power in range(first, last + 1))


@dataclass(frozen=True)
class Training:
    """What the chair learns from, and the map that takes scaled rows of the batch into the same space."""

    X: Floats
    y: Ints
    project: Callable[[Floats], Floats] = np.asarray


@dataclass(frozen=True)
class _Projected:
    project: Callable[[Floats], Floats]
    classify: ProbabilityFunction

    def __call__(self, X: Floats) -> Floats:
        return self.classify(self.project(X))


@dataclass(frozen=True, kw_only=True)
class SVMMethod(Comparison):
    """A method that ends in an RBF support vector machine, trained by default on the reference and the answers.

    Parameters
    ----------
    C, gamma : float
        The machine's penalty, and γ of its kernel exp(−γ‖a − b‖²).
    max_iter : int
        A cap on the solver's steps for each pair of classes. At a huge ``C`` it may otherwise never finish.
    chair : scikit-learn classifier, optional
        To use in the machine's place.
    """

    C: float = 1000.0
    gamma: float = 0.001
    max_iter: int = 20_000
    chair: Any = None

    grid: ClassVar[Grid] = {"gamma": decades(-10, 5), "C": decades(0, 15)}

    def training(self, domains: Domains, answers: Answers) -> Training:
        """Everything but the chair."""
        return Training(*joined(domains, answers))

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        training = self.training(domains, answers)
        chair: ProbabilityFunction
        if self.chair is None and answers.n_classes > 1:
            chair = SupportVectorMachine(training.X, training.y, self.C, self.gamma, self.max_iter)
        else:
            chair = Probabilities(self.chair, training.X, training.y, answers.n_classes, domains.seed)
        return _Projected(training.project, chair)


@dataclass(frozen=True, kw_only=True)
class SVM(SVMMethod):
    """The chair alone, with no compensation for drift."""

    scaling: str = "reference"

    uses_labels: ClassVar[bool] = False
