"""``driftnose features``: time series to a table."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import Decimal, Delimiter, Encoding, Force, HeaterProfile, Json, counted, working
from driftnose.cli.text import show, show_json, show_result


def features(
    recordings: Annotated[Path, typer.Argument(help="A folder with a subfolder for each class, or one recording.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write: .csv, .tsv or .xlsx.")],
    like: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Compute them as for this project's reference.")
    ] = None,
    force: Force = False,
    delimiter: Delimiter = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    heater_profile: HeaterProfile = None,
    as_json: Json = False,
) -> None:
    """Turn recordings (CSV time series, PEN3 .nos, Bosch .bmerawdata) into a table with a row a measurement."""
    from driftnose.project import Project
    from driftnose.project.intake.extraction import write_features
    from driftnose.readers import ReadingOptions

    options = ReadingOptions(delimiter, encoding, decimal, heater_profile=heater_profile)
    acquisition = Project(like).settings.acquisition if like else None
    with working("Reading the recordings") as progress:
        track = partial(counted, progress=progress)
        result = write_features(recordings, output, options, force=force, like=acquisition, progress=track)
    if as_json:
        return show_json(result)
    show_result(result)
    return show(result.next_step.text, "Next: ")
