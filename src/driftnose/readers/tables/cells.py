"""Lines of text to cells. Polars parses them, after quotation marks and spacing have been made regular."""

import re
from collections.abc import Mapping
from statistics import median_high

import numpy as np
import polars as pl

from driftnose.arrays import Ints
from driftnose.readers.limits import check_shape
from driftnose.readers.options import ReadingOptions
from driftnose.readers.tables.numbers import any_numbers
from driftnose.writing.sheets import unescape

_QUOTE, _NEWLINE, _SPACE = b'"\n '


def find_delimiter(top: list[str]) -> str:
    """The mark that parts most of the first lines into the same number of cells. In a tie, a comma is a decimal mark.

    Examples
    --------
    >>> find_delimiter(["a;b\\n", "1,5;2\\n"]), find_delimiter(["; a, b\\n", "1,2,;\\n"])
    (';', ',')
    """
    if declared := re.fullmatch(r'"?sep=([,;\t|])"?\W*', top[0]):
        return declared[1]
    unquoted = re.sub(r'(?<![^\n\t;|, ])"[^"]*+(""[^"]*+)*+"', "x", "".join(top))  # a quoted cell may span lines
    lines = [line for line in unquoted.split("\n") if line.strip()]
    agreeing = {}
    for mark in "\t;|,":
        counts = [line.count(mark) for line in lines] or [0]
        usual = median_high(counts[-20:])
        parts_cells = any(mark in line.strip(f"{mark} ") for line in lines)  # and does not only open or end lines
        agreeing[mark] = counts.count(usual) if usual and parts_cells else 0
    words = [line.split() for line in lines[-20:]]
    if (
        agreeing[","]
        and words[-1][1:]
        and any_numbers(pl.Series([word for word in words[-1] if word[-1] != ","], dtype=pl.String)).count() > 1
    ):
        agreeing[","] *= any("," in line and not re.search(r"\d,\d", line) for line in lines)  # decimal commas
    if any(agreeing.values()):
        return max(agreeing, key=agreeing.__getitem__)
    spaced = any_numbers(pl.Series(words[-1] if words else [], dtype=pl.String)).count() > 1
    return " " if spaced else max(",;\t", key="".join(lines).count)


def split_top(top: list[str], delimiter: str, name: str) -> tuple[list[tuple[str, ...]], Ints]:
    """The cells of a file's first lines, and the line on which each row ends.

    A header may stand behind a comment sign, as NumPy writes it. A comment of one cell becomes a blank row.
    """
    mark = re.escape(delimiter)
    comment = re.compile(rf'(?!{mark})(?:#+|;|//) *+(?=[^\W\d]|")')
    lines = [
        "\n" if re.match(r'"?sep=', line) else line if not (sign := comment.match(line))
        else line[sign.end() :] if delimiter in line[sign.end() :].strip(f"{delimiter} \n") else "\n"
        for line in _header_parted_alike(top, delimiter)
    ]  # fmt: skip
    data = regular("".join(lines), delimiter)
    ends, offsets = record_ends(data)
    widest = max(re.sub(rb'"[^"]*"', b"", data).split(b"\n"), key=lambda line: line.count(delimiter.encode()))
    width = widest.count(delimiter.encode()) + 1
    check_shape(name, 0, width // 2)
    cells = read_cells(data[: offsets.max(initial=0)], delimiter, dict.fromkeys(map(str, range(width)), pl.String()))
    return (cells.select(unescape(pl.all())) if b"'" in data else cells).fill_null("").rows(), ends


def _header_parted_alike(top: list[str], delimiter: str) -> list[str]:
    """``np.savetxt`` writes a header as it was typed, so it may have commas above readings that have spaces."""
    at = next((index for index, line in enumerate(top) if not line.startswith("#")), 0)
    names = [name.strip() for name in re.split(r"[,;\t]", top[at - 1].lstrip("#"))] if at else []
    cells = pl.Series(top[at].split(delimiter.strip() or None) if at else [], dtype=pl.String).str.strip_chars()
    if not names or not all(names) or '"' in top[at - 1] or not len(names) == len(cells) == any_numbers(cells).count():
        return top
    return [*top[: at - 1], delimiter.join(f'"{name}"' for name in names) + "\n", *top[at:]]


def split_header(line: str, delimiter: str | None = None) -> tuple[str, list[str]]:
    """The delimiter and the names of a header that comes alone, as the first line of a stream does.

    Examples
    --------
    >>> split_header("; chip, smell, step")
    (',', ['chip', 'smell', 'step'])
    """
    mark = ReadingOptions(delimiter).delimiter or find_delimiter([line])
    if not delimiter and mark not in line:
        mark = " "
    rows, _ = split_top([line], mark, "The header")
    return mark, [cell.strip() for row in rows[:1] for cell in row]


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
    return not outer_neighbours.tobytes().translate(None, f'"\n{delimiter}'.encode())


def _positions(data: bytes, code: int) -> Ints:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == code)
