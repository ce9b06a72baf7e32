"""Finding the header among the titles, settings and units that stand at the top of a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high

import polars as pl

from driftnose.errors import InputError
from driftnose.readers.limits import check_shape
from driftnose.readers.tables.numbers import UNITS, any_numbers

TOP_ROWS = 120
_UNIT = re.compile(rf"\[.*\]|\(.*\)|units?|a\.u\.|{UNITS}|%RH|sec|counts?|deg ?C|[mk]?g|m?L(/min)?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The columns' names, and how many rows stand before the data."""

    names: tuple[str, ...]
    rows: int


def find_header(top: Sequence[Sequence[str]], name: str) -> Header:
    """Find the header in the first rows of the file called ``name``.

    It is the first row that is as wide as the table. A column without a name is called ``column 3`` by its place.

    Examples
    --------
    >>> find_header([["Run 12"], [], ["id", "CO", ""], ["", "kΩ", "kΩ"], ["a", "1.5", "2"]], "march.csv")
    Header(names=('id', 'CO', 'column 3'), rows=4)
    """
    rows = [[cell.strip() for cell in row] for row in top]
    reach = [max((index + 1 for index, cell in enumerate(row) if cell), default=0) for row in rows]
    used = [index for index, cells in enumerate(reach) if cells]
    if not used:
        raise InputError(f"{name} is empty.")
    width = max(median_high(reach[index] for index in used), median_high(reach[index] for index in used[-3:]))
    check_shape(name, 0, width)
    wide = [index for index in used if 2 * sum(map(bool, rows[index])) > width and not _is_units(rows[index])]
    wide = wide or used
    at = next((index for index in wide if reach[index] >= width), wide[0])
    if at != wide[0] and _is_data(rows[at], rows[at + 1 : at + 2]):  # the last columns have no names
        at = wide[wide.index(at) - 1]
    if not _can_be_names(rows[at]):
        raise InputError(f"{name} has no header: line {at + 1} holds readings. Put the columns' names above them.")

    names, end = rows[at][: reach[at]], at + 1
    below = rows[end] if end < len(rows) else []
    if _is_units(below):
        end += 1
    elif len(rows) > end + 1 and _is_second_header(below, rows[end + 1], width):
        names, end = _join(names, below[: reach[end]]), end + 1
    elif at and _repeated(names):
        names = _join(rows[at - 1], names)
    names = [cell or f"column {index}" for index, cell in enumerate(names + [""] * (width - len(names)), 1)]
    if repeated := _repeated(names):
        raise InputError(f"{name} has more than one column named {repeated[0]!r}. Give each its own name.")
    return Header(tuple(names), end)


def _repeated(names: list[str]) -> list[str]:
    return [cell for cell, count in Counter(filter(None, names)).items() if count > 1]


def _numbers(row: list[str]) -> list[float]:
    digits = [cell for cell in row if re.match(r"\W{0,2}\d", cell)]
    return any_numbers(pl.Series(digits)).drop_nulls().to_list() if digits else []


def _can_be_names(row: list[str]) -> bool:
    """Names are words, or else channel numbers, masses or wavelengths in order."""
    numbers = _numbers(row)
    if 2 * len(numbers) < sum(map(bool, row)):
        return True
    counted = any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))
    return counted or (len(numbers) >= 8 and all(a < b for a, b in pairwise(numbers)))


def _is_data(row: list[str], following: list[list[str]]) -> bool:
    """A header has no numbers, and no cell that the row below it has too."""
    return bool(_numbers(row)) or any(a and a == b for below in following for a, b in zip(row, below, strict=False))


def _is_units(row: list[str]) -> bool:
    """Mostly units. Dashes stand for no unit, but after an id they are a row of failed readings."""
    words = [cell for cell in row if cell not in ("", "-")]
    units = sum(bool(_UNIT.fullmatch(cell)) for cell in words)
    return (2 * units > len(words) or ("-" in row and not words and len(row) > 1)) and not _numbers(row)


def _is_second_header(row: list[str], following: list[str], width: int) -> bool:
    """Words that all differ, where the next row has numbers. A row of failed readings repeats one word."""
    words = list(filter(None, row))
    distinct = len(set(words)) == len(words) >= max(width, 3) - 1
    return distinct and not _numbers(row) and len(_numbers(following)) >= max(3, width / 2)


def _join(groups: list[str], names: list[str]) -> list[str]:
    """Names from two rows. The upper one, whose merged cells span several columns, counts where names repeat."""
    groups, group, joined = groups + [""] * len(names), "", []
    needed = bool(_repeated(names))
    for above, name in zip(groups, names, strict=False):
        group = above or group
        joined.append(f"{group} {name}".strip() if needed and name else name or above)
    return joined
