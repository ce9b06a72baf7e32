"""The one description of a model from which the C header and the ONNX graph are written. It holds no rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.checks import Label
from driftnose.interop.export.network import Network, sigmoid
from driftnose.interop.export.scaling import Scaling
from driftnose.methods.numerics import softmax

LARGEST_EXPONENT = 30.0  # keeps an amount finite, however wild the row


class Amounts(NamedTuple):
    """Amounts, the ends of their 90% intervals, and whether they are outside the calibration: (n_rows, n_analytes)."""

    value: Floats
    low: Floats
    high: Floats
    outside: Bools


class Results(NamedTuple):
    """What a model says of some rows. One without classes has a single column of ``probabilities``."""

    probabilities: Floats
    unfamiliar: Bools
    amounts: Amounts | None

    @property
    def codes(self) -> Ints:
        return self.probabilities.argmax(axis=1)


@dataclass(frozen=True)
class AmountNetwork:
    """Amounts, given the class.

    For each class the network has four outputs an analyte: the levels, then the ways down to the intervals' low ends,
    the ways up to their high ends, and scores that are positive outside the calibration.

    Attributes
    ----------
    unit : ndarray of shape (n_analytes,)
        An amount is ``unit × sinh(level)``.
    non_negative : ndarray of bool, of shape (n_analytes,)
    """

    network: Network
    unit: Floats
    non_negative: Bools

    def __call__(self, readings: Floats, codes: Ints) -> Amounts:
        outputs = self.network(readings).reshape(len(codes), -1, 4, len(self.unit))[np.arange(len(codes)), codes]
        level, down, up, outside = outputs.swapaxes(0, 1)
        least = np.where(self.non_negative, 0, -LARGEST_EXPONENT)
        level = np.maximum(level, least)
        levels = np.array([level, level - np.maximum(down, 0), level + np.maximum(up, 0)])
        value, low, high = self.unit * np.sinh(np.clip(levels, least, LARGEST_EXPONENT))
        return Amounts(value, low, high, outside > 0)


@dataclass(frozen=True)
class CompactModel:
    """Raw readings to results.

    Attributes
    ----------
    id : str
        Of the full model that this one stands for.
    classes, analytes : tuple
        Either may be empty.
    classifier : Network
        Its outputs are a score for each class (or one, without classes), the log-odds of the share of the probability
        that is spread evenly, and a score that is positive for an unfamiliar row.
    """

    id: str
    features: tuple[str, ...]
    classes: tuple[Label, ...]
    analytes: tuple[str, ...]
    scaling: Scaling
    classifier: Network
    amounts: AmountNetwork | None

    def __call__(self, X: Floats) -> Results:
        """An absurd row is unfamiliar, all classes are as likely for it, and its amounts are NaN."""
        readings, absurd = self.scaling(X), self.scaling.absurd(X)
        outputs = self.classifier(readings)
        scores, doubt = outputs[:, :-2], np.where(absurd, 1, sigmoid(outputs[:, -2]))[:, None]
        amounts = None
        if self.amounts:
            value, low, high, outside = self.amounts(readings, scores.argmax(axis=1))
            gap = np.where(absurd, np.nan, 0)[:, None]
            amounts = Amounts(value + gap, low + gap, high + gap, outside | absurd[:, None])
        return Results((1 - doubt) * softmax(scores) + doubt / scores.shape[1], (outputs[:, -1] > 0) | absurd, amounts)
