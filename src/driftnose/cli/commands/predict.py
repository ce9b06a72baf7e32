"""``driftnose predict``."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from driftnose.cli.options import (
    NEEDS_ATTENTION,
    BatchName,
    Decimal,
    Delimiter,
    Encoding,
    Force,
    HeaterProfile,
    IdColumn,
    Json,
    ProjectFile,
    Sheet,
    counted,
    opened,
)
from driftnose.cli.text import quoted, show, show_json, show_next, show_result, show_table

SHOWN_ROWS = 20


def predict(
    path: ProjectFile,
    later: Annotated[
        Path | None,
        typer.Argument(
            help="Later measurements, which are not added, or - for a live stream.", show_default="the batch's own"
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The table to write: .csv, .tsv or .xlsx.")
    ] = None,
    batch: BatchName = None,
    by: Annotated[Literal["row", "sample"], typer.Option(help="A line for each row, or for each sample.")] = "row",
    record: Annotated[bool, typer.Option("--record", help="Keep these results in the project, for explain.")] = False,
    smooth: Annotated[int, typer.Option(min=1, metavar="N", help="In a stream, let the last N rows vote.")] = 1,
    check: Annotated[
        bool,
        typer.Option("--check", help=f"Exit with status {NEEDS_ATTENTION} if the model is outdated or needs labels."),
    ] = False,
    id: IdColumn = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    heater_profile: HeaterProfile = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Say which substance and how much: for a batch's rows, for later measurements, or for a stream."""
    from driftnose.readers import ReadingOptions

    options = ReadingOptions(delimiter, encoding, decimal, sheet, heater_profile)
    if str(later) == "-":
        if output or record or by != "row":
            raise typer.BadParameter("A stream takes none of -o, --record and --by.")
        from driftnose.cli.stream import stream

        attention = stream(path, batch, as_json=as_json, smooth=smooth, id=id, options=options)
        raise typer.Exit(NEEDS_ATTENTION if check and attention else 0)
    if smooth > 1:
        raise typer.BadParameter("--smooth is for a stream, which - names. For replicates, use --by sample.")
    with opened(path, "Predicting") as project:
        from driftnose.project import read_measurements
        from driftnose.writing.sheets import check_sheet, write_sheet

        if output:
            check_sheet(output, [path, later], force=force)
        track = partial(counted, progress=project.progress)
        table = later and read_measurements(later, project.settings, options=options, progress=track)
        with project.transaction() if record else nullcontext():  # nothing counts as issued unless it is written
            result = project.predict(table, batch, id=id, by=by, record=record)
            if output:
                write_sheet(output, result.table, force=force)
    if as_json:
        show_json(result, **({"output": str(output)} if output else {"rows": result.table.to_dicts()}))
    else:
        show_result(result)
        if output:
            show(f"Wrote {output}.")
        else:
            show_table(result.table.columns, result.table.head(SHOWN_ROWS).rows())
            if len(result.table) > SHOWN_ROWS:
                show(f"Those are the first {SHOWN_ROWS} lines. To get them all, add -o predictions.csv.")
        show_next(result, path, batch, f"add {quoted(path)} {quoted(later)}" if result.outdated else None)
    if check and (result.outdated or not result.enough):
        raise typer.Exit(NEEDS_ATTENTION)
