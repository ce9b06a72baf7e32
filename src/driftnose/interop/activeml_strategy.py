"""driftnose's pickers as a pool strategy of scikit-activeml."""

from typing import TYPE_CHECKING, Any

import numpy as np

from driftnose.errors import import_extra
from driftnose.interop.classifier import seed_of
from driftnose.methods import Method
from driftnose.recalibration import Recalibration

if not TYPE_CHECKING:
    import_extra("skactiveml", "activeml")

from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.utils import MISSING_LABEL, labeled_indices, simple_batch


class RecalibrationStrategy(SingleAnnotatorPoolQueryStrategy):
    """Queries the rows that a driftnose method would ask for. The pool is the batch.

    Parameters
    ----------
    X_reference : array of shape (n_reference, n_features)
    y_reference : sequence of length n_reference
    method : str or Method
        Such as "default" or "cdal".
    missing_label : scalar, str or None
        Marks the pool's unlabelled rows.
    random_state : int, RandomState or None
        With an integer, the rows are those that ``Recalibration.ask`` gives for that seed.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(120), Simulator().measure(100, age=6)
    >>> strategy = RecalibrationStrategy(old.X, old.y, missing_label=None)
    >>> strategy.query(new.X, np.full(100, None), batch_size=5).shape
    (5,)
    """

    def __init__(
        self,
        X_reference: Any,
        y_reference: Any,
        method: str | Method = "default",
        missing_label: Any = MISSING_LABEL,
        random_state: Any = 0,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.X_reference = X_reference
        self.y_reference = y_reference
        self.method = method

    def query(self, X: Any, y: Any, candidates: Any = None, batch_size: int = 1, return_utilities: bool = False) -> Any:
        """Positions in ``X`` of the next rows to label, best first.

        ``candidates`` are positions of unlabelled rows, by default all of them. Utilities, of shape
        (batch_size, len(X)), give the order only: the chosen rows count down to 1, and other candidates have 0.
        """
        values, y, candidates, batch_size, _ = self._validate_data(X, y, candidates, batch_size, return_utilities)
        _, among = self._transform_candidates(candidates, values, y, enforce_mapping=True, allow_only_unlabeled=True)
        run = Recalibration(self.X_reference, self.y_reference, X, self.method, seed_of(self.random_state))
        answered = labeled_indices(y, self.missing_label_)
        run.tell(answered, y[answered])

        utilities = np.full(len(values), np.nan)
        utilities[among] = 0
        utilities[run.ask(batch_size, among)] = np.arange(batch_size, 0, -1)
        return simple_batch(utilities, self.random_state_, batch_size, return_utilities)
