"""A batch's model at one moment, for predicting and exporting. It holds no file and no lock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Floats, Ints
from driftnose.drift import DriftCheck, check_drift
from driftnose.project.analysis.history import BatchHistory, groups_of
from driftnose.project.storage.records import Settings
from driftnose.recalibration import Recalibration

CONFIDENCE = 0.9  # of the intervals of amounts
DIGITS = 5
AMOUNT_SUFFIXES = ("", "_low", "_high", "_outside")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A fitted model that later answers leave alone.

    Attributes
    ----------
    run : Recalibration
    enough : bool
        Whether its batch has enough labels.
    summary : str
        What is expected of it, in the words of the status.
    warnings : tuple of str
        Sentences on what keeps it from being trusted.
    """

    run: Recalibration
    enough: bool
    summary: str
    warnings: tuple[str, ...]
    history: BatchHistory = field(repr=False)

    @property
    def id(self) -> str:
        """The model's short id, which is the same in predictions, the report and exports."""
        return self.history.model

    @property
    def batch(self) -> str | None:
        """The batch that it was made for, or None for the reference's."""
        return self.history.batch

    @property
    def settings(self) -> Settings:
        """The project's settings."""
        return self.history.settings

    def estimates(self, X: Floats, labels: Mapping[int, str] | None = None) -> tuple[Floats, dict[str, NDArray[Any]]]:
        """Checked rows' probabilities in the order of ``classes``, and predict's columns from ``unfamiliar`` on.

        The amounts of rows whose ``labels`` are known, by position, are those of that substance.
        """
        predictor, columns = self.run.predictor, dict[str, NDArray[Any]](unfamiliar=self.run.unfamiliar(X))
        P = predictor.by_code(X)
        if regressor := predictor.regressor:
            known = P.copy()
            for row, label in (labels or {}).items():
                if label in predictor.labels:
                    known[row] = np.arange(P.shape[1]) == predictor.labels.index(label)
            numbers = map(significant, (regressor.predict(X, known), *regressor.intervals(X, known, CONFIDENCE)))
            parts = dict(zip(AMOUNT_SUFFIXES, (*numbers, regressor.outside(X, known)), strict=True))
            for column, analyte in enumerate(self.settings.amounts):
                columns |= {analyte + suffix: values[:, column] for suffix, values in parts.items()}
        return P[:, self._order], columns

    def columns(self, X: Floats) -> dict[str, NDArray[Any]]:
        """Predict's columns for checked rows, without id and source."""
        P, columns = self.estimates(X)
        labels = {"label": self.classes[P.argmax(axis=1)], "confidence": P.max(axis=1).round(4)} if P.shape[1] else {}
        return labels | columns | {"model": np.full(len(X), self.id)}

    def drift(self, X: Floats, groups: Ints | None = None) -> DriftCheck:
        """Later rows against the batch that the model was made for."""
        rows, settings = self.history.rows, self.settings
        return check_drift(
            rows.X,
            X,
            reference_groups=groups_of(rows),
            groups=groups,
            ambient=settings.ambient,
            feature_names=settings.features,
        )

    @cached_property
    def classes(self) -> NDArray[Any]:
        """The labels, sorted."""
        return self.run.classes_

    @cached_property
    def _order(self) -> Ints:
        return self.run.predictor.order


def significant(values: Floats) -> Floats:
    """Amounts without the digits that mean nothing.

    Examples
    --------
    >>> significant(np.array([12.3456789, 0.000123456789, 1234567.0, 0.0])).tolist()
    [12.346, 0.00012346, 1234600.0, 0.0]
    """
    places = DIGITS - 1 - np.floor(np.log10(np.clip(np.abs(values), 1e-30, 1e300)))
    up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
    return np.round(values * up / down) * down / up
