"""``driftnose report``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import BatchName, Force, ProjectFile, opened
from driftnose.cli.text import show


def report(
    path: ProjectFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
    batch: BatchName = None,
    force: Force = False,
) -> None:
    """Write a report to keep: one HTML file that works offline and prints well."""
    with opened(path, "Writing the report") as project:
        from driftnose.report import write_report

        write_report(project, output, batch, force=force)
        status = project.status(batch)
    show(status.verdict, bold=True)
    show(f"Wrote {output}.")
