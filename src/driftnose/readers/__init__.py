"""Users' files to tables.

``table = read_table(path)`` opens a CSV, TSV, xlsx, Parquet or UCI ``.dat`` file, a recording, or a folder of them.
A `Table` has ``name``, ``sha256``, ``columns`` and ``remarks``; ``find(name)`` and ``column(name)`` look a column up
by `name_key`, whatever its case or spacing. Opening a CSV reads only its top. `read_recordings` takes a single CSV as
a time series.

``roles = assign_roles(table, label=…, id=…, features=…, notes=…)`` says which columns are ``roles.features``,
``roles.id``, ``roles.label`` and ``roles.notes``. ``roles.columns`` has the reason for each.

``rows = table.extract(features, text=[id, label])`` reads the rows in one pass. `TableRows` has ``X`` (float64),
``text`` (as typed), ``place(row)`` for messages, ``remarks`` to show, and ``faults``: the rows that have an
empty or unreadable reading. Those rows stay in ``X`` with NaN, and ``good`` masks them.

``table.acquisition(features)`` says how they were measured. Later files that are read ``like`` it are converted to it
or refused.

``read_dat(path or bytes)`` gives the arrays of a UCI file directly. Tables are written by `driftnose.writing.sheets`.
"""

from driftnose.readers.acquisition import Acquisition
from driftnose.readers.columns.names import curve_sensors, cycle_steps, name_key
from driftnose.readers.formats import read_recordings, read_table
from driftnose.readers.groups import find_group
from driftnose.readers.options import ReadingOptions
from driftnose.readers.recordings.logs import CycleAssembler, is_cycle_log
from driftnose.readers.roles import Column, Roles, assign_roles, column_roles
from driftnose.readers.tables.cells import split_header
from driftnose.readers.tables.dat import UCI_FEATURES, Dat, read_dat
from driftnose.readers.tables.rows import Fault, TableRows
from driftnose.readers.tables.table import Table

__all__ = [
    "UCI_FEATURES",
    "Acquisition",
    "Column",
    "CycleAssembler",
    "Dat",
    "Fault",
    "ReadingOptions",
    "Roles",
    "Table",
    "TableRows",
    "assign_roles",
    "column_roles",
    "curve_sensors",
    "cycle_steps",
    "find_group",
    "is_cycle_log",
    "name_key",
    "read_dat",
    "read_recordings",
    "read_table",
    "split_header",
]
