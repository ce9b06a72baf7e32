"""``driftnose add`` and ``driftnose remove``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.intake_text import show_hinted
from driftnose.cli.options import (
    By,
    Decimal,
    Delimiter,
    Encoding,
    FillDown,
    GroupColumn,
    HeaterProfile,
    IdColumn,
    Json,
    LabelColumn,
    NewClasses,
    ProjectFile,
    Sheet,
    counted,
    opened,
)
from driftnose.cli.text import quoted, show, show_json, show_next, show_result


def add(
    path: ProjectFile,
    measurements: Annotated[Path, typer.Argument(help="A table, a recording, or a folder of recordings.")],
    name: Annotated[str | None, typer.Option(help="The new batch's name.", show_default="the file's")] = None,
    into: Annotated[
        str | None, typer.Option(metavar="BATCH", help="Append to this batch, as with standards measured for it.")
    ] = None,
    labels: Annotated[bool, typer.Option(help="Count the labels and amounts that the file has as answers.")] = True,
    folder_labels: Annotated[
        bool, typer.Option("--folder-labels", help="Count the subfolders of recordings as answers.")
    ] = False,
    new_classes: NewClasses = None,
    by: By = "",
    id: IdColumn = None,
    label: LabelColumn = None,
    group: GroupColumn = None,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    heater_profile: HeaterProfile = None,
    fill_down: FillDown = None,
    as_json: Json = False,
) -> None:
    """Add a batch of new measurements, and say whether and where it has drifted."""
    with opened(path, f"Adding {measurements.name}") as project:
        from driftnose.project import read_measurements
        from driftnose.readers import ReadingOptions

        options = ReadingOptions(delimiter, encoding, decimal, sheet, heater_profile, fill_down)
        track = partial(counted, progress=project.progress)
        table = read_measurements(measurements, project.settings, options, folder_labels=folder_labels, progress=track)
        added = project.add(
            table, name, into=into, labels=labels, new_classes=new_classes or (), id=id, label=label, group=group, by=by
        )
        status, newest = project.status(added.batch), project.batches()[-1].name
    if as_json:
        return show_json(added, drifted=status.drifted, status=status.to_dict())
    show_hinted(added)
    if added.new and added.warning and len(added.unreadable) > added.rows:  # a verdict on the rest would mislead
        show("Find out why, mend the file, and add it again: only its further rows are then stored.", "Next: ")
        return typer.echo(f"  driftnose add {quoted(path)} {quoted(measurements)} --into {quoted(added.batch)}")
    show_result(status)
    return show_next(status, path, None if added.batch == newest else added.batch)


def remove(
    path: ProjectFile,
    batch: Annotated[str | None, typer.Argument(help="The batch's name.", show_default=False)] = None,
    input: Annotated[
        str | None, typer.Option(metavar="FILE", help="Take out only this file, and keep the rest of its batch.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Take out a batch, or one file of it, that was added by mistake."""
    if batch is None and input is None:
        raise typer.BadParameter("Name a batch, or with --input a file.")
    with opened(path, "Removing") as project:
        removed = project.remove(batch or "") if input is None else project.remove_input(input, batch)
    return show_json(removed) if as_json else show_result(removed)
