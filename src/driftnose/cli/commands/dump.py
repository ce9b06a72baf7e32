"""``driftnose dump``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import Force, ProjectFile, opened
from driftnose.cli.text import show


def dump(
    path: ProjectFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder, or that of an earlier dump.")],
    force: Force = False,
) -> None:
    """Write all that the project holds as CSV files."""
    with opened(path, "Writing") as project:
        written = project.dump(output, force=force)
    show(f"Wrote {len(written):,} CSV files to {output}. history.csv has every question, answer and correction.")
