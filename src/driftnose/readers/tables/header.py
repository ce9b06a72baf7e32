"""Finding the header among the titles, settings and units that stand at the top of a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from statistics import median_high

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Floats, Ints
from driftnose.errors import InputError
from driftnose.readers.columns.names import name_key
from driftnose.readers.columns.units import UNITS
from driftnose.readers.columns.vocabulary import A_CODE, A_TIME, AN_ID, ID_NAMES, LABEL_NAMES, note_kinds
from driftnose.readers.limits import check_shape
from driftnose.readers.tables.numbers import any_numbers

TOP_ROWS = 120
ROW_NAME = "row name"  # R writes one before each row, and gives that column no name
_UNIT = re.compile(
    rf"\[.*\]|\(.*\)|(?:{UNITS})(/\w+)?|%RH|sec|counts?|deg ?C|[mμµuk]?g(/\w+)?|m?L(/min)?", re.IGNORECASE
)
_NUMBER = re.compile(r"\W{0,2}\d(?!/)")
_NO_UNIT = re.compile(r"\W*(units?|a\.u\.)?\W*", re.IGNORECASE)
_NO_NAME = re.compile(
    r"\W{0,2}\d.*|\W*|#.*|n[./]?[ad]\.?|nan|null|none|[-+]?inf|err(or)?|ovf|true|false", re.IGNORECASE
)


@dataclass(frozen=True)
class Header:
    """The columns' names, how many rows stand before the data, and the units in a row below the names."""

    names: tuple[str, ...]
    rows: int
    units: dict[str, str]


def find_header(top: Sequence[Sequence[str]], name: str) -> Header:
    """Find the header in the first rows of the file called ``name``.

    It is the last row of names above the readings. A column without a name is called ``column 3`` by its place.

    Examples
    --------
    >>> find_header([["Run 12"], [], ["id", "CO", ""], ["", "kΩ", "kΩ"], ["a", "1.5", "2"]], "march.csv")
    Header(names=('id', 'CO', 'column 3'), rows=4, units={'CO': 'kΩ', 'column 3': 'kΩ'})
    """
    widest = max(map(len, top), default=0)
    rows = [[cell.strip() for cell in row] + [""] * (widest - len(row)) for row in top]
    reach = [max((index + 1 for index, cell in enumerate(row) if cell), default=0) for row in rows]
    used = [index for index, cells in enumerate(reach) if cells]
    if not used:
        raise InputError(f"{name} is empty.")
    width = max(median_high(reach[index] for index in used), median_high(reach[index] for index in used[-3:]))
    check_shape(name, 0, width)
    numbers = cell_numbers(rows)
    wide = [index for index in used if 2 * sum(map(bool, rows[index])) > width and not is_units(rows[index])] or used
    at = next((index for index in wide if reach[index] >= width), wide[0])
    if at != wide[0] and (np.isfinite(numbers[at]).any() or _resembles_next(rows, at)):  # unnamed last columns
        at = wide[wide.index(at) - 1]
    at = _last_names(rows, np.isfinite(numbers), at, used)
    if not _can_be_names(rows[at], numbers[at]):
        raise InputError(f"{name} has no header: line {at + 1} holds readings. Put the columns' names above them.")
    if _follows_a_narrower_part(rows, np.isfinite(numbers), at, name):
        header = find_header(top[:at], name)
        known = {"", *map(name_key, header.names)}
        return replace(header, names=(*header.names, *(cell for cell in rows[at] if name_key(cell) not in known)))

    names, below = rows[at], [index for index in used if index > at]
    if below and _repeats_under_each(names, rows[below[0]]):
        names = rows[at := below.pop(0)]
    for above in reversed(rows[max(at - 2, 0) : at]):
        if not (_repeated(names) or (above is rows[at - 1] and sum(map(bool, above)) > 1 and "" in names[:width])):
            break
        names = _join(above, names)
    if below and not names[0] and names is not rows[at] and rows[below[0]][0] and not any(rows[below[0]][1:]):
        names[0] = rows[below.pop(0)][0]  # pandas gives the index's name a row of its own
    names = names[: max(index + 1 for index, cell in enumerate(names) if cell)]
    units = rows[below.pop(0)] if below and is_units(rows[below[0]]) else []
    end = used[-len(below) - 1] + 1
    if below and len(names) + 1 == median_high(reach[index] for index in below):
        body = [index for index in below if reach[index] > len(names)]
        if _has_row_names(names, [rows[index][0] for index in body], numbers[body], name):
            names, units = [ROW_NAME, *names], units and ["", *units]
    names = [cell or f"column {index}" for index, cell in enumerate(names + [""] * (width - len(names)), 1)]
    if repeated := _repeated(names):
        raise InputError(f"{name} has more than one column named {repeated[0]!r}. Give each its own name.")
    return Header(tuple(names), end, units_by_column(names, units))


