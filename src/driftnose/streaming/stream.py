"""Lines in, predictions out."""

from collections import defaultdict
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from driftnose.arrays import Floats
from driftnose.drift import DriftCheck
from driftnose.errors import InputError, Remedy
from driftnose.project import Snapshot
from driftnose.readers import ReadingOptions
from driftnose.streaming.layouts import Readings
from driftnose.streaming.parsing import Parser
from driftnose.streaming.smoothing import Columns, Smoother
from driftnose.streaming.watch import DriftWatch

MAX_SMOOTHING = 1000
_BLOCK = 16384
_SOURCES = pl.Series(["unreadable", "model"])


class Stream:
    """Predictions for lines as they come, in memory that does not grow.

    Parameters
    ----------
    model : Snapshot
        From ``Project.model``. It holds no lock on its project.
    smooth : int
        The number of recent rows that vote on each label. Each chip of a log has its own vote.
    id : str, optional
        The id column, if not the reference's. Without one, rows go by their numbers, from 1.
    options : ReadingOptions, optional

    Examples
    --------
    >>> from driftnose.datasets import write_example
    >>> from driftnose.project import Project
    >>> here = getfixture("tmp_path")
    >>> _ = write_example(here)
    >>> stream = Stream(Project.create(here / "nose.db", here / "reference.csv", "gas", "sample").model())
    >>> header, line, *_ = (here / "reference.csv").read_text(encoding="utf-8").splitlines()
    >>> stream.feed([header, line, "garbled"])["source"].to_list()
    ['model', 'unreadable']
    """

    def __init__(
        self, model: Snapshot, *, smooth: int = 1, id: str | None = None, options: ReadingOptions | None = None
    ) -> None:
        if not 1 <= smooth <= MAX_SMOOTHING:
            raise InputError(f"Cannot smooth over {smooth:,} rows.", Remedy("smooth", f"Choose 1 to {MAX_SMOOTHING:,}"))
        self._model, self._smooth, self._count = model, smooth, 0
        self._parser, self._watch = Parser(model.settings, id, options or ReadingOptions()), DriftWatch(model)
        self._smoothers: dict[str, Smoother] = defaultdict(partial(Smoother, smooth))
        self._example = model.columns(model.history.rows.X[:1])  # this also loads what the first line would wait for

    def feed(self, lines: list[str]) -> pl.DataFrame | None:
        """Predict's table for the rows that these lines complete, or None until there has been a header.

        A line that cannot be read has the source ``unreadable``, and no results.
        """
        parts = list(self._parser.feed(lines))
        tables = [self._table(readings) for readings in [part for part in parts if len(part.X)] or parts[:1]]
        return pl.concat(tables) if len(tables) > 1 else next(iter(tables), None)

    def drift(self, *, last: bool = False) -> DriftCheck | None:
        """The check that first finds recent rows drifted, and otherwise None. Call it when the results are out."""
        return self._watch.check(last)

    def finish(self) -> None:
        """Refuse a stream that has ended without the columns that the model needs."""
        self._parser.finish()

    def _table(self, readings: Readings) -> pl.DataFrame:
        good, first, settings = readings.good, self._count + 1, self._model.settings
        self._count += len(good)
        X, samples = readings.X[good], readings.samples
        self._watch.add(X, samples if samples is None or good.all() else samples.filter(good))
        columns = self._predicted(X)
        if self._smooth > 1 and len(X):
            columns = self._smoothed(columns, None if readings.chips is None else readings.chips[good])
        results = {name: pl.Series(name, values) for name, values in columns.items() if name != "model"}
        if not good.all():
            at = pl.Series(np.where(good, good.cumsum() - 1, np.nan), nan_to_null=True).cast(pl.UInt32)
            results = {name: values.gather(at) for name, values in results.items()}
        results["model"] = pl.Series([self._model.id]).new_from_index(0, len(good))
        numbers = pl.Series(np.arange(first, first + len(good))).cast(pl.String) if readings.ids is None else None
        table = {"id": numbers if readings.ids is None else readings.ids}
        table |= {name: results.pop(name) for name in ("label", "confidence") if name in results}
        table |= {"source": _SOURCES[pl.Series(good.astype(np.uint32))], "unfamiliar": results.pop("unfamiliar")}
        if settings.group or settings.group_from:
            table["sample"] = table["id"] if samples is None else samples
        return pl.DataFrame(table | results)

    def _predicted(self, X: Floats) -> Columns:
        blocks = [self._model.columns(X[start : start + _BLOCK]) for start in range(0, len(X), _BLOCK)]
        return {name: np.concatenate([v[:0], *(block[name] for block in blocks)]) for name, v in self._example.items()}

    def _smoothed(self, columns: Columns, chips: NDArray[np.str_] | None) -> Columns:
        if chips is None:
            return self._smoothers[""](columns)
        for chip in np.unique(chips).tolist():
            own = chips == chip
            for name, values in self._smoothers[chip]({name: v[own] for name, v in columns.items()}).items():
                columns[name][own] = values
        return columns
