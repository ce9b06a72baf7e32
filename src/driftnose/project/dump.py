"""All that a project holds, as CSV files."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from driftnose.project.analysis.history import Progress
from driftnose.project.session import Session
from driftnose.project.storage import issued
from driftnose.project.storage.records import Batch, Event, Settings
from driftnose.project.storage.store import REFERENCE, Store
from driftnose.readers.acquisition import ACQUISITION
from driftnose.writing.files import replacing_folder
from driftnose.writing.sheets import write_sheet


def dump(session: Session, folder: Path, force: bool) -> list[Path]:
    """Write every table or none, and return their paths."""
    names = []
    with replacing_folder(folder, [session.path], force=force, exclusive=True) as draft, session.read() as store:
        for name, table in _tables(store, session.progress):
            names.append(f"{name}.csv")
            write_sheet(draft / names[-1], table)
    return [folder / name for name in names]


def _tables(store: Store, progress: Progress | None) -> Iterator[tuple[str, pl.DataFrame]]:
    settings, inputs, batches = store.settings(), store.inputs(), store.batches()
    simple = {name: value for name, value in asdict(settings).items() if name not in ("features", "columns")}
    yield "settings", _frame(["setting", "value"], simple.items())
    yield "columns", _frame(["column", "role", "reason"], ((c.name, c.role, c.reason) for c in settings.columns))
    files = ((i.time, i.batch, i.source, i.sha256, i.rows, " ".join(i.remarks), i.number, i.removed) for i in inputs)
    yield "inputs", _frame(["time", "batch", "source", "sha256", "rows", "remarks", "number", "removed"], files)
    lost = ((input.batch, input.source, row.id, row.cause) for input in inputs for row in input.unreadable)
    yield "left-out", _frame(["batch", "source", "id", "cause"], lost)
    yield "history", _history(store.events(), settings)
    for done, batch in enumerate(batches, 1):
        name = "reference" if batch.number == REFERENCE else f"batch-{batch.number:04}-{_safe(batch.name)}"
        yield name, _rows(store, batch, settings)
        if progress:
            progress(done, len(batches))
    if issues := issued.issues(store):
        lines = ([*asdict(issue).values(), issued.read(store, issue.number)[1]] for issue in issues)
        yield "issues", _frame([*asdict(issues[0]), "grounds"], lines)
    for issue, table in issued.tables(store):
        yield f"issued-{issue.number:04}-{_safe(issue.batch)}", table


def _history(events: list[Event], settings: Settings) -> pl.DataFrame:
    """Each analyte and each of the worksheets' further columns has a column."""
    plain = ("time", "batch", "action", "id", "label", "source", "by", "sha256")
    columns = {name: pl.Series([getattr(event, name) for event in events], dtype=pl.String) for name in plain}
    for at, analyte in enumerate(settings.amounts):
        cells = [event.amounts[at] if event.amounts[at:] else None for event in events]
        columns[_free(analyte, columns)] = pl.Series(cells, dtype=pl.String)
    for detail in dict.fromkeys(name for event in events for name in event.details):
        cells = [_text(event.details.get(detail)) for event in events]
        columns[_free(detail, columns)] = pl.Series(cells, dtype=pl.String)
    return pl.DataFrame(columns)


def _rows(store: Store, batch: Batch, settings: Settings) -> pl.DataFrame:
    """Rows under the reference's column names, with their samples' answers, so that ``init`` and ``add`` read them."""
    rows, known = store.rows(batch.number), store.ledger(batch.number).known
    labels, amounts, leads = rows.labels, list(rows.amount_texts), sorted(known)
    if batch.number != REFERENCE:

        def spread(cells: list[str]) -> pl.Series:
            return rows.labels.clone().scatter(leads, pl.Series(cells, dtype=pl.String)).gather(rows.leads)

        labels = spread([known[row].label or "" for row in leads])
        amounts = [
            spread(["".join(known[row].amounts[at : at + 1]) for row in leads]) for at in range(len(settings.amounts))
        ]
    columns = {settings.id or "id": rows.ids}
    answers = {settings.label: labels} if settings.label else {}
    answers |= dict(zip(settings.amounts, amounts, strict=True))
    readings = dict(zip(settings.features, map(pl.Series, rows.X.T), strict=True))
    if rows.groups is not None:
        columns[settings.group or _free("group", columns | answers | readings)] = rows.groups
    columns |= answers
    for note in rows.notes.drop(ACQUISITION, strict=False):
        columns[_free(note.name, columns | readings)] = note
    if settings.acquisition.kind != "table" or settings.acquisition.units:
        columns[ACQUISITION] = pl.Series([replace(settings.acquisition, features=()).to_json()]).extend_constant(
            None, len(rows.X) - 1
        )
    return pl.DataFrame(columns | readings)


def _frame(columns: list[str], lines: Iterable[Iterable[Any]]) -> pl.DataFrame:
    return pl.DataFrame([list(map(_text, line)) for line in lines], dict.fromkeys(columns, pl.String), orient="row")


def _text(value: Any) -> str | None:
    if isinstance(value, Mapping | tuple | list):
        return json.dumps(value, ensure_ascii=False) if value else None
    return None if value is None else str(value)


def _free(name: str, taken: Mapping[str, Any]) -> str:
    return _free(f"{name} (note)", taken) if name in taken else name


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:50]
