"""Files written from a project, and the files that they must not replace."""

import re
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import polars as pl

from driftnose.errors import InputError
from driftnose.project.session import Session
from driftnose.project.storage.records import Batch, Event, Rows, Settings
from driftnose.project.storage.store import REFERENCE
from driftnose.writing.sheets import write_sheet

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def dump(session: Session, folder: Path) -> list[Path]:
    """Write the settings, the inputs, the history, and the rows of the reference and of each batch."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder. Choose another name.")
    folder.mkdir(parents=True, exist_ok=True)
    written = []

    def write(name: str, table: pl.DataFrame) -> None:
        written.append(folder / f"{name}.csv")
        write_sheet(written[-1], table)

    with session.read() as store:
        settings, inputs = store.settings(), store.inputs()
        simple = {name: value for name, value in asdict(settings).items() if name not in ("features", "columns")}
        write("settings", _frame(["setting", "value"], simple.items()))
        write("columns", _frame(["column", "role", "reason"], ((c.name, c.role, c.reason) for c in settings.columns)))
        lines: Iterable[Any] = ((i.time, i.batch, i.source, i.sha256, i.rows, " ".join(i.remarks)) for i in inputs)
        write("inputs", _frame(["time", "batch", "source", "sha256", "rows", "remarks"], lines))
        lines = ((input.batch, input.source, row.id, row.cause) for input in inputs for row in input.unreadable)
        write("left-out", _frame(["batch", "source", "id", "cause"], lines))
        write("history", _frame([field.name for field in fields(Event)], (vars(e).values() for e in store.events())))
        for done, batch in enumerate(batches := store.batches(), 1):
            rows = store.rows(batch.number)
            write(_file_name(batch), _rows_frame(rows, store.ledger(batch.number).labels, settings))
            if session.progress:
                session.progress(done, len(batches))
    return written


def _frame(columns: list[str], lines: Iterable[Iterable[Any]]) -> pl.DataFrame:
    cells = [[None if cell is None else str(cell) for cell in line] for line in lines]
    return pl.DataFrame(cells, dict.fromkeys(columns, pl.String), orient="row")


def _file_name(batch: Batch) -> str:
    safe = re.sub(r"[^\w-]+", "_", batch.name)[:50]
    return "reference" if batch.number == REFERENCE else f"batch-{batch.number:04}-{safe}"


def _rows_frame(rows: Rows, answers: dict[int, str], settings: Settings) -> pl.DataFrame:
    """Rows under the reference's column names, so that ``init`` and ``add`` can read them again."""
    labels = rows.labels.clone().scatter(sorted(answers), [answers[row] for row in sorted(answers)])
    columns = {settings.id or "id": rows.ids, settings.label: labels}
    columns |= {f"{note.name} (note)" if note.name in columns else note.name: note for note in rows.notes}
    return pl.DataFrame(columns | dict(zip(settings.features, rows.X.T, strict=True)))
