"""Lines of CSV or JSON, cut into cells.

The cells of all lines lie in one series, so that a line costs the same few calls whatever its width. A file's parser
makes a column at a time, which takes longer for one wide line than a stream may. It also lets a stray quotation mark
swallow the lines after it, where here each line stands alone.
"""

import csv
import json
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Ints

_PARTING = "\x1f"
_FEW = 20
_AS_TYPED = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


@dataclass(frozen=True)
class Cells:
    """Some lines' cells, one after another. A line's are the ``counts`` from its entry in ``starts``."""

    texts: pl.Series
    starts: Ints
    counts: Ints

    @classmethod
    def split(cls, lines: list[str], delimiter: str = _PARTING) -> Self:
        """Cut lines of CSV.

        Examples
        --------
        >>> Cells.split(['a,"b,c"', 'd,"e', "f"], ",").take([1]).to_list()
        ['b,c', 'e', None]
        """
        text = "\n".join(lines)
        if delimiter == " " or (delimiter != _PARTING and '"' in text):
            lines, delimiter = [_unquoted(line, delimiter) for line in lines], _PARTING
        if len(lines) < _FEW:  # a call of polars costs as much as Python's work on this many lines
            rows = [line.split(delimiter) for line in lines]
            counts = np.array([*map(len, rows)])
            texts = pl.Series([*map(str.strip, chain(*rows)), None], dtype=pl.String)
        else:
            lists = pl.Series(lines, dtype=pl.String).str.split(delimiter)
            counts = lists.list.len().to_numpy().astype(np.intp)
            texts = lists.explode(empty_as_null=False).append(pl.Series([None], dtype=pl.String))
            texts = texts.str.strip_chars() if " " in text or "\t" in text else texts
        return cls(texts, counts.cumsum() - counts, counts)

    def take(self, columns: list[int] | Ints) -> pl.Series:
        """The cells of these columns, line by line, with null where a line is too short."""
        positions = np.where(columns < self.counts[:, None], self.starts[:, None] + columns, len(self.texts) - 1)
        return self.texts[pl.Series(positions.ravel().astype(np.uint32))]

    def whole(self, width: int) -> Bools:
        """True for the lines of ``width`` cells. Further ones may be empty, or a closing mark such as ``;``."""
        whole = self.counts >= width
        if (self.counts > width).any():
            surplus = np.arange(width, width + 2)
            filled = np.reshape([cell not in (None, "", ";") for cell in self.take(surplus).to_list()], (-1, 2))
            whole &= ~filled.any(axis=1) & (self.counts <= width + 2)
        return whole


def json_line(line: str) -> tuple[tuple[str, ...], str]:
    """The keys of a JSON object, and its values as a line for `Cells.split`. Anything else has no keys.

    Examples
    --------
    >>> json_line('{"id": 1.50}'), json_line('{"id": 1.')
    ((('id',), '1.50'), ((), ''))
    """
    try:
        record = _AS_TYPED.decode(line)
        try:
            values = _PARTING.join(record.values())
        except TypeError:
            values = _PARTING.join(value if isinstance(value, str) else "" for value in record.values())
        if "\\" in line:
            "".join([values, *record]).encode()  # JSON can spell half a character
    except ValueError, AttributeError, RecursionError:
        return (), ""
    return tuple(record), values


def _unquoted(line: str, delimiter: str) -> str:
    try:
        return _PARTING.join(next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return ""
