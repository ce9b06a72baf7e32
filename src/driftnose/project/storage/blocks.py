"""Rows in the file: readings as plain numbers in blocks, ids and notes as Parquet, both under checksums."""

import hashlib
import io
import json
import sqlite3
import zlib
from collections.abc import Iterator

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.project.storage.records import Rows, Unreadable

BLOCK_BYTES = 2_000_000
NOTE = "note:"  # keeps a note called "id" or "label" apart from the real one
AMOUNT, AMOUNT_TEXT = "amount:", "amount text:"


def checksum(X: Floats) -> int:
    """The CRC-32 of readings as they are stored."""
    total = 0
    for _, block in _blocks(X):
        total = zlib.crc32(block, total)
    return total


def contents(rows: Rows, checksum: int) -> str:
    """A hash of what a model learns from rows whose readings have this checksum, whatever file they came in."""
    digest = hashlib.sha256(f"{rows.X.shape} {checksum}".encode())
    for texts in (rows.labels, *rows.amount_texts, *(() if rows.groups is None else [rows.groups])):
        digest.update(texts.str.join("\x1f").item().encode())
    return digest.hexdigest()[:32]


def write_rows(db: sqlite3.Connection, input: int, rows: Rows) -> None:
    """Store the rows of one input file."""
    db.executemany("INSERT INTO blocks VALUES (?, ?, ?)", ((input, *block) for block in _blocks(rows.X)))
    columns = {"id": rows.ids, "label": rows.labels} | ({} if rows.groups is None else {"group": rows.groups})
    columns |= {NOTE + column.name: column for column in rows.notes}
    columns |= {f"{AMOUNT_TEXT}{at}": texts for at, texts in enumerate(rows.amount_texts)}
    if rows.amounts is not None:
        columns |= {f"{AMOUNT}{at}": pl.Series(values) for at, values in enumerate(rows.amounts.T)}
    buffer = io.BytesIO()
    pl.DataFrame(columns).write_parquet(buffer, compression="lz4")
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (input, zlib.crc32(buffer.getbuffer()), buffer.getbuffer()))


def read_readings(db: sqlite3.Connection, input: int, X: Floats) -> None:
    """Fill ``X``, which has the input's shape, with its readings."""
    space, filled, total = X.reshape(-1).view(np.uint8), 0, 0
    for (block,) in db.execute("SELECT readings FROM blocks WHERE input = ? ORDER BY start", (input,)):
        if not isinstance(block, bytes) or filled + len(block) > len(space):
            break
        space[filled : filled + len(block)] = np.frombuffer(block, np.uint8)
        filled, total = filled + len(block), zlib.crc32(block, total)
    if (
        filled != len(space)
        or not db.execute("SELECT 1 FROM inputs WHERE number = ? AND checksum = ?", (input, total)).fetchone()
    ):
        raise sqlite3.DatabaseError("stored readings fail their checksum")


def peek(db: sqlite3.Connection, input: int, row: int, width: int) -> Floats:
    """One row's readings, unchecked, without reading the rest. NaN if there is no such row."""
    query = "SELECT rowid, start FROM blocks WHERE input = ? AND start <= ? ORDER BY start DESC"
    data = b""
    if block := db.execute(query, (input, row)).fetchone():
        with db.blobopen("blocks", "readings", block[0], readonly=True) as blob:
            blob.seek(min(8 * width * (row - block[1]), len(blob)))
            data = blob.read(8 * width)
    return np.frombuffer(data, "<f8") if len(data) == 8 * width else np.full(width, np.nan)


def read_rows(db: sqlite3.Connection, batch: int, width: int) -> Rows:
    """All the rows of a batch, one input after another."""
    query = "SELECT number, rows, unreadable FROM inputs WHERE batch = ? AND removed IS NULL AND rows ORDER BY number"
    inputs = db.execute(query, (batch,))
    numbers, sizes, faults = zip(*inputs, strict=True)
    X, start = np.empty((sum(sizes), width), "<f8"), 0
    unreadable: list[Unreadable] = []
    for number, size, found in zip(numbers, sizes, faults, strict=True):
        read_readings(db, number, X[start : start + size])
        before = start + len(unreadable)
        unreadable += [Unreadable(before + position, *rest) for position, *rest in json.loads(found)]
        start += size
    X.flags.writeable = False
    texts = pl.concat([read_texts(db, number) for number in numbers], how="diagonal")

    def named(prefix: str) -> pl.DataFrame:
        return pl.DataFrame({c.name.removeprefix(prefix): c for c in texts if c.name.startswith(prefix)})

    gaps = _still_missing(unreadable, texts["id"]) if unreadable and numbers[1:] else tuple(unreadable)
    groups = texts.select(pl.coalesce("group", "id")).to_series() if "group" in texts else None
    amounts = named(AMOUNT).to_numpy(order="c") if named(AMOUNT).width else None
    notes, amount_texts = named(NOTE).fill_null(""), tuple(named(AMOUNT_TEXT))
    return Rows(X, texts["id"], texts["label"], notes, gaps, groups, amounts, amount_texts)


def _still_missing(unreadable: list[Unreadable], ids: pl.Series) -> tuple[Unreadable, ...]:
    """Each unreadable row once, and none that a mended file has brought since."""
    seen, kept = set(ids.filter(ids.is_in([row.id for row in unreadable]))), list[Unreadable]()
    for before, row in enumerate(unreadable):
        if not row.id or row.id not in seen:
            seen.add(row.id)
            kept.append(row._replace(position=row.position - before + len(kept)))
    return tuple(kept)


def read_texts(db: sqlite3.Connection, input: int, columns: list[str] | None = None) -> pl.DataFrame:
    """All that an input stores beside its readings, or some of those columns."""
    expected, data = db.execute("SELECT checksum, parquet FROM texts WHERE input = ?", (input,)).fetchone() or (0, None)
    if not isinstance(data, bytes) or zlib.crc32(data) != expected:
        raise sqlite3.DatabaseError("stored ids and notes fail their checksum")
    return pl.read_parquet(data, columns=columns)


def _blocks(X: Floats) -> Iterator[tuple[int, memoryview]]:
    step = max(1, BLOCK_BYTES // (8 * X.shape[1]))
    for start in range(0, len(X), step):
        yield start, np.ascontiguousarray(X[start : start + step], "<f8").data.cast("B")
