"""Excel workbooks."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import fastexcel
import numpy as np
import polars as pl

from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.readers.columns.names import name_key
from driftnose.readers.limits import check_limit, check_size
from driftnose.readers.options import ReadingOptions
from driftnose.readers.tables.blocks import BlockTable
from driftnose.readers.tables.header import TOP_ROWS, cell_numbers, find_header
from driftnose.readers.tables.rows import Block, tidy
from driftnose.readers.tables.workbook_xml import check_reach, merged_down, padded_numbers, sheet_parts

MAX_UNPACKED_BYTES = 1_000_000_000
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, KeyError, ParseError, fastexcel.FastExcelError)


class WorkbookTable(BlockTable):
    """One sheet of an ``.xlsx`` file: the one that is named, or has the columns ``wanted``, or has readings."""

    def __init__(self, path: Path, options: ReadingOptions, wanted: Sequence[str] = ()) -> None:
        super().__init__(path, options)
        check_size(path, whole=True)
        try:
            with ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
                check_limit(self.name, size, MAX_UNPACKED_BYTES, "bytes when unpacked")
                self._book, parts = fastexcel.read_excel(path.read_bytes()), sheet_parts(archive)
                sheets = {}
                for name in self._candidates():
                    check_reach(archive.read(parts[name]), self.name)
                    sheets[name] = self._load(name, "string")
                self._sheet = name if options.sheet else self._choose(sheets, wanted)
                xml = archive.read(parts[self._sheet])
                padded, merged = list(padded_numbers(archive, xml)), list(merged_down(xml))
        except _DAMAGE as error:
            raise InputError(f"{self.name} is damaged, has a password, or is not an .xlsx workbook.") from error
        if len(parts) > 1:
            self._title = f"{self.name} (sheet {self._sheet!r})"
        sheet = sheets[self._sheet]
        cells = tidy(_frame(sheet))
        header = find_header(_top(cells), self._title)
        self.columns, self._header_units, self._skip = header.names, header.units, header.rows
        left = sheet.available_columns()[0].absolute_index
        self._cells = _as_shown(cells, left, padded, merged, self._skip)[self._skip :, : len(self.columns)]

    def _candidates(self) -> list[str]:
        names, named = self._book.sheet_names, self.options.sheet
        if not named:
            return names
        if found := [named] if named in names else [name for name in names if name_key(name) == name_key(named)]:
            return found[:1]
        raise InputError(
            f"{self.name} has no sheet {named!r}. It has {listing(map(repr, names))}.",
            Remedy("sheet", "Name one", tuple(names)),
        )

    def _choose(self, sheets: dict[str, fastexcel.ExcelSheet], wanted: Sequence[str]) -> str:
        shown = {name: _top(_frame(sheet)) for name, sheet in sheets.items() if sheet.visible == "visible"}
        tops = {name: top for name, top in shown.items() if top}
        if not tops:
            raise InputError(f"{self.name} is empty.")
        keys, ranks = {*map(name_key, wanted)}, dict.fromkeys(tops, (-1, False))
        for name, top in tops.items():
            with suppress(InputError):
                header = find_header(top, name)
                readings = np.isfinite(cell_numbers(top)[header.rows :]).any(axis=0).sum()
                ranks[name] = len(keys & {*map(name_key, header.names)}), bool(readings > 1) and not keys
        best = [name for name in tops if ranks[name] == max(ranks.values())]
        if ranks[best[0]][0] <= 0:  # a narrow table after the first is a summary, or a key
            best = [name for name in best if len(tops[name][0]) >= 0.75 * len(tops[best[0]][0])]
        if len(best) > 1:
            cause = f"{self.name} has several tables: {listing(map(repr, best))}."
            raise InputError(cause, Remedy("sheet", "Name one", tuple(best)))
        if others := [repr(name) for name in tops if name != best[0]]:
            self.remarks.append(f"{self.name}: the sheet {best[0]!r} is read, and not {listing(others)}.")
        return best[0]

    def _load(self, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
        return self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)

    def _head(self, rows: int) -> pl.DataFrame:
        return self._cells.head(rows)

    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        numbers = np.empty((len(self._cells), 0))
        if features:  # read again, because the text of a number is rounded
            keys = [str(index) for index in features]
            numbers = _frame(self._load(self._sheet, "float"))[self._skip :][keys].to_numpy(writable=True)
            numbers[self._cells[keys].select(pl.all().is_in(["true", "false"]).fill_null(True)).to_numpy()] = np.nan
            if decimal == ",":  # text such as 1.234 was taken for a decimal, and only true numbers have a truth value
                truths = _frame(self._load(self._sheet, "boolean"))[self._skip :][keys]
                numbers[truths.select(pl.all().is_null()).to_numpy()] = np.nan
        yield Block(self._skip + 1 + np.arange(len(numbers)), numbers, self._cells)


def _frame(sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    cells = sheet.to_polars()
    cells.columns = [str(index) for index in range(cells.width)]
    return cells


def _top(cells: pl.DataFrame) -> list[tuple[str, ...]]:
    return cells.head(TOP_ROWS).fill_null("").rows()


def _as_shown(
    cells: pl.DataFrame, left: int, padded: list[tuple[int, int, str]], merged: list[tuple[int, int, int]], skip: int
) -> pl.DataFrame:
    """Cells, whose first column is the sheet's ``left``, with their leading zeros and with merged cells filled."""
    texts = defaultdict[int, dict[int, str]](dict)
    for column, row, text in padded:
        texts[column - left][row] = text
    for column, first, last in merged:
        if skip <= first < len(cells) and 0 <= (column := column - left) < cells.width:
            text = texts[column].get(first) or cells[first, column]
            texts[column] |= dict.fromkeys(range(first, min(last + 1, len(cells))), text)
    return cells.with_columns(
        cells.to_series(column).clone().scatter(list(shown), pl.Series(list(shown.values()), dtype=pl.String))
        for column, shown in texts.items()
    )
