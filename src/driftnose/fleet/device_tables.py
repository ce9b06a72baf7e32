"""One table with a device column, read once and handed out as a table for each device."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from driftnose.arrays import Ints
from driftnose.fleet.names import match_devices
from driftnose.messages import listing
from driftnose.readers import Table, TableRows
from driftnose.readers.tables.table import Block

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
    features, text : column names
        What to read, as in ``Table.extract``. The text may include `ROW_NUMBER`, which counts the rows from 1.

    Attributes
    ----------
    parts : dict
        A table for each device, by name. The rows that name none are under "".
    remarks : list of str
    """

    def __init__(
        self, table: Table, column: str, known: Collection[str], features: Sequence[str], text: Iterable[str | None]
    ) -> None:
        self.table, self.column, self.known = table, column, known
        self.text = [name for name in dict.fromkeys(text) if name and name != column]
        key = table.find(DEVICE_KEY)
        rows = table.extract(features, [column, key, *(name for name in self.text if name != ROW_NUMBER)])
        self.features = [table.column(name) for name in features]
        self._others: dict[tuple[tuple[str, ...], ...], Split] = {}
        numbers = pl.int_range(1, len(rows) + 1, eager=True).cast(pl.String).alias(ROW_NUMBER)
        self.rows = replace(rows, text=rows.text.with_columns(numbers))
        self.faults = {fault.row: fault for fault in rows.faults}

        named = pl.DataFrame({"name": rows.text[column], "key": rows.text[key or column]}).with_row_index()
        groups = {(name, key): at for name, key, at in named.group_by("name", "key").agg("index").iter_rows()}
        devices, positions = match_devices(groups, known), dict[str, list[int]]()
        for cells, device in devices.items():
            positions.setdefault(device, []).extend(groups[cells])
        self.parts = {device: Part(self, device, np.sort(positions[device])) for device in sorted(positions)}
        respelt = sorted({f"{name!r} as {device!r}" for (name, _), device in devices.items() if name != device})
        self.remarks = rows.remarks + [f"Read the device {listing(respelt)}."] * bool(respelt)

    def having(self, features: list[str], text: list[str]) -> Split:
        """This split or, for a device whose project has other features than the rest, another reading of the file."""
        if features == self.features and set(text) <= set(self.text):
            return self
        if (key := (tuple(features), tuple(text))) not in self._others:
            self._others = {key: Split(self.table, self.column, self.known, features, text)}
        return self._others[key]


class Part(Table):
    """Some rows of a `Split`. They keep their places in the file, and the file's name and hash."""

    def __init__(self, split: Split, device: str, positions: Ints) -> None:
        super().__init__(split.table.path)
        self.path = None  # a part is not all of its file, which must not count as told
        self.split, self.device, self.positions, self.sha256 = split, device, positions, split.table.sha256
        self.columns = (*split.text, *split.features)

    def extract(self, features: Sequence[str] = (), text: Iterable[str | None] = ()) -> TableRows:
        names = {name: self.column(name) for name in text if name}
        split = self.split.having([self.column(name) for name in features], list(names.values()))
        at, whole = split.parts[self.device].positions, split.rows
        X, cells = whole.X[at], pl.DataFrame({name: whole.text[column][at] for name, column in names.items()})
        faults = [replace(split.faults[at[row]], row=row) for row in np.flatnonzero(np.isnan(X).any(axis=1)).tolist()]
        return replace(whole, X=X, text=cells, faults=faults, remarks=[], lines=whole.lines[at])

    @property
    def place(self) -> str:
        """Where the first row stands in the file."""
        return self.split.rows.place(self.positions[0])

    def _sample(self, rows: int) -> pl.DataFrame:
        raise NotImplementedError("A part's rows have been read already.")

    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        raise NotImplementedError("A part's rows have been read already.")
