"""Recognising measurements that a project already holds, in whatever company, order and format they come again."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.project.intake.pairing import ABSENT, RUN, pair_rows
from driftnose.project.intake.rows import Intake
from driftnose.project.storage import blocks
from driftnose.project.storage.marks import ROUNDING, Marks, read_marks, write_marks
from driftnose.project.storage.records import Rows
from driftnose.project.storage.store import Store

FRUITLESS = 4  # inputs that are read in vain before the search ends: a coarse instrument's all share some rows
TRIALS = 8  # rows of an input that are looked at, to see whether its marks meet the file's by chance
_INPUTS = (
    "SELECT number, batch, sum(rows) OVER (PARTITION BY batch ORDER BY number) - rows, rows, sha256 "
    "FROM inputs WHERE removed IS NULL AND rows > 0"
)


class Repeats(NamedTuple):
    """For each row of a file, the batch that holds it and its position there, or ``ABSENT``."""

    batches: Ints
    positions: Ints


class _Input(NamedTuple):
    number: int
    batch: int
    start: int
    rows: int
    sha256: str


def find_repeats(store: Store, intake: Intake, suspects: Collection[int]) -> Repeats:
    """Look in the inputs whose marks meet the file's, the likeliest first, and in all of the batches ``suspects``."""
    rows, ranked = intake.rows, []
    for input in map(_Input._make, store.db.execute(_INPUTS).fetchall()):
        if (marks := read_marks(store.db, input.number, input.rows)) is None:
            write_marks(store.db, input.number, marks := Marks.of(_readings(store, input, rows)))
        if (share := _shared(store, input, marks, rows)) or input.batch in suspects:
            ranked.append((input.sha256 == intake.sha256, input.batch in suspects, share, input, _varied(marks)))
    found, fruitless = Repeats(np.full(len(rows.X), ABSENT), np.full(len(rows.X), ABSENT)), 0
    for same_file, suspect, share, input, varied in sorted(ranked, reverse=True):
        if fruitless >= FRUITLESS or (found.batches != ABSENT).all():
            break
        ids = blocks.read_texts(store.db, input.number, ["id"])["id"]
        if intake.numbered and not same_file and not (varied and _varied(rows.marks)):
            ids = ids.clear()  # every file has a row 1, so a few equal rows prove nothing by their numbers
        if share or ids.is_in(rows.ids.implode()).any():
            positions = pair_rows(rows.X, rows.ids, _readings(store, input, rows), ids, by_id_alone=not share)
            new = (positions != ABSENT) & (found.batches == ABSENT)
            found.batches[new], found.positions[new] = input.batch, input.start + positions[new]
            fruitless += not (suspect or new.any())
    return found


def _varied(marks: Marks) -> bool:
    return int(np.count_nonzero(np.diff(marks.values))) >= RUN


def _readings(store: Store, input: _Input, like: Rows) -> Floats:
    X = np.empty((input.rows, like.X.shape[1]), "<f8")
    blocks.read_readings(store.db, input.number, X)
    return X


def _shared(store: Store, input: _Input, marks: Marks, rows: Rows) -> float:
    """The share of the smaller of an input and a file whose marks the other has, or 0 if no row is in both."""
    few, many = (marks, rows.marks) if input.rows < len(rows.X) else (rows.marks, marks)
    partners, gaps = many.nearest(few.values)
    near = np.flatnonzero(gaps <= ROUNDING)
    for at in near[gaps[near].argsort(kind="stable")[:TRIALS]]:
        stored, own = (few.rows[at], partners[at]) if few is marks else (partners[at], few.rows[at])
        readings = blocks.peek(store.db, input.number, int(stored), rows.X.shape[1])
        if (np.abs(rows.X[own] - readings) <= ROUNDING * np.abs(readings)).all():
            return len(near) / len(gaps)
    return 0.0
