"""Later measurements, read as the reference was."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import polars as pl

from driftnose.arrays import Floats
from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project.intake.hints import unused_columns
from driftnose.project.intake.rows import Intake, Layout, take_rows
from driftnose.project.labelling.amounts import same_unit, unit_of
from driftnose.project.labelling.predicted import predicted_columns
from driftnose.project.storage.records import Settings
from driftnose.readers import Acquisition, ReadingOptions, Table, name_key, read_table
from driftnose.readers.acquisition import ACQUISITION
from driftnose.readers.roles import find_id

Source = Table | str | PathLike[str] | pl.DataFrame | Mapping[str, Any] | Floats  # or a frame of pandas


def as_table(source: Source, *, folder_labels: bool = False) -> Table:
    """Open a path or a frame with the default options. A table is passed through."""
    return read_table(source, folder_labels=folder_labels)


def read_measurements(source: Source, settings: Settings, options: ReadingOptions | None = None, **more: Any) -> Table:
    """Open later measurements, with the arguments of ``read_table``.

    What was measured in another way than the reference is converted where that is exact, and otherwise refused.
    """
    return read_table(source, options, like=settings.acquisition, **more)


def take_batch(
    table: Table,
    settings: Settings,
    id: str | None = None,
    label: str | None = None,
    *,
    labels: bool,
    distinct: bool = True,
    group: str | None = None,
    classes: tuple[str, ...] = (),
) -> Intake:
    """A later table's rows, with the features in the reference's order. Its other columns are notes.

    ``id``, ``label`` and ``group`` name those columns where they differ from the reference's. Labels and amounts are
    read if ``labels`` is true. Ids must be ``distinct`` in rows that will be stored. The intake has a hint if an
    unused column names the ``classes``.
    """
    features = [table.find(name) or name for name in settings.features]
    id, group = naming_columns(table, settings, id, group)
    if label and not settings.label:
        raise InputError(f"The project has amounts and no classes, so it cannot take the labels in {label!r}.")
    label = table.column(label) if label else settings.label and (table.find(settings.label) or table.find("label"))
    label = None if label in (*features, id) else label
    amounts = {name: (table.find(name), unit) for name, unit in zip(settings.amounts, settings.units, strict=True)}
    answers, predicted = {label, *(column for column, _ in amounts.values())}, predicted_columns(table, settings)
    notes = [
        column for column in table.columns if column not in {*features, id, group, *answers, *predicted, ACQUISITION}
    ]
    layout = Layout(features, id, None, notes, group, settings.group_from)
    if labels:
        amounts = {name: (None if column in predicted else column, unit) for name, (column, unit) in amounts.items()}
        layout = replace(layout, label=None if label in predicted else label, amounts=amounts)
        _check_units(table, layout)
    intake, remarks = take_rows(table, layout, distinct=distinct), []
    if labels and (ignored := [column for column in predicted if column in answers]):
        remarks.append(
            f"{listing(map(repr, ignored))} holds the model's own predictions, which are not answers. "
            "Give what the laboratory found with tell."
        )
    if settings.acquisition == Acquisition(settings.features, version=1) and (own := table.acquisition(())).interval:
        remarks.append(
            f"It has a reading every {own.interval:.3g} s. The project is from before such settings were kept, so a "
            "change would look like drift. To have them checked, replace the reference with its own recordings."
        )
    if settings.id and not id:
        remarks.append(f"{table.name} has no ids in a column {settings.id!r}, so its rows go by their numbers, from 1.")
    elif id and name_key(id) != name_key(settings.id or ""):
        remarks.append(f"Its rows go by the column {id!r}.")
    if settings.group and not group:
        remarks.append(f"{table.name} has no column {settings.group!r}, so each row counts as a sample.")
    if extra := _unknown(notes, settings):
        remarks.append(f"Not in the reference, so taken as notes: {listing(extra)}.")
    absent = [name for name, (column, _) in layout.amounts.items() if not column and name not in predicted]
    if absent and (others := [note for note in extra if unit_of(note)]):
        remarks.append(f"To count the amounts in {others[0]!r} as answers, head them {absent[0]!r} and add it again.")
    hints = unused_columns(table, intake.rows, extra, classes if labels and not predicted else ()) if distinct else ()
    return replace(intake.remarking(*remarks), hints=hints)


def naming_columns(
    table: Table, settings: Settings, id: str | None = None, group: str | None = None
) -> tuple[str | None, str | None]:
    """A later table's columns of ids and of samples' names: those given, the reference's, or else its format's own."""
    declined = settings.group_from or any(c.name == table.group and c.role == "note" for c in settings.columns)
    group = table.column(group) if group else settings.group and table.find(settings.group)
    group = group or (None if declined else table.group)
    id = table.column(id) if id else settings.id and table.find(settings.id)
    id = id or find_id(table, _unknown(table.columns, settings))
    return None if id == group else id, group


def _unknown(columns: Sequence[str], settings: Settings) -> list[str]:
    """The columns that the reference did not have."""
    known = {name_key(column.name) for column in settings.columns} | {"folder"}
    return [column for column in columns if name_key(column) not in known]


def _check_units(table: Table, layout: Layout) -> None:
    for column, unit in layout.amounts.values():
        if column and unit and not same_unit(stated := table.units.get(column, unit), unit):
            raise InputError(f"{table.name} has {column!r} in {stated}, and the reference in {unit}. Convert it first.")
