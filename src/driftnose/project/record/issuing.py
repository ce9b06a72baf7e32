"""Keeping the results that were issued."""

from dataclasses import astuple

import numpy as np
import polars as pl

from driftnose.project.analysis.snapshot import Snapshot
from driftnose.project.record.likeness import answers_at
from driftnose.project.results.predictions import Predictions
from driftnose.project.results.status import Status
from driftnose.project.storage import cache, issued
from driftnose.project.storage.records import Rows
from driftnose.project.storage.store import Store

MOST_READINGS = 20_000_000  # of a later file. Beyond that, explain cannot say which samples were like one of its rows


def issue(
    store: Store, batch: int, model: Snapshot, status: Status, result: Predictions, later: Rows | None, source: str
) -> int:
    """Store a table with the status of its model. The readings of later rows go with it, as no batch holds them."""
    rows, table = later or model.history.rows, result.table
    pooled, kept = (
        result.by == "sample" and rows.groups is not None,
        later is not None and later.X.size <= MOST_READINGS,
    )
    if pooled:
        ids = pl.DataFrame({"lead": rows.leads, "id": rows.ids}).group_by("lead").agg("id").sort("lead")["id"]
        table = table.with_columns(ids.alias(issued.ROW_IDS))
    if kept:
        readable = (table["source"] != "unreadable").to_numpy()
        codes = np.unique(rows.leads, return_inverse=True)[1] if pooled else np.flatnonzero(readable)
        sums = np.zeros((len(table), rows.X.shape[1]))
        np.add.at(sums, codes, rows.X)
        means = sums / np.maximum(np.bincount(codes, minlength=len(table)), 1)[:, None]
        table = table.with_columns(pl.Series(issued.READINGS, means))
    audit = status.audit or next(reversed(status.closed_audits), None)
    grounds = {
        "revision": model.history.revision,
        "verdict": status.verdict,
        "findings": [*status.findings, *(() if result.drift is None else result.drift.findings)]
        + ["The rows had drifted again since the model's batch."] * result.drifted,
        "answers": [astuple(answer) for answer in answers_at(store, batch, model.history.revision)],
        "audit": audit.text if audit else "",
        "analytes": dict(zip(model.settings.amounts, model.settings.units, strict=True)),
        "expected_accuracy": status.expected_accuracy,
        "accuracy_interval": status.accuracy_interval,
        "target_accuracy": status.target_accuracy,
        "enough": status.enough,
    }
    return issued.write(store, batch, model.id, cache.program_version(), source, grounds, table)
