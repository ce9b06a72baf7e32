"""Choosing the reader for a file."""

from io import BytesIO, TextIOWrapper
from pathlib import Path

from driftnose.errors import InputError
from driftnose.readers.recordings.folder import Progress, RecordingsTable
from driftnose.readers.tables.dat import DatTable, is_dat
from driftnose.readers.tables.delimited import DelimitedTable
from driftnose.readers.tables.frames import parquet_table
from driftnose.readers.tables.table import Table
from driftnose.writing.files import StrPath

_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz", ".json", ".mat", ".pdf", ".docx", ".db")


def read_table(
    path: StrPath,
    *,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    folder_labels: bool = False,
    progress: Progress = iter,
) -> Table:
    """Open a CSV, TSV, xlsx, Parquet or UCI ``.dat`` file, a recording, or a folder of recordings.

    Parameters
    ----------
    path : path
        Its ending gives the format. A file with an unknown ending is read as CSV. A single CSV is a table;
        `read_recordings` takes it as a time series.
    encoding : str, optional
        Of a CSV that is not UTF-8, such as ``"gb18030"``.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only if every reading could have either, as ``1,234`` can.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    folder_labels : bool
        Put a recording's subfolder in the column ``label``. Otherwise it is in the column ``folder``.
    progress : callable
        Wraps the list of recordings while they are read, as ``rich.progress.track`` does.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "march.csv"
    >>> _ = path.write_text("Sample;NO2;CO\\n007;1,5;20\\n008;;21\\n", encoding="utf-8")
    >>> rows = read_table(path).extract(["co", "no2"], text=["sample"])
    >>> rows.X[rows.good].tolist(), rows.text["sample"].to_list()
    ([[20.0, 1.5]], ['007', '008'])
    >>> print(*rows.faults)
    march.csv, line 3: 'NO2' is empty.
    """
    path, suffix = _checked(path, encoding, decimal), Path(path).suffix.lower()
    if path.is_dir() or suffix in (".nos", ".bmerawdata"):
        return RecordingsTable(path, decimal=decimal, encoding=encoding, folder_labels=folder_labels, progress=progress)
    if suffix in (".xlsx", ".xlsm"):
        from driftnose.readers.tables.workbook import WorkbookTable

        return WorkbookTable(path, decimal, sheet)
    if suffix in (".parquet", ".pq"):
        return parquet_table(path, decimal)
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path.name} is in a format that cannot be read. Use .csv, .tsv, .xlsx, .parquet or .dat.")
    if suffix == ".dat" and is_dat(path):
        return DatTable(path)
    return DelimitedTable(path, decimal, encoding)


def read_recordings(
    path: StrPath,
    *,
    encoding: str | None = None,
    decimal: str | None = None,
    folder_labels: bool = False,
    progress: Progress = iter,
) -> RecordingsTable:
    """Like `read_table`, except that a single CSV is one time series, and so one row."""
    path = _checked(path, encoding, decimal)
    return RecordingsTable(path, decimal=decimal, encoding=encoding, folder_labels=folder_labels, progress=progress)


def _checked(path: StrPath, encoding: str | None, decimal: str | None) -> Path:
    path = Path(path)
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file." if path.exists() else f"There is no file or folder {path}.")
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    try:
        TextIOWrapper(BytesIO(), encoding or "utf-8")
    except LookupError as error:
        raise InputError(f"There is no encoding {encoding!r}. Usual ones are gb18030, cp1252 and utf-16.") from error
    return path
