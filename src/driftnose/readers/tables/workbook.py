"""Excel workbooks."""

import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import fastexcel
import numpy as np
import polars as pl

from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.readers.columns.names import name_key
from driftnose.readers.limits import check_limit, check_size
from driftnose.readers.tables.header import TOP_ROWS, find_header
from driftnose.readers.tables.table import Block, Table, tidy

MAX_SHEET_CELLS = 20_000_000
MAX_UNPACKED_BYTES = 1_000_000_000


class WorkbookTable(Table):
    """One sheet of an ``.xlsx`` file: the one that is named, or else the widest."""

    def __init__(self, path: Path, decimal: str | None = None, sheet: str | None = None) -> None:
        super().__init__(path, decimal)
        check_size(path, whole=True)
        try:
            self._check_unpacked()
            self._book = fastexcel.read_excel(path.read_bytes())
            self._sheet, cells = self._choose(sheet)
        except (BadZipFile, fastexcel.FastExcelError) as error:
            raise InputError(f"{self.name} is damaged, has a password, or is not an .xlsx workbook.") from error
        header = find_header(cells.head(TOP_ROWS).fill_null("").rows(), self.name)
        self.columns, self._skip = header.names, header.rows
        self._cells = cells[self._skip :, : len(self.columns)]

    def _check_unpacked(self) -> None:
        """A sheet is read as one rectangle, so a small file with one far cell can need a great deal of memory."""
        with ZipFile(self.path) as archive:
            parts = archive.infolist()
            check_limit(self.name, sum(part.file_size for part in parts), MAX_UNPACKED_BYTES, "bytes when unpacked")
            for part in parts:
                with archive.open(part) as file:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
                if corner:
                    width = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                    what = f"cells in a sheet (it reaches {(corner[1] + corner[2]).decode()})"
                    check_limit(self.name, width * int(corner[2]), MAX_SHEET_CELLS, what)

    def _choose(self, wanted: str | None) -> tuple[str, pl.DataFrame]:
        names = self._book.sheet_names
        if wanted is not None:
            match = wanted if wanted in names else next((n for n in names if name_key(n) == name_key(wanted)), None)
            if match is None:
                raise InputError(f"{self.name} has no sheet {wanted!r}. It has {listing(map(repr, names))}.")
            return match, tidy(self._load(match, "string")[0])
        loaded = {name: self._load(name, "string") for name in names}
        sheets = {name: cells for name, (cells, visible) in loaded.items() if visible and not cells.is_empty()}
        if not sheets:
            raise InputError(f"{self.name} is empty.")
        widest = max(sheets, key=lambda name: sheets[name].width)
        rivals = [name for name, cells in sheets.items() if cells.width >= 0.75 * sheets[widest].width]
        if len(rivals) > 1:
            raise InputError(
                f"{self.name} has several tables: {listing(map(repr, rivals))}.",
                Remedy("sheet", "Name one", tuple(rivals)),
            )
        if others := [name for name in sheets if name != widest]:
            self.remarks.append(f"{self.name}: the sheet {widest!r} is read, and not {listing(map(repr, others))}.")
        return widest, tidy(sheets[widest])

    def _load(self, name: str, dtype: fastexcel.DType) -> tuple[pl.DataFrame, bool]:
        sheet = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)
        cells = sheet.to_polars()
        cells.columns = [str(index) for index in range(cells.width)]
        return cells, sheet.visible == "visible"

    def _sample(self, rows: int) -> pl.DataFrame:
        return self._cells.head(rows)

    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        numbers = np.empty((len(self._cells), 0))
        if features:  # read again, because the text of a number is rounded
            keys = [str(index) for index in features]
            numbers = self._load(self._sheet, "float")[0][self._skip :][keys].to_numpy(writable=True)
            numbers[self._cells[keys].select(pl.all().is_in(["true", "false"]).fill_null(True)).to_numpy()] = np.nan
            if decimal == ",":  # text such as 1.234 was taken for a decimal, and only true numbers have a truth value
                truths = self._load(self._sheet, "boolean")[0][self._skip :][keys]
                numbers[truths.select(pl.all().is_null()).to_numpy()] = np.nan
        yield Block(self._skip + 1 + np.arange(len(numbers)), numbers, self._cells)