def cell_numbers(rows: Sequence[Sequence[str]]) -> Floats:
    """The numbers in rows of equal length, with NaN for every other cell."""
    return any_numbers(pl.Series(list(chain(*rows)), dtype=pl.String)).to_numpy().reshape(len(rows), -1)


def is_units(row: Sequence[str]) -> bool:
    """Mostly units. Dashes stand for no unit, but after an id they are a row of failed readings."""
    words = [cell for cell in row if cell not in ("", "-")]
    if any(map(_NUMBER.match, words)):
        return False
    units = sum(bool(_UNIT.fullmatch(cell) or (_NO_UNIT.fullmatch(cell) and cell[0].isalpha())) for cell in words)
    dashes = "-" in row and not words and len(row) > 1
    return 2 * units > len(words) or dashes


def units_by_column(names: Sequence[str], row: Sequence[str]) -> dict[str, str]:
    """What a row of units says of each column."""
    units = zip(names, (cell.strip("[]() ") for cell in row), strict=False)
    return {name: unit for name, unit in units if not _NO_UNIT.fullmatch(unit) or unit == "%"}


def _last_names(rows: list[list[str]], numeric: Bools, at: int, used: list[int]) -> int:
    """Pass from the row ``at`` over settings and upper headers, to the last row that names the columns of numbers."""
    body = [index for index in used[-10:] if numeric[index].any()]
    columns = np.flatnonzero(2 * numeric[body].sum(axis=0) > len(body))
    readings = 0
    for index in (index for index in used if index > at and len(columns) > 1 - numeric[at].any()):
        readings = readings + 1 if 2 * numeric[index, columns].sum() > len(columns) else 0
        shared = {*map(name_key, rows[index])} & {*map(name_key, rows[at])} - {""} if not readings else set()
        if readings > 2 or index >= body[-1] or len(shared) > max(len(columns) / 2, 1):  # data, or a joined file
            break
        if not readings and _names(rows[index], columns) and not _resembles_next(rows, index):
            at = index
    return at


def _follows_a_narrower_part(rows: list[list[str]], numeric: Bools, at: int, name: str) -> bool:
    """Whether the header ``at`` is that of a second, joined file, so that the rows above it are no mere settings.

    A block of settings for each sensor has a name of its own at the left, or just one row under the sensors' names.
    """
    later = {*map(name_key, rows[at])} - {""}
    for index, row in enumerate(rows[:at]):
        names = [name_key(part) for cell in row for part in re.split(r"[,;\t|]", cell)]
        if names[0] not in later or 2 * len(later.intersection(names)) < max(len(later), 3):
            continue
        if not any(row[1:]) and any(re.search(r"\d[,;\t|]", below[0]) for below in rows[index + 1 : at]):
            raise InputError(
                f"{name} joins files with different marks between their cells, at line {at + 1}. "
                "Give each part a file of its own."
            )
        if numeric[index + 1 : at].any(axis=1).sum() > numeric[index + 1 : at][:1, : sum(map(bool, row))].all():
            return True
    return False


