"""``driftnose fleet status``, ``predict`` and ``export``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from driftnose.cli import options as shared
from driftnose.cli.commands.fleet.options import Device, Folder, TableOutput, opened
from driftnose.cli.commands.fleet.text import exit_if_failed, finish, show_status
from driftnose.cli.jobs import Scheduler, Workers
from driftnose.cli.options import NEEDS_ATTENTION
from driftnose.cli.text import show_json


def status(
    folder: Folder,
    batch: shared.BatchName = None,
    output: TableOutput = None,
    check: Annotated[
        bool, typer.Option("--check", help=f"Exit with status {NEEDS_ATTENTION} if a device needs more labels.")
    ] = False,
    force: shared.Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: shared.Json = False,
) -> None:
    """Say which devices have drifted, what is expected of them, and which need labels first."""
    with opened(folder, "Working", workers, scheduler) as fleet:
        from driftnose.writing.sheets import check_sheet, write_sheet

        if output:
            check_sheet(output, force=force)
        result = fleet.status(batch)
        if output:
            write_sheet(output, result.table, force=force)
    if as_json:
        show_json(result)
    else:
        show_status(result, folder, batch, output and f"{output} has all.")
    exit_if_failed(result)
    if check and result.gains:
        raise typer.Exit(NEEDS_ATTENTION)


def predict(
    folder: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write: .csv, .tsv or .xlsx.")],
    later: Annotated[
        Path | None, typer.Argument(help="Later measurements, which are not added.", show_default="the batches' own")
    ] = None,
    batch: shared.BatchName = None,
    by: Annotated[Literal["row", "sample"], typer.Option(help="A line for each row, or for each sample.")] = "row",
    record: Annotated[bool, typer.Option("--record", help="Keep these results in the projects, for explain.")] = False,
    device: Device = None,
    id: shared.IdColumn = None,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    decimal: shared.Decimal = None,
    sheet: shared.Sheet = None,
    force: shared.Force = False,
    as_json: shared.Json = False,
) -> None:
    """Write one table of every device's results."""
    with opened(folder, "Predicting") as fleet:
        from driftnose.project import read_measurements
        from driftnose.readers import ReadingOptions
        from driftnose.writing.sheets import check_sheet

        check_sheet(output, [later], force=force)
        table = later and read_measurements(later, fleet.settings, ReadingOptions(delimiter, encoding, decimal, sheet))
        results = fleet.predict(table, batch, device=device, id=id, output=output, force=force, by=by, record=record)
    finish(folder, as_json, results, output=output)


def export(
    folder: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the models.")],
    format: Annotated[str, typer.Option(help="onnx, or c for a header that a microcontroller runs.")] = "onnx",
    batch: shared.BatchName = None,
    force: shared.Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: shared.Json = False,
) -> None:
    """Write each device's model as an ONNX file or a C header."""
    with opened(folder, "Exporting", workers, scheduler) as fleet:
        exported = fleet.export(output, batch, format=format, force=force)
    finish(folder, as_json, exported)
