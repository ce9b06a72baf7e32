"""Results as they were issued. They are facts: nothing in them is worked out again, or ever changed."""

import io
import json
import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from driftnose.errors import InputError
from driftnose.project.storage.ledger import Action, Entry
from driftnose.project.storage.store import Store

ROW_IDS, READINGS = "(row ids)", "(readings)"  # kept beside the issued columns, to find a sample and its like


@dataclass(frozen=True)
class Issue:
    """One table of results that was issued.

    Attributes
    ----------
    batch : str
        The batch whose model made it, ``model`` that model's id, and ``version`` driftnose's.
    source : str
        The later file that was predicted, or "" for the batch's own rows.
    rows : int
        The lines of the table.
    """

    number: int
    time: str
    batch: str
    model: str
    version: str
    source: str
    rows: int


def write(
    store: Store, batch: int, model: str, version: str, source: str, grounds: dict[str, Any], table: pl.DataFrame
) -> int:
    """Keep a table with the ``grounds`` on which its model was trusted, and give its number."""
    buffer = io.BytesIO()
    table.write_parquet(buffer)
    grounds = grounds | {"lines": len(table), "checksum": zlib.crc32(buffer.getbuffer())}
    number = store.db.execute(
        "INSERT INTO issues (time, batch, model, version, source, grounds, parquet) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (store.now, batch, model, version, source, json.dumps(grounds), buffer.getbuffer()),
    ).lastrowid
    assert number is not None
    store.record(batch, [Entry(Action.ISSUED, details={"issue": number, "model": model})], source)
    return number


def issues(store: Store) -> list[Issue]:
    """Every issue, the oldest first."""
    found = store.db.execute(
        "SELECT issues.number, time, name, model, version, source, json_extract(grounds, '$.lines') "
        "FROM issues JOIN batches ON batch = batches.number ORDER BY issues.number"
    )
    return [Issue(*issue) for issue in found]


def read(store: Store, number: int) -> tuple[int, dict[str, Any], pl.LazyFrame]:
    """An issue's batch, its grounds, and its table with the columns that are kept beside it."""
    found = store.db.execute("SELECT batch, grounds, parquet FROM issues WHERE number = ?", (number,)).fetchone()
    if found is None:
        raise InputError(f"No results were issued under the number {number}.")
    grounds = json.loads(found[1])
    if not isinstance(found[2], bytes) or zlib.crc32(found[2]) != grounds.get("checksum"):
        raise sqlite3.DatabaseError("issued results fail their checksum")
    return found[0], grounds, pl.scan_parquet(found[2])


def table(store: Store, number: int) -> pl.DataFrame:
    """The table as it was issued."""
    return read(store, number)[2].drop(ROW_IDS, READINGS, strict=False).collect()


def tables(store: Store) -> Iterator[tuple[Issue, pl.DataFrame]]:
    """Every issue with its table, one at a time."""
    return ((issue, table(store, issue.number)) for issue in issues(store))