def _names(row: list[str], columns: Ints) -> bool:
    """Whether a row has names for these columns. One of failed readings repeats a word, or has words for nothing."""
    cells = [row[column] for column in columns if row[column]]
    words = (
        2 * len(cells) > len(columns)
        and (len({*cells}) > 1 or len(columns) == 1)
        and not any(map(_NO_NAME.fullmatch, cells))
    )
    return words and not is_units(row)


def _repeats_under_each(groups: list[str], row: list[str]) -> bool:
    """Whether a row has the same few cells, such as 200 and 300, under each of several merged names."""
    starts = [index for index, name in enumerate(groups) if name]
    spans = [tuple(filter(None, row[start:end])) for start, end in pairwise([*starts, len(row)])]
    merged = [span for span in spans if len(span) > 1]
    return len(merged) > 1 and len({*merged}) == 1 and len({*merged[0]}) == len(merged[0])


def _resembles_next(rows: list[list[str]], at: int) -> bool:
    """A header has no cell like the one below it, as S1 is like S2."""
    below = rows[at + 1] if at + 1 < len(rows) else []
    return any(a and re.sub(r"\d+", "0", a) == re.sub(r"\d+", "0", b) for a, b in zip(rows[at], below, strict=False))


def _can_be_names(row: list[str], numbers: Floats) -> bool:
    """Names are words, or else channel numbers, masses or wavelengths in order."""
    numbers = numbers[np.isfinite(numbers)]
    if 2 * len(numbers) < sum(map(bool, row)):
        return True
    steps = np.diff(numbers)
    return bool((numbers[0] in (0, 1) and (steps == 1).all()) or (len(numbers) >= 8 and (steps > 0).all()))


def _has_row_names(names: list[str], first: list[str], numbers: Floats, name: str) -> bool:
    """Whether a header that is one name short lacks the first, or the last: whichever fits the cells better."""
    kinds, columns = note_kinds(names), numbers.T[: len(names) + 1]
    if len({*first}) < len(first) or (columns[0] % 1 > 0).any():
        return False
    last_unnamed, first_unnamed = (
        sum(map(_misfit, names, kinds, part, strict=True)) for part in (columns[:-1], columns[1:])
    )
    last_unnamed += np.isfinite(columns[-1]).mean() > 0.5
    like_row_names = np.isnan(columns[0]).all() or (np.diff(columns[0]) > 0).all()
    if first_unnamed + (not like_row_names) == last_unnamed:
        raise InputError(
            f"{name} has {len(names)} names above {len(names) + 1} columns, and either the first or the last could "
            "be the one without. Add its name to the header."
        )
    return bool(first_unnamed < last_unnamed)


def _misfit(name: str, kind: str | None, numbers: Floats) -> int:
    """How badly a name suits a column. An id or a label with decimals is the least likely."""
    text, counts = np.isfinite(numbers).mean() <= 0.5, len(numbers) > 1 and (np.diff(numbers) == 1).all()
    if name_key(name) in LABEL_NAMES:
        return 2 * int((numbers % 1 > 0).any() or (counts and len(numbers) > 3))
    if kind in (AN_ID, A_CODE) or name_key(name) in ID_NAMES:
        return 2 * int((numbers % 1 > 0).any())
    return int((np.diff(numbers) < 0).any() if kind == A_TIME else text or counts)


def _repeated(names: list[str]) -> list[str]:
    return [cell for cell, count in Counter(filter(None, names)).items() if count > 1]


def _join(groups: list[str], names: list[str]) -> list[str]:
    """Names from two rows. The upper one, whose merged cells span several columns, counts where names repeat."""
    group, joined, needed = "", [], bool(_repeated(names))
    for above, name in zip(groups, names, strict=True):
        group = above or group
        joined.append(f"{group} {name}".strip() if needed and name else name or above)
    return joined
