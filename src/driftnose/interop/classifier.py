"""Recalibration as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from driftnose.arrays import Floats
from driftnose.checks import Columns, check_groups
from driftnose.errors import InputError
from driftnose.methods import Method
from driftnose.methods.comparison.random import as_method
from driftnose.recalibration import Predictor, Recalibration


class RecalibratedClassifier(ClassifierMixin, BaseEstimator):
    """A classifier fitted on a reference, a later batch, and whichever of the batch's labels are known.

    Parameters
    ----------
    method : str or Method
        A name, a method, or any scikit-learn classifier.
    random_state : int, RandomState or None
        An integer is the seed of ``Recalibration``. Otherwise each fit draws one.
    ambient : sequence of column names or positions
        Conditions, such as humidity, to compensate for.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    predictor_ : driftnose.recalibration.Predictor
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only after a fit on a data frame whose names are strings. Later frames are matched by name, in any order.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(120), Simulator().measure(100, age=6)
    >>> X, y = np.vstack([old.X, new.X]), [*old.y, *new.y[:10], *[None] * 90]
    >>> model = RecalibratedClassifier().fit(X, y, in_batch=np.arange(220) >= 120)
    >>> model.predict_proba(new.X).shape
    (100, 6)
    """

    def __init__(self, method: str | Method = "default", random_state: Any = 0, ambient: Any = ()) -> None:
        self.method = method
        self.random_state = random_state
        self.ambient = ambient

    def fit(self, X: Any, y: Any, in_batch: Any = None, groups: Any = None) -> Self:
        """Fit on the reference and the batch in one table, so that a pipeline's earlier steps transform both.

        Parameters
        ----------
        X : array or data frame of shape (n_rows, n_features)
        y : sequence of length n_rows
            For a row of the batch, None, NaN, "" or -1 means that the label is not known. (-1 is a label where the
            reference has it.)
        in_batch : mask of length n_rows, optional
            True for the batch's rows. Without it all rows are the reference, and no drift is assumed.
        groups : sequence of length n_rows, optional
            The sample of each row. In the batch, the label of one row covers its whole sample.
        """
        names = tuple(X.columns) if hasattr(X, "columns") else None
        if in_batch is None:
            if y is not None and any(label is None for label in np.asarray(y, dtype=object).ravel()):
                raise InputError("Some labels are None. If those rows are a later batch, mark them with in_batch.")
            X, y = validate_data(self, X, y, dtype=np.float64, copy=True)
            check_classification_targets(y)
            run = self._start(X, y, X, names, groups, groups)
        else:
            run = self._recalibrate(validate_data(self, X, dtype=np.float64), y, np.asarray(in_batch), names, groups)
        return self._adopt(replace(run.predictor, columns=Columns(self.n_features_in_, names)))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable label of each row."""
        rows = self._rows(X)
        return self.predictor_.predict(rows)

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities of shape (n_rows, n_classes), in the order of ``classes_``."""
        rows = self._rows(X)
        return self.predictor_.predict_proba(rows)

    def _start(self, old: Floats, y: Any, new: Floats, names: Any, old_groups: Any, new_groups: Any) -> Recalibration:
        method = self.method if isinstance(self.method, str) else as_method(self.method, "method")
        ambient = np.flatnonzero(Columns(old.shape[1], names).ambient(self.ambient))
        seed = seed_of(self.random_state)
        return Recalibration(old, y, new, method, seed, reference_groups=old_groups, groups=new_groups, ambient=ambient)

    def _recalibrate(self, X: Floats, y: Any, in_batch: NDArray[Any], names: Any, groups: Any) -> Recalibration:
        labels = np.asarray(y, dtype=object).ravel()
        if in_batch.dtype != bool or not in_batch.shape == labels.shape == (len(X),):
            raise InputError(f"Each of the {len(X)} rows needs one entry in y, and True or False in in_batch.")
        samples = None if check_groups(groups, len(X)) is None else np.asarray(groups).ravel()
        sides = (None if samples is None else samples[side] for side in (~in_batch, in_batch))
        run = self._start(X[~in_batch], labels[~in_batch], X[in_batch], names, *sides)
        blanks = {"", "None", "nan", "<NA>", "-1", "-1.0"} - {
            text for label in run.classes_ for text in (f"{label}", f"{label}.0")
        }
        answered = np.flatnonzero([str(label) not in blanks for label in labels[in_batch]])
        run.tell(answered, labels[in_batch][answered])
        return run

    def _adopt(self, predictor: Predictor) -> Self:
        self.predictor_, self.classes_ = predictor, predictor.classes_
        self.n_features_in_: int = predictor.columns.count
        if predictor.columns.names and all(isinstance(name, str) for name in predictor.columns.names):
            self.feature_names_in_ = np.array(predictor.columns.names, dtype=object)
        return self

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        by_name = hasattr(X, "columns") and self.predictor_.columns.names is not None
        return X if by_name else validate_data(self, X, reset=False)


def seed_of(random_state: Any) -> int:
    """An integer as it is, and for None or a ``RandomState`` a draw, as scikit-learn's conventions require."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))


def as_classifier(run: Recalibration) -> FrozenEstimator:
    """A recalibration's model as it stands, as a fitted scikit-learn classifier.

    It is frozen: ``clone`` keeps it and ``fit`` leaves it alone, so a pipeline or a search cannot discard the
    answers by accident. Later answers do not change it.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(120), Simulator().measure(100, age=6)
    >>> run = Recalibration(old.X, old.y, new.X)
    >>> pipeline = make_pipeline(as_classifier(run))
    >>> bool((pipeline.predict(new.X) == run.predict(new.X)).all())
    True
    """
    return FrozenEstimator(RecalibratedClassifier(run.method, run.random_state)._adopt(run.predictor))
