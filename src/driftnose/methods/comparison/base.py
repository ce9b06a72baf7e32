"""The protocol's three steps, written once for all the comparison methods."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.comparison.kennard_stone import kennard_stone
from driftnose.methods.parameters import check_parameters
from driftnose.methods.protocol import Answers, Task

ProbabilityFunction = Callable[[Floats], Floats]
"""From scaled rows to probabilities by class code. It can be pickled."""


@dataclass(frozen=True, kw_only=True)
class Comparison(ABC):
    """A method that is a way to ``choose`` rows and a way to ``train``. Both number rows as ``Domains`` does.

    Parameters
    ----------
    scaling : str
        ``"reference"`` makes z-scores by the reference's means and deviations, and ``"batch"`` by each domain's
        own. ``"reference-range"`` and ``"batch-range"`` map onto [−1, 1] instead. ``"batch-norm"`` divides each
        column by its length in its own domain. ``"none"`` leaves the readings.
    """

    scaling: str = "batch"

    uses_labels: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_parameters(self, vars(self))

    def start(self, task: Task) -> ComparisonLearner:
        return ComparisonLearner(self, Domains(task, self.scaling))

    def choose(self, domains: Domains, n: int, candidates: Bools, taken: Ints) -> Ints:
        """``n`` candidates, given the rows already told or pending. By default, rows that are far apart."""
        return kennard_stone(domains.batch, n, candidates, taken)

    @abstractmethod
    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        """The classifier for these answers."""


@dataclass(frozen=True)
class ComparisonLearner:
    """A comparison method that has seen its task."""

    method: Comparison
    domains: Domains

    def fit(self, answers: Answers) -> ComparisonModel:
        rows = self.domains.place[answers.rows]
        order = np.argsort(rows)
        return ComparisonModel(self.method, self.domains, Answers(rows[order], answers.y[order], answers.n_classes))


@dataclass(frozen=True)
class ComparisonModel:
    """A comparison method with its answers. It trains when first asked to classify."""

    method: Comparison
    domains: Domains
    answers: Answers

    def pick(self, n: int, candidates: Bools, pending: Ints) -> Ints:
        order, taken = self.domains.order, np.r_[self.answers.rows, self.domains.place[pending]]
        return order[self.method.choose(self.domains, n, candidates[order], taken)]

    def predict_proba(self, X: Floats) -> Floats:
        return self._classifier(self.domains.scale(X))

    @cached_property
    def _classifier(self) -> ProbabilityFunction:
        return self.method.train(self.domains, self.answers)


def highest(scores: Floats, n: int, candidates: Bools) -> Ints:
    """The ``n`` candidates that score highest, best first."""
    rows = np.flatnonzero(candidates)
    return rows[np.argsort(-scores[rows], kind="stable")[:n]]


def joined(domains: Domains, answers: Answers) -> tuple[Floats, Ints]:
    """The reference with the told rows after it, and the classes of both."""
    return np.r_[domains.reference, domains.batch[answers.rows]], np.r_[domains.y, answers.y]
