"""The data that ``bench`` and ``paper`` run on: the user's own files, the UCI batches or simulated ones."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from driftnose.errors import InputError

if TYPE_CHECKING:
    from driftnose.datasets import Labelled

SIMULATED_MONTHS = (0, 3, 6, 12, 18)


def _own(text: str) -> Any:
    return typer.Option(help=text, metavar="COLUMN", rich_help_panel="For your own files")


Files = Annotated[
    list[Path] | None, typer.Argument(help="Your own labelled batches, oldest first, instead of the UCI data.")
]
Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The UCI data, as a folder or zip.", show_default="download")
]
BatchColumn = Annotated[str | None, _own("Split one table into batches by this column.")]
Label = Annotated[str | None, _own("The column of labels.")]
Id = Annotated[str | None, _own("The column of ids.")]
Group = Annotated[str | None, _own("The column that names each row's sample. Budgets then count samples.")]
Amounts = Annotated[list[str] | None, _own("A column of amounts to score; ppm for the built-in data. Repeatable.")]
Ambient = Annotated[list[str] | None, _own("A condition, such as humidity, to compensate for. Repeatable.")]
Features = Annotated[list[str] | None, _own("A column that is a feature, whatever it looks like. Repeatable.")]
Notes = Annotated[list[str] | None, _own("A column that is not a feature. Repeatable.")]


def chosen_batches(files: list[Path] | None, data: Path | None, simulate: bool, **options: Any) -> list[Labelled]:
    """The batches that the arguments name. ``options`` are those of ``load_batches``."""
    from driftnose.datasets import Simulator, load_uci
    from driftnose.evaluation.batches import load_batches
    from driftnose.messages import listing

    given, remark = {name: value for name, value in options.items() if value}, partial(typer.echo, err=True)
    if bool(files) + bool(data) + simulate > 1:
        raise InputError("Give one source of batches: your own files, --data or --simulate.")
    if files and len(files) == 1 and "batch_column" not in given:
        raise InputError(
            "A benchmark needs at least two of your own files, oldest first, or one with --batch-column. "
            "The UCI data go with --data."
        )
    if files:
        return load_batches(files, **given, remark=remark)
    if amounts := given.get("amounts") == ["ppm"]:
        del given["amounts"]
    if given:
        flag = next(iter(given)).removesuffix("s").replace("_", "-")
        raise InputError(f"--{flag} is for your own files, as in: driftnose bench old.csv new.csv --label gas")
    batches = [Simulator().measure(400, age) for age in SIMULATED_MONTHS] if simulate else load_uci(data)
    if not amounts:
        return batches
    if lacking := [batch.name for batch in batches if not batch.has_amounts]:
        remark(f"Left out, as they have no concentrations: batches {listing(lacking, 10)}.")
    return [replace(batch, analytes=("ppm",)) for batch in batches if batch.has_amounts]
