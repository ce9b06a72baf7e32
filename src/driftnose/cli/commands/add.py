"""``driftnose add`` and ``driftnose remove``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import (
    Decimal,
    Encoding,
    IdColumn,
    Json,
    LabelColumn,
    NewClasses,
    ProjectFile,
    Sheet,
    counted,
    opened,
)
from driftnose.cli.text import show_json, show_next, show_result


def add(
    path: ProjectFile,
    measurements: Annotated[Path, typer.Argument(help="A table, a recording, or a folder of recordings.")],
    name: Annotated[str | None, typer.Option(help="The new batch's name.", show_default="the file's")] = None,
    into: Annotated[
        str | None, typer.Option(metavar="BATCH", help="Append to this batch, as with standards measured for it.")
    ] = None,
    labels: Annotated[bool, typer.Option(help="Count the labels that the file has as answers.")] = True,
    folder_labels: Annotated[
        bool, typer.Option("--folder-labels", help="Count the subfolders of recordings as answers.")
    ] = False,
    new_classes: NewClasses = None,
    id: IdColumn = None,
    label: LabelColumn = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Add a batch of new measurements, and say whether and where it has drifted."""
    with opened(path, f"Adding {measurements.name}") as project:
        from driftnose.project import read_measurements

        track = partial(counted, progress=project.progress)
        table = read_measurements(
            measurements,
            project.settings,
            sheet,
            encoding=encoding,
            decimal=decimal,
            folder_labels=folder_labels,
            progress=track,
        )
        added = project.add(table, name, into=into, labels=labels, new_classes=new_classes or (), id=id, label=label)
        status, newest = project.status(added.batch), project.batches()[-1].name
    if as_json:
        return show_json(added, drifted=status.drifted, status=status.to_dict())
    show_result(added, status)
    return show_next(status, path, None if added.batch == newest else added.batch)


def remove(
    path: ProjectFile, batch: Annotated[str, typer.Argument(help="The batch's name.")], as_json: Json = False
) -> None:
    """Take out a batch that was added by mistake."""
    with opened(path, "Removing") as project:
        removed = project.remove(batch)
    return show_json(removed) if as_json else show_result(removed)
