"""Rows in the file: readings as plain numbers in blocks, ids and notes as Parquet, both under checksums."""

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


def checksum(X: Floats) -> int:
    """The CRC-32 of readings as they are stored."""
    total = 0
    for _, block in _blocks(X):
        total = zlib.crc32(block, total)
    return total


def write_rows(db: sqlite3.Connection, input: int, rows: Rows) -> None:
    """Store the rows of one input file."""
    db.executemany("INSERT INTO blocks VALUES (?, ?, ?)", ((input, *block) for block in _blocks(rows.X)))
    notes = {NOTE + column.name: column for column in rows.notes}
    buffer = io.BytesIO()
    pl.DataFrame({"id": rows.ids, "label": rows.labels, **notes}).write_parquet(buffer, compression="lz4")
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


def first_row(db: sqlite3.Connection, block: int, width: int) -> Floats:
    """The first readings of the block with this rowid, unchecked, without reading the rest."""
    with db.blobopen("blocks", "readings", block, readonly=True) as blob:
        return np.frombuffer(blob.read(8 * width).ljust(8 * width, b"\0"), "<f8")


def read_rows(db: sqlite3.Connection, batch: int, width: int) -> Rows:
    """All the rows of a batch, one input after another."""
    inputs = db.execute("SELECT number, rows, unreadable FROM inputs WHERE batch = ? ORDER BY number", (batch,))
    numbers, sizes, faults = zip(*inputs, strict=True)
    X, start = np.empty((sum(sizes), width), "<f8"), 0
    unreadable: list[Unreadable] = []
    for number, size, found in zip(numbers, sizes, faults, strict=True):
        read_readings(db, number, X[start : start + size])
        before = start + len(unreadable)
        unreadable += [Unreadable(before + position, *rest) for position, *rest in json.loads(found)]
        start += size
    X.flags.writeable = False
    texts = read_texts(db, batch)
    notes = {column.name.removeprefix(NOTE): column for column in texts.drop("id", "label")}
    return Rows(X, texts["id"], texts["label"], pl.DataFrame(notes), tuple(unreadable))


def read_texts(db: sqlite3.Connection, batch: int, columns: list[str] | None = None) -> pl.DataFrame:
    """The ids, labels and notes of a batch, or some of those columns, without its readings."""
    frames = []
    for expected, data in db.execute(
        "SELECT texts.checksum, parquet FROM inputs LEFT JOIN texts ON input = number WHERE batch = ? ORDER BY number",
        (batch,),
    ):
        if not isinstance(data, bytes) or zlib.crc32(data) != expected:
            raise sqlite3.DatabaseError("stored ids and notes fail their checksum")
        frames.append(pl.read_parquet(data, columns=columns))
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="diagonal").fill_null("")


def _blocks(X: Floats) -> Iterator[tuple[int, memoryview]]:
    step = max(1, BLOCK_BYTES // (8 * X.shape[1]))
    for start in range(0, len(X), step):
        yield start, np.ascontiguousarray(X[start : start + step], "<f8").data.cast("B")
