"""The baseline that any method has to beat."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from driftnose.arrays import Bools, Ints
from driftnose.methods.comparison.base import Comparison, ProbabilityFunction, highest, joined
from driftnose.methods.comparison.classifiers import Probabilities, logistic_regression
from driftnose.methods.comparison.committee_methods import Grid, decades
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.protocol import Answers


@dataclass(frozen=True, kw_only=True)
class RandomRows(Comparison):
    """Rows drawn at random, and logistic regression in which the answers together weigh as much as the reference.

    Parameters
    ----------
    C : float
        The inverse of the regression's penalty.
    """

    C: float = 1.0

    grid: ClassVar[Grid] = {"C": decades(-3, 3)}

    def choose(self, domains: Domains, n: int, candidates: Bools, taken: Ints) -> Ints:
        return highest(np.random.default_rng(domains.seed).random(len(candidates)), n, candidates)

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        X, y = joined(domains, answers)
        weights = np.ones(len(y))
        weights[len(domains.y) :] = max(1, len(domains.y) / max(1, len(answers.y)))
        regression = logistic_regression(C=self.C)
        return Probabilities(regression, X, y, answers.n_classes, domains.seed, sample_weight=weights)
