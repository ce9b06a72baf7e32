"""From the evidence to an accuracy, its interval, and probabilities that agree with it."""

import math
from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.appraisal.coefficients import ODDS, REACH
from driftnose.methods.appraisal.evidence import Evidence
from driftnose.methods.numerics import bisect, expit, softmax
from driftnose.methods.protocol import Classifier

FLAWLESS = 0.98  # evidence that allows this accuracy cannot rule out that there is no error at all
CAUTION = 0.1  # taken off the log-odds: labelling stops when the estimate is high by chance, and that costs the most


def expected_accuracy(evidence: Evidence, weights: dict[str, float] = ODDS) -> float:
    """The mean chance that a row is right."""
    odds = sum(weights[name] * term for name, term in evidence.terms.items()) - CAUTION
    return float(evidence.shares @ (expit(np.asarray(odds)) * evidence.ceilings))


def spread_terms(evidence: Evidence, accuracy: float) -> dict[str, float]:
    """All terms of the logarithm of the interval's reach."""
    return evidence.spread_terms | {"error": math.log(min(1 - accuracy, 0.2) + 0.002)}


def interval(evidence: Evidence, accuracy: float, weights: dict[str, float] = REACH) -> tuple[float, float]:
    """Bounds on the arcsine scale, on which the error of a share is about normal even near 1."""
    reach = math.exp(sum(weights[name] * term for name, term in spread_terms(evidence, accuracy).items()))
    angle = math.asin(math.sqrt(accuracy))
    low, high = math.sin(max(angle - reach, 0)) ** 2, math.sin(min(angle + reach, math.pi / 2)) ** 2
    return low, 1.0 if high > FLAWLESS else high


@dataclass(frozen=True)
class Calibrated:
    """A classifier with its probabilities raised to a power, which leaves their order as it is."""

    classifier: Classifier
    power: float

    @classmethod
    def to(cls, accuracy: float, classifier: Classifier, evidence: Evidence) -> Calibrated:
        """The power at which the rows' mean top probability is ``accuracy``."""
        logs = np.log(evidence.probabilities.T + 1e-300, order="C")

        def confidence(log_power: float) -> float:
            return float(evidence.shares @ softmax(math.exp(log_power) * logs, axis=0).max(axis=0))

        return cls(classifier, math.exp(bisect(confidence, accuracy, -2.5, 2, steps=12)))

    def predict_proba(self, X: Floats) -> Floats:
        P = self.classifier.predict_proba(X) ** self.power
        return P / P.sum(axis=1, keepdims=True)
