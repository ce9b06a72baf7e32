"""Whether a stream's recent rows have drifted from the batch that its model was made for.

A live sensor reads the same air many times over. A hundred readings of one sample look nothing like a batch, and
prove no drift, so rows that lie close together count as one sample.
"""

from collections import deque

import numpy as np
import polars as pl

from driftnose.arrays import Floats, Ints
from driftnose.drift import DriftCheck
from driftnose.methods.numerics import squared_distances
from driftnose.project import Snapshot

WINDOW = 100
CLOSE = 0.02  # two readings of one sample are closer than all but this share of the batch's pairs of samples
_LOOKED_AT = 500


class DriftWatch:
    """Keeps the last `WINDOW` rows that differed from the one before, and checks them every so many rows."""

    def __init__(self, model: Snapshot) -> None:
        rows = model.history.rows
        step = -(-len(rows.X) // _LOOKED_AT)
        batch, samples = rows.X[::step], rows.leads[::step]
        self._centre, self._spread = batch.mean(axis=0), np.where(np.ptp(batch, axis=0), batch.std(axis=0), np.inf)
        pairs = squared_distances(self._scaled(batch), self._scaled(batch))[samples[:, None] < samples]
        self._close = np.quantile(pairs, CLOSE) if len(pairs) else 0.0
        self._model, self._unchecked, self._changed, self._found = model, 0, False, False
        self._rows: deque[tuple[Floats, Floats, str | None]] = deque(maxlen=WINDOW)

    def add(self, X: Floats, samples: pl.Series | None) -> None:
        """Take the newest rows, and the names of their samples if they have any."""
        if self._found:
            return
        self._unchecked += len(X)
        X = X[-_LOOKED_AT:].copy()
        names = [None] * len(X) if samples is None else samples.tail(len(X)).to_list()
        for row, scaled, name in zip(X, self._scaled(X), names, strict=True):
            if not self._rows or np.square(scaled - self._rows[-1][1]).sum() > self._close:
                self._rows.append((row, scaled, name))
                self._changed = True

    def check(self, last: bool = False) -> DriftCheck | None:
        """The check, if one is due and is the first to find drift. At the stream's end one is always due."""
        if self._found or not self._changed or (self._unchecked < WINDOW and not last):
            return None
        self._unchecked, self._changed = 0, False
        rows, scaled, names = zip(*self._rows, strict=True)
        samples = np.unique(names, return_inverse=True)[1] if all(names) else self._samples(np.array(scaled))
        check = self._model.drift(np.array(rows), samples)
        self._found = check.drifted
        return check if check.drifted else None

    def _scaled(self, X: Floats) -> Floats:
        return (X - self._centre) / self._spread

    def _samples(self, scaled: Floats) -> Ints:
        """Each row joins the first sample whose first row is close to it."""
        close, samples = squared_distances(scaled, scaled) <= self._close, np.full(len(scaled), -1)
        for row in range(len(scaled)):
            if samples[row] < 0:
                samples[close[row] & (samples < 0)] = samples[row] = samples.max() + 1
        return samples
