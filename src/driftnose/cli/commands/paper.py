"""``driftnose paper``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli import batches as source
from driftnose.cli.jobs import Scheduler, Workers, progress_bar, stopping_cleanly
from driftnose.cli.options import Decimal, Delimiter, Encoding, FillDown, Force, HeaterProfile, Sheet
from driftnose.cli.text import show, show_table


def paper(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write. Name it again to resume.")
    ],
    files: source.Files = None,
    data: source.Data = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="One seed, and test tuning only for CDAL with 30 labels.")
    ] = False,
    methods: Annotated[str, typer.Option(help="More methods, named as for bench, with commas.")] = "",
    seeds: Annotated[int | None, typer.Option(min=1, help="How many seeds.", show_default="3")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    force: Force = False,
    batch_column: source.BatchColumn = None,
    label: source.Label = None,
    id: source.Id = None,
    group: source.Group = None,
    ambient: source.Ambient = None,
    feature: source.Features = None,
    note: source.Notes = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    heater_profile: HeaterProfile = None,
    fill_down: FillDown = None,
) -> None:
    """Reproduce the tables and figures of the CDAL paper beside the published ones, or make them for your own data."""
    from driftnose.evaluation.paper import reproduce
    from driftnose.evaluation.paper.layout import key
    from driftnose.methods.naming import split_names

    roles = {"label": label, "id": id, "group": group, "ambient": ambient, "features": feature, "notes": note}
    reading = {"batch_column": batch_column, "encoding": encoding, "decimal": decimal, "sheet": sheet}
    reading |= {"delimiter": delimiter, "heater_profile": heater_profile, "fill_down": fill_down}
    batches = source.chosen_batches(files, data, False, **roles, **reading)
    with stopping_cleanly(), progress_bar("Trials") as progress:
        averages, *_ = reproduce(
            batches,
            output,
            methods=split_names(methods),
            uci=not files,
            force=force,
            quick=quick,
            seeds=seeds,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    show_table(averages.header, averages.rows, title=averages.title)
    show(key(uci=not files))
    typer.echo(f"Wrote the tables and figures. {output / 'index.html'} shows them all.")
