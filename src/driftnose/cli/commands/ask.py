"""``driftnose ask``, ``driftnose skip`` and ``driftnose audit``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftnose.cli.options import (
    SOURCE,
    Among,
    BatchName,
    By,
    Encoding,
    Force,
    Json,
    ProjectFile,
    Sheet,
    Worksheet,
    opened,
)
from driftnose.cli.text import quoted, show, show_json, show_next, show_result, show_table
from driftnose.messages import listing

if TYPE_CHECKING:
    from driftnose.project import Questions
    from driftnose.readers import Table


SHOWN_ROWS, SHOWN_NOTES = 50, 4


def ask(
    path: ProjectFile,
    n: Annotated[
        int | None,
        typer.Option("--number", "-n", min=0, help="How many samples.", show_default="up to 10, while they are needed"),
    ] = None,
    output: Worksheet = None,
    batch: BatchName = None,
    among: Among = None,
    standards: Annotated[
        bool, typer.Option("--standards", help="Say which known substances to measure, instead of naming samples.")
    ] = False,
    audit: Annotated[
        bool, typer.Option("--audit", help="Draw random samples (60, unless -n), to prove the accuracy.")
    ] = False,
    encoding: Encoding = None,
    sheet: Sheet = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Say which samples to keep and label. Questions that are still open come first."""
    if standards + audit + bool(among) > 1:
        raise typer.BadParameter("Use only one of --standards, --audit and --among.")
    if standards:
        return _standards(path, n, output, batch, force, as_json)
    with opened(path, "Choosing samples") as project:
        listed = _listed(path, among, output, encoding, sheet, force)
        with project.transaction():  # no question is recorded unless its worksheet is written
            questions = project.ask_audit(60 if n is None else n, batch) if audit else project.ask(n, batch, listed)
            if output:
                project.write_worksheet(questions, output, force=force)
    return show_json(questions) if as_json else _say_questions(questions, path, output, batch)


def skip(
    path: ProjectFile,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The samples that are lost.")],
    output: Worksheet = None,
    batch: BatchName = None,
    among: Among = None,
    by: By = "",
    encoding: Encoding = None,
    sheet: Sheet = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Give up samples that are lost, and get others in their place."""
    with opened(path, "Choosing samples") as project:
        listed = _listed(path, among, output, encoding, sheet, force)
        with project.transaction():
            told = project.skip(ids, batch, among=listed, by=by, source=SOURCE)
            questions = told.replacements or project.pose([], batch)
            if output:
                project.write_worksheet(questions, output, force=force)
    if as_json:
        return show_json(told, questions=questions.to_dict()["questions"])
    show_result(told)
    return _say_questions(questions, path, output, batch) if told.replacements else None


def audit(
    path: ProjectFile,
    close: Annotated[
        bool, typer.Option("--close", help="Keep its score, and let its answers teach the model.")
    ] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Drop its score and its open questions.")] = False,
    batch: BatchName = None,
    by: By = "",
    as_json: Json = False,
) -> None:
    """End the audit that ask --audit began."""
    if close == cancel:
        raise typer.BadParameter("Give either --close or --cancel. To begin an audit, use ask --audit.")
    with opened(path, "Learning") as project:
        ended = (project.close_audit if close else project.cancel_audit)(batch, by=by, source=SOURCE)
        status = project.status(batch)
    if as_json:
        return show_json(ended, status=status.to_dict())
    show_result(ended, status)
    return show_next(status, path, batch)


def _listed(
    path: Path, among: Path | None, output: Path | None, encoding: str | None, sheet: str | None, force: bool
) -> Table | None:
    """Open the list of samples that still exist, once the output is known to replace nothing of value."""
    from driftnose.readers import read_table
    from driftnose.writing.sheets import check_sheet

    if output:
        check_sheet(output, [path, among], force=force)
    return read_table(among, encoding=encoding, sheet=sheet) if among else None


def _standards(path: Path, n: int | None, output: Path | None, batch: str | None, force: bool, as_json: bool) -> None:
    with opened(path, "Choosing standards") as project:
        plan = project.standards(n, batch)
        if output:
            project.write_standards(plan, output, force=force)
    if as_json:
        return show_json(plan)
    show_result(plan)
    return show_next(
        plan, path, batch, f"add {quoted(path)} FILE --into {quoted(plan.batch)}" if plan.standards else None
    )


def _say_questions(result: Questions, path: Path, output: Path | None, batch: str | None) -> None:
    show_result(result)
    if not (questions := result.questions):
        return show_next(result, path, batch)
    notes = list(questions[0].notes)[:SHOWN_NOTES]
    shown = questions[:SHOWN_ROWS] if output else questions
    replicated = any(len(question.replicates) > 1 for question in questions)
    lines = ([q.id, *[len(q.replicates)] * replicated, *(q.notes[note] for note in notes)] for q in shown)
    show_table(["id", *["replicates"] * replicated, *notes], lines)
    blanks = questions[0].blanks
    if output:
        columns = f"{listing(blanks)} column{'s' * (len(blanks) > 1)}"
        show(f"Wrote {output}. Fill in its {columns}, with 'skip' for a sample that is lost.")
        return show_next(result, path, command=f"tell {quoted(path)} {quoted(output)}")
    show("For a worksheet to fill in, ask again with -o todo.csv.")
    option = f" --batch {quoted(result.batch)}" if batch or result.older else ""
    named = f"{quoted(result.analytes[0])}=" if result.analytes[1:] else ""
    answer = " --label LABEL" * result.labelled + f" --amount {named}AMOUNT" * bool(result.analytes)
    return show_next(result, path, command=f"tell {quoted(path)}{option} --id {quoted(questions[0].id)}{answer}")
