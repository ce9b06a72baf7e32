"""What was made of a reference or a batch, as text."""

from typing import TYPE_CHECKING

from driftnose.cli.refusals import worded
from driftnose.cli.text import show, show_table
from driftnose.errors import DriftnoseError
from driftnose.messages import listing, percent

if TYPE_CHECKING:
    from driftnose.project import Added, ReferenceCheck


def show_hinted(result: Added | ReferenceCheck) -> None:
    """Print a result's verdict and findings, each hint with the flag that acts on it."""
    flagged = {str(hint): worded(DriftnoseError(hint.cause, hint.remedy)) for hint in result.hints}
    show(result.verdict, bold=True)
    for finding in result.findings:
        show(flagged.get(finding, finding), "  - ")


def show_reference(check: ReferenceCheck) -> None:
    """Print the roles of the reference's columns, its classes, and what its check found."""

    def named(role: str, most: int = 16) -> str:
        return listing((column.name for column in check.columns if column.role == role), most)

    lines = {
        f"Features ({sum(column.role == 'feature' for column in check.columns):,})": named("feature"),
        "Measured": check.acquisition,
        "Label": named("label"),
        "Amounts": named("amount"),
        "Ambient": named("ambient"),
        "Id": named("id") or "none, so rows go by their numbers, from 1",
        "Group, whose rows are one sample": named("group"),
        "Notes, not used by the model": named("note", 30) or "none",
    }
    for heading, names in lines.items():
        if names:
            show(f"{heading}: {names}", "  ")
    doubtful = [column for column in check.columns if column.doubtful]
    for role, reason in dict.fromkeys((column.role, column.reason) for column in doubtful):
        subjects = [column.name for column in doubtful if (column.role, column.reason) == (role, reason)]
        show(f"{listing(subjects, 10)}: {'each' if subjects[1:] else 'it'} {reason}, and is taken as a {role}.", "  - ")
    if doubtful:
        show("To overrule that, run init again with --replace and --feature, --ambient, --amount or --note.", "  ")
    if check.classes:
        counts = ("rows", "samples") if check.samples < check.rows else ("rows",)
        scores = (
            [c.label, *(f"{getattr(c, name):,}" for name in counts), "" if c.accuracy is None else percent(c.accuracy)]
            for c in check.classes
        )
        show_table(["class", *counts, "accuracy"], scores)
    show_hinted(check)
