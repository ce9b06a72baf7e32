"""Recognising measurements that a project already holds, in whatever company, order and format they come again."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.project.intake.pairing import ABSENT, pair_rows
from driftnose.project.intake.rows import Intake
from driftnose.project.storage import blocks
from driftnose.project.storage.marks import ROUNDING, row_marks, write_marks
from driftnose.project.storage.store import Store

FRUITLESS = 4  # inputs that are read in vain before the search ends: a coarse instrument's all share some rows
_AROUND = 100  # times the rounding, within which marks are counted to see how many meet by chance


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
    marks, width = np.sort(row_marks(rows.X)), rows.X.shape[1]
    for input, stored_marks in _inputs(store, width):
        if (share := _shared(marks, stored_marks)) or input.batch in suspects:
            ranked.append((input.sha256 == intake.sha256, input.batch in suspects, share, input))
    found, fruitless = Repeats(np.full(len(rows.X), ABSENT), np.full(len(rows.X), ABSENT)), 0
    for _, suspect, _, input in sorted(ranked, reverse=True):
        if fruitless >= FRUITLESS or (found.batches != ABSENT).all():
            break
        stored_ids = blocks.read_texts(store.db, input.number, ["id"])["id"]
        positions = pair_rows(rows.X, rows.ids, _readings(store, input, width), stored_ids)
        new = (positions != ABSENT) & (found.batches == ABSENT)
        found.batches[new], found.positions[new] = input.batch, input.start + positions[new]
        fruitless += not (suspect or new.any())
    return found


def _inputs(store: Store, width: int) -> Iterator[tuple[_Input, Floats]]:
    """Each stored input with its marks, which are made now if it has none."""
    query = (
        "SELECT number, batch, sum(rows) OVER (PARTITION BY batch ORDER BY number) - rows, rows, sha256 "
        "FROM inputs WHERE removed IS NULL AND rows > 0"
    )
    for input in map(_Input._make, store.db.execute(query).fetchall()):
        (data,) = store.db.execute("SELECT marks FROM marks WHERE input = ?", (input.number,)).fetchone() or [None]
        if isinstance(data, bytes) and len(data) == 8 * input.rows:
            yield input, np.frombuffer(data, "<f8")
        else:
            yield input, write_marks(store.db, input.number, _readings(store, input, width))


def _readings(store: Store, input: _Input, width: int) -> Floats:
    X = np.empty((input.rows, width), "<f8")
    blocks.read_readings(store.db, input.number, X)
    return X


def _shared(first: Floats, second: Floats) -> float:
    """The share of the fewer of two sets of sorted marks that the other has, or 0 if chance explains those."""
    few, many = sorted([first, second], key=len)
    above = many.searchsorted(few)
    gaps = np.minimum(np.abs(many.take(above, mode="clip") - few), np.abs(many.take(above - 1, mode="clip") - few))
    gaps = gaps[gaps <= _AROUND * ROUNDING]
    if not len(gaps):
        return 0.0
    near = np.count_nonzero(gaps <= ROUNDING)
    by_chance = (len(gaps) - near) / _AROUND
    return near / len(few) if near > by_chance + 4 * by_chance**0.5 or not gaps.all() else 0.0
