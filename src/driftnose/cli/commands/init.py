"""``driftnose init``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from driftnose.cli.intake_text import show_reference
from driftnose.cli.options import (
    Ambient,
    AmountColumns,
    Decimal,
    Delimiter,
    Encoding,
    Features,
    FillDown,
    GroupFrom,
    HeaterProfile,
    Json,
    MethodName,
    Notes,
    ProjectFile,
    ReferenceGroup,
    ReferenceId,
    ReferenceLabel,
    Seed,
    Sheet,
    TargetAccuracy,
    TargetError,
    counted,
    target_errors,
    working,
)
from driftnose.cli.text import show, show_json, show_next


def init(
    path: ProjectFile,
    reference: Annotated[Path, typer.Argument(help="Labelled measurements: a table, or a folder of recordings.")],
    label: ReferenceLabel = None,
    id: ReferenceId = None,
    group: ReferenceGroup = None,
    group_from: GroupFrom = None,
    amount: AmountColumns = None,
    ambient: Ambient = None,
    feature: Features = None,
    note: Notes = None,
    target_accuracy: TargetAccuracy = 0.99,
    target_error: TargetError = None,
    method: MethodName = "default",
    seed: Seed = 0,
    replace: Annotated[
        bool, typer.Option("--replace", help="Give an existing project this reference and these settings instead.")
    ] = False,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    heater_profile: HeaterProfile = None,
    fill_down: FillDown = None,
    as_json: Json = False,
) -> None:
    """Start a project from labelled measurements, and check them."""
    choices: dict[str, Any] = {
        "features": feature or (),
        "notes": note or (),
        "group": group,
        "group_from": group_from,
        "amounts": amount or (),
        "ambient": ambient or (),
        "method": method,
        "seed": seed,
        "target_accuracy": target_accuracy,
        "target_error": target_errors(target_error),
    }
    with working("Checking the reference") as progress:
        from driftnose.project import Project
        from driftnose.readers import ReadingOptions, read_table

        options = ReadingOptions(delimiter, encoding, decimal, sheet, heater_profile, fill_down)
        wanted = [name for name in (label, id, group, *(amount or ()), *(ambient or ())) if name]
        track = partial(counted, progress=progress)
        table = read_table(reference, options, wanted=wanted, folder_labels=True, progress=track)
        if replace:
            (project := Project(path)).replace_reference(table, label, id, **choices)
        else:
            project = Project.create(path, table, label, id, **choices)
        check = project.check_reference()
    if as_json:
        return show_json(check, project=str(path), features=project.settings.features)
    show(
        f"The reference of {path} is now {table.name}." if replace else f"Created {path} from {table.name}.", bold=True
    )
    show_reference(check)
    return show_next(check, path)
