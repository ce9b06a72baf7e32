"""CSV and TSV, read a block at a time so that a large file needs no more memory than its numbers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.errors import InputError, Remedy
from driftnose.readers.limits import MAX_CELLS, MAX_ROWS, check_limit, check_shape, check_size
from driftnose.readers.options import ENCODINGS, NO_OPTIONS, ReadingOptions
from driftnose.readers.tables.blocks import BlockTable
from driftnose.readers.tables.cells import find_delimiter, has_run_away, read_cells, record_ends, regular, split_top
from driftnose.readers.tables.header import TOP_ROWS, find_header
from driftnose.readers.tables.rows import SURPLUS, Block, tidy
from driftnose.writing.sheets import unescape

BLOCK_CHARACTERS = 8_000_000
MAX_LINE = 1_000_000
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0|RIFF....WEBP|....ftyp(hei|avi)", re.S
)


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextIO]:
    """Open a text file, as UTF-8 unless another encoding is named."""
    try:
        with path.open(encoding=encoding or "utf-8-sig") as stream:
            yield stream
    except UnicodeError as error:
        remedy = Remedy("encoding", "Save it as 'CSV UTF-8' or .xlsx, or name its encoding", ENCODINGS)
        raise InputError(f"{path.name} is not {encoding or 'UTF-8'} text.", remedy) from error


def read_top(path: Path, options: ReadingOptions) -> tuple[list[str], str]:
    """The first lines of a text file, and its delimiter."""
    check_size(path, whole=False)
    with path.open("rb") as file:
        start = file.read(1024)
    if _PICTURE.match(start):
        raise InputError(f"{path.name} is a picture, not a table. Give the readings as .csv or .xlsx.")
    if start.startswith((b"%PDF", b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")) or b"\0" * 4 in start[:64]:
        raise InputError(f"{path.name} is not a text table. Save it as 'CSV UTF-8' or .xlsx.")
    with open_text(path, options.encoding) as stream:
        top = [_line(stream, path.name) for _ in range(TOP_ROWS)]
    if "\0" in top[0]:
        remedy = Remedy("encoding", "Save it as 'CSV UTF-8' or .xlsx, or name its encoding", ("utf-16-le",))
        raise InputError(f"{path.name} is not a text table.", remedy)
    return top, options.delimiter or find_delimiter(top)


class DelimitedTable(BlockTable):
    """Text whose cells are parted by commas, semicolons, tabs, bars or spaces."""

    path: Path
    _row_word = "line"

    def __init__(self, path: Path, options: ReadingOptions = NO_OPTIONS) -> None:
        super().__init__(path, options)
        top, self._delimiter = read_top(path, options)
        self._semicolons = self._delimiter == ";"
        rows, ends = split_top(top, self._delimiter, self.name)
        header = find_header(rows, self.name)
        self.columns, self._header_units, self._skip = header.names, header.units, int(ends[header.rows - 1])
        self._keys = [*map(str, range(len(self.columns))), SURPLUS]
        self._shortest_line = min(map(len, top[self._skip :]), default=0)

    def check_length(self) -> None:
        """Count the lines of a file that may have too many, which is far quicker than reading it."""
        most_rows = min(MAX_ROWS, MAX_CELLS // len(self.columns))
        if self.path.stat().st_size > most_rows * max(self._shortest_line / 2, 1):
            with self.path.open("rb") as file:
                lines = -self._skip
                for data in iter(partial(file.read, BLOCK_CHARACTERS), b""):
                    lines += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
                    check_shape(self.name, lines, len(self.columns))

    @contextmanager
    def _body(self) -> Iterator[TextIO]:
        with open_text(self.path, self.options.encoding) as stream:
            for _ in range(self._skip):
                stream.readline()
            yield stream

    def _head(self, rows: int) -> pl.DataFrame:
        with self._body() as stream:
            text = "".join(islice(iter(partial(_line, stream, self.name), ""), rows))
            return self._block(text, stream, self._skip, [], ".")[0].cells

    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        done = self._skip
        with self._body() as stream:
            while text := stream.read(BLOCK_CHARACTERS) + _line(stream, self.name):
                block, done = self._block(text, stream, done, features, decimal)
                yield block

    def _block(self, text: str, rest: TextIO, done: int, features: list[int], decimal: str) -> tuple[Block, int]:
        """Parse whole lines that follow ``done`` others. Also gives the number of lines done after them."""
        data, limit = regular(text, self._delimiter), len(text) + MAX_LINE
        while (ends := record_ends(data))[1].max(initial=0) < len(data) and len(text) < limit:  # the last cell runs on
            if not (more := rest.read(MAX_LINE // 10) + _line(rest, self.name)):
                break
            data = regular(text := text + more, self._delimiter)
        lines, offsets = np.r_[0, ends[0]], np.r_[0, ends[1]]
        for at in [*np.flatnonzero(np.diff(lines) > 1), *[-1] * int(offsets[-1] < len(data))]:
            if at < 0 or has_run_away(data[offsets[at] : offsets[at + 1]], self._delimiter, len(self.columns)):
                place = self._place(done + 1 + lines[at])
                raise InputError(f'{place}: a cell opens with a quotation mark (") that is not closed.')
        grouped = decimal == "," and re.search(r"\.\d{3}(?![\d.,])", text)  # polars would take this point as decimal
        numbers, cells = self._cells(data, features, decimal, typed=not grouped)
        cells = tidy(cells)
        if b"'" in data:
            cells = cells.select(unescape(pl.all()))
        return Block(done + 1 + lines[:-1], numbers, cells), done + int(lines[-1])

    def _cells(self, data: bytes, features: list[int], decimal: str, *, typed: bool) -> tuple[Floats, pl.DataFrame]:
        """Only a column with a bad cell is read as text."""
        read = partial(read_cells, data, self._delimiter, decimal=decimal)
        as_text, keys = dict.fromkeys(self._keys, pl.String()), [str(index) for index in features]
        if not typed or not keys:
            cells = read(as_text)
            return np.full((len(cells), len(keys)), np.nan), cells
        frame = read({**as_text, **dict.fromkeys(keys, pl.Float64())})
        numbers = frame[keys].to_numpy(writable=True)
        cells = frame.drop(keys)
        if holed := [key for key, hole in zip(keys, np.isnan(numbers).any(axis=0), strict=True) if hole]:
            cells = cells.hstack(read(as_text)[holed])
            cells = cells[[*sorted(set(cells.columns) - {SURPLUS}, key=int), SURPLUS]]
        return numbers, cells


def _line(stream: TextIO, name: str) -> str:
    line = stream.readline(MAX_LINE + 1)
    check_limit(name, len(line), MAX_LINE, "characters in a line")
    return line
