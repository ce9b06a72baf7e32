"""The arguments that a fleet's commands share, and opening the fleet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftnose.cli.options import working

if TYPE_CHECKING:
    from driftnose.fleet import Fleet

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The fleet's folder.")]
Device = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that names the device.", show_default="device")
]
TableOutput = Annotated[Path | None, typer.Option("--output", "-o", help="The table to write: .csv, .tsv or .xlsx.")]


@contextmanager
def opened(folder: Path, what: str, workers: int | None = None, scheduler: str | None = None) -> Iterator[Fleet]:
    """Open a fleet for the work described by ``what``. Print after the block, when the progress bar is gone."""
    with working(what) as progress:
        from driftnose.fleet import Fleet

        yield Fleet(folder, workers=workers, scheduler=scheduler, progress=progress)
