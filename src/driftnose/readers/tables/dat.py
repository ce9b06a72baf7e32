"""The text form of the UCI gas sensor drift data: ``gas 1:value 2:value …`` or ``gas;ppm 1:value …``."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import median_high

import numpy as np
import polars as pl

from driftnose.arrays import Floats, Ints
from driftnose.errors import InputError
from driftnose.readers.columns.names import feature_names
from driftnose.readers.limits import check_shape, check_size
from driftnose.readers.options import ReadingOptions
from driftnose.readers.tables.frames import FrameTable

UCI_FEATURES = feature_names(f"s{sensor}" for sensor in range(1, 17))


@dataclass(frozen=True)
class Dat:
    """The rows of a ``.dat`` file.

    Attributes
    ----------
    X : float64 array of shape (rows, features)
    gas : integer array of shape (rows,)
        The gas codes, as in the file.
    ppm : float64 array of shape (rows,)
        Concentrations, NaN where a line has none.
    features : tuple of str
        ``UCI_FEATURES`` if there are 128, and otherwise ``f1``, ``f2``, …
    """

    X: Floats
    gas: Ints
    ppm: Floats
    features: tuple[str, ...]


def read_dat(source: str | PathLike[str] | bytes, name: str = "The data") -> Dat:
    """Read a whole ``.dat`` file, from its path or its content. ``name`` stands for the content in messages.

    Examples
    --------
    >>> dat = read_dat(b"1;10.0 1:0.5 2:-3\\n4 1:0.25 2:8\\n")
    >>> dat.X.tolist(), dat.gas.tolist(), dat.ppm.tolist()
    ([[0.5, -3.0], [0.25, 8.0]], [1, 4], [10.0, nan])
    """
    if not isinstance(source, bytes):
        path = Path(source)
        check_size(path, whole=True)
        source, name = path.read_bytes(), path.name
    filled = {number: line for number, line in enumerate(_lines(source), 1) if line.strip()}
    if not filled:
        raise InputError(f"{name} is empty.")
    width = _width(filled.values())
    check_shape(name, len(filled), width)
    try:
        return _parse(list(filled.values()), width)
    except ValueError:
        number = next(number for number, line in filled.items() if not _is_row(line, width))
        raise InputError(
            f"{name}, line {number}: expected a gas code and the readings 1:value to {width or 'N'}:value."
        ) from None


class DatTable(FrameTable):
    """A ``.dat`` file as the columns ``gas``, ``ppm`` (if it has any) and the features. A bad line is a fault."""

    _row_word = "line"

    def __init__(self, path: Path) -> None:
        check_size(path, whole=True)
        lines = _lines(path.read_bytes())
        width = _width(lines)
        check_shape(path.name, len(lines), width)
        try:
            dat = _parse(lines, width)
            frame = pl.DataFrame({"gas": dat.gas, "ppm": dat.ppm, **dict(zip(dat.features, dat.X.T, strict=True))})
        except ValueError:
            schema = dict.fromkeys(("gas", "ppm", *_names(width)), pl.String)
            frame = pl.DataFrame([_cells(line, width) for line in lines], schema, orient="row")
        has_ppm = frame["ppm"].cast(pl.Float64, strict=False).is_finite().any()
        super().__init__(path, frame if has_ppm else frame.drop("ppm"), ReadingOptions(decimal="."))


def is_dat(path: Path) -> bool:
    """Whether a file is in this form. Many instruments give the same ending to ordinary tables."""
    with path.open("rb") as file:
        return re.search(rb"\s1:\S*\s+2:", file.read(4096)) is not None


def _lines(content: bytes) -> list[str]:
    return content.decode("utf-8-sig", "replace").rstrip().splitlines()


def _width(lines: Iterable[str]) -> int:
    return median_high(line.count(":") for line in lines if line.strip())


def _names(width: int) -> tuple[str, ...]:
    return UCI_FEATURES if width == len(UCI_FEATURES) else tuple(f"f{number}" for number in range(1, width + 1))


def _cells(line: str, width: int) -> list[str]:
    head, *pairs = line.split() or [""]
    readings = dict(pair.partition(":")[::2] for pair in pairs)
    if len(readings) < len(pairs):  # two rows that have run together
        readings = {"1": " ".join(pairs)}
    return [*head.partition(";")[::2], *(readings.get(str(number), "") for number in range(1, width + 1))]


def _parse(lines: list[str], width: int) -> Dat:
    heads, bodies = zip(*(line.split(None, 1) for line in lines), strict=True)
    if not all(body.strip(": ") for body in bodies):
        raise ValueError("a line has no readings")
    pairs = np.loadtxt((body.replace(":", " ") for body in bodies), ndmin=2, comments=None)
    if pairs.shape[1] != 2 * width or (pairs[:, ::2] != np.arange(1, width + 1)).any() or not width:
        raise ValueError("the readings are not numbered in order")
    X = np.ascontiguousarray(pairs[:, 1::2])
    if not np.isfinite(X).all():
        raise ValueError("a reading is not finite")
    gas, _, ppm = zip(*(head.partition(";") for head in heads), strict=True)
    concentrations = np.array([float(text or "nan") for text in ppm])
    return Dat(X, np.array([int(code) for code in gas]), concentrations, _names(width))


def _is_row(line: str, width: int) -> bool:
    try:
        _parse([line], width)
    except ValueError:
        return False
    return True
