"""Steadier results, from a vote of the last few rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Floats

type Columns = dict[str, NDArray[Any]]


@dataclass
class Smoother:
    """Lets each row's window of ``rows``, which ends with it, vote on its label, each with its confidence.

    The confidence is the winner's mean vote, so it falls while the window disagrees. Amounts and their bounds are the
    means over the rows that voted for the winner, and are outside the calibration if one of those is. ``unfamiliar``
    stays the row's own.

    Examples
    --------
    >>> smooth = Smoother(3)
    >>> smooth({"label": np.array(["air", "air", "gas"]), "confidence": np.array([0.9, 0.9, 1.0])})
    {'label': array(['air', 'air', 'air'], dtype='<U3'), 'confidence': array([0.9, 0.9, 0.6])}
    """

    rows: int
    _earlier: Columns = field(default_factory=dict, init=False)

    def __call__(self, columns: Columns) -> Columns:
        new = len(next(iter(columns.values())))
        known = {name: np.concatenate([self._earlier.get(name, v[:0]), v]) for name, v in columns.items()}
        self._earlier = {name: values[-self.rows :].copy() for name, values in known.items()}
        smoothed, ones = dict(columns), np.ones(len(next(iter(known.values()))))
        members, winner = ones[:, None], np.zeros(new, int)
        if "label" in known:
            labels, codes = np.unique(known["label"], return_inverse=True)
            members = np.eye(len(labels))[codes]
            votes = self._sums(members * known["confidence"][:, None], new).round(8)
            votes[np.arange(new), codes[-new:]] += 1e-9  # in a tie, the newest row is right
            winner = votes.argmax(axis=1)
            smoothed["label"] = labels[winner]
            smoothed["confidence"] = (votes.max(axis=1) / self._sums(ones, new)).round(4)
        at = np.arange(new), winner
        for name, values in known.items():
            if values.dtype.kind in "fb" and name not in ("label", "confidence", "unfamiliar"):
                mean = self._sums(members * values[:, None], new)[at] / self._sums(members, new)[at]
                smoothed[name] = mean > 0 if values.dtype.kind == "b" else mean
        return smoothed

    def _sums(self, values: Floats, new: int) -> Floats:
        """Over the window of each of the last ``new`` rows. Not from a running total, which one wild amount spoils."""
        padded = np.concatenate([np.zeros((self.rows - 1, *values.shape[1:])), values])
        return np.lib.stride_tricks.sliding_window_view(padded, self.rows, axis=0)[-new:].sum(axis=-1)
