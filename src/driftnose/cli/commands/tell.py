"""``driftnose tell`` and ``driftnose withdraw``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftnose.cli.options import (
    SOURCE,
    BatchName,
    By,
    Delimiter,
    Encoding,
    Json,
    NewClasses,
    ProjectFile,
    Sheet,
    by_name,
    opened,
)
from driftnose.cli.text import show_json, show_next, show_result

if TYPE_CHECKING:
    from driftnose.project import Project, Status, Told


def tell(
    path: ProjectFile,
    worksheet: Annotated[
        Path | None, typer.Argument(help="A filled worksheet, or any table of ids and answers.")
    ] = None,
    id: Annotated[str | None, typer.Option(help="One sample, instead of a worksheet.")] = None,
    label: Annotated[str | None, typer.Option(help="That sample's label.")] = None,
    amount: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]AMOUNT", help="That sample's amount, such as 12.5 or CO=<0.5. Repeatable."),
    ] = None,
    by: By = "",
    batch: BatchName = None,
    new_classes: NewClasses = None,
    only_open: Annotated[
        bool, typer.Option("--only-open", help="Take only the answers to open questions from the table.")
    ] = False,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Give labels and amounts, or correct them, and learn whether they are enough."""
    if not (worksheet is None) == (id is not None) == (label is not None or bool(amount)):
        raise typer.BadParameter("Give either a worksheet, or one answer with --id, and --label or --amount.")
    with opened(path, "Learning") as project:
        from driftnose.project.labelling.worksheet import wanted_columns
        from driftnose.readers import read_table

        if worksheet:
            table = read_table(
                worksheet, encoding=encoding, sheet=sheet, delimiter=delimiter, wanted=wanted_columns(project.settings)
            )
            told = project.tell_sheet(table, batch, new_classes=new_classes or (), only_open=only_open, by=by)
        else:
            labels, amounts = {id or "": label}, {id or "": by_name(amount or [], "--amount")}
            told = project.tell(labels, batch, amounts=amounts, new_classes=new_classes or (), by=by, source=SOURCE)
        status = project.status(told.batches[-1])
    _say(told, status, project, as_json)


def withdraw(
    path: ProjectFile,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The samples whose answers should not count.")],
    by: By = "",
    batch: BatchName = None,
    as_json: Json = False,
) -> None:
    """Take back answers, or skips."""
    with opened(path, "Learning") as project:
        told = project.withdraw(ids, batch, by=by, source=SOURCE)
        status = project.status(told.batches[-1])
    _say(told, status, project, as_json)


def _say(told: Told, status: Status, project: Project, as_json: bool) -> None:
    if as_json:
        return show_json(told, status=status.to_dict())
    show_result(told, status)
    return show_next(status, project.path, None if status.batch == project.batches()[-1].name else status.batch)
