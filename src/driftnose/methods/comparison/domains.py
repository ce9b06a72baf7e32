"""The reference and the batch, scaled and put in an order that does not depend on the files'."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.protocol import Task

FEWEST_ROWS_TO_SCALE_BY = 10


@dataclass(frozen=True)
class FeatureScaling:
    """A centre and a spread for each column."""

    centre: Floats | float = 0.0
    spread: Floats | float = 1.0

    def fitted(self, X: Floats, scaling: str, n_reference: int) -> Self:
        """The scale that makes z-scores of ``X``, maps it onto [−1, 1] or gives its columns a length of √n_reference.

        A constant column keeps this spread.
        """
        if scaling == "batch-norm":
            return type(self)(
                0.0, np.where(X.any(axis=0), np.linalg.norm(X, axis=0) / np.sqrt(n_reference), self.spread)
            )
        low, high = X.min(axis=0), X.max(axis=0)
        centre, spread = ((high + low) / 2, (high - low) / 2) if "range" in scaling else (X.mean(axis=0), X.std(axis=0))
        return type(self)(centre, np.where((high > low) & (spread > 0), spread, self.spread))

    def __call__(self, X: Floats) -> Floats:
        scaled = np.subtract(X, self.centre, order="C")
        scaled /= self.spread
        return scaled


def _by_value(X: Floats) -> Ints:
    """The positions of the rows, sorted by their bytes. No seed enters, so a method without chance has none."""
    return np.argsort(np.ascontiguousarray(X).view(f"V{X.shape[1] * X.itemsize}").ravel(), kind="stable")


class Domains:
    """A task as the comparison methods see it. They work in this order of rows, so ties never go by the file's.

    Attributes
    ----------
    reference, y, batch : ndarray
        Scaled and reordered.
    order, place : ndarray of shape (n_batch,)
        The caller's position of each row of ``batch``, and the inverse.
    scale : FeatureScaling
        What was applied to the batch, and is applied to every row to be classified.
    """

    def __init__(self, task: Task, scaling: str) -> None:
        rows = _by_value(np.c_[task.X_reference, task.y_reference])
        self.order = _by_value(task.X_batch)
        self.place = np.argsort(self.order)
        reference, batch = task.X_reference[rows], task.X_batch[self.order]
        self.scale = (
            FeatureScaling() if scaling == "none" else FeatureScaling().fitted(reference, scaling, len(reference))
        )
        self.reference, self.y = self.scale(reference), task.y_reference[rows]
        if scaling.startswith("batch") and len(batch) >= FEWEST_ROWS_TO_SCALE_BY:
            self.scale = self.scale.fitted(batch, scaling, len(reference))
        self.batch, self.seed = self.scale(batch), task.seed
        self._kept: dict[Hashable, Any] = {}

    def once[Result](self, function: Callable[..., Result], *arguments: Hashable) -> Result:
        """``function(self, *arguments)``, kept for later rounds and for other methods on the same domains."""
        key = (function, *arguments)
        if key not in self._kept:
            self._kept[key] = function(self, *arguments)
        return self._kept[key]
