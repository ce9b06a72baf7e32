"""``driftnose ask`` and ``driftnose skip``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftnose.cli.options import Among, BatchName, Encoding, Json, ProjectFile, Sheet, Worksheet, opened
from driftnose.cli.text import quoted, show, show_json, show_next, show_result, show_table

if TYPE_CHECKING:
    from driftnose.project import Project, Questions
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
    as_json: Json = False,
) -> None:
    """Say which samples to keep and label. Questions that are still open come first."""
    if standards + audit + bool(among) > 1:
        raise typer.BadParameter("Use only one of --standards, --audit and --among.")
    if standards:
        return _standards(path, n, output, batch, as_json)
    with opened(path, "Choosing samples") as project:
        listed = _listed(project, among, output, encoding, sheet)
        with project.transaction():  # no question is recorded unless its worksheet is written
            questions = project.ask_audit(60 if n is None else n, batch) if audit else project.ask(n, batch, listed)
            if output:
                project.write_worksheet(questions, output)
    return show_json(questions) if as_json else _say_questions(questions, path, output, batch)


def skip(
    path: ProjectFile,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The samples that are lost.")],
    output: Worksheet = None,
    batch: BatchName = None,
    among: Among = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Give up samples that are lost, and get others in their place."""
    with opened(path, "Choosing samples") as project:
        listed = _listed(project, among, output, encoding, sheet)
        with project.transaction():
            waiting = len(project.ledger(batch).open)
            told = project.skip(ids, batch, source="command line")
            questions = project.ask(waiting, batch, listed)
            if output:
                project.write_worksheet(questions, output)
    if as_json:
        return show_json(told, questions=questions.to_dict()["questions"])
    show_result(told)
    return _say_questions(questions, path, output, batch) if waiting else None


def _listed(
    project: Project, among: Path | None, output: Path | None, encoding: str | None, sheet: str | None
) -> Table | None:
    """Open the list of samples that still exist, once the output is known to replace nothing of value."""
    from driftnose.readers import read_table

    if output:
        project.check_output(output, [among] if among else [])
    return read_table(among, encoding=encoding, sheet=sheet) if among else None


def _standards(path: Path, n: int | None, output: Path | None, batch: str | None, as_json: bool) -> None:
    with opened(path, "Choosing standards") as project:
        from driftnose.writing.sheets import write_sheet

        plan = project.standards(n, batch)
        if output:
            project.check_output(output)
            write_sheet(output, {"substance": list(plan.counts), "measurements": list(plan.counts.values())})
    if as_json:
        return show_json(plan)
    show_result(plan)
    return show_next(plan, path, batch, f"add {quoted(path)} FILE --into {quoted(plan.batch)}" if plan.counts else None)


def _say_questions(result: Questions, path: Path, output: Path | None, batch: str | None) -> None:
    show_result(result)
    if not (questions := result.questions):
        return show_next(result, path, batch)
    notes = list(questions[0].notes)[:SHOWN_NOTES]
    shown = questions[:SHOWN_ROWS] if output else questions
    show_table(["id", *notes], ([question.id, *(question.notes[note] for note in notes)] for question in shown))
    if output:
        show(f"Wrote {output}. Fill in its label column, with 'skip' for a sample that is lost.")
        return show_next(result, path, command=f"tell {quoted(path)} {quoted(output)}")
    show("For a worksheet to fill in, ask again with -o todo.csv.")
    option = f" --batch {quoted(batch)}" if batch else ""
    return show_next(result, path, command=f"tell {quoted(path)}{option} --id {quoted(questions[0].id)} --label LABEL")
