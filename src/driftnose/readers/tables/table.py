"""What every reader gives: a table whose columns are found by name and whose rows know their place in the file."""

import hashlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from driftnose.arrays import Floats, Ints
from driftnose.checks import MAX_FEATURES, MAX_MAGNITUDE
from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.readers.columns.names import name_key
from driftnose.readers.limits import check_limit, check_shape
from driftnose.readers.tables.numbers import decimal_mark, parse_numbers, usual_unit
from driftnose.readers.tables.rows import Fault, TableRows

SAMPLE_CELLS = 100_000
SURPLUS = "surplus"
_RULE_OR_COMMENT = r"^([-=_*]{3,}$|#\s)"
_SUMMARY = r"(?i)^((grand |sub)?totals?|sum|mean|average|median|std\.?( ?dev\.?)?|合计|总计|平均值?)\s*[:：]?$"


@dataclass(frozen=True)
class Block:
    """Some rows, as a reader hands them over.

    Attributes
    ----------
    lines : integer array of shape (rows,)
        Each row's number in the file.
    numbers : writable float64 array of shape (rows, features)
        The features, with NaN where a cell is not a plain number.
    cells : frame of text
        Columns named by position ("0", "1", …): all that are not features, and each feature that has a NaN. A cell
        is null where empty. An optional column `SURPLUS` holds what stands beyond the last name of the header.
    """

    lines: Ints
    numbers: Floats
    cells: pl.DataFrame


