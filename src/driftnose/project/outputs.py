"""Files written from a project, and the files that they must not replace."""

import re
from collections.abc import Iterable
from dataclasses import asdict, fields
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from driftnose.errors import InputError
from driftnose.project.labelling import worksheet
from driftnose.project.labelling.matching import BLANKS, Vocabulary, label_key
from driftnose.project.session import Session
from driftnose.project.storage.records import Batch, Event, Rows, Settings
from driftnose.project.storage.store import REFERENCE, Store
from driftnose.readers import Table, name_key, read_table
from driftnose.readers.columns.names import feature_names
from driftnose.readers.tables.table import file_hash
from driftnose.writing import files
from driftnose.writing.sheets import write_sheet

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def check_output(session: Session, path: Path, inputs: Iterable[str | PathLike[str]]) -> None:
    """Refuse a path whose file would be a loss."""
    files.check_output(path, inputs=[session.path, *inputs])
    if not path.is_file() or not path.stat().st_size:
        return
    sha256 = file_hash(path)
    with session.read() as store:
        if any(input.sha256 == sha256 for input in store.inputs()):
            raise InputError(f"{path} holds measurements that were added to the project. Choose another name.")
        if path.suffix.lower() not in SHEET_SUFFIXES:
            return
        try:
            table = read_table(path)
            measured = _has_measurements(table, store.settings())
            untold = not measured and _has_untold_answers(session, store, table)
        except InputError as error:
            raise InputError(
                f"{path} may hold answers that have not been told, so it is not overwritten. "
                f"Tell it, delete it, or choose another name. {error}"
            ) from error
    if measured:
        raise InputError(f"{path} holds measurements, and is not overwritten. -o names the file to write.")
    if untold:
        raise InputError(f"{path} holds answers that have not been told. Tell it first, or choose another name.")


def _has_measurements(table: Table, settings: Settings) -> bool:
    """Whether a table has any of the project's features, or is a recording of its sensors."""
    names = {name_key(name) for name in (*table.columns, *feature_names(table.columns))}
    return not names.isdisjoint(map(name_key, settings.features)) and not worksheet.is_predictions(table)


def _has_untold_answers(session: Session, store: Store, table: Table) -> bool:
    """A sheet that cannot be understood is refused, since answers may stand anywhere in it."""
    if table.remarks:  # of a workbook's further sheets
        raise InputError(table.remarks[0])
    settings = store.settings()
    found = worksheet.find_columns(table, settings)
    if sum(map(bool, found.values())) < 2 or worksheet.is_predictions(table):
        return False
    lines = worksheet.read_lines(table, settings)
    locator = worksheet.Locator(store, lambda number: session.rows(store, number), None)
    if found["batch"] and lines and (batch := locator.named.get(label_key(lines[0].batch))):
        notes = locator.rows_of(batch.number).notes.columns
        known = {*found.values(), *notes, *(f"{note} (note)" for note in notes)}
        blank = [label_key(line.label) in BLANKS for line in lines]
        for column in table.extract(text=[name for name in table.columns if name not in known]).text:
            if (column.filter(blank) != "").any():
                raise InputError(f"Its column {column.name!r} is filled in where {found['label']!r} is not.")
    said = worksheet.sheet_answers(lines, locator, Vocabulary(store.classes()), False)
    for batch, states in said.states.items():
        ledger = store.ledger(batch.number)
        past = set(ledger.changes)
        if any(state != ledger.state(row) and (row, state) not in past for row, state in states.items()):
            return True
    return False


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
