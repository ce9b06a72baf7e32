"""Numbers as people and spreadsheets write them: decimal commas, grouped thousands, other minus signs, units."""

import re
from collections import Counter

import numpy as np
import polars as pl

from driftnose.errors import InputError, Remedy
from driftnose.readers.columns.units import UNITS, conversion

_WITH_UNIT = rf"^(.*\d) ?({UNITS})$"


def parse_numbers(cells: pl.Series, decimal: str, unit: str = "") -> pl.Series:
    """Text to Float64, with null wherever a cell is not a finite number.

    ``decimal`` is ``"."`` or ``","``. A cell may end in ``unit``, or in one that converts to it exactly.

    Examples
    --------
    >>> parse_numbers(pl.Series(["1.234,5", "−2", "3 kΩ", "3 MΩ", "3 V", "n/a"]), ",", "kΩ").to_list()
    [1234.5, -2.0, 3.0, 3000.0, None, None]
    """
    if (
        decimal == "."
        and np.isfinite((plain := cells.cast(pl.Float64, strict=False)).to_numpy()).sum()
        == len(cells) - cells.null_count()
    ):
        return plain
    if unit:
        stated = _tidy(cells).str.extract(_WITH_UNIT, 2).fill_null(unit)
        changes = {text: conversion(text, unit) or (None, None) for text in stated.unique()}
        factor, offset = (
            stated.replace_strict({text: change[part] for text, change in changes.items()}, return_dtype=pl.Float64)
            for part in (0, 1)
        )
        return parse_numbers(_tidy(cells).str.replace(_WITH_UNIT, "${1}"), decimal) * factor + offset
    cell, group = pl.col("cell"), re.escape("," if decimal == "." else ".")
    grouped = cell.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([{group} '’]\d{{3}})+({re.escape(decimal)}\d*)?$")
    number = cell.str.replace(",", ".", literal=True) if decimal == "," else cell
    return (
        pl.DataFrame({"cell": _tidy(cells)})
        .select(cell.str.replace(r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", "-${1}${2}"))
        .select(pl.when(grouped).then(cell.str.replace_all(f"[{group} '’]", "")).otherwise(cell))
        .select(number.cast(pl.Float64, strict=False))
        .select(pl.when(cell.is_finite()).then(cell))
        .to_series()
    )


def any_numbers(cells: pl.Series) -> pl.Series:
    """Like `parse_numbers` with either decimal mark and any unit: enough to tell numbers from words."""
    plain = cells.cast(pl.Float64, strict=False)
    plain = plain.set(plain.is_infinite(), None).fill_nan(None)
    rest = (plain.is_null() & cells.str.contains(r"^\W*\d")).arg_true()
    if rest.is_empty():
        return plain
    bare = _tidy(cells.gather(rest)).str.replace(_WITH_UNIT, "${1}")
    return plain.scatter(rest, parse_numbers(bare, ".").fill_null(parse_numbers(bare, ",")))


def usual_units(cells: pl.DataFrame) -> list[str]:
    """For each column of text, the unit that most of its first cells end in, or an empty string."""
    column = pl.concat(cells.head(100).get_columns(), rechunk=True)
    found = _tidy(column).str.extract(_WITH_UNIT, 2).fill_null("").set(column.is_null(), None).to_list()
    rows = len(found) // cells.width
    counts = (
        Counter(unit for unit in found[at * rows : (at + 1) * rows] if unit is not None) for at in range(cells.width)
    )
    return [max(count, key=count.__getitem__, default="") for count in counts]


def decimal_mark(cells: pl.Series, name: str, *, semicolons: bool) -> str:
    """Whether a file's readings have a decimal point or a decimal comma, or a refusal if they could have either.

    ``semicolons`` says that these part the cells, as they do where the comma is the decimal mark.
    """
    cells = cells.drop_nulls()
    if not semicolons and not cells.str.contains(",", literal=True).any():
        return "."
    cells = _tidy(cells).str.replace(_WITH_UNIT, "${1}")
    either = cells.str.contains(r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$")
    plain = cells.filter(~either)
    votes = {  # a cell's last mark is its decimal mark, unless it has that mark twice
        mark: int(plain.str.contains(rf"^[^{mark}]*\d[{mark}]\d[^.,]*$|\d[{other}]\d{{3}}[{other}]\d{{3}}$").sum())
        for mark, other in (".,", ",.")
    }
    if votes["."] != votes[","]:
        return max(votes, key=votes.__getitem__)
    doubtful = cells.filter(either)
    commas = doubtful.filter(doubtful.str.contains(",", literal=True))
    whole = cells.str.contains(r"^[+-]?[1-9]\d{0,2}$").any()  # as 987 stands beside 1.234 when that is a thousand
    if semicolons and len(commas):
        return ","
    if len(commas) or (semicolons and whole and len(doubtful)):
        cell = (commas if len(commas) else doubtful)[0]
        raise InputError(
            f"{name}: the reading {cell!r} could be {cell.replace(',', '.')} or {re.sub('[.,]', '', cell)}.",
            Remedy("decimal", "Save the file as .xlsx, or name the decimal mark", (".", ",")),
        )
    return "."


def _tidy(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.replace_all("[−–]", "-").str.strip_chars_end("; ").str.strip_chars()
