"""``driftnose export``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import BatchName, Force, ProjectFile, opened
from driftnose.cli.text import show_result


def export(
    path: ProjectFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write: a C header (.h) or .onnx.")],
    batch: BatchName = None,
    force: Force = False,
) -> None:
    """Write the model as a C header or an ONNX file, to run on the device without driftnose."""
    with opened(path, "Exporting") as project:
        from driftnose.interop.export import write_export

        written = write_export(project, output, batch, force=force)
    show_result(written)
