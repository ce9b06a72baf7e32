"""Numbers as people and spreadsheets write them: decimal commas, grouped thousands, other minus signs, units."""

import re

import polars as pl

from driftnose.errors import InputError, Remedy

UNITS = r"[kKM]?(?:Ω|[oO]hms?)|[mμu]?V|[mμun]A|[kM]?Hz|pp[mb]|%|°[CF]|[hk]?Pa|mbar|m?s"
_WITH_UNIT = rf"^(.*\d) ?({UNITS})$"


def parse_numbers(cells: pl.Series, decimal: str, unit: str = "") -> pl.Series:
    """Text to Float64, with null wherever a cell is not a finite number.

    ``decimal`` is ``"."`` or ``","``. A cell may end in ``unit``, but in no other.

    Examples
    --------
    >>> parse_numbers(pl.Series(["1.234,5", "−2", "3 kΩ", "3 MΩ", "n/a"]), ",", "kΩ").to_list()
    [1234.5, -2.0, 3.0, None, None]
    """
    if decimal == "." and (plain := cells.cast(pl.Float64, strict=False)).is_finite().sum() == cells.count():
        return plain
    cell, group = pl.col("cell"), re.escape("," if decimal == "." else ".")
    grouped = cell.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([{group} '’]\d{{3}})+({re.escape(decimal)}\d*)?$")
    number = cell.str.replace(",", ".", literal=True) if decimal == "," else cell
    return (
        pl.DataFrame({"cell": _tidy(cells)})
        .select(cell.str.strip_suffix(unit).str.strip_chars_end())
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


def usual_unit(cells: pl.Series) -> str:
    """The unit that most of a column's cells end in, or an empty string."""
    units = _tidy(cells.drop_nulls().head(100)).str.extract(_WITH_UNIT, 2).fill_null("")
    return str(units.mode().min() or "")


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
    return cells.str.normalize("NFKC").str.replace_all("[−–]", "-").str.strip_chars()
