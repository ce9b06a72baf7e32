"""Whether a stream's recent rows have drifted from the batch that its model was made for."""

from collections import deque

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.drift import DriftCheck
from driftnose.project import Snapshot

WINDOW = 100


class DriftWatch:
    """Checks the last `WINDOW` rows each time that so many new ones have come, until it finds drift."""

    def __init__(self, model: Snapshot) -> None:
        self._model, self._unchecked, self._found = model, 0, False
        self._rows: deque[tuple[Floats, str | None]] = deque(maxlen=WINDOW)

    def add(self, X: Floats, samples: pl.Series | None) -> None:
        """Take the newest rows, and the names of their samples if they have any."""
        names = [None] * min(len(X), WINDOW) if samples is None else samples.tail(WINDOW).to_list()
        self._rows.extend(zip(X[-WINDOW:].copy(), names, strict=True))
        self._unchecked += len(X)

    def check(self, last: bool = False) -> DriftCheck | None:
        """The check, if one is due and is the first to find drift. At the stream's end one is always due."""
        if self._found or self._unchecked < (1 if last else WINDOW):
            return None
        self._unchecked = 0
        rows, names = zip(*self._rows, strict=True)
        check = self._model.drift(np.array(rows), np.unique(names, return_inverse=True)[1] if all(names) else None)
        self._found = check.drifted
        return check if check.drifted else None
