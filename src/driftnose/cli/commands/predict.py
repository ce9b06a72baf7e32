"""``driftnose predict``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.options import (
    NEEDS_ATTENTION,
    BatchName,
    Decimal,
    Encoding,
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
        Path | None, typer.Argument(help="Later measurements, which are not stored.", show_default="the batch's own")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The table to write: .csv, .tsv or .xlsx.")
    ] = None,
    batch: BatchName = None,
    check: Annotated[
        bool,
        typer.Option("--check", help=f"Exit with status {NEEDS_ATTENTION} if the model is outdated or needs labels."),
    ] = False,
    id: IdColumn = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Label a batch's rows, or later measurements: id, label, confidence, source, unfamiliar."""
    with opened(path, "Predicting") as project:
        from driftnose.project import read_measurements
        from driftnose.writing.sheets import write_sheet

        if output:
            project.check_output(output, [later] if later else [])
        track = partial(counted, progress=project.progress)
        table = later and read_measurements(
            later, project.settings, sheet, encoding=encoding, decimal=decimal, progress=track
        )
        result = project.predict(table, batch, id=id)
        if output:
            write_sheet(output, result.table)
    if as_json:
        show_json(result, **({"output": str(output)} if output else {"rows": result.table.to_dicts()}))
    else:
        show_result(result)
        if output:
            show(f"Wrote {output}.")
        else:
            show_table(result.table.columns, result.table.head(SHOWN_ROWS).rows())
            if len(result.table) > SHOWN_ROWS:
                show(f"Those are the first {SHOWN_ROWS} rows. To get them all, add -o predictions.csv.")
        show_next(result, path, batch, f"add {quoted(path)} {quoted(later)}" if result.outdated else None)
    if check and (result.outdated or not result.enough):
        raise typer.Exit(NEEDS_ATTENTION)
