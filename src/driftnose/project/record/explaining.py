"""Looking a sample up in the record."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.project.labelling.samples import index_samples, members
from driftnose.project.record.likeness import Likeness
from driftnose.project.results.record import Given, Issued, line_text
from driftnose.project.spelling import label_key
from driftnose.project.storage import issued
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import Store

COMPARED = 20  # the latest issues get their like samples; a daily id can be in thousands


def holder(store: Store, rows_of: Callable[[int], Rows], id: str, name: str | None) -> Batch | None:
    """The newest batch that has a sample of this name, or the one named if it has."""
    batches = [b for b in reversed(store.batches()[1:]) if name is None or label_key(b.name) == label_key(name)]
    return next((batch for batch in batches if index_samples(rows_of(batch.number), [id]).exact), None)


def issued_for(store: Store, likeness: Likeness, id: str, batch: str | None) -> Iterator[Issued]:
    """What each issue said under an id, the newest first. Removed batches count: what was issued stays issued."""
    found, present = 0, {other.number for other in store.batches()}
    for issue in reversed(issued.issues(store)):
        if batch is not None and label_key(batch) != label_key(issue.batch):
            continue
        number, grounds, table = issued.read(store, issue.number)
        if (lines := _lines(table, id)).is_empty():
            continue
        results = lines.drop(issued.ROW_IDS, issued.READINGS, strict=False).to_dicts()
        name, readings, found = results[0].get("sample") or id, None, found + 1
        if issued.READINGS in lines.columns and len(readable := lines.filter(pl.col("source") != "unreadable")):
            readings = readable[issued.READINGS].to_numpy().mean(axis=0)
        elif not issue.source and number in present and found <= COMPARED:
            readings = readings_of(likeness.rows_of(number), name)
        compare, own = readings is not None and found <= COMPARED, None if issue.source else name
        yield Issued(
            issue=issue,
            results=tuple(results),
            text="; ".join(dict.fromkeys(line_text(line, grounds["analytes"]) for line in results[:10])),
            grounds=grounds["verdict"],
            findings=tuple(grounds["findings"]),
            answers=tuple(Given(*answer) for answer in grounds["answers"]),
            audit=grounds["audit"],
            alike=likeness.nearest(np.asarray(readings), number, grounds["revision"], own) if compare else (),
        )


def readings_of(rows: Rows, id: str) -> Floats | None:
    """The mean readings of a sample, if the rows have it."""
    positions = members(rows, index_samples(rows, [id]).exact.values())
    return rows.X[positions].mean(axis=0) if len(positions) else None


def _lines(table: pl.LazyFrame, id: str) -> pl.DataFrame:
    """The lines of the sample of that name or, failing that, of the row with that id."""
    tests = {name: pl.col(name) == id for name in ("sample", "id")}
    tests[issued.ROW_IDS] = pl.col(issued.ROW_IDS).list.contains(id)
    found = (table.filter(tests[name]).collect() for name in tests if name in table.collect_schema())
    return next((lines for lines in found if len(lines)), pl.DataFrame())
