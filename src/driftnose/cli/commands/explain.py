"""``driftnose explain``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from driftnose.cli.options import Json, ProjectFile, opened
from driftnose.cli.text import show, show_json, show_result, show_table

if TYPE_CHECKING:
    from driftnose.project import Alike, Event, Issued

SHOWN_ISSUES, SHOWN_ANSWERS = 10, 30


def explain(
    path: ProjectFile,
    id: Annotated[str, typer.Argument(metavar="ID", help="A sample's name, or a row's id.")],
    batch: Annotated[str | None, typer.Option(help="Only this batch, where batches share ids.")] = None,
    as_json: Json = False,
) -> None:
    """Show the results that were issued for a sample, and why their models were trusted."""
    with opened(path, "Looking it up") as project:
        found, analytes = project.explain(id, batch), project.settings.amounts
    if as_json:
        return show_json(found)
    show_result(found)
    if not found.issued:
        show("predict --record keeps the results that you issue.", "  - ")
    for issued in found.issued[:-SHOWN_ISSUES]:
        show(issued.heading)
    for issued in found.issued[-SHOWN_ISSUES:]:
        _show_issued(issued)
    if found.events:
        _show_events(found.events, analytes)
    if found.alike and not (found.issued and found.alike == found.issued[-1].alike):
        _show_alike(found.alike, "\nThe labelled samples most like it now:")
    return None


def _show_issued(issued: Issued) -> None:
    from driftnose.project import time_text

    typer.echo()
    show(issued.heading, bold=True)
    show(f"At that time: {issued.grounds}")
    for finding in (*issued.findings, *["No audit had been made."] * (not issued.audit)):
        show(finding, "  - ")
    if answers := issued.answers[-SHOWN_ANSWERS:]:
        some = f"last {len(answers)} of {len(issued.answers):,} " * (len(answers) < len(issued.answers))
        lines = ([a.id, a.answer, time_text(a.time), a.by, "audit" if a.audit else "teaching"] for a in answers)
        show_table(["id", "answer", "time", "by", "for"], lines, title=f"\nThe batch's {some}answers then:")
    if issued.alike:
        _show_alike(issued.alike, "\n" * (not answers) + "The labelled samples most like it then:")


def _show_events(events: Sequence[Event], analytes: Sequence[str]) -> None:
    from driftnose.project import Answer, time_text

    lines = []
    for event in events:
        answer, details = Answer(event.label, event.amounts), "; ".join(map(": ".join, event.details.items()))
        said = answer.text(analytes) * answer.given
        lines.append([time_text(event.time), event.action, said, event.by, event.source, details])
    show_table(["time", "event", "answer", "by", "from", "details"], lines, title="\nIts own history:")


def _show_alike(samples: Sequence[Alike], title: str) -> None:
    lines = ([sample.id, sample.batch, sample.answer, f"{sample.distance:.2f}"] for sample in samples)
    show_table(["id", "batch", "answer", "distance"], lines, title=title)