class Table(ABC):
    """A user's table. Its header is known at once, and `extract` reads the rows.

    Attributes
    ----------
    path : Path
    name : str
        The file's or folder's name, for messages and records.
    columns : tuple of str
        The names in the header, without outer spaces.
    remarks : list of str
        Sentences for the user about what was left out or assumed.
    """

    columns: tuple[str, ...]
    _row_word = "row"
    _semicolons = False

    def __init__(self, path: Path, decimal: str | None = None) -> None:
        self.path, self.name, self._decimal = path, path.name or path.resolve().name, decimal
        self.remarks: list[str] = []

    @cached_property
    def sha256(self) -> str:
        """The SHA-256 of the content, in hexadecimal."""
        return file_hash(self.path)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The first rows as text, with null for an empty cell: enough of them to see what each column holds."""
        cells = self._sample(max(SAMPLE_CELLS // len(self.columns), 50)).drop(SURPLUS, strict=False)
        cells.columns = list(self.columns)
        return cells

    def find(self, name: str) -> str | None:
        """The column called ``name``, whatever its case or spacing, or None."""
        if name in self._positions:
            return name
        matches = self._by_key.get(name_key(name), [])
        if len(matches) > 1:
            raise InputError(
                f"{self.name} has more than one column that could be {name!r}: {listing(map(repr, matches))}."
            )
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        """Like `find`, with a refusal if there is no such column."""
        return self.columns[self._locate([name])[0]]

    def extract(self, features: Sequence[str] = (), text: Iterable[str | None] = ()) -> TableRows:
        """Read every row in one pass: ``features`` as numbers in that order, and the columns ``text`` as typed.

        A None in ``text`` is passed over. A row with an empty or unreadable feature is kept, and named in the
        result's ``faults``. Blank lines, comments, repeated headers and closing totals are not rows.
        """
        check_limit(self.name, len(features), MAX_FEATURES, "features")
        names = list(dict.fromkeys(name for name in text if name is not None))
        numeric, textual = self._locate(features), self._locate(names)
        if len({*numeric}) < len(numeric) or {*numeric} & {*textual}:
            twice = next(index for index in numeric if [*numeric, *textual].count(index) > 1)
            raise InputError(f"{self.name} has one column {self.columns[twice]!r}, which is wanted for two things.")
        decimal = self._decimal_of(numeric)
        X, lines, faults, remarks = np.empty((0, len(numeric))), [np.empty(0, int)], [], list(self.remarks)
        texts = [pl.DataFrame(schema=dict.fromkeys(names, pl.String))]
        for block in _one_ahead(self._blocks(numeric, decimal)):
            self._parse_holes(block, numeric, decimal)
            block, start = self._measurements(block, remarks), len(X)
            check_shape(self.name, start + len(block.lines), len(numeric))
            X.resize((start + len(block.lines), len(numeric)), refcheck=False)  # grows in place: no second copy
            X[start:] = block.numbers
            faults += self._faults(block, X[start:], numeric, start)
            lines.append(block.lines)
            texts.append(pl.DataFrame({n: block.cells[str(i)] for n, i in zip(names, textual, strict=True)}))
        return TableRows(X, pl.concat(texts).fill_null(""), faults, remarks, np.concatenate(lines), self._place)

    @abstractmethod
    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        """All the rows below the header, with the columns at the positions ``features`` as numbers."""

    @abstractmethod
    def _sample(self, rows: int) -> pl.DataFrame:
        """About so many of the first rows, as `Block.cells`."""

    def _place(self, line: int) -> str:
        return f"{self.name}, {self._row_word} {line}"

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
            hint = (
                f"Is {missing[0]!r} called {others[near[0]]!r} here?"
                if near
                else f"It has {listing(map(repr, self.columns))}."
            )
            raise InputError(
                f"{self.name} has no column{'s' * (len(missing) > 1)} {listing(map(repr, missing))}. {hint}"
            )
        return [self._positions[column] for column in found if column is not None]

    def _decimal_of(self, features: list[int]) -> str:
        if self._decimal or not features:
            return self._decimal or "."
        cells = pl.concat([self.sample.to_series(index) for index in features])
        return decimal_mark(cells, self.name, semicolons=self._semicolons)

    def _parse_holes(self, block: Block, features: list[int], decimal: str) -> None:
        """Give the cells that are not plain numbers a second, slower reading."""
        holes = np.isnan(block.numbers)
        holed = [(features[column], holes[:, column]) for column in np.flatnonzero(holes.any(axis=0))]
        if not holed:
            return
        parts = [block.cells[str(index)].filter(rows) for index, rows in holed]
        cells, which = pl.concat(parts, rechunk=True), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        values = parse_numbers(cells, decimal)
        for part in np.unique(which[(values.is_null() & cells.is_not_null()).to_numpy()]):
            if unit := usual_unit(self.sample.to_series(holed[part][0])):
                values.scatter(np.flatnonzero(which == part), parse_numbers(parts[part], decimal, unit))
        block.numbers.T[holes.T] = values.to_numpy()

    def _measurements(self, block: Block, remarks: list[str]) -> Block:
        """Leave out the rows that are not measurements."""
        if not block.cells.width:
            return block
        first, filled = block.cells.select(
            first=pl.coalesce(pl.all()).fill_null(""), filled=pl.sum_horizontal(pl.all().is_not_null())
        )
        unread = pl.Series(np.asarray(np.isnan(block.numbers).all(axis=1)))
        drop = unread & (filled == 0)
        for row in (unread & (filled > 1) & (first == self.columns[0])).arg_true():
            drop[row] = all(
                cell in (name, None) for cell, name in zip(block.cells.row(row), self.columns, strict=False)
            )
        if block.numbers.size:  # without readings, such as in a worksheet, any of these could be an id
            drop |= unread & first.str.contains(_RULE_OR_COMMENT) & ((filled == 1) | ~first.str.starts_with("#"))
            leading = block.cells.get_column("0", default=first.clear(len(first)))
            for row in leading.str.contains(_SUMMARY).arg_true():
                if row < len(leading) - 10 or (leading == leading[row]).sum() > 1:
                    continue  # not at the foot, or a class such as "average"
                drop[row] = True
                remarks.append(f"{self._place(int(block.lines[row]))} is left out as a summary ({first[row]!r}).")
        keep = ~drop.to_numpy()
        return block if keep.all() else Block(block.lines[keep], block.numbers[keep], block.cells.filter(keep))

    def _faults(self, block: Block, X: Floats, features: list[int], start: int) -> list[Fault]:
        """The first fault of each row. The readings at fault become NaN in ``X``."""
        faults = {}
        if X.size and not -MAX_MAGNITUDE < X.min() <= X.max() < MAX_MAGNITUDE:
            bad = ~(np.abs(X) < MAX_MAGNITUDE)
            cells = block.cells.to_dict()
            for row in np.flatnonzero(bad.any(axis=1)).tolist():
                column = int(bad[row].argmax())
                text = cells[str(features[column])][row] if np.isnan(X[row, column]) else str(X[row, column])
                faults[row] = (self.columns[features[column]], text or "")
            X[bad] = np.nan
        if SURPLUS in block.cells.columns and X.size:
            for row in block.cells[SURPLUS].is_not_null().arg_true():
                faults[row], X[row] = ("", block.cells[SURPLUS][row]), np.nan
        return [Fault(start + row, self._place(int(block.lines[row])), *faults[row]) for row in sorted(faults)]


def _one_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Read each block in another thread while the one before it is checked and copied."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = thread.submit(next, blocks, None)
            yield block


def file_hash(path: Path) -> str:
    """The SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def tidy(cells: pl.DataFrame) -> pl.DataFrame:
    """Text without outer spaces, and null where nothing is left."""
    return cells.select(pl.all().str.strip_chars().replace("", None))
