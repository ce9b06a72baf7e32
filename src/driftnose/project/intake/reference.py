"""A reference on its way into a new project, or into the place of a wrong one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from driftnose.checks import check_count, check_fraction
from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.methods import make_method
from driftnose.project.intake.hints import amounts_as_labels
from driftnose.project.intake.measurements import Source, as_table
from driftnose.project.intake.rows import Intake, Layout, check_any_left, take_rows
from driftnose.project.labelling.amounts import amount_values, unit_of
from driftnose.project.labelling.matching import one_spelling
from driftnose.project.storage import cache, database
from driftnose.project.storage.records import Settings
from driftnose.project.storage.store import REFERENCE, Store
from driftnose.readers import Roles, Table, assign_roles
from driftnose.readers.acquisition import ACQUISITION
from driftnose.recalibration import TARGET_ACCURACY
from driftnose.recalibration.analytes import Analytes


@dataclass(frozen=True)
class Choices:
    """What a user says of a reference: the arguments of ``Project.create``."""

    label: str | None = None
    id: str | None = None
    features: Sequence[str] = ()
    notes: Sequence[str] = ()
    group: str | None = None
    group_from: str | None = None
    amounts: Sequence[str] = ()
    ambient: Sequence[str] = ()
    method: str = "default"
    seed: int = 0
    target_accuracy: float = TARGET_ACCURACY
    target_error: float | Mapping[str, float] | None = None


def create(path: Path, reference: Source, choices: Choices) -> None:
    """Write a new project. All is checked before the file is touched."""
    database.check_vacant(path)
    settings, intake = take_reference(reference, choices)
    with database.creation(path) as db:
        store = Store(db)
        store.write_settings(settings)
        store.add_rows(store.new_batch("reference"), intake.rows, intake.source, intake.sha256, intake.remarks)


def replace_reference(store: Store, settings: Settings, intake: Intake) -> None:
    """Put another reference in the place of the present one. Batches stay, so it must fit those that there are."""
    old = store.settings()
    if batches := store.batches()[1:]:
        differences = settings.acquisition.differences(old.acquisition)
        units = settings.acquisition.units
        if settings.features != old.features or any(
            units.get(n, unit) != unit for n, unit in old.acquisition.units.items()
        ):
            differences.append("it has other features, or has them in another order or unit")
        if (bool(settings.label), settings.amounts, settings.units) != (bool(old.label), old.amounts, old.units):
            differences.append("it has other kinds of answers")
        if differences or len({settings.acquisition.version, old.acquisition.version} - {None}) > 1:
            raise InputError(
                f"{intake.source} does not fit {listing(batch.name for batch in batches)}: "
                f"{'; '.join(differences) or 'its features are defined in another way'}. "
                "Remove the batches first, or start a new project."
            )
    if not store.batches(removed=True)[1:]:
        store.forget_classes()
    store.remove_input(REFERENCE, store.inputs(REFERENCE)[-1], {})
    store.write_settings(settings)
    store.add_rows(REFERENCE, intake.rows, intake.source, intake.sha256, intake.remarks)


def take_reference(source: Source, choices: Choices) -> tuple[Settings, Intake]:
    """A project's settings, and the reference's rows with one spelling for each class."""
    make_method(choices.method)
    seed = check_count(choices.seed, "The seed")
    target_accuracy = check_fraction(choices.target_accuracy, "The target accuracy")
    table = as_table(source, folder_labels=True)
    roles = _roles(table, choices)
    features, units = (*roles.features, *roles.ambient), tuple(_unit(table, name) for name in roles.amounts)
    amounts = {name: (name, unit) for name, unit in zip(roles.amounts, units, strict=True)}
    notes = [name for name in roles.notes if name != ACQUISITION]
    intake = take_rows(table, Layout(features, roles.id, roles.label, notes, roles.group, choices.group_from, amounts))
    if choices.group_from and intake.rows.groups is None:
        cause = f"{choices.group_from} matches no id of {table.name}, whose ids are like {intake.rows.ids[0]!r}."
        raise InputError(cause, Remedy("group_from", "Put brackets around the part of an id that names the sample"))
    if roles.label:
        intake = _with_classes(intake, roles, table)
    settings = Settings(
        features=features,
        label=roles.label,
        id=roles.id,
        columns=roles.columns,
        method=choices.method,
        seed=seed,
        target_accuracy=target_accuracy,
        version=cache.program_version(),
        acquisition=table.acquisition(features),
        group=roles.group,
        group_from=choices.group_from,
        amounts=roles.amounts,
        units=units,
        target_error=_target_errors(table, roles.amounts, choices.target_error),
        ambient=roles.ambient,
    )
    if roles.amounts:
        values = {name: amount_values(texts) for name, texts in zip(amounts, intake.rows.amount_texts, strict=True)}
        _, matrix = Analytes.of_reference(values, len(intake.rows.X))
        intake = replace(intake, rows=replace(intake.rows, amounts=matrix))
    return settings, intake


def _roles(table: Table, choices: Choices) -> Roles:
    if choices.group and choices.group_from:
        raise InputError("Samples are named either by a column or by a part of the id, not both.")
    try:
        re.compile(choices.group_from or "")
    except re.PatternError as error:
        raise InputError(f"{choices.group_from} is not a regular expression: {error}.") from error
    roles = assign_roles(
        table,
        label=choices.label,
        id=None if choices.id == choices.group else choices.id,
        features=choices.features,
        notes=choices.notes,
        group=choices.group,
        amounts=[choices.amounts] if isinstance(choices.amounts, str) else choices.amounts,
        ambient=[choices.ambient] if isinstance(choices.ambient, str) else choices.ambient,
    )
    if choices.group_from and roles.group:
        return _roles(table, replace(choices, notes=[*choices.notes, roles.group]))
    if choices.group_from and not roles.id:
        cause = f"{table.name} has no column of ids to find the samples' names in."
        raise InputError(cause, Remedy("id", "Name it", roles.notes))
    if not roles.label and not roles.amounts:
        numeric = tuple(column.name for column in roles.columns if column.role == "note" and column.doubtful)
        raise InputError(
            f"No column of {table.name} is named like a label. It has {listing(table.columns, 10)}.",
            Remedy("label", "Name the one that holds the labels", tuple(n for n in roles.notes if n not in numeric)),
            Remedy("amounts", "To estimate how much, name the amounts", numeric),
        )
    return roles


def _unit(table: Table, column: str) -> str:
    in_cells = map(unit_of, table.sample[column].drop_nulls().head(50))
    return table.units.get(column) or unit_of(column) or next(filter(None, in_cells), "")


def _target_errors(
    table: Table, analytes: tuple[str, ...], target: float | Mapping[str, float] | None
) -> tuple[float | None, ...]:
    if target is None:
        return (None,) * len(analytes)
    if not analytes:
        raise InputError("A target error is for amounts, and there are none.", Remedy("amounts", "Name their column"))
    named = (
        {table.find(name) or name: error for name, error in target.items()} if isinstance(target, Mapping) else target
    )
    return tuple(None if np.isnan(error) else error for error in Analytes(analytes, False).targets(named).tolist())


def _with_classes(intake: Intake, roles: Roles, table: Table) -> Intake:
    """Rows whose sample has no label are left out."""
    column, cells = roles.label or "", intake.rows.labels
    if (cells == "").all():
        cause = f"A reference needs labels, and the column {column!r} of {table.name} is empty."
        if table.computed:
            raise InputError(f"{cause} Put the recordings of each class in a subfolder.")
        raise InputError(cause, Remedy("label", "Name another", roles.notes))
    try:
        spellings = one_spelling(cells)
    except InputError as error:
        hint = amounts_as_labels(column, cells.unique().to_list())
        raise (InputError(f"{error.cause} {hint.cause}", hint.remedy) if hint else error) from None
    if len(set(spellings.values()) - {""}) < 2:
        raise InputError(f"Column {column!r} of {table.name} holds only one class, and at least two are needed.")
    labels = _shared_by_samples(intake, cells.replace_strict(spellings), roles.group)
    if merged := [f"{cell!r} as {label!r}" for cell, label in spellings.items() if label and cell != label]:
        intake = intake.remarking(f"Read the label {listing(merged)}.")
    labelled = replace(intake, rows=replace(intake.rows, labels=labels))
    labelled = labelled.without((labels == "").to_numpy(), lambda row: f"{intake.place(row)} has no label.")
    check_any_left(labelled)
    return labelled


def _shared_by_samples(intake: Intake, labels: pl.Series, column: str | None) -> pl.Series:
    """A label that is written once holds for all rows of its sample."""
    if (groups := intake.rows.groups) is None:
        return labels
    first = pl.col("label").filter(pl.col("label") != "").first().over("group").fill_null("")
    shared = pl.DataFrame({"label": labels, "group": groups}).select(first).to_series()
    if (differing := (labels != "") & (labels != shared)).any():
        row = differing.arg_true()[0]
        remedies = (
            [Remedy("notes", "If that column does not name samples, make it a note", (column,))] if column else []
        )
        raise InputError(
            f"{intake.place(row)}: the sample {groups[row]!r} is {labels[row]!r} here, but {shared[row]!r} further up. "
            "All rows of a sample share one label.",
            *remedies,
        )
    return shared
