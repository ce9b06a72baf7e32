"""``driftnose fleet init``, ``add`` and ``remove``."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from driftnose.cli import options as shared
from driftnose.cli.commands.fleet.options import Device, Folder, opened
from driftnose.cli.commands.fleet.text import finish
from driftnose.cli.intake_text import show_reference
from driftnose.cli.jobs import Scheduler, Workers
from driftnose.cli.options import counted, target_errors, working
from driftnose.cli.text import quoted, show, show_json, show_next


def init(
    folder: Folder,
    reference: Annotated[Path, typer.Argument(help="The factory's labelled measurements.")],
    label: shared.ReferenceLabel = None,
    id: shared.ReferenceId = None,
    device: Device = None,
    group: shared.ReferenceGroup = None,
    group_from: shared.GroupFrom = None,
    amount: shared.AmountColumns = None,
    ambient: shared.Ambient = None,
    feature: shared.Features = None,
    note: shared.Notes = None,
    target_accuracy: shared.TargetAccuracy = 0.99,
    target_error: shared.TargetError = None,
    method: shared.MethodName = "default",
    seed: shared.Seed = 0,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    heater_profile: shared.HeaterProfile = None,
    fill_down: shared.FillDown = None,
    as_json: shared.Json = False,
) -> None:
    """Start a fleet from the factory reference, and check it."""
    choices: dict[str, Any] = {"features": feature or (), "notes": note or (), "group": group, "group_from": group_from}
    choices |= {"amounts": amount or (), "ambient": ambient or (), "method": method, "seed": seed}
    choices |= {"target_accuracy": target_accuracy, "target_error": target_errors(target_error)}
    with working("Checking the reference") as progress:
        from driftnose.fleet import Fleet
        from driftnose.readers import ReadingOptions, read_table

        options = ReadingOptions(delimiter, encoding, decimal, sheet, heater_profile, fill_down)
        table = read_table(reference, options, folder_labels=True, progress=partial(counted, progress=progress))
        factory = Fleet.create(folder, table, label, id, device=device, **choices).factory
        check = factory.check_reference()
    if as_json:
        return show_json(check, fleet=str(folder), features=factory.settings.features)
    show(f"Created the fleet {folder} from {table.name}.", bold=True)
    show_reference(check)
    return show_next(check, folder, command=f"fleet add {quoted(folder)} FILE")


def add(
    folder: Folder,
    measurements: Annotated[Path, typer.Argument(help="A table with a device column, or Bosch recordings.")],
    name: Annotated[str | None, typer.Option(help="The new batches' name.", show_default="the file's")] = None,
    into: Annotated[str | None, typer.Option(metavar="BATCH", help="Append to each device's batch.")] = None,
    device: Device = None,
    labels: Annotated[bool, typer.Option(help="Count the file's labels and amounts as answers.")] = True,
    folder_labels: Annotated[
        bool, typer.Option("--folder-labels", help="Count the subfolders of recordings as answers.")
    ] = False,
    new_classes: shared.NewClasses = None,
    by: shared.By = "",
    id: shared.IdColumn = None,
    label: shared.LabelColumn = None,
    group: shared.GroupColumn = None,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    heater_profile: shared.HeaterProfile = None,
    fill_down: shared.FillDown = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: shared.Json = False,
) -> None:
    """Give each device its rows of a table as a batch, and say which have drifted."""
    with opened(folder, f"Adding {measurements.name}", workers, scheduler) as fleet:
        from driftnose.project import read_measurements
        from driftnose.readers import ReadingOptions

        options = ReadingOptions(delimiter, encoding, decimal, sheet, heater_profile, fill_down)
        track = partial(counted, progress=fleet.progress)
        table = read_measurements(measurements, fleet.settings, options, folder_labels=folder_labels, progress=track)
        given = {"into": into, "labels": labels, "label": label, "group": group, "by": by}
        added = fleet.add(table, name, device=device, id=id, new_classes=new_classes or (), **given)
        # A verdict on what is left of a file that is mostly unreadable would mislead.
        judged = [name for name, result in added.devices.items() if len(result.unreadable) <= result.rows]
        status = fleet.status(into, judged) if judged else None
    finish(folder, as_json, added, status, into)


def remove(
    folder: Folder,
    batch: Annotated[str | None, typer.Argument(help="The batch's name.", show_default=False)] = None,
    input: Annotated[
        str | None, typer.Option(metavar="FILE", help="Take out only this file, and keep the rest of its batch.")
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Take a batch, or one file of it, that was added by mistake out of every device."""
    with opened(folder, "Removing") as fleet:
        removed = fleet.remove(batch, input=input)
    finish(folder, as_json, removed)
