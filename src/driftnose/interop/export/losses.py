"""What the networks of a compact model are fitted to: the full model's own results."""

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.interop.export.compact import Amounts
from driftnose.interop.export.network import sigmoid
from driftnose.methods.numerics import softmax

UNFAMILIAR_WEIGHT = 0.2  # of an unfamiliar row's label, which nobody should act on
FLAG_WEIGHT = 0.6  # of a flag, beside a label
HUBER = 0.1  # the error, in interval widths, beyond which its cost grows in a straight line
MORE_DIRECTIONS = 2
SHARPER = 4  # scores are also fitted at this multiple, where only the rows near a border count


class ClassLoss:
    """Cross-entropy, for a score for each class, then the doubt, then whether the row is unfamiliar.

    The doubt is the share of the probability that is spread evenly. With it apart, the scores are free to draw sharp
    borders, however cautious the probabilities are.
    """

    def __init__(self, probabilities: Floats, unfamiliar: Bools) -> None:
        self._n = n = probabilities.shape[1]
        self.n_outputs, self.rank = n + 2, n - 1 + MORE_DIRECTIONS
        least = probabilities.min(axis=1, keepdims=True)
        shares = probabilities - least + 1e-9
        self._targets = np.column_stack([shares / shares.sum(axis=1, keepdims=True), n * least, unfamiliar])
        self._targets = self._targets.astype(np.float32)
        sharp = (shares / shares.max(axis=1, keepdims=True)) ** SHARPER
        self._sharp = (sharp / sharp.sum(axis=1, keepdims=True)).astype(np.float32)
        self._weights = np.empty_like(self._targets)
        self._weights[:, -1] = FLAG_WEIGHT
        self._weights[:, :-1] = np.where(unfamiliar, UNFAMILIAR_WEIGHT, 1)[:, None]

    def gradient(self, outputs: Floats, rows: slice) -> Floats:
        errors = self._fitted(outputs) - self._targets[rows]
        errors[:, : self._n] += softmax(SHARPER * outputs.T[: self._n].copy(), axis=0).T - self._sharp[rows]
        return errors * self._weights[rows]

    def misfit(self, outputs: Floats) -> float:
        return float(np.mean(np.square(self._fitted(outputs) - self._targets)[:, :-1] * self._weights[:, :-1]))

    def _fitted(self, outputs: Floats) -> Floats:
        columns = np.ascontiguousarray(outputs.T)
        return np.vstack([softmax(columns[: self._n], axis=0), sigmoid(columns[self._n :])]).T


class AmountLoss:
    """Huber's loss on each amount and on the two sides of its interval, and cross-entropy on ``outside``.

    Each class has outputs of its own, in the order that ``AmountNetwork`` describes. A row teaches those of its class.
    The outputs are fitted as multiples of ``spread`` from ``offset``.
    """

    def __init__(self, amounts: Amounts, codes: Ints, n_classes: int, unfamiliar: Bools) -> None:
        n_rows, n_analytes = amounts.value.shape
        self.n_outputs, self.rank = 4 * n_analytes * n_classes, n_analytes * n_classes + MORE_DIRECTIONS
        usual = ~unfamiliar if not unfamiliar.all() else unfamiliar
        self.unit = np.array([_unit(*(part[usual, a] for part in amounts[:3])) for a in range(n_analytes)], np.float32)
        self.non_negative = (amounts.low >= 0).all(axis=0)
        value, low, high = (np.arcsinh(part / self.unit) for part in amounts[:3])
        width = np.maximum(high - low, 1e-4)
        narrow = np.median(width[usual], axis=0)
        width = np.maximum(width, narrow / 2)
        spread = np.maximum(value[usual].std(axis=0), narrow)
        ones = np.ones(n_analytes)
        self.offset = np.array([value[usual].mean(axis=0), narrow / 2, narrow / 2, 0 * ones])
        self.spread = np.array([spread, narrow, narrow, ones])
        targets = np.stack([value, value - low, high - value, amounts.outside], axis=1)
        self._targets = ((targets - self.offset) / self.spread).astype(np.float32)
        self._widths = (width[:, None] / self.spread[:3]).astype(np.float32)
        # An amount that has been raised to zero says only that the output lies at or beyond its target.
        floored = np.stack([value <= 0, low <= 0, high <= 0], axis=1) & self.non_negative
        self._least = np.where(floored & [[True], [False], [True]], 0, -HUBER).astype(np.float32)
        self._most = np.where(floored & [[False], [True], [False]], 0, HUBER).astype(np.float32)
        self._weights = np.where(unfamiliar, UNFAMILIAR_WEIGHT / 4, 1).astype(np.float32).reshape(n_rows, 1, 1)
        self._codes = codes

    def gradient(self, outputs: Floats, rows: slice) -> Floats:
        own = np.arange(len(outputs)), self._codes[rows]
        outputs = outputs.reshape(len(outputs), -1, *self.offset.shape)
        fitted, gradient = outputs[own], np.zeros_like(outputs)
        fitted[:, 3] = sigmoid(fitted[:, 3])
        errors, widths = fitted - self._targets[rows], self._widths[rows]
        errors[:, :3] = np.clip(errors[:, :3] / widths, self._least[rows], self._most[rows]) / (HUBER * widths)
        errors[:, 3] *= FLAG_WEIGHT
        gradient[own] = errors * self._weights[rows]
        return gradient.reshape(len(outputs), -1)

    def misfit(self, outputs: Floats) -> float:
        fitted = outputs.reshape(len(outputs), -1, *self.offset.shape)[np.arange(len(outputs)), self._codes]
        errors = (fitted - self._targets)[:, :1] / self._widths[:, :1]
        return float(np.mean(np.abs(np.clip(errors, self._least[:, :1] / HUBER, 1)) * self._weights))


def _unit(value: Floats, low: Floats, high: Floats) -> float:
    """The amount below which errors are absolute and above which they are relative: where intervals are most alike."""
    units = (np.abs(value).mean() or 1.0) * np.logspace(1, -3, 9)[:, None]
    widths = np.arcsinh(high / units) - np.arcsinh(low / units)
    return float(units[np.log(widths + 1e-9).std(axis=1).argmin(), 0])
