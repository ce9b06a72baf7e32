"""One recording of an exposure: its sensors' curves, its notes and its clock, from a text file."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.readers.columns.vocabulary import A_TIME, AMBIENT, CONCENTRATION, name_words, note_kinds
from driftnose.readers.options import ReadingOptions
from driftnose.readers.roles import COUNTER, TIME, Column, column_roles
from driftnose.readers.tables.blocks import BlockTable
from driftnose.readers.tables.cells import split_top
from driftnose.readers.tables.delimited import DelimitedTable, read_top
from driftnose.readers.tables.frames import FrameTable
from driftnose.readers.tables.header import cell_numbers
from driftnose.readers.tables.numbers import any_numbers

MAX_SENSOR_LINES = 64
_SECONDS = {r"ms|msec|milli\w*": 1e-3, r"us|μs|micro\w*": 1e-6, r"min|mins|minutes?": 60, r"h|hours?": 3600}
_CLOCK = r"(\d{1,2}):(\d\d):(\d\d(?:[.,]\d+)?)"


@dataclass(frozen=True)
class Series:
    """Curves by sensor, with NaN where unreadable. ``troubles`` says of a channel what a user should know."""

    curves: dict[str, Floats]
    notes: dict[str, str] = field(default_factory=dict)
    troubles: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    interval: float | None = None
    settings: dict[str, str] = field(default_factory=dict)
    in_lines: bool = False  # the file has a line for each sensor


def read_text_series(path: Path, options: ReadingOptions) -> Series:
    """A CSV with a column for each channel or, if it has no header, a line for each."""
    if lines := sensor_lines(path, options):
        return replace(
            _channels(FrameTable(path, pl.DataFrame(lines, dict.fromkeys(lines, pl.String)), options)), in_lines=True
        )
    table = DelimitedTable(path, options)
    table.check_length()
    return _channels(table)


def sensor_lines(path: Path, options: ReadingOptions) -> dict[str, list[str | None]]:
    """Each sensor's cells, if a file is a few lines of readings, each perhaps after a name. Otherwise nothing."""
    top, delimiter = read_top(path, options)
    if sum(bool(line.strip()) for line in top) > MAX_SENSOR_LINES:
        return {}
    rows = [[cell.strip() for cell in row] for row in split_top(top, delimiter, path.name)[0] if "".join(row).strip()]
    if not rows:
        return {}
    numbers, filled = cell_numbers(rows), np.array([[cell not in ("", ";") for cell in row] for row in rows])
    named = all(re.match(r"[^\W\d]", row[0]) for row in rows) and len({row[0] for row in rows}) == len(rows)
    start, width = int(named), int(np.flatnonzero(filled.any(axis=0)).max(initial=0)) + 1
    numbers, filled = numbers[:, start:width], filled[:, start:width]
    if (2 * np.isfinite(numbers).sum(axis=1) <= filled.sum(axis=1)).any() or not (named or _runs_across(numbers)):
        return {}
    names = [row[0].rstrip(":= ") if named else f"s{line}" for line, row in enumerate(rows, 1)]
    return {name: [cell or None for cell in row[start:width]] for name, row in zip(names, rows, strict=True)}


def _runs_across(numbers: Floats) -> bool:
    """Whether time runs along the lines. If it runs down, the columns are many times longer, or smoother."""
    lines, columns = numbers.shape
    if lines <= columns or columns == 1:
        return lines <= max(columns, 16)
    down, across = (np.median(np.abs(np.diff(np.nan_to_num(numbers), axis=axis))) for axis in (0, 1))
    return bool(across < down)


def _channels(table: BlockTable) -> Series:
    """The sensors' curves. An ambient channel becomes a note of its median, and any other of its first cell.

    A channel such as ``CO_ppm`` may be a sensor or a set point. It gets features, and `assign_roles` decides.
    """
    if table.sample.is_empty():
        return Series({})
    columns, notes, troubles = column_roles(table.sample, least_readable=0.25), {}, {}
    sensors = [column.name for column in columns if column.role == "feature" or column.reason == CONCENTRATION]
    ambient = [column.name for column in columns if column.reason == AMBIENT]
    values = dict(zip(sensors + ambient, table.extract(sensors + ambient).X.T, strict=True))
    for column, cells in zip(columns, table.sample, strict=True):
        if column.reason == AMBIENT:
            known = values[column.name][np.isfinite(values[column.name])]
            notes[column.name] = f"{np.median(known):.6g}" if len(known) else ""
        elif column.reason == COUNTER:
            troubles[column.name] = "counts the rows, and is left out,"
        elif column.role == "note" and column.name not in sensors and cells.count():
            notes[column.name] = cells.drop_nulls()[0]
        elif column.doubtful:
            troubles[column.name] = f"{column.reason},"
    units = {name: table.units[name] for name in sensors if name in table.units}
    return Series({name: values[name] for name in sensors}, notes, troubles, units, _interval(table, columns))


def _interval(table: BlockTable, columns: list[Column]) -> float | None:
    """The seconds between readings, by the first column that is a clock."""
    for column, kind in zip(columns, note_kinds(table.columns), strict=True):
        if column.role == "note" and (
            kind == A_TIME or column.reason == TIME or table.sample[column.name].head(1).str.contains(_CLOCK).any()
        ):
            steps = np.diff(_seconds(table.sample[column.name].drop_nulls(), table.units.get(column.name, "")))
            steps = steps[steps >= 0]
            if steps.any():  # a clock that is coarser than the readings repeats itself
                return float(f"{np.median(steps) if steps.all() else steps.mean():.4g}")
    return None


def _seconds(cells: pl.Series, unit: str) -> Floats:
    """A time of day, or a number in the unit that its name or its size gives away, or else in seconds."""
    if cells.str.contains(_CLOCK).any():
        return np.column_stack([any_numbers(cells.str.extract(_CLOCK, part)) for part in (1, 2, 3)]) @ [3600.0, 60, 1]
    numbers, words = any_numbers(cells).drop_nulls().to_numpy(), f"{unit} {name_words(cells.name)}"
    named = (size for pattern, size in _SECONDS.items() if re.search(rf"\b(?:{pattern})\b", words))
    since_1970 = (1 / ticks for ticks in (1e3, 1e6, 1e9) if len(numbers) and 1e9 < numbers[0] / ticks < 2.5e9)
    return numbers * (next(named, 0) or next(since_1970, 1))
