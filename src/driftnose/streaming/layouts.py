"""What a stream's header says about its lines: a row of readings each, or a step of a heater cycle."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats
from driftnose.checks import MAX_MAGNITUDE
from driftnose.project import Settings
from driftnose.project.intake.measurements import naming_columns
from driftnose.project.intake.rows import groups_from
from driftnose.readers import CycleAssembler, Table, cycle_steps
from driftnose.readers.columns.units import UNITS
from driftnose.readers.tables.frames import FrameTable
from driftnose.readers.tables.numbers import decimal_mark, parse_numbers
from driftnose.streaming.cells import Cells

NAME = "stdin"
_UNIT = re.compile(rf"(?:[(\[]|[-+\d.,]*\d ?)?({UNITS})[)\]]?")


@dataclass(frozen=True)
class Readings:
    """The rows that some lines gave. ``ids`` and ``samples`` are None if the lines have none.

    Rows of one of the ``chips`` follow each other in time.
    """

    X: Floats
    ids: pl.Series | None = None
    samples: pl.Series | None = None
    chips: NDArray[np.str_] | None = None

    @property
    def good(self) -> Bools:
        """True for each row that has all its readings."""
        return (np.abs(self.X) < MAX_MAGNITUDE).all(axis=1)


class RowLayout:
    """Lines that are a row each. Columns are found, and units converted, as in a file with the same header."""

    def __init__(self, names: Sequence[str], settings: Settings, id: str | None, decimal: str | None, delimiter: str):
        self.names, self._settings, self._decimal, self._semicolons = names, settings, decimal, delimiter == ";"
        table = self._take_units({})
        self._columns = np.array([table.columns.index(table.column(name)) for name in settings.features])
        self._id, self._group = (
            table.columns.index(name) if name else None for name in naming_columns(table, settings, id)
        )
        self.settled = False

    def read(self, cells: Cells) -> Readings:
        """The lines' rows. Until the layout is ``settled`` by a row that can be read, give one line at a time."""
        texts = cells.take(self._columns)
        if not self.settled:
            found = (_UNIT.fullmatch(text or "") for text in texts)
            if units := {int(column): match[1] for column, match in zip(self._columns, found, strict=True) if match}:
                self._take_units(units)
                if not texts.str.contains(r"\d").any():
                    return Readings(np.empty((0, len(self._columns))))
        whole, decimal = cells.whole(len(self.names)), self._decimal
        if decimal is None and whole.any() and texts.str.contains("[.,]").any():
            decimal = decimal_mark(texts.head(10_000), NAME, semicolons=self._semicolons)
        X = self._numbers(texts, decimal or ".") * self._factors + self._offsets
        X[~whole] = np.nan
        ids, groups = (None if at is None else cells.take([at]) for at in (self._id, self._group))
        if groups is None and ids is not None and self._settings.group_from:
            groups = groups_from(ids.fill_null(""), self._settings.group_from)
        readings = Readings(X, ids, groups)
        if (self._decimal is None or not self.settled) and readings.good.any():
            self._decimal, self.settled = decimal, True
        return readings

    def _take_units(self, units: dict[int, str]) -> Table:
        """Have the readers read a row of zeros and a row of ones, which shows how they convert each column."""
        probe = {name: [f"{value} {units.get(at, '')}".strip() for value in "01"] for at, name in enumerate(self.names)}
        table = _table(probe).like(self._settings.acquisition)
        self._offsets, ones = table.extract(self._settings.features).X
        self._factors, self._units = ones - self._offsets, units
        return table

    def _numbers(self, texts: pl.Series, decimal: str) -> Floats:
        plain = texts.str.replace_many([".", ","], ["x", "."]) if decimal == "," else texts
        values = plain.cast(pl.Float64, strict=False)
        X = values.to_numpy(writable=True)
        if values.has_nulls():  # the cells that are not plain numbers get a second, slower reading
            holes = np.flatnonzero(values.is_null() & texts.str.contains(r"\d").fill_null(False))
            units = np.array([self._units.get(column, "") for column in self._columns.tolist()])[
                holes % len(self._columns)
            ]
            for unit in np.unique(units).tolist():
                X[holes[units == unit]] = parse_numbers(texts.gather(holes[units == unit]), decimal, unit).to_numpy()
        return X.reshape(-1, len(self._columns))


class CycleLayout:
    """Lines that are a heater step each. They give a row for each chip and complete cycle."""

    settled = True

    def __init__(self, names: Sequence[str], settings: Settings, decimal: str | None, delimiter: str) -> None:
        self.names, self._features = names, settings.features
        self._assembler = CycleAssembler(
            names, cycle_steps(self._features), NAME, decimal or ("," if delimiter == ";" else ".")
        )
        table = _table(self._assembler.feed(pl.DataFrame(schema=dict.fromkeys(names, pl.String))))
        self._columns = [table.column(name) for name in self._features]

    def read(self, cells: Cells) -> Readings:
        """The cycles that these lines complete. A garbled line costs its cycle."""
        whole = Cells(cells.texts, cells.starts, cells.counts * cells.whole(len(self.names)))
        lines = pl.DataFrame({name: whole.take([at]) for at, name in enumerate(self.names)})
        cycles = self._assembler.feed(lines)
        if cycles.is_empty():
            return Readings(np.empty((0, len(self._columns))))
        X = np.column_stack([cycles[name].to_numpy() for name in self._columns])
        return Readings(X, cycles["id"], chips=np.array([id.rstrip("0123456789") for id in cycles["id"].to_list()]))


def _table(columns: pl.DataFrame | Mapping[str, list[str]]) -> Table:
    return FrameTable(Path(NAME), pl.DataFrame(columns))
