"""``driftnose report``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.defaults import default_output
from driftnose.cli.options import BatchName, ProjectFile, opened
from driftnose.cli.text import show


def report(
    path: ProjectFile,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The HTML file to write.", show_default="report.html")
    ] = None,
    batch: BatchName = None,
) -> None:
    """Write a report to keep: one HTML file that works offline and prints well."""
    output = output or default_output("report.html", "<title>Drift report")
    with opened(path, "Writing the report") as project:
        from driftnose.report import write_report

        write_report(project, output, batch)
        status = project.status(batch)
    show(status.verdict, bold=True)
    show(f"Wrote {output}.")
