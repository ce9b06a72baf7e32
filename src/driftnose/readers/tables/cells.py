"""Lines of text to cells. Polars parses them, after quotation marks and spacing have been made regular."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from driftnose.arrays import Ints

_QUOTE, _NEWLINE, _SPACE = b'"\n '


def read_cells(data: bytes, delimiter: str, schema: Mapping[str, pl.DataType], decimal: str = ".") -> pl.DataFrame:
    """A row for each record of `regular` text, blank ones too. A cell that does not fit its type is null."""
    return pl.read_csv(
        data,
        has_header=False,
        separator=delimiter,
        schema=schema,
        decimal_comma=decimal == ",",
        ignore_errors=True,
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )


def regular(text: str, delimiter: str) -> bytes:
    """Whole lines as RFC 4180 has them, read as a spreadsheet would: a quotation mark opens a cell only at its start.

    If the last cell is still open, the result has an odd number of quotation marks.

    Examples
    --------
    >>> regular('5" tube, "a,b" \\n', ","), regular(' 1   "a  b"', " ")
    (b'"5"" tube","a,b "\\n', b'1 "a  b"\\n')
    """
    text += "\n" * (text[-1:] not in "\n")
    data = text.encode()
    if '"' in text and not _well_quoted(data, delimiter):
        plain = f"[^{re.escape(delimiter)}\n]"
        cell = rf'(?<!{plain})(?: *+"((?:[^"]++|"")*+)("?)|(?={plain}*"))({plain}*)'
        data = re.sub(cell, lambda match: _quoted(*match.groups("")), text).encode()
    if delimiter != " ":
        return data
    codes = np.frombuffer(data, np.uint8)
    padding = (codes == _SPACE) & np.isin(np.roll(codes, 1), (_SPACE, _NEWLINE))
    return codes[~padding | np.logical_xor.accumulate(codes == _QUOTE)].tobytes()


def record_ends(data: bytes) -> tuple[Ints, Ints]:
    """For each closed record of `regular` text, the number of lines and of bytes up to its end."""
    newlines = _positions(data, _NEWLINE)
    closing = np.arange(len(newlines))
    if _QUOTE in data:
        closing = closing[np.searchsorted(_positions(data, _QUOTE), newlines) % 2 == 0]
    return closing + 1, newlines[closing] + 1


def has_run_away(record: bytes, delimiter: str, width: int) -> bool:
    """Whether a cell of several lines has swallowed the rows after it, which would then be lost without a word."""
    parts, mark = record.split(b'"'), delimiter.encode()
    short = sum(part.count(mark) for part in parts[::2]) < width - 1
    return short or any(b"\n" in part and part.count(mark) >= max(width - 1, 2) for part in parts[1::2])


def _quoted(inside: str, closed: str, rest: str) -> str:
    return f'"{inside}{rest.replace('"', '""')}{'"' * bool(closed or rest)}'


def _well_quoted(data: bytes, delimiter: str) -> bool:
    quotes = _positions(data, _QUOTE)
    outer_neighbours = np.frombuffer(data, np.uint8)[np.r_[quotes[::2] - 1, quotes[1::2] + 1]]
    return bool(np.isin(outer_neighbours, (_QUOTE, _NEWLINE, ord(delimiter))).all())


def _positions(data: bytes, code: int) -> Ints:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == code)
