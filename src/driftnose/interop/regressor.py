"""Recalibration of amounts as a scikit-learn regressor."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from driftnose.arrays import Bools, Floats
from driftnose.checks import Columns, check_groups
from driftnose.errors import InputError
from driftnose.interop.classifier import seed_of
from driftnose.recalibration import Recalibration
from driftnose.recalibration.predictor import NO_AMOUNTS


class RecalibratedRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A regressor of amounts, fitted on a reference, a later batch, and whichever of the batch's amounts are known.

    Parameters
    ----------
    random_state : int, RandomState or None
        An integer is the seed of ``Recalibration``. Otherwise each fit draws one.
    ambient : sequence of column names or positions
        Conditions, such as humidity, to compensate for.

    Attributes
    ----------
    expected_error_ : float, or ndarray of shape (n_analytes,)
        The mean absolute error to expect on a new sample.
    predictor_ : driftnose.recalibration.Predictor
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only after a fit on a data frame whose names are strings. Later frames are matched by name, in any order.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> old, new = (Simulator().measure(100, age, gases=["ethanol"]) for age in (0, 6))
    >>> X, y = np.vstack([old.X, new.X]), [*old.concentration, *new.concentration[:6], *[np.nan] * 94]
    >>> model = RecalibratedRegressor().fit(X, y, in_batch=np.arange(200) >= 100)
    >>> bool(model.score(new.X, new.concentration) > 0.95)
    True
    """

    def __init__(self, random_state: Any = 0, ambient: Sequence[Hashable] = ()) -> None:
        self.random_state = random_state
        self.ambient = ambient

    def fit(self, X: Any, y: Any, in_batch: Any = None, groups: Any = None) -> Self:
        """Fit on the reference and the batch in one table, so that a pipeline's earlier steps transform both.

        Parameters
        ----------
        X : array or data frame of shape (n_rows, n_features)
        y : array of shape (n_rows,) or (n_rows, n_analytes)
            With ``in_batch``, NaN is an amount not known.
        in_batch : mask of length n_rows, optional
            True for the batch's rows. Without it all rows are the reference.
        groups : sequence of length n_rows, optional
            Each row's sample.
        """
        for_y = {"ensure_2d": False, "dtype": np.float64, "ensure_all_finite": in_batch is None or "allow-nan"}
        rows, amounts = validate_data(self, X, y, validate_separately=({"dtype": np.float64}, for_y))
        check_consistent_length(rows, amounts)
        new = np.ones(len(rows), bool) if in_batch is None else np.asarray(in_batch)
        if new.dtype != bool or new.shape != (len(rows),):
            raise InputError(f"Each of the {len(rows)} rows needs True or False in in_batch.")
        old, samples = new if in_batch is None else ~new, check_groups(groups, len(rows))
        old_groups, new_groups = (None if samples is None else samples[side] for side in (old, new))
        columns = Columns(self.n_features_in_, tuple(X.columns) if hasattr(X, "columns") else None)
        run = Recalibration(
            rows[old], None, rows[new], random_state=seed_of(self.random_state), amounts=amounts[old],
            ambient=np.flatnonzero(columns.ambient(self.ambient)), reference_groups=old_groups, groups=new_groups,
        )  # fmt: skip
        if in_batch is not None:
            answered = np.flatnonzero(np.isfinite(np.c_[amounts[new]]).any(axis=1))
            run.tell(answered, amounts=amounts[new][answered])
        self.predictor_ = replace(run.predictor, columns=columns)
        self.expected_error_ = run.expected_error
        return self

    def predict(self, X: Any) -> Floats:
        """Each row's amounts, shaped like ``y``."""
        rows = self._rows(X)
        return self.predictor_.predict_amounts(rows)

    def predict_interval(self, X: Any, confidence: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and the upper bounds that hold each true amount with this chance."""
        rows = self._rows(X)
        return self.predictor_.amount_intervals(rows, confidence)

    def outside_calibration(self, X: Any) -> Bools:
        """True where an amount lies outside what was calibrated."""
        rows = self._rows(X)
        return self.predictor_.outside_calibration(rows)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        by_name = hasattr(X, "columns") and self.predictor_.columns.names is not None
        return X if by_name else validate_data(self, X, reset=False)


def as_regressor(run: Recalibration) -> FrozenEstimator:
    """A recalibration's model of amounts as it stands, with its classes, as a fitted and frozen regressor.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(120), Simulator().measure(100, age=6)
    >>> run = Recalibration(old.X, old.y, new.X, amounts=old.concentration)
    >>> bool((as_regressor(run).predict(new.X) == run.predict_amounts(new.X)).all())
    True
    """
    if not run.analytes:
        raise InputError(NO_AMOUNTS)
    model = RecalibratedRegressor(run.random_state)
    model.predictor_, model.expected_error_, model.n_features_in_ = run.predictor, run.expected_error, run.columns.count
    return FrozenEstimator(model)
