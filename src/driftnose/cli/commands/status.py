"""``driftnose status``, and the commands that list, dump and adjust a project."""

import re
from dataclasses import asdict
from typing import Annotated

import typer

from driftnose.cli.options import NEEDS_ATTENTION, BatchName, Json, ProjectFile, by_name, opened
from driftnose.cli.text import show, show_json, show_next, show_result, show_table

SHOWN_BATCHES = 5


def status(
    path: ProjectFile,
    batch: BatchName = None,
    every: Annotated[bool, typer.Option("--all", help="List every batch, not only the latest.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help=f"Exit with status {NEEDS_ATTENTION} if the batch needs more labels.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say whether a batch has drifted, its expected accuracy, and what to do next."""
    with opened(path, "Working") as project:
        result, batches = project.status(batch), project.batches()
    if as_json:
        show_json(result, batches=[asdict(found) for found in batches])
    else:
        show_result(result)
        shown = [b for b in batches if every or b.open_questions or b in batches[-SHOWN_BATCHES:]]
        if shown:
            show_table(
                ["batch", "added", "rows", "answers", "open questions"],
                ([b.name, b.time[:10], f"{b.rows:,}", f"{b.answers:,}", b.open_questions] for b in shown),
            )
        if len(shown) < len(batches):
            show(f"That is {len(shown):,} of {len(batches):,} batches. --all lists them all.")
        show_next(result, path, batch)
    if check and result.batch is not None and not result.enough:
        raise typer.Exit(NEEDS_ATTENTION)


def target(
    path: ProjectFile,
    accuracy: Annotated[float | None, typer.Argument(help="Above 0 and at most 1, such as 0.95.")] = None,
    error: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]AMOUNT", help="The error of amounts, in their unit, or 'none'. Repeatable."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Change the expected accuracy, or the expected error, at which the answers are enough."""
    if accuracy is None and not error:
        raise typer.BadParameter("Give an accuracy, or --error.")
    with opened(path, "Working") as project:
        with project.transaction():
            if accuracy is not None:
                project.set_target_accuracy(accuracy)
            if error:
                project.set_target_error(by_name([re.sub("(?i)none$", "", text) for text in error], "--error"))
        result = project.status()
    if as_json:
        return show_json(result)
    show(
        "The target error was changed." if accuracy is None else f"The target accuracy is now {accuracy * 100:g}%.",
        bold=True,
    )
    show_result(result)
    return show_next(result, path)
