"""``driftnose init``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import (
    Decimal,
    Encoding,
    Features,
    Json,
    MethodName,
    Notes,
    ProjectFile,
    ReferenceId,
    ReferenceLabel,
    Seed,
    Sheet,
    TargetAccuracy,
    counted,
    working,
)
from driftnose.cli.text import show, show_json, show_next, show_reference


def init(
    path: ProjectFile,
    reference: Annotated[Path, typer.Argument(help="Labelled measurements: a table, or a folder of recordings.")],
    label: ReferenceLabel = None,
    id: ReferenceId = None,
    feature: Features = None,
    note: Notes = None,
    target_accuracy: TargetAccuracy = 0.99,
    method: MethodName = "default",
    seed: Seed = 0,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Start a project from labelled measurements, and check them."""
    with working("Checking the reference") as progress:
        from driftnose.project import Project
        from driftnose.readers import read_table

        track = partial(counted, progress=progress)
        table = read_table(
            reference, encoding=encoding, decimal=decimal, sheet=sheet, folder_labels=True, progress=track
        )
        project = Project.create(
            path,
            table,
            label,
            id,
            features=feature or (),
            notes=note or (),
            method=method,
            seed=seed,
            target_accuracy=target_accuracy,
        )
        check = project.check_reference()
    if as_json:
        return show_json(check, project=str(path), features=project.settings.features)
    show(f"Created {path} from {table.name}.", bold=True)
    show_reference(check)
    return show_next(check, path)
