"""A user's table, turned into rows that a project can hold."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project.labelling.matching import one_spelling
from driftnose.project.storage.records import Rows, Settings, Unreadable
from driftnose.readers import Table, name_key, read_recordings, read_table
from driftnose.readers.columns.names import feature_names
from driftnose.readers.columns.roles import find_id

Source = Table | str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Intake:
    """The usable rows of a table. ``place`` says where in the file one of them stands."""

    rows: Rows
    source: str
    sha256: str
    remarks: tuple[str, ...]
    place: Callable[[int], str]

    @property
    def stem(self) -> str:
        """The file's name without its extension."""
        name = PurePath(self.source)
        return name.stem if name.suffix[1:].isalpha() else name.name


def as_table(source: Source, *, folder_labels: bool = False) -> Table:
    """Open a path with the default options. A table is passed through."""
    return source if isinstance(source, Table) else read_table(source, folder_labels=folder_labels)


def read_measurements(source: Source, settings: Settings, sheet: str | None = None, **options: Any) -> Table:
    """Open later measurements, with the options of ``read_table``.

    A lone CSV is a recording if its columns are the sensors that the project's features were computed from.
    """
    if isinstance(source, Table):
        return source
    table = read_table(source, sheet=sheet, **options)
    if not table.find(settings.features[0]) and not set(feature_names(table.columns)).isdisjoint(settings.features):
        return read_recordings(source, **options)
    return table


def take_reference(table: Table, settings: Settings, notes: Sequence[str]) -> Intake:
    """The reference's rows, with one spelling for each class. Rows without a label are left out."""
    intake = _take(table, settings.features, settings.id, settings.label, notes, labelled=True)
    spellings = one_spelling(intake.rows.labels)
    if len(set(spellings.values())) < 2:
        raise InputError(
            f"Column {settings.label!r} of {table.name} holds only one class, and at least two are needed."
        )
    merged = [f"{cell!r} as {label!r}" for cell, label in spellings.items() if cell != label]
    return replace(
        intake,
        rows=replace(intake.rows, labels=intake.rows.labels.replace_strict(spellings)),
        remarks=intake.remarks + (f"Read the label {listing(merged)}.",) * bool(merged),
    )


def take_batch(
    table: Table,
    settings: Settings,
    id: str | None = None,
    label: str | None = None,
    *,
    labels: bool,
    distinct: bool = True,
) -> Intake:
    """A later table's rows, with the features in the reference's order. Its other columns are notes.

    ``id`` and ``label`` name those columns where they differ from the reference's. Ids must be ``distinct`` in rows
    that will be stored.
    """
    features = [table.find(name) or name for name in settings.features]
    known = {name_key(column.name) for column in settings.columns} | {"folder"}
    id = table.column(id) if id else settings.id and table.find(settings.id)
    id = id or find_id(table, [column for column in table.columns if name_key(column) not in known])
    label = table.column(label) if label else table.find(settings.label) or table.find("label")
    label = None if label in features or label == id else label
    used = {*features, id, label}
    notes = [column for column in table.columns if column not in used]
    intake = _take(table, features, id, label if labels else None, notes, distinct=distinct)
    remarks = list(intake.remarks)
    if settings.id and not id:
        remarks.append(f"{table.name} has no column {settings.id!r}, so its rows go by their numbers, from 1.")
    elif id and name_key(id) != name_key(settings.id or ""):
        remarks.append(f"Its rows go by the column {id!r}.")
    if extra := [note for note in notes if name_key(note) not in known]:
        remarks.append(f"Not in the reference, so taken as notes: {listing(extra)}.")
    return replace(intake, remarks=tuple(remarks))


def _take(
    table: Table,
    features: Sequence[str],
    id: str | None,
    label: str | None,
    notes: Sequence[str],
    *,
    labelled: bool = False,
    distinct: bool = True,
) -> Intake:
    with ThreadPoolExecutor(1) as pool:  # hashing a large file takes about as long as parsing it
        sha256 = pool.submit(lambda: table.sha256)
        cells = table.extract(features, text=[id, label, *notes])
    X, good = cells.X, cells.good.copy()
    if not len(X):
        raise InputError(f"{table.name} has no rows.")
    ids = cells.text[id] if id else pl.int_range(1, len(X) + 1, eager=True).cast(pl.String)
    labels = cells.text[label] if label else pl.repeat("", len(X), eager=True)
    causes = {fault.row: str(fault) for fault in reversed(cells.faults)}
    missing = {"id": (ids == "").to_numpy()} if distinct else {}
    if labelled and (labels == "").all():
        hint = (
            "Put the recordings of each class in a subfolder." if table.path.is_dir() else "Name another with --label."
        )
        raise InputError(f"A reference needs labels, and the column {label!r} of {table.name} is empty. {hint}")
    if labelled:
        missing["label"] = labels.is_in([cell for cell, name in one_spelling(labels).items() if not name]).to_numpy()
    for what, absent in missing.items():
        causes |= {row: f"{cells.place(row)} has no {what}." for row in np.flatnonzero(absent & good).tolist()}
        good &= ~absent
    if not good.any():
        raise InputError(f"No row of {table.name} can be used. The first: {causes[0]}")
    unreadable = tuple(Unreadable(row, ids[row], causes[row]) for row in np.flatnonzero(~good).tolist())
    kept, text = np.flatnonzero(good), pl.DataFrame([cells.text[note] for note in notes])
    if unreadable:
        X, ids, labels, text = X[kept], ids[kept], labels[kept], text[kept] if notes else text
    if id and distinct and ids.n_unique() < len(ids):
        repeated = ids.filter(ids.is_duplicated())[0]
        first, second = (cells.place(kept[row]) for row in (ids == repeated).arg_true()[:2])
        raise InputError(
            f"{second}: the id {repeated!r} was already used ({first}). Each row needs its own: "
            "number the repeated measurements of a sample, or name another column with --id."
        )
    X.flags.writeable = False
    rows = Rows(X, ids, labels, text, unreadable)
    return Intake(rows, table.name, sha256.result(), tuple(cells.remarks), lambda row: cells.place(kept[row]))
