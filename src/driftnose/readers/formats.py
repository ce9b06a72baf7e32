"""Choosing the reader for a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from driftnose.errors import InputError
from driftnose.readers.acquisition import Acquisition
from driftnose.readers.columns.names import curve_sensors, name_key
from driftnose.readers.columns.units import split_unit
from driftnose.readers.options import NO_OPTIONS, ReadingOptions
from driftnose.readers.recordings.folder import Progress, RecordingsTable
from driftnose.readers.recordings.logs import Log
from driftnose.readers.recordings.series import sensor_lines
from driftnose.readers.tables.blocks import BlockTable
from driftnose.readers.tables.dat import DatTable, is_dat
from driftnose.readers.tables.delimited import DelimitedTable
from driftnose.readers.tables.frames import frame_table, parquet_table
from driftnose.readers.tables.table import Table
from driftnose.writing.files import StrPath


def _workbook(path: Path, options: ReadingOptions, wanted: Sequence[str]) -> BlockTable:
    from driftnose.readers.tables.workbook import WorkbookTable

    return WorkbookTable(path, options, wanted)


_TABLES: dict[str, Callable[[Path, ReadingOptions, Sequence[str]], BlockTable]] = {
    **dict.fromkeys((".xlsx", ".xlsm"), _workbook),
    **dict.fromkeys((".parquet", ".pq"), lambda path, options, _: parquet_table(path, options)),
    ".dat": lambda path, options, _: DatTable(path) if is_dat(path) else DelimitedTable(path, options),
}
_RECORDINGS = (".nos", ".bmerawdata")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz", ".json", ".mat", ".pdf", ".docx", ".db")


def read_table(
    source: Any,
    options: ReadingOptions | None = None,
    *,
    like: Acquisition | None = None,
    wanted: Sequence[str] = (),
    folder_labels: bool = False,
    root: Path | None = None,
    progress: Progress = iter,
    **named: str | None,
) -> Table:
    """Open a CSV, TSV, xlsx, Parquet or UCI ``.dat`` file, a recording, a folder of recordings, or a data frame.

    Parameters
    ----------
    source : path, Table, data frame, mapping of columns, or array
        A path's ending gives the format, and a file with an unknown ending is read as CSV. A single CSV is a table,
        unless it is a log of heater steps or has the sensors of ``like``. `read_recordings` takes it as a time series.
        An array has the features of ``like``.
    options : ReadingOptions, optional
        Each can also be given by its name, such as ``encoding="gb18030"``.
    like : Acquisition, optional
        How the reference was measured. What differs is converted where that is exact, and otherwise refused.
    wanted : column names
        Of a workbook's sheets, the one with most of these is read. By default they are the features of ``like``.
    folder_labels : bool
        Put a recording's subfolder in the column ``label``. Otherwise it is in the column ``folder``.
    root : path, optional
        The id of a single recording is its path from this folder. By default it has one folder's name in it.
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
    options, features = replace(options or NO_OPTIONS, **named), like.features if like else ()
    if isinstance(source, Table):
        return source.like(like) if like else source
    if isinstance(source, str | PathLike):
        path, suffix = _existing(source), Path(source).suffix.lower()
        if path.is_dir() or suffix in _RECORDINGS:
            return RecordingsTable(path, options, like, folder_labels, progress, root)
        if suffix in _OTHER_FORMATS:
            raise InputError(
                f"{path.name} is in a format that cannot be read. Use .csv, .tsv, .xlsx, .parquet or .dat."
            )
        if like and suffix not in _TABLES and _has_sensor_lines(path, options, like):
            return RecordingsTable(path, options, like, folder_labels, progress, root)
        table = (
            _TABLES[suffix](path, options, wanted or features) if suffix in _TABLES else DelimitedTable(path, options)
        )
    else:
        table = frame_table(source, options, features)
    if not _has_any(table.columns, features) and (log := Log.of(table)):
        return RecordingsTable(log, options, like, folder_labels, progress, root or (table.path and table.path.parent))
    if isinstance(table, DelimitedTable):
        if not _has_any(table.columns, features) and _has_any(table.columns, curve_sensors(features)):
            return RecordingsTable(table.path, options, like, folder_labels, progress, root)
        table.check_length()
    return table.like(like) if like else table


def read_recordings(
    path: StrPath,
    options: ReadingOptions | None = None,
    *,
    like: Acquisition | None = None,
    folder_labels: bool = False,
    root: Path | None = None,
    progress: Progress = iter,
    **named: str | None,
) -> RecordingsTable:
    """Like `read_table`, except that a single CSV is one time series, and so one row."""
    return RecordingsTable(
        _existing(path), replace(options or NO_OPTIONS, **named), like, folder_labels, progress, root
    )


def _existing(source: StrPath) -> Path:
    path = Path(source)
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file." if path.exists() else f"There is no file or folder {path}.")
    return path


def _has_any(columns: Sequence[str], names: Sequence[str]) -> bool:
    keys = {name_key(split_unit(name)[0]) for name in names}
    return bool(keys) and any(name_key(split_unit(column)[0]) in keys for column in columns)


def _has_sensor_lines(path: Path, options: ReadingOptions, like: Acquisition) -> bool:
    """A reference knows the version of its features only if they came from recordings."""
    sensors = [*(curve_sensors(like.features) or like.features), *(name.rpartition("_")[0] for name in like.features)]
    return like.version == 2 and _has_any([*sensor_lines(path, options)], sensors)
