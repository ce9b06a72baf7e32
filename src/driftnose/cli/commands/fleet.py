"""``driftnose fleet``."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from driftnose.cli.fleet_text import exit_if_failed, finish, show_questions, show_status
from driftnose.cli.intake_text import show_reference
from driftnose.cli.jobs import Scheduler, Workers
from driftnose.cli.options import (
    NEEDS_ATTENTION,
    BatchName,
    Decimal,
    Encoding,
    Features,
    IdColumn,
    Json,
    LabelColumn,
    MethodName,
    NewClasses,
    Notes,
    ReferenceId,
    ReferenceLabel,
    Seed,
    Sheet,
    TargetAccuracy,
    Worksheet,
    counted,
    working,
)
from driftnose.cli.refusals import Command
from driftnose.cli.text import quoted, show, show_json, show_next

if TYPE_CHECKING:
    from driftnose.fleet import Fleet

fleet = typer.Typer(no_args_is_help=True, help="Run many devices from one reference and one label budget.")
command = fleet.command(cls=Command)

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The fleet's folder.")]
Device = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that names the device.", show_default="device")
]


@command
def init(
    folder: Folder,
    reference: Annotated[Path, typer.Argument(help="The factory's labelled measurements.")],
    label: ReferenceLabel = None,
    id: ReferenceId = None,
    device: Device = None,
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
    """Start a fleet from the factory reference, and check it."""
    with working("Checking the reference") as progress:
        from driftnose.fleet import Fleet
        from driftnose.readers import read_table

        reading: dict[str, Any] = {"encoding": encoding, "decimal": decimal, "sheet": sheet}
        table = read_table(reference, folder_labels=True, progress=partial(counted, progress=progress), **reading)
        options = {"features": feature or (), "method": method, "seed": seed, "target_accuracy": target_accuracy}
        factory = Fleet.create(folder, table, label, id, device=device, notes=note or (), **options).factory
        check = factory.check_reference()
    if as_json:
        return show_json(check, fleet=str(folder), features=factory.settings.features)
    show(f"Created the fleet {folder} from {table.name}.", bold=True)
    show_reference(check)
    return show_next(check, folder, command=f"fleet add {quoted(folder)} FILE")


@command
def add(
    folder: Folder,
    measurements: Annotated[Path, typer.Argument(help="A table with a device column, or Bosch recordings.")],
    name: Annotated[str | None, typer.Option(help="The new batches' name.", show_default="the file's")] = None,
    into: Annotated[str | None, typer.Option(metavar="BATCH", help="Append to each device's batch.")] = None,
    device: Device = None,
    labels: Annotated[bool, typer.Option(help="Count the file's labels as answers.")] = True,
    new_classes: NewClasses = None,
    id: IdColumn = None,
    label: LabelColumn = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Give each device its rows of a table as a batch, and say which have drifted."""
    with _opened(folder, f"Adding {measurements.name}", workers, scheduler) as fleet:
        from driftnose.readers import read_table

        track = partial(counted, progress=fleet.progress)
        table = read_table(measurements, encoding=encoding, decimal=decimal, sheet=sheet, progress=track)
        options = {"into": into, "labels": labels, "label": label}
        added = fleet.add(table, name, device=device, id=id, new_classes=new_classes or (), **options)
        status = fleet.status(into, added.devices) if added.devices else None
    finish(folder, as_json, added, status, into)


@command
def ask(
    folder: Folder,
    n: Annotated[
        int | None,
        typer.Option("--number", "-n", min=0, help="The budget of all devices.", show_default="what each one needs"),
    ] = None,
    output: Worksheet = None,
    batch: BatchName = None,
    among: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The devices and ids of the samples that still exist.")
    ] = None,
    device: Device = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Spend one budget of labels where it gains most. Questions that are still open come first."""
    with _opened(folder, "Choosing samples", workers, scheduler) as fleet:
        from driftnose.readers import read_table

        if output:
            fleet.check_output(output, [among])
        asked = fleet.ask(n, batch, among and read_table(among, encoding=encoding, sheet=sheet), device=device)
        if output:
            fleet.write_worksheet(asked, output)
    if as_json:
        show_json(asked)
    else:
        show_questions(asked, folder, output)
    exit_if_failed(asked)


@command
def tell(
    folder: Folder,
    worksheet: Annotated[Path, typer.Argument(help="A filled worksheet, or any table of devices, ids and labels.")],
    batch: BatchName = None,
    device: Device = None,
    new_classes: NewClasses = None,
    only_open: Annotated[bool, typer.Option("--only-open", help="Take only the answers to open questions.")] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Give the labels of all devices, or correct them, and learn where they are enough."""
    with _opened(folder, "Learning", workers, scheduler) as fleet:
        from driftnose.readers import read_table

        table = read_table(worksheet, encoding=encoding, sheet=sheet)
        told = fleet.tell(table, batch, device=device, new_classes=new_classes or (), only_open=only_open)
        status = fleet.status(batch) if told.devices else None
    finish(folder, as_json, told, status, batch)


@command
def status(
    folder: Folder,
    batch: BatchName = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write the table: .csv, .tsv or .xlsx.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help=f"Exit with status {NEEDS_ATTENTION} if a device needs more labels.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Say which devices have drifted, their expected accuracy, and which need labels first."""
    with _opened(folder, "Working", workers, scheduler) as fleet:
        from driftnose.writing.sheets import write_sheet

        if output:
            fleet.check_output(output)
        result = fleet.status(batch)
        if output:
            write_sheet(output, result.table)
    if as_json:
        show_json(result)
    else:
        show_status(result, folder, batch, output and f"{output} has all.")
    exit_if_failed(result)
    if check and result.gains:
        raise typer.Exit(NEEDS_ATTENTION)


@command
def export(
    folder: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the models.")],
    batch: BatchName = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Write each device's model as an ONNX file."""
    with _opened(folder, "Exporting", workers, scheduler) as fleet:
        exported = fleet.export(output, batch)
    finish(folder, as_json, exported)


@command
def remove(
    folder: Folder, batch: Annotated[str, typer.Argument(help="The batch's name.")], as_json: Json = False
) -> None:
    """Take a batch that was added by mistake out of every device."""
    with _opened(folder, "Removing") as fleet:
        removed = fleet.remove(batch)
    finish(folder, as_json, removed)


@contextmanager
def _opened(folder: Path, what: str, workers: int | None = None, scheduler: str | None = None) -> Iterator[Fleet]:
    with working(what) as progress:
        from driftnose.fleet import Fleet

        yield Fleet(folder, workers=workers, scheduler=scheduler, progress=progress)
