"""``driftnose export``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import BatchName, ProjectFile, opened
from driftnose.cli.text import show


def export(
    path: ProjectFile,
    output: Annotated[Path, typer.Option("--output", "-o", help="The ONNX file to write.")],
    batch: BatchName = None,
) -> None:
    """Write the model as an ONNX file, to run on the device without driftnose."""
    with opened(path, "Exporting") as project:
        from driftnose.interop.onnx import to_onnx
        from driftnose.messages import percent
        from driftnose.project.results.messages import unconfirmed_warning
        from driftnose.writing.files import replacing

        project.check_output(output, [])
        run = project.recalibration(batch)
        with replacing(output) as draft:
            size = draft.write_bytes(to_onnx(run))
    show(f"Wrote {output} ({size / 1000:,.0f} kB). Its expected accuracy is {percent(run.expected_accuracy)}.")
    if not run.enough:
        show("More labels would improve it.")
    elif run.unconfirmed:
        show(unconfirmed_warning(run.unconfirmed))
