"""Tables whose columns already have types: Parquet, data frames, and what the other readers compute."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from driftnose.errors import InputError
from driftnose.readers.limits import check_shape, check_size
from driftnose.readers.options import NO_OPTIONS, ReadingOptions
from driftnose.readers.tables.blocks import BlockTable
from driftnose.readers.tables.rows import Block, tidy

BLOCK_CELLS = 16_000_000


class FrameTable(BlockTable):
    """A table over a polars frame."""

    _typed_by_hand = False

    def __init__(
        self, path: Path | None, frame: pl.DataFrame | pl.LazyFrame, options: ReadingOptions = NO_OPTIONS
    ) -> None:
        super().__init__(path, options)
        names = frame.collect_schema().names()
        self.columns = tuple(names)
        self._frame = frame.lazy().rename({name: str(index) for index, name in enumerate(names)})
        self._height = self._collect(self._frame.select(pl.len())).item()
        if not names:
            raise InputError(f"{self.name} is empty.")
        check_shape(self.name, self._height, len(names))

    def _collect(self, frame: pl.LazyFrame) -> pl.DataFrame:
        try:
            return frame.collect()
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self.name} is damaged: {error}") from error

    def _head(self, rows: int) -> pl.DataFrame:
        return _as_text(self._collect(self._frame.head(rows)))

    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        keys, step = [str(index) for index in features], BLOCK_CELLS // len(self.columns)
        for start in range(0, self._height, step):
            frame = self._collect(self._frame.slice(start, step))
            numbers = np.full((len(frame), len(keys)), np.nan, order="F")
            for index, key in enumerate(keys):
                if frame[key].dtype.is_numeric():
                    numbers[:, index] = frame[key].cast(pl.Float64).to_numpy()
            whole = [key for key, hole in zip(keys, np.isnan(numbers).any(axis=0), strict=True) if not hole]
            yield Block(start + 1 + np.arange(len(frame)), numbers, _as_text(frame.drop(whole)))


def _as_text(frame: pl.DataFrame) -> pl.DataFrame:
    frame = frame.with_columns(cs.float().fill_nan(None))
    return tidy(pl.DataFrame([_column_text(column) for column in frame]))


def _column_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text  # pandas makes floats of gappy integers


def parquet_table(path: Path, options: ReadingOptions) -> FrameTable:
    """A Parquet file."""
    check_size(path, whole=False)
    try:
        return FrameTable(path, pl.scan_parquet(path, glob=False, hive_partitioning=False), options)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path.name} is damaged, or is not a Parquet file: {error}") from error


def frame_table(data: Any, options: ReadingOptions, features: Sequence[str]) -> FrameTable:
    """A polars or pandas frame, a mapping of columns, a list of mappings, or an array of ``features``."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return FrameTable(None, data, options)
    try:
        if hasattr(data, "reset_index") and any(name and name not in data for name in data.index.names):
            data = data.reset_index()
        if isinstance(data, list) and data and isinstance(data[0], Mapping):
            data = {name: [row.get(name) for row in data] for name in dict.fromkeys(chain(*data))}
        if isinstance(data, Mapping) or hasattr(data, "columns"):
            columns = data.items()
        elif (array := np.atleast_2d(np.asarray(data, float))).shape[1:] == (len(features),):
            columns = zip(features, array.T, strict=True)
        else:
            expected = f"the reference has {len(features)} features" if features else "its columns have no names"
            raise ValueError(f"its shape is {array.shape}, and {expected}")
        frame = pl.DataFrame([_series(str(name).strip(), cells) for name, cells in columns])
    except (AttributeError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(f"The {type(data).__name__} cannot be read as a table: {error}") from error
    return FrameTable(None, frame, options)


def _series(name: str, cells: Any) -> pl.Series:
    if np.asarray(cells).dtype.kind in "fiub":
        return pl.Series(name, np.atleast_1d(cells))
    cells = [cells] if isinstance(cells, str) else cells
    missing = cells.isna() if hasattr(cells, "isna") else [cell is None or cell != cell for cell in cells]
    return pl.Series(name, [None if gap else str(cell) for cell, gap in zip(cells, missing, strict=True)], pl.String)
