"""``driftnose fleet ask``, ``tell``, ``audit`` and ``withdraw``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli import options as shared
from driftnose.cli.commands.fleet.options import Device, Folder, opened
from driftnose.cli.commands.fleet.text import exit_if_failed, finish, show_questions
from driftnose.cli.jobs import Scheduler, Workers
from driftnose.cli.options import SOURCE
from driftnose.cli.text import show_json


def ask(
    folder: Folder,
    n: Annotated[
        int | None,
        typer.Option("--number", "-n", min=0, help="The budget of all devices.", show_default="what each one needs"),
    ] = None,
    output: shared.Worksheet = None,
    batch: shared.BatchName = None,
    among: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The devices and ids of the samples that still exist.")
    ] = None,
    standards: Annotated[
        bool, typer.Option("--standards", help="Say which known substances to measure, instead of naming samples.")
    ] = False,
    audit: Annotated[
        bool, typer.Option("--audit", help="Draw random samples (60 a device, unless -n), to prove the accuracy.")
    ] = False,
    device: Device = None,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    force: shared.Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: shared.Json = False,
) -> None:
    """Spend one budget of labels where it gains most. Questions that are still open come first."""
    if standards + audit + bool(among) > 1:
        raise typer.BadParameter("Use only one of --standards, --audit and --among.")
    with opened(folder, "Choosing samples", workers, scheduler) as fleet:
        from driftnose.readers import read_table
        from driftnose.writing.sheets import check_sheet

        if output:
            check_sheet(output, [among], force=force)
        if standards:
            plans = fleet.standards(n, batch, output=output, force=force)
        elif audit:
            asked = fleet.ask_audit(n, batch, output=output, force=force)
        else:
            listed = among and read_table(among, delimiter=delimiter, encoding=encoding, sheet=sheet)
            asked = fleet.ask(n, batch, listed, device=device, output=output, force=force)
    if standards:
        return finish(folder, as_json, plans, output=output)
    if as_json:
        show_json(asked)
    else:
        show_questions(asked, folder, output)
    return exit_if_failed(asked)


def tell(
    folder: Folder,
    worksheet: Annotated[Path, typer.Argument(help="A filled worksheet, or any table of devices, ids and answers.")],
    by: shared.By = "",
    batch: shared.BatchName = None,
    device: Device = None,
    new_classes: shared.NewClasses = None,
    only_open: Annotated[bool, typer.Option("--only-open", help="Take only the answers to open questions.")] = False,
    delimiter: shared.Delimiter = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: shared.Json = False,
) -> None:
    """Give the labels and amounts of all devices, or correct them, and learn where they are enough."""
    with opened(folder, "Learning", workers, scheduler) as fleet:
        from driftnose.project.labelling.worksheet import wanted_columns
        from driftnose.readers import read_table

        wanted = wanted_columns(fleet.settings)
        table = read_table(worksheet, wanted=wanted, delimiter=delimiter, encoding=encoding, sheet=sheet)
        told = fleet.tell(table, batch, device=device, new_classes=new_classes or (), only_open=only_open, by=by)
        status = fleet.status(batch) if told.devices else None
    finish(folder, as_json, told, status, batch)


def audit(
    folder: Folder,
    close: Annotated[bool, typer.Option("--close", help="Keep the scores, and let the answers teach.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Drop the scores and the open questions.")] = False,
    batch: shared.BatchName = None,
    by: shared.By = "",
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: shared.Json = False,
) -> None:
    """End the audits that ask --audit began."""
    if close == cancel:
        raise typer.BadParameter("Give either --close or --cancel. To begin an audit, use fleet ask --audit.")
    with opened(folder, "Learning", workers, scheduler) as fleet:
        ended = fleet.end_audit(batch, cancel=cancel, by=by, source=SOURCE)
        status = fleet.status(batch)
    finish(folder, as_json, ended, status, batch)


def withdraw(
    folder: Folder,
    device: Annotated[str, typer.Argument(help="The device's name.")],
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Its samples whose answers should not count.")],
    by: shared.By = "",
    batch: shared.BatchName = None,
    as_json: shared.Json = False,
) -> None:
    """Take back answers, or skips."""
    with opened(folder, "Learning") as fleet:
        told = fleet.withdraw({device: ids}, batch, by=by, source=SOURCE)
        status = fleet.status(batch, told.devices) if told.devices else None
    finish(folder, as_json, told, status, batch)
