"""``driftnose features``: time series to a table."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import Decimal, Encoding, Json, counted, working
from driftnose.cli.text import show, show_json, show_result


def features(
    recordings: Annotated[Path, typer.Argument(help="A folder with a subfolder for each class, or one recording.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write: .csv, .tsv or .xlsx.")],
    encoding: Encoding = None,
    decimal: Decimal = None,
    as_json: Json = False,
) -> None:
    """Turn recordings (CSV time series, PEN3 .nos, Bosch .bmerawdata) into a table with a row a measurement."""
    from driftnose.project.intake.extraction import write_features

    with working("Reading the recordings") as progress:
        track = partial(counted, progress=progress)
        result = write_features(recordings, output, encoding=encoding, decimal=decimal, progress=track)
    if as_json:
        return show_json(result)
    show_result(result)
    return show(result.next_step.text, "Next: ")
