"""What one trial gave, and its scores."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a trial gave. Rows are numbered as in the batch before it was shuffled.

    Attributes
    ----------
    picked : ndarray of shape (n_labels,)
        A row of each sample that was asked about, in the order of asking.
    scored : ndarray of bool, of shape (n_batch,)
        True for the rows of all other samples.
    classes : ndarray of shape (n_classes,)
        Empty without classes.
    codes : ndarray of shape (2, n_batch)
        ``truth`` and ``predicted`` as small positions in ``classes``, because a benchmark keeps thousands of these.
    seconds : float
        From the unscaled rows to the predictions, with any tuning.
    tuned : dict
        The values that ``test`` tuning chose for the parameters in the method's grid.
    amounts : dict of str to ndarray of shape (4, n_batch)
        For each analyte: the true amount, the estimate, and the ends of its 90% interval.
    """

    picked: Ints
    scored: Bools
    classes: NDArray[Any]
    codes: Ints
    seconds: float
    tuned: dict[str, Any] = field(default_factory=dict)
    amounts: dict[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, picked: Ints, scored: Bools, truth: Any, predicted: Any, seconds: float, **more: Any) -> Self:
        """From the labels themselves, which are empty without classes."""
        classes, codes = np.unique(np.concatenate([truth, predicted]), return_inverse=True)
        codes = codes.astype(np.min_scalar_type(len(classes))).reshape(2, -1)
        return cls(picked, scored, classes, codes, seconds, **more)

    @property
    def truth(self) -> NDArray[Any]:
        """The label of each row of the batch."""
        return self.classes[self.codes[0]]

    @property
    def predicted(self) -> NDArray[Any]:
        """The prediction for each row of the batch."""
        return self.classes[self.codes[1]]

    @property
    def labels(self) -> int:
        """The number of answers really used."""
        return len(self.picked)

    @property
    def accuracy(self) -> float | None:
        """Over the scored rows, in percent, or None without classes."""
        return 100 * float(np.mean(np.equal(*self.codes[:, self.scored]))) if len(self.classes) else None

    @cached_property
    def macro_f1(self) -> float | None:
        """The mean F1 score of the classes that the scored rows have or are given, in percent."""
        from sklearn.metrics import f1_score  # slow to import, and only the main process needs it

        return 100 * float(f1_score(*self.codes[:, self.scored], average="macro")) if len(self.classes) else None

    @property
    def amount_scores(self) -> dict[str, float | None]:
        """For each analyte A, ``error_A`` is the mean absolute error, and ``coverage_A`` the percentage of intervals
        that hold the truth. Both are over the scored rows whose amount is known, and None if there are none."""
        scores = {}
        for name, values in self.amounts.items():
            truth, estimate, low, high = values[:, self.scored & ~np.isnan(values[0])]
            scores[f"error_{name}"] = float(np.abs(estimate - truth).mean()) if len(truth) else None
            scores[f"coverage_{name}"] = 100 * float(np.mean((low <= truth) & (truth <= high))) if len(truth) else None
        return scores

    def to_record(self) -> dict[str, Any]:
        """The outcome for JSON."""
        arrays = BytesIO()
        np.savez_compressed(arrays, self.picked, self.scored, self.codes, *self.amounts.values())
        plain = {"classes": self.classes.tolist(), "seconds": self.seconds, "tuned": self.tuned}
        return plain | {"analytes": [*self.amounts], "arrays": b64encode(arrays.getvalue()).decode()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        """The inverse of ``to_record``."""
        picked, scored, codes, *amounts = np.load(BytesIO(b64decode(record["arrays"]))).values()
        by_analyte = dict(zip(record["analytes"], amounts, strict=True))
        return cls(picked, scored, np.array(record["classes"]), codes, record["seconds"], record["tuned"], by_analyte)
