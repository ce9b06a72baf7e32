"""Amounts as laboratories write them: ``12,5``, ``12.5 ppm``, ``<0.5``, or nothing."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.checks import MAX_MAGNITUDE
from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project.labelling.matching import BLANKS
from driftnose.project.results.messages import short_name
from driftnose.project.spelling import label_key
from driftnose.project.storage.ledger import Answer
from driftnose.project.storage.records import Settings
from driftnose.readers import name_key

_UNIT = r"pp[mbt]v?|%|(?:[mµμunk]?g|[mµμun]?mol|cfu|ou)(?:/|_per_|_)(?:m[3³]|[mdµμu]?l|k?g)"
_AMOUNT = re.compile(r"([<>≤≥]=?)?\s*([+-]?[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*(?:[eE][+-]?\d+)?)\s*(.*)")
_EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,250 is more than a thousand in one country, and less than two in another
_GROUPED = re.compile(r"[+-]?\d{1,3}([.,])\d{3}(?=[.,])(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_SIGNS = {None: "", "<": "<", "≤": "<", ">": ">", "≥": ">"}


def unit_of(column: str) -> str:
    """The unit in a column's name, or an empty string.

    Examples
    --------
    >>> [unit_of(name) for name in ("ppm", "NO2_ppb", "CO (mg/m³)", "co_mg_m3", "TVC [log CFU/g]", "CO(GT)", "level")]
    ['ppm', 'ppb', 'mg/m³', 'mg/m3', 'log CFU/g', '', '']
    """
    if bracket := re.search(rf"[(\[]([^()\[\]]*(?:{_UNIT}|/)[^()\[\]]*)[)\]]\s*$", column, re.IGNORECASE):
        return bracket[1].strip()
    found = re.search(rf"(?<![^\W\d_])({_UNIT})(?![^\W_])", column, re.IGNORECASE)
    return re.sub("_per_|_", "/", found[1]) if found else ""


def same_unit(first: str, second: str) -> bool:
    """Whether two spellings name one unit.

    Examples
    --------
    >>> same_unit("µg/m³", "ug / m^3"), same_unit("PPM", "ppmv"), same_unit("ppm", "ppb")
    (True, True, False)
    """
    keys = {re.sub(r"[\s^]|(?<=pp.)v|\.$", "", label_key(unit)).replace("μ", "u") for unit in (first, second)}
    return len(keys) == 1


def read_amounts(cells: pl.Series, analyte: str, unit: str, place: Callable[[int], str]) -> pl.Series:
    """A column's cells in the one spelling that is stored: a number, a limit such as "<0.5", or "".

    ``place`` says where a row stands, for the error on text or on another unit.

    Examples
    --------
    >>> read_amounts(pl.Series(["12,5", "12.50 ppm", "< 0.5", "n/a", "3"]), "CO", "ppm", str).to_list()
    ['12.5', '12.5', '<0.5', '', '3']
    """
    cells = cells.fill_null("")
    signs, numbers = pl.repeat("", len(cells), eager=True), cells.clone()
    unusual = (cells != "") & ~cells.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    if unusual.any():
        rows, odd = unusual.arg_true(), cells.filter(unusual)
        parts = {odd[at]: _parts(odd[at], analyte, unit, place(rows[at])) for at in odd.arg_unique()}
        signs.scatter(rows, [parts[cell][0] for cell in odd])
        numbers.scatter(rows, [parts[cell][1] for cell in odd])
    either = numbers.str.contains(_EITHER)
    marks = set(numbers.filter(~either).str.extract(r"([.,])[^.,]*$").drop_nulls().unique())
    unexpected = "." if marks == {","} else ","  # among decimal commas, 1,250 has one too
    if (doubtful := either & numbers.str.contains(unexpected, literal=True)).any():
        number = numbers[row := doubtful.arg_true()[0]]
        whole, fraction = re.sub("[.,]", "", number), number.replace(",", ".")
        raise InputError(f"{place(row)}: {cells[row]!r} could be {whole} or {fraction}. Write {whole} or {fraction}0.")
    values = numbers.str.replace(",", ".").cast(pl.Float64, strict=False)
    if (bad := (numbers != "") & ~(values.abs() < MAX_MAGNITUDE).fill_null(False)).any():
        raise _no_amount(cells[row := bad.arg_true()[0]], analyte, place(row))
    return (signs + values.cast(pl.String).str.strip_suffix(".0")).fill_null("")


def amount_values(texts: pl.Series | Sequence[str]) -> Floats:
    """What a model learns from stored amounts. Below a limit it is half the limit. Above one, nothing is known.

    Examples
    --------
    >>> amount_values(["12.5", "<0.5", ">100", ""]).tolist()
    [12.5, 0.25, nan, nan]
    """
    texts = pl.Series(texts, dtype=pl.String)
    values = texts.str.strip_prefix("<").cast(pl.Float64, strict=False).to_numpy()
    return np.where(texts.str.starts_with("<").to_numpy(), values - np.abs(values) / 2, values)


def amount_matrix(answers: Mapping[int, Answer], analytes: int) -> Floats:
    """The ``amount_values`` of some answers, of shape (n_answers, n_analytes)."""
    texts = [text for answer in answers.values() for text in answer.amounts or [""] * analytes]
    return amount_values(texts).reshape(len(answers), analytes)


def by_analyte(given: Any, settings: Settings) -> dict[int, Any]:
    """Values by their analytes' positions: from a mapping by name, or from one value where there is one analyte.

    A name may leave out the unit, unless two analytes would then share it.
    """
    analytes, short = settings.amounts, list(map(short_name, settings.amounts, settings.units, strict=True))
    if not analytes:
        raise InputError("This project has no amounts: its reference had none.")
    if not isinstance(given, Mapping) and analytes[1:]:
        raise InputError(
            f"Say which of {listing(analytes)} is meant by {given}, as in {short[0] or analytes[0]}={given}."
        )
    if not isinstance(given, Mapping):
        return {0: given}
    keys = list(map(name_key, short))
    columns = {key: column for column, key in enumerate(keys) if keys.count(key) == 1}
    columns |= {name_key(name): column for column, name in enumerate(analytes)}
    if unknown := [name for name in given if name_key(name) not in columns]:
        raise InputError(f"There is no amount {unknown[0]!r}. The project has {listing(analytes)}.")
    return {columns[name_key(name)]: value for name, value in given.items()}


def read_amount(amount: Any, analyte: str, unit: str, place: str) -> str:
    """One amount in its stored spelling, from text, a number, NaN or None."""
    cell = "" if amount is None else amount if isinstance(amount, str) else f"{amount:.14e}"
    return read_amounts(pl.Series([cell.strip()]), analyte, unit, lambda _: place)[0]


def error_targets(settings: Settings, given: Any) -> tuple[float | None, ...]:
    """The target error of each analyte, with those changed that are ``given``. None or a blank is no target."""
    targets = list(settings.target_error)
    for column, error in by_analyte(dict.fromkeys(settings.amounts) if given is None else given, settings).items():
        text = read_amount(error, settings.amounts[column], settings.units[column], "The target error")
        targets[column] = float(text.lstrip("<")) if text and text[0] != ">" else None
        if text and (targets[column] or 0) <= 0:
            raise InputError(f"The target error must be a number above 0, not {error}.")
    return tuple(targets)


def _parts(cell: str, analyte: str, unit: str, place: str) -> tuple[str, str]:
    """The sign of a limit, and the number as it was written."""
    if label_key(cell) in BLANKS:
        return "", ""
    found = _AMOUNT.fullmatch(re.sub("[−–]", "-", normalize("NFKC", cell)).strip())
    if not found or re.match(r"[^\w%‰°]|[\d_]", written := found[3]):
        raise _no_amount(cell, analyte, place)
    if written and not same_unit(written, unit):
        cause = f"is in {unit}" if unit else "has no unit in the reference to compare that with"
        raise InputError(
            f"{place}: {cell!r} is in {written}, but {analyte!r} {cause}. Give it in the reference's unit."
        )
    number = re.sub("[ '’]", "", found[2])
    if grouped := _GROUPED.fullmatch(number):
        number = number.replace(grouped[1], "")
    return _SIGNS[found[1] and found[1][0]], number


def _no_amount(cell: str, analyte: str, place: str) -> InputError:
    return InputError(
        f"{place}: {cell!r} is not an amount for {analyte!r}. Give a number, a limit such as <0.5, or nothing."
    )
