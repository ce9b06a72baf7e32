"""CSV and TSV, read a block at a time so that a large file needs no more memory than its numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from re import fullmatch, search, sub
from statistics import median_high
from typing import TextIO

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.errors import InputError, Remedy
from driftnose.readers.limits import MAX_CELLS, MAX_ROWS, check_limit, check_shape, check_size
from driftnose.readers.tables.cells import has_run_away, read_cells, record_ends, regular
from driftnose.readers.tables.header import TOP_ROWS, find_header
from driftnose.readers.tables.numbers import any_numbers
from driftnose.readers.tables.table import SURPLUS, Block, Table, tidy
from driftnose.writing.sheets import unescape

BLOCK_CHARACTERS = 8_000_000
MAX_LINE = 1_000_000


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[TextIO]:
    """Open a text file, as UTF-8 unless another encoding is named."""
    try:
        with path.open(encoding=encoding or "utf-8-sig") as stream:
            yield stream
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text.",
            Remedy(
                "encoding", "Save it as 'CSV UTF-8' or .xlsx, or name its encoding", ("gb18030", "cp1252", "utf-16")
            ),
        ) from error


class DelimitedTable(Table):
    """Text whose cells are parted by commas, semicolons, tabs, bars or spaces."""

    _row_word = "line"

    def __init__(self, path: Path, decimal: str | None = None, encoding: str | None = None) -> None:
        super().__init__(path, decimal)
        check_size(path, whole=False)
        self._encoding = encoding
        with open_text(path, encoding) as stream:
            top = [self._line(stream) for _ in range(TOP_ROWS)]
        if "\0" in top[0]:
            raise InputError(f"{self.name} is not a text table. Save it as 'CSV UTF-8' or .xlsx.")
        self._separator = _separator(top)
        self._semicolons = self._separator == ";"
        data = regular("".join(top), self._separator)
        ends, widest = record_ends(data), max(line.count(self._separator) for line in top) + 1
        check_shape(self.name, 0, widest - 1)
        schema = dict.fromkeys(map(str, range(widest)), pl.String())
        rows = read_cells(data[: ends[1].max(initial=0)], self._separator, schema).fill_null("").rows()
        header = find_header([[] if _is_comment(row) else row for row in rows], self.name)
        names = pl.DataFrame({"name": header.names}).select(unescape(pl.col("name")))
        self.columns, self._skip = tuple(names.to_series()), int(ends[0][header.rows - 1])
        self._keys = [*map(str, range(len(self.columns))), SURPLUS]
        self._check_length(min(len(line) for line in top[self._skip :] or [""]))

    def _line(self, stream: TextIO) -> str:
        line = stream.readline(MAX_LINE + 1)
        check_limit(self.name, len(line), MAX_LINE, "characters in a line")
        return line

    def _check_length(self, shortest_line: int) -> None:
        """Count the lines of a file that may have too many, which is far quicker than reading it."""
        most_rows = min(MAX_ROWS, MAX_CELLS // len(self.columns))
        if self.path.stat().st_size > most_rows * max(shortest_line / 2, 1):
            with self.path.open("rb") as file:
                lines = -self._skip
                for data in iter(partial(file.read, BLOCK_CHARACTERS), b""):
                    lines += _count_lines(data)
                    check_shape(self.name, lines, len(self.columns))

    @contextmanager
    def _body(self) -> Iterator[TextIO]:
        with open_text(self.path, self._encoding) as stream:
            for _ in range(self._skip):
                stream.readline()
            yield stream

    def _sample(self, rows: int) -> pl.DataFrame:
        with self._body() as stream:
            text = "".join(islice(stream, rows))
            return self._block(text, stream, self._skip, [], ".")[0].cells

    def _blocks(self, features: list[int], decimal: str) -> Iterator[Block]:
        done = self._skip
        with self._body() as stream:
            while text := stream.read(BLOCK_CHARACTERS) + self._line(stream):
                block, done = self._block(text, stream, done, features, decimal)
                yield block

    def _block(self, text: str, rest: TextIO, done: int, features: list[int], decimal: str) -> tuple[Block, int]:
        """Parse whole lines that follow ``done`` others. Also gives the number of lines done after them."""
        data = regular(text, self._separator)
        while b'"' in data and data.count(b'"') % 2 and (more := rest.read(MAX_LINE // 10) + self._line(rest)):
            if len(text := text + more) > BLOCK_CHARACTERS + 3 * MAX_LINE:
                break
            data = regular(text, self._separator)
        lines, offsets = (np.r_[0, ends] for ends in record_ends(data))
        spanning = np.flatnonzero(np.diff(lines) > 1).tolist()
        open = [
            at
            for at in spanning
            if has_run_away(data[offsets[at] : offsets[at + 1]], self._separator, len(self.columns))
        ]
        if open or offsets[-1] < len(data):
            line = done + 1 + lines[open[0] if open else -1]
            raise InputError(f'{self.name}, line {line}: a cell opens with a quotation mark (") that is not closed.')
        grouped = decimal == "," and search(r"\.\d{3}(?![\d.,])", text)  # polars would take this point as decimal
        numbers, cells = self._parse_lines(data, features, decimal, typed=not grouped)
        return Block(done + 1 + lines[:-1], numbers, _clean(cells)), done + int(lines[-1])

    def _parse_lines(
        self, data: bytes, features: list[int], decimal: str, *, typed: bool
    ) -> tuple[Floats, pl.DataFrame]:
        """Only a column with a bad cell is read as text."""
        read = partial(read_cells, data, self._separator, decimal=decimal)
        as_text, keys = dict.fromkeys(self._keys, pl.String()), [str(index) for index in features]
        if not typed or not keys:
            cells = read(schema=as_text)
            return np.full((len(cells), len(keys)), np.nan), cells
        frame = read(schema={**as_text, **dict.fromkeys(keys, pl.Float64())})
        numbers = frame[keys].to_numpy(writable=True)
        cells = frame.drop(keys)
        if holed := [key for key, hole in zip(keys, np.isnan(numbers).any(axis=0), strict=True) if hole]:
            cells = cells.hstack(read(schema=as_text)[holed])
            cells = cells[[*sorted(set(cells.columns) - {SURPLUS}, key=int), SURPLUS]]
        return numbers, cells


def _count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _clean(cells: pl.DataFrame) -> pl.DataFrame:
    cells = tidy(cells)
    quoted = cells.select(pl.any_horizontal(pl.all().str.contains("'", literal=True)).any()).item()
    return cells.select(unescape(pl.all())) if quoted else cells


def _is_comment(row: tuple[str, ...]) -> bool:
    return bool(row) and (row[0].startswith("sep=") or (row[0].startswith("#") and not any(row[1:])))


def _separator(top: list[str]) -> str:
    """The mark that parts most lines into the same number of cells. In a tie, a comma is a decimal mark."""
    if declared := fullmatch(r'"?sep=([,;\t|])"?\W*', top[0]):
        return declared[1]
    unquoted = sub(r'(?<![^\n\t;|, ])"[^"]*(""[^"]*)*"', "x", "".join(top))  # a quoted cell may span lines
    lines = [line for line in unquoted.split("\n") if line.strip()]
    agreeing = {}
    for separator in "\t;|,":
        counts = [line.count(separator) for line in lines] or [0]
        usual = median_high(counts[-20:])
        agreeing[separator] = counts.count(usual) if usual else 0
    if any(agreeing.values()):
        return max(agreeing, key=agreeing.__getitem__)
    words = pl.Series(lines[-1].split() if lines else [], dtype=pl.String)
    return " " if any_numbers(words).count() > 1 else max(",;\t", key="".join(lines).count)
