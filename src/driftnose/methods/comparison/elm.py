"""Extreme learning machines: a random hidden layer, and output weights by ridge regression."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax

from driftnose.arrays import Floats, Ints
from driftnose.methods.comparison.base import Comparison, ProbabilityFunction
from driftnose.methods.comparison.committee_methods import Grid, decades
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.protocol import Answers
from driftnose.methods.transformers.linear import class_means

BLOCK_ROWS = 2048


class HiddenLayer:
    """exp(−u²) of u = xW + b, with W drawn from [−1, 1] and b from [0, 1]."""

    def __init__(self, features: int, hidden: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.weights, self.biases = rng.uniform(-1, 1, (features, hidden)), rng.random(hidden)

    def __call__(self, X: Floats) -> Floats:
        return np.exp(-np.square(X @ self.weights + self.biases))

    def gram(self, X: Floats) -> Floats:
        """HᵀH, summed over blocks of rows."""
        total = np.zeros((len(self.biases),) * 2)
        for start in range(0, len(X), BLOCK_ROWS):
            H = self(X[start : start + BLOCK_ROWS])
            total += H.T @ H
        return total

    def cross(self, X: Floats, y: Ints, n_classes: int) -> Floats:
        """HᵀT, where T is 1 for a row's class and −1 for the others."""
        total = np.zeros((len(self.biases), n_classes))
        for start in range(0, len(X), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            total += self(X[block]).T @ (2 * np.eye(n_classes)[y[block]] - 1)
        return total


@dataclass(frozen=True)
class Network:
    """A hidden layer with its output weights. Probabilities are the softmax of the outputs, and not calibrated."""

    layer: HiddenLayer
    beta: Floats

    def __call__(self, X: Floats) -> Floats:
        return softmax(2 * self.layer(X) @ self.beta, axis=1)


def _layer(domains: Domains, hidden: int) -> HiddenLayer:
    return HiddenLayer(domains.batch.shape[1], hidden, domains.seed)


def _gram(domains: Domains, hidden: int, side: str) -> Floats:
    return domains.once(_layer, hidden).gram(getattr(domains, side))


def _cross(domains: Domains, hidden: int, n_classes: int) -> Floats:
    return domains.once(_layer, hidden).cross(domains.reference, domains.y, n_classes)


def _ridge(gram: Floats, cross: Floats) -> Floats:
    return cho_solve(cho_factor(gram + np.eye(len(gram))), cross)


@dataclass(frozen=True, kw_only=True)
class _Machine(Comparison):
    """``hidden`` is the number of random units."""

    scaling: str = "batch-range"
    hidden: int = 1000

    def fit_both(self, domains: Domains, answers: Answers, C_reference: float, C_answers: float) -> Network:
        """Minimise ‖β‖² + C_reference × the reference's squared error + C_answers × the answers'."""
        layer, told = domains.once(_layer, self.hidden), domains.batch[answers.rows]
        gram = C_reference * domains.once(_gram, self.hidden, "reference") + C_answers * layer.gram(told)
        cross = C_reference * domains.once(_cross, self.hidden, answers.n_classes)
        return Network(layer, _ridge(gram, cross + C_answers * layer.cross(told, answers.y, answers.n_classes)))


@dataclass(frozen=True, kw_only=True)
class ELM(_Machine):
    """An extreme learning machine with no compensation for drift. ``C`` is the weight of the squared error."""

    scaling: str = "reference-range"
    C: float = 1.0

    uses_labels: ClassVar[bool] = False
    grid: ClassVar[Grid] = {"C": decades(-3, 3)}

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        return self.fit_both(domains, answers, self.C, self.C)


@dataclass(frozen=True, kw_only=True)
class SourceDAELM(_Machine):
    """DAELM-S (Zhang and Zhang, 2015): one machine for the reference and the answers, which weigh far more."""

    C_reference: float = 0.01
    C_answers: float = 10.0

    grid: ClassVar[Grid] = {"C_reference": decades(-4, 0), "C_answers": decades(-1, 3)}

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        return self.fit_both(domains, answers, self.C_reference, self.C_answers)


@dataclass(frozen=True, kw_only=True)
class TargetDAELM(_Machine):
    """DAELM-T (Zhang and Zhang, 2015): a machine for the answers, held to the reference's on the unlabelled rows.

    As published, it would forget a class that the batch lacks. So a class with no answer is stood in for by its
    mean row in the reference, and before the first answer the reference's machine is used as it is.
    """

    C_reference: float = 0.001
    C_answers: float = 100.0
    C_unlabelled: float = 0.001

    grid: ClassVar[Grid] = {"C_reference": decades(-4, 0), "C_answers": decades(0, 3), "C_unlabelled": decades(-4, 0)}

    def train(self, domains: Domains, answers: Answers) -> ProbabilityFunction:
        guide = self.fit_both(domains, answers, self.C_reference, 0)
        if not len(answers.rows):
            return guide
        layer, told, unanswered = guide.layer, domains.batch[answers.rows], np.setdiff1d(domains.y, answers.y)
        X, y = np.r_[told, class_means(domains.reference, domains.y)[unanswered]], np.r_[answers.y, unanswered]
        unlabelled = self.C_unlabelled * (domains.once(_gram, self.hidden, "batch") - layer.gram(told))
        cross = self.C_answers * layer.cross(X, y, answers.n_classes) + unlabelled @ guide.beta
        return Network(layer, _ridge(self.C_answers * layer.gram(X) + unlabelled, cross))
