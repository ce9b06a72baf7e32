"""A recalibration's model at one moment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints, in_blocks
from driftnose.checks import Columns, Label, check_fraction
from driftnose.errors import InputError
from driftnose.methods.ambient import Compensation
from driftnose.methods.protocol import Classifier
from driftnose.recalibration.analytes import Analytes

NO_CLASSES = "This recalibration has amounts alone, and no classes: its reference had no labels."
NO_AMOUNTS = "This recalibration has no amounts: its reference had none."


@dataclass(frozen=True)
class Predictor:
    """A model with its column, class and analyte names. Later answers do not change it, and it can be pickled.

    Attributes
    ----------
    labels : tuple
        The label of each of the model's class codes.
    model : Classifier, or None without classes
        It takes rows after ``compensation``.
    regressor : the amounts' model, or None without amounts
        It takes whole rows, and their probabilities by class code.
    """

    columns: Columns
    labels: tuple[Label, ...]
    model: Classifier | None
    compensation: Compensation
    analytes: Analytes | None = None
    regressor: Any = None

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted. The columns of ``predict_proba`` follow this order."""
        return np.array(self.labels)[self.order]

    @property
    def order(self) -> Ints:
        """The model's code for each of ``classes_``."""
        return np.argsort(self.labels)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable label of each row."""
        return self.classes_[self._by_class(X, lambda P: P.argmax(axis=1))]

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n_rows, n_classes)."""
        return self._by_class(X, lambda P: P)

    def predict_amounts(self, X: Any) -> Floats:
        """Each row's amounts, shaped like the reference's: a vector, or a column an analyte."""
        return self._by_analyte(X, lambda rows, P: self.regressor.predict(rows, P))

    def amount_intervals(self, X: Any, confidence: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and the upper bounds that hold each true amount with this chance."""
        if check_fraction(confidence, "confidence") == 1:
            raise InputError("confidence must be below 1: no finite interval is certain.")
        both = self._by_analyte(X, lambda rows, P: np.stack(self.regressor.intervals(rows, P, confidence), axis=1))
        return both[:, 0], both[:, 1]

    def outside_calibration(self, X: Any) -> Bools:
        """True where an amount lies outside the range that was calibrated."""
        return self._by_analyte(X, lambda rows, P: self.regressor.outside(rows, P))

    def by_code(self, rows: Floats) -> Floats:
        """Probabilities of checked rows, by class code."""
        if self.model is None or not len(rows):
            return np.ones((len(rows), max(len(self.labels), 1)))
        return self.model.predict_proba(self.compensation(rows))

    def _by_class(self, X: Any, summary: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        if self.model is None:
            raise InputError(NO_CLASSES)
        order = self.order
        return in_blocks(lambda rows: summary(self.by_code(rows)[:, order]), self.columns.rows(X))

    def _by_analyte(self, X: Any, estimate: Callable[[Floats, Floats], NDArray[Any]]) -> Any:
        if self.analytes is None:
            raise InputError(NO_AMOUNTS)
        return self.analytes.shaped(in_blocks(lambda rows: estimate(rows, self.by_code(rows)), self.columns.rows(X)))
