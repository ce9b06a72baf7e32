"""Tables whose columns already have types: Parquet, and what the other readers compute."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from driftnose.errors import InputError
from driftnose.readers.limits import check_shape, check_size
from driftnose.readers.tables.table import Block, Table, tidy

BLOCK_CELLS = 16_000_000


class FrameTable(Table):
    """A table over a polars frame."""

    def __init__(self, path: Path, frame: pl.DataFrame | pl.LazyFrame, decimal: str | None = None) -> None:
        super().__init__(path, decimal)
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

    def _sample(self, rows: int) -> pl.DataFrame:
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
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text  # pandas makes floats of gappy integers


def parquet_table(path: Path, decimal: str | None) -> Table:
    """A Parquet file."""
    check_size(path, whole=False)
    try:
        return FrameTable(path, pl.scan_parquet(path, glob=False, hive_partitioning=False), decimal)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path.name} is damaged, or is not a Parquet file: {error}") from error
