"""``driftnose paper``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.jobs import Scheduler, Workers, progress_bar
from driftnose.cli.text import show, show_table


def paper(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write. Name it again to resume.")
    ],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The UCI data, as a folder or zip.", show_default="download")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="One seed, and test tuning only for CDAL with 30 labels.")
    ] = False,
    methods: Annotated[str, typer.Option(help="Your own methods to add, as module:Class, with commas.")] = "",
    seeds: Annotated[int | None, typer.Option(min=1, help="How many seeds.", show_default="3")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Reproduce the tables and figures of the CDAL paper, with our results beside the published ones."""
    from driftnose.datasets import load_uci
    from driftnose.evaluation.paper import reproduce
    from driftnose.evaluation.paper.layout import KEY

    batches, own = load_uci(data), methods.replace(",", " ").split()
    with progress_bar("Trials") as progress:
        averages, *_ = reproduce(
            batches,
            output,
            methods=own,
            quick=quick,
            seeds=seeds,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    show_table(averages.header, averages.rows, title=averages.title)
    show(KEY)
    typer.echo(f"Wrote the tables and figures. {output / 'index.html'} shows them all.")
