"""Reading a table a block of rows at a time, whatever its format."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.checks import MAX_FEATURES, MAX_MAGNITUDE
from driftnose.errors import InputError
from driftnose.readers.columns.units import conversion
from driftnose.readers.limits import check_limit, check_shape
from driftnose.readers.tables.header import is_units, units_by_column
from driftnose.readers.tables.joined import Headers
from driftnose.readers.tables.numbers import decimal_mark, parse_numbers
from driftnose.readers.tables.rows import SURPLUS, Block, Fault, TableRows
from driftnose.readers.tables.summaries import TAIL_ROWS, footer_captions, named_summaries
from driftnose.readers.tables.table import Table

_RULE, _COMMENT = r"^[-=_*`]{3,}$", r"^(#|;|//)\s+\D"


class BlockTable(Table):
    """A table whose format gives its rows in blocks of cells."""

    _row_word = "row"
    _semicolons = False
    _typed_by_hand = True  # so it may have summaries

    def extract(self, features: Sequence[str] = (), text: Iterable[str | None] = ()) -> TableRows:
        check_limit(self.name, len(features), MAX_FEATURES, "features")
        names = list(dict.fromkeys(name for name in text if name is not None))
        numeric, textual = self._locate(features), self._locate(names)
        if len({*numeric}) < len(numeric) or {*numeric} & {*textual}:
            twice = next(index for index in numeric if [*numeric, *textual].count(index) > 1)
            raise InputError(f"{self.name} has one column {self.columns[twice]!r}, which is wanted for two things.")
        X, lines, faults, remarks = np.empty((0, len(numeric))), [np.empty(0, int)], [], list(self.remarks)
        texts, tails = [pl.DataFrame(schema=dict.fromkeys(names, pl.String))], list[pl.DataFrame]()
        keys = [str(index) for index in numeric]
        for block in self.blocks(features, remarks):
            start = len(X)
            check_shape(self.name, start + len(block.lines), len(numeric))
            X.resize((start + len(block.lines), len(numeric)), refcheck=False)  # grows in place: no second copy
            X[start:] = block.numbers
            faults += self._faults(block, X[start:], numeric, start)
            lines.append(block.lines)
            texts.append(pl.DataFrame({n: block.cells[str(i)] for n, i in zip(names, textual, strict=True)}))
            tails = [*tails[-TAIL_ROWS:], block.cells.drop(*keys, SURPLUS, strict=False).tail(TAIL_ROWS)]
        numbers, end = np.concatenate(lines), len(X)
        if X.size and self._typed_by_hand:
            captions = footer_captions(X, pl.concat(tails))
            end -= len(captions)
            remarks += map(self._summary, numbers[end:], captions, strict=True)
        for column, index in enumerate(numeric):
            if index in self._conversions:
                factor, offset = self._conversions[index]
                X[:, column] = X[:, column] * factor + offset
        faults = [fault for fault in faults if fault.row < end]
        return TableRows(X[:end], pl.concat(texts).head(end).fill_null(""), faults, remarks, numbers[:end], self._place)

    def blocks(self, features: Sequence[str], remarks: list[str]) -> Iterator[Block]:
        """The measurements, with ``features`` as numbers. Rows that are left out are noted in ``remarks``."""
        above = None
        for block in self._parsed(self._locate(features)):
            block = self._measurements(block, remarks)
            if len(block.lines) and (key := self._filled_down()) in block.cells.columns:
                column = block.cells[key].fill_null(strategy="forward")
                block = block._replace(cells=block.cells.with_columns(column.fill_null(above) if above else column))
                above = block.cells[key][-1]
            yield block

    @abstractmethod
    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        """All the rows below the header, with the columns at the positions ``features`` as numbers."""

    @abstractmethod
    def _head(self, rows: int) -> pl.DataFrame:
        """About so many of the first rows, as `Block.cells`."""

    def _first_rows(self, count: int) -> pl.DataFrame:
        cells = self._headers().realign(self._head(count)).drop(SURPLUS, strict=False)
        cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
        return cells.with_columns(pl.col(key).forward_fill() for key in filter(None, [self._filled_down()]))

    def _filled_down(self) -> str:
        return str(self._locate([self.options.fill_down])[0]) if self.options.fill_down else ""

    def _headers(self) -> Headers:
        return Headers(self.columns)

    def _place(self, line: int) -> str:
        return f"{self._title}, {self._row_word} {line}"

    def _summary(self, line: int, caption: str) -> str:
        return f"{self._place(int(line))} is left out as a summary{f' ({caption!r})' if caption else ''}."

    def _parsed(self, features: list[int]) -> Iterator[Block]:
        """Below a header that has the columns in another order, cells are read as text and put in their places."""
        decimal, headers = self._decimal_of(features), self._headers()
        for done, block in enumerate(_one_ahead(self._blocks(features, decimal))):  # noqa: B007
            self._parse_holes(block, features, decimal)
            found = headers.find(block.cells, block.unread)
            if not all(map(headers.in_order, found.values())):
                break
            yield block.without(list(found))
        else:
            return
        for lines, _, cells in islice(self._blocks([], decimal), done, None):
            block = Block(lines, np.full((len(lines), len(features)), np.nan), headers.realign(cells))
            self._parse_holes(block, features, decimal)
            yield block

    def _decimal_of(self, features: list[int]) -> str:
        if self.options.decimal or not features:
            return self.options.decimal or "."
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
        for part in np.unique(which[(values.is_null() & cells.str.contains(r"\d").fill_null(False)).to_numpy()]):
            if unit := self.units.get(self.columns[holed[part][0]]):
                values.scatter(np.flatnonzero(which == part), parse_numbers(parts[part], decimal, unit))
        block.numbers.T[holes.T] = values.to_numpy()

    def _measurements(self, block: Block, remarks: list[str]) -> Block:
        """Leave out the rows that are not measurements."""
        if not block.cells.width:
            return block
        unread = np.flatnonzero(block.unread)
        first, filled = block.cells[unread].select(
            first=pl.coalesce(pl.all()).fill_null(""), filled=pl.sum_horizontal(pl.all().is_not_null())
        )
        drop = unread[(filled == 0).to_numpy()].tolist()
        if block.numbers.size:  # without readings, such as in a worksheet, any of these could be an id
            drop += unread[first.str.contains(f"{_RULE}|{_COMMENT}").to_numpy()].tolist()
            drop += self._rows_of_units(block, unread[(filled > 1).to_numpy()].tolist())
            summaries = named_summaries(block.cells) if self._typed_by_hand else {}
            remarks += map(self._summary, block.lines[list(summaries)], summaries.values(), strict=True)
            drop += summaries
        return block.without(drop)

    def _rows_of_units(self, block: Block, rows: list[int]) -> list[int]:
        """Those of ``rows`` that repeat the header's units, as where files were joined."""
        if not self._header_units:
            return []
        cells = block.cells.drop(SURPLUS, strict=False)[rows].fill_null("")
        found = {row: texts for row, texts in zip(rows, cells.iter_rows(), strict=True) if is_units(texts)}
        for row, texts in found.items():
            for name, unit in units_by_column([self.columns[int(key)] for key in cells.columns], texts).items():
                if conversion(unit, above := self.units.get(name, unit)) != (1, 0):
                    raise InputError(
                        f"{self._place(int(block.lines[row]))}: {name!r} is in {unit} from here on, and in {above} "
                        "above. Give each part a file of its own."
                    )
        return list(found)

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
