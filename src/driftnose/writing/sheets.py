"""Tables written for people to open in a spreadsheet, and for scripts to read."""

from collections.abc import Iterable, Mapping
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from driftnose.errors import InputError
from driftnose.writing.files import StrPath, check_output, replacing

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt", ".dat", "")
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_575, 16_384, 32_767
# Where a comma is the decimal mark, a spreadsheet also starts a new cell after a semicolon.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = r"""(['"\s]*[=+\-@＝＋－＠])"""
_SIGN_OR_NUMBER = r"^[+-]((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?$"


def escape(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Other text, ``-5`` too, is unchanged."""
    escaped = text.str.replace_all(_CELL_START + _FORMULA, "${1}'${2}")
    return pl.when(text.str.contains(_SIGN_OR_NUMBER)).then(text).otherwise(escaped)


def unescape(text: pl.Expr) -> pl.Expr:
    """Undo `escape`."""
    return text.str.replace_all(f"{_CELL_START}'{_FORMULA}", "${1}${2}")


def check_sheet(path: StrPath, inputs: Iterable[StrPath | None] = (), *, force: bool = False) -> Path:
    """Refuse now, before the work starts, a path that `write_sheet` would refuse."""
    return check_output(path, inputs, force=force, suffixes=_SUFFIXES)


def write_sheet(
    path: StrPath,
    table: pl.DataFrame | Mapping[str, Any],
    *,
    inputs: Iterable[StrPath | None] = (),
    force: bool = False,
    bom: bool = False,
) -> None:
    """Write a table whole or not at all: as a workbook for ``.xlsx``, with tabs for ``.tsv``, otherwise as CSV.

    Parameters
    ----------
    path : path
        It must pass `driftnose.writing.files.check_output`, with ``inputs`` and ``force``.
    table : polars frame, or mapping from name to column
        Text stays text, and numbers keep their precision (in a workbook, 16 digits). NaN is an empty cell.
    bom : bool
        Excel needs a byte order mark to read a CSV as UTF-8, and to save it so again. It is always written if any
        text is beyond ASCII. Ask for it where such text will be typed in.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "todo.csv"
    >>> write_sheet(path, {"id": ["007", "=1+1"], "confidence": [0.5, 0.75]})
    >>> path.read_text(encoding="utf-8").splitlines()
    ['id,confidence', '007,0.5', "'=1+1,0.75"]
    """
    suffix = Path(path).suffix.lower()
    frame = pl.DataFrame(table).with_columns(cs.float().fill_nan(None), (cs.categorical() | cs.enum()).cast(pl.String))
    with replacing(path, inputs, force=force, suffixes=_SUFFIXES) as draft:
        if suffix == ".xlsx":
            _write_workbook(draft, frame)
        else:
            _write_csv(draft, frame, "\t" if suffix == ".tsv" else ",", bom)


def _write_csv(path: Path, frame: pl.DataFrame, separator: str, bom: bool) -> None:
    names = pl.DataFrame({"name": frame.columns}, {"name": pl.String}).select(escape(pl.col("name"))).to_series()
    texts = [pl.nth(index) for index, dtype in enumerate(frame.dtypes) if dtype == pl.String]
    beyond_ascii = frame.select((text.str.len_bytes() > text.str.len_chars()).any() for text in texts)
    bom = bom or not "".join(names).isascii() or any(column.item() for column in beyond_ascii)
    frame = frame.with_columns(escape(text).replace("", None) for text in texts)
    frame.columns = names.to_list()
    with path.open("wb") as file:
        frame.write_csv(file, separator=separator, include_bom=bom)


def _write_workbook(path: Path, frame: pl.DataFrame) -> None:
    import xlsxwriter

    longest = max((column.str.len_chars().max() or 0 for column in frame.select(cs.string())), default=0)
    if frame.height > _XLSX_ROWS or frame.width > _XLSX_COLUMNS or longest > _XLSX_CHARACTERS:  # type: ignore[operator]
        raise InputError(
            f"A workbook holds {_XLSX_ROWS:,} rows, {_XLSX_COLUMNS:,} columns and {_XLSX_CHARACTERS:,} characters "
            "in a cell, and this table has more. Write it as .csv."
        )
    content = BytesIO()
    try:
        with xlsxwriter.Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
            _fill(book, frame)
    except xlsxwriter.exceptions.FileCreateError as error:  # of its temporary files
        raise OSError(str(error)) from error
    path.write_bytes(content.getvalue())


def _fill(book: Any, frame: pl.DataFrame) -> None:
    sheet = book.add_worksheet()
    as_text, heading = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(frame):
        typed_as_text = column.dtype in (pl.String, pl.Null)  # so that an answer such as 1E5 stays as typed
        width = max(len(str(cell)) for cell in (column.name, *column.head(100)))
        sheet.set_column(index, index, min(max(width + 2, 12), 50), as_text if typed_as_text else None)
    sheet.set_row(0, None, heading)
    for row, cells in enumerate(chain([frame.columns], frame.iter_rows())):
        for index, cell in enumerate(cells):
            if isinstance(cell, int | float):
                sheet.write(row, index, cell)
            elif str(cell).startswith("<r>") and len(str(cell)) > 3:  # write_string would pass this on as markup
                sheet.write_rich_string(row, index, "<", "r>", cell[3:])
            elif cell not in (None, ""):
                sheet.write_string(row, index, str(cell))
