"""Rows drawn at random: the baseline that any method has to beat, and the way in for any classifier."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from driftnose.arrays import Bools, Ints
from driftnose.errors import InputError
from driftnose.methods.comparison.base import Comparison, ProbabilityFunction, highest, joined
from driftnose.methods.comparison.classifiers import Probabilities, logistic_regression
from driftnose.methods.comparison.committee_methods import Grid, decades
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.parameters import is_classifier
from driftnose.methods.protocol import Answers, Method


@dataclass(frozen=True, kw_only=True)
class _Drawn(Comparison):
    def choose(self, domains: Domains, n: int, candidates: Bools, taken: Ints) -> Ints:
        return highest(np.random.default_rng(domains.seed).random(len(candidates)), n, candidates)


@dataclass(frozen=True, kw_only=True)
class RandomRows(_Drawn):
    """Rows drawn at random, and logistic regression in which the answers together weigh as much as the reference.

    Parameters
    ----------
    C : float
        The inverse of the regression's penalty.
    """

    C: float = 1.0

    grid: ClassVar[Grid] = {"C": decades(-3, 3)}

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        return _weighted(logistic_regression(self.C), domains, answers)


@dataclass(frozen=True, kw_only=True)
class ClassifierMethod(_Drawn):
    """The rows, scaling and weights of ``RandomRows``, with any scikit-learn ``classifier`` in the regression's place.

    One whose ``fit`` takes no ``sample_weight`` gets the answers as ordinary rows.
    """

    classifier: Any

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        return _weighted(self.classifier, domains, answers)


def as_method(found: Any, name: str) -> Method:
    """A method as it is, or a scikit-learn classifier as a ``ClassifierMethod``. ``name`` is for the refusal."""
    if isinstance(found, Method) and not isinstance(found, type):
        return found
    if is_classifier(found):
        return ClassifierMethod(classifier=found)
    raise InputError(f"{name} is neither a method, as it lacks start(task), nor a scikit-learn classifier.")


def _weighted(classifier: Any, domains: Domains, answers: Answers) -> Probabilities:
    X, y = joined(domains, answers)
    weights = np.ones(len(y))
    weights[len(domains.y) :] = max(1, len(domains.y) / max(1, len(answers.y)))
    arguments = {"sample_weight": weights} if has_fit_parameter(classifier, "sample_weight") else {}
    return Probabilities(classifier, X, y, answers.n_classes, domains.seed, **arguments)
