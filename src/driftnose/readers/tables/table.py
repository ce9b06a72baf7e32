"""What every reader gives: a table whose columns are found by name, and which knows how they were measured."""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import polars as pl

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.readers.acquisition import ACQUISITION, Acquisition
from driftnose.readers.columns.names import curve_sensors, cycle_steps, name_key
from driftnose.readers.columns.units import conversion, split_unit
from driftnose.readers.options import NO_OPTIONS, ReadingOptions
from driftnose.readers.tables.numbers import any_numbers, usual_units
from driftnose.readers.tables.rows import TableRows

SAMPLE_CELLS = 100_000


class Table(ABC):
    """A user's table. Its header is known at once, and `extract` reads the rows.

    Attributes
    ----------
    path : Path or None
        None for a data frame.
    name : str
        The file's or folder's name, for messages and records.
    columns : tuple of str
        The names in the header, without outer spaces.
    group : str or None
        The column that names each row's sample, where the format says which rows belong together.
    computed : bool
        Whether the features were computed from recordings, and do not stand in the file.
    remarks : list of str
        Sentences for the user about what was left out, converted or assumed.
    """

    columns: tuple[str, ...]
    group: str | None = None
    computed = False

    def __init__(self, path: Path | None, options: ReadingOptions = NO_OPTIONS) -> None:
        self.path, self.options = path, options
        self.name = self._title = (path.name or path.resolve().name) if path else "data frame"
        self.remarks: list[str] = []
        self._header_units: dict[str, str] = {}
        self._conversions: dict[int, tuple[float, float]] = {}

    @abstractmethod
    def extract(self, features: Sequence[str] = (), text: Iterable[str | None] = ()) -> TableRows:
        """Read every row in one pass: ``features`` as numbers in that order, and the columns ``text`` as typed.

        A None in ``text`` is passed over. A row with an empty or unreadable feature is kept, and named in the
        result's ``faults``. Blank lines, comments, repeated headers and summaries are not rows.
        """

    @cached_property
    def sha256(self) -> str:
        """The SHA-256 of the content, in hexadecimal."""
        if self.path:
            return file_hash(self.path)
        return hashlib.sha256(self.extract(text=self.columns).text.write_csv().encode()).hexdigest()

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows as text, with null for an empty cell: enough of them to see what each column holds."""
        cells = self._first_rows(max(SAMPLE_CELLS // len(self.columns), 50))
        cells.columns = list(self.columns)
        return cells

    @cached_property
    def units(self) -> dict[str, str]:
        """The unit of each column that states one: in a row of units, in its name, or in its cells."""
        units = {
            name: self._header_units.get(name) or split_unit(name)[1] or in_cells
            for name, in_cells in zip(self.columns, usual_units(self.sample), strict=True)
        }
        return {name: unit for name, unit in units.items() if unit}

    def find(self, name: str) -> str | None:
        """The column called ``name``, whatever its case or spacing, or None."""
        if name in self._positions:
            return name
        matches = self._by_key.get(name_key(name), [])
        if len(matches) > 1:
            names = listing(map(repr, matches))
            raise InputError(f"{self._title} has more than one column that could be {name!r}: {names}.")
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        """Like `find`, with a refusal if there is no such column."""
        return self.columns[self._locate([name])[0]]

    def acquisition(self, features: Sequence[str]) -> Acquisition:
        """How the columns ``features`` were measured."""
        units = {name: unit for name in features if (unit := self.units.get(self.find(name) or name))}
        return replace(self._stated, features=tuple(features), units={**self._stated.units, **units})

    def like(self, reference: Acquisition) -> Table:
        """This table with its readings in a reference's units, or a refusal if it was measured in another way."""
        replace(self._stated, features=self.columns).check_against(reference, self._title)
        bare = {name_key(split_unit(name)[0]): name for name in self.units} if reference.units else {}
        renamed, conversions, converted = {}, {}, defaultdict(list)
        for name, target in reference.units.items():
            if stated := self._stated.units.get(name):  # of a sensor, whose features have been computed already
                if conversion(stated, target) != (1, 0):
                    raise InputError(f"{self._title} has {name!r} in {stated}, and the reference in {target}.")
                continue
            column = self.find(name) or bare.get(name_key(split_unit(name)[0]))
            if column is None or column not in self.units or (column != name and column in reference.features):
                continue
            if (change := conversion(unit := self.units[column], target)) is None:
                raise InputError(f"{self._title} has {column!r} in {unit}, and the reference in {target}.")
            if not self.find(name):
                renamed[column] = name
            if change != (1, 0) and self._positions[column] not in self._conversions:
                conversions[self._positions[column]] = change
                converted[unit, target].append(column)
        if not renamed and not conversions:
            return self
        table = copy(self)
        for derived in ("sample", "_positions", "_by_key"):
            vars(table).pop(derived, None)
        table.columns = tuple(renamed.get(name, name) for name in self.columns)
        table.units = {renamed.get(name, name): unit for name, unit in self.units.items()}
        table._conversions = self._conversions | conversions
        table.remarks = self.remarks + [
            f"Converted from {unit} to the reference's {target}: {listing(names)}."
            for (unit, target), names in converted.items()
        ]
        return table

    @cached_property
    def _stated(self) -> Acquisition:
        """What a table of computed features says about the recordings that they came from."""
        texts = self.sample[ACQUISITION].drop_nulls() if ACQUISITION in self.columns else pl.Series(dtype=pl.String)
        try:
            first, *others = map(Acquisition.from_json, texts.unique(maintain_order=True))
        except ValueError, TypeError:  # none, or the user's own column of that name
            kind = "cycles" if cycle_steps(self.columns) else "table"
            return Acquisition(kind=kind, version=1 if self._has_first_definitions() else None)  # type: ignore[arg-type]
        for other in others:
            if found := other.differences(first):
                raise InputError(f"{self._title} joins recordings that were not measured alike: {found[0]}.")
        return first

    def _has_first_definitions(self) -> bool:
        """Only under these does ``relative`` always have the sign of ``change``, even where the response is small."""
        sensors = [
            name for name in curve_sensors(self.columns) if {f"{name}_change", f"{name}_relative"} <= {*self.columns}
        ]
        if not sensors:
            return False
        change, relative = (
            any_numbers(pl.concat([self.sample[f"{name}_{kind}"].head(100) for name in sensors]))
            for kind in ("change", "relative")
        )
        return (change.sign() == relative.sign()).all() and (change * (relative - 1) < 0).any() | (relative < 0).any()

    def _first_rows(self, count: int) -> pl.DataFrame:
        """About so many rows of text, with a column for each of the table's."""
        return self.extract(text=self.columns).text.head(count).select(pl.all().replace("", None))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.columns)}

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.columns:
            names[name_key(name)].append(name)
        return dict(names)

    def _locate(self, names: Sequence[str]) -> list[int]:
        found = [self.find(name) for name in names]
        if missing := [name for name, column in zip(names, found, strict=True) if column is None]:
            others = {name_key(name): name for name in sorted(set(self.columns) - set(found))}
            near = get_close_matches(name_key(missing[0]), others, n=1)
            present = listing(repr(name[:80]) for name in self.columns)
            hint = f"Is {missing[0]!r} called {others[near[0]]!r} here?" if near else f"It has {present}."
            absent = listing(map(repr, missing))
            raise InputError(f"{self._title} has no column{'s' * (len(missing) > 1)} {absent}. {hint}")
        return [self._positions[column] for column in found if column is not None]


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
