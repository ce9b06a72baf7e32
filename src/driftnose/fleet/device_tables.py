"""One table with a device column, read once and handed out as a table for each device; and the reverse."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from driftnose.arrays import Ints
from driftnose.errors import InputError
from driftnose.fleet.names import device_key, match_devices
from driftnose.messages import listing
from driftnose.readers import Acquisition, Fault, Table, TableRows, name_key

DEVICE, DEVICE_KEY = "device", "device key"
ROW_NUMBER = "row in the file"


class Split:
    """A table's rows by device.

    Parameters
    ----------
    column : str
        The device column.
    known : collection of str
        The devices that there are already, whose spelling is kept.
    features : column names
        The readings, if the table has any. The other columns are read as text.
    numbered : bool
        Add the column `ROW_NUMBER`, which counts the whole table's rows from 1.

    Attributes
    ----------
    parts : dict
        A table for each device, by name. The rows that name none are under "".
    remarks : list of str
    """

    def __init__(
        self, table: Table, column: str, known: Collection[str], features: Sequence[str] = (), numbered: bool = False
    ) -> None:
        key, self.features = table.find(DEVICE_KEY) or column, tuple(map(table.column, features))
        self.table, self.read = table, lru_cache(1)(self._read)
        self.columns = (*(name for name in table.columns if name not in (column, key)), *[ROW_NUMBER] * numbered)
        self.rows, self.faults = self._read(self.features, tuple(c for c in table.columns if c not in self.features))
        named = pl.DataFrame({"name": self.rows.text[column], "key": self.rows.text[key], "line": self.rows.lines})
        groups = {(name, key): lines for name, key, lines in named.group_by("name", "key").agg("line").iter_rows()}
        devices, lines = match_devices(groups, known), dict[str, list[int]]()
        for cells, device in devices.items():
            lines.setdefault(device, []).extend(groups[cells])
        self.parts = {device: Part(self, np.sort(lines[device])) for device in sorted(lines)}
        respelt = sorted({f"{name!r} as {device!r}" for (name, _), device in devices.items() if name != device})
        self.remarks = self.rows.remarks + [f"Read the device {listing(respelt)}."] * bool(respelt)

    def _read(self, features: tuple[str, ...], text: tuple[str, ...]) -> tuple[TableRows, dict[int, Fault]]:
        rows = self.table.extract(features, (name for name in text if name != ROW_NUMBER))
        numbers = pl.int_range(1, len(rows) + 1, eager=True).cast(pl.String).alias(ROW_NUMBER)
        return replace(rows, text=pl.DataFrame([*rows.text, numbers])), {fault.row: fault for fault in rows.faults}


class Part(Table):
    """The rows of a `Split` on some ``lines``. They keep their places in the file, and the file's name and hash."""

    def __init__(self, split: Split, lines: Ints) -> None:
        super().__init__(None)
        self._split, self.lines, self.columns, whole = split, lines, split.columns, split.table
        self.name = self._title = whole.name
        for shared in ("sha256", "sample", "units", "group", "computed", "_stated"):
            setattr(self, shared, getattr(whole, shared))

    def extract(self, features: Sequence[str] = (), text: Iterable[str | None] = ()) -> TableRows:
        split, names = self._split, tuple(dict.fromkeys(name for name in text if name))
        whole, faults = split.rows, split.faults
        if tuple(map(self.column, features)) != split.features or not {*names} <= {*whole.text.columns}:
            whole, faults = split.read(tuple(features), names)  # for a device with a reference of its own
        at = np.searchsorted(whole.lines, self.lines)
        own = [replace(faults[old], row=new) for new, old in enumerate(at.tolist() if faults else ()) if old in faults]
        cells = pl.DataFrame([whole.text[name].gather(at) for name in names])
        return replace(whole, X=whole.X[at], text=cells, faults=own, remarks=[], lines=whole.lines[at])

    def like(self, reference: Acquisition) -> Table:
        """The whole table has been converted for the fleet, so a device with other units cannot have its rows."""
        whole = self._split.table
        if whole.like(reference).remarks != whole.remarks:
            raise InputError(f"Its reference has other units than {self.name}. Add its rows to its own project.")
        return self

    @property
    def place(self) -> str:
        """Where the first row stands in the file."""
        return self._split.rows.place(int(np.searchsorted(self._split.rows.lines, self.lines[0])))


def joined(tables: Mapping[str, pl.DataFrame | Mapping[str, Any]], *, keyed: bool = False) -> pl.DataFrame:
    """The devices' tables as one, with the device in front. ``keyed`` adds a key that survives a spreadsheet."""
    own = {name_key(DEVICE), name_key(DEVICE_KEY)}
    frames = [pl.DataFrame(table) for table in tables.values()]
    whole = pl.concat(frames, how="diagonal_relaxed") if frames else pl.DataFrame()
    whole = whole.rename({name: f"{name} (note)" for name in whole.columns if name_key(name) in own})
    owners = np.repeat(np.arange(len(tables)), np.array([*map(len, frames)], int))
    devices = pl.Series(DEVICE, [*tables], pl.String).gather(owners)
    keys = [pl.Series(DEVICE_KEY, [*map(device_key, tables)], pl.String).gather(owners)] * keyed
    return pl.DataFrame([devices, *whole, *keys])
