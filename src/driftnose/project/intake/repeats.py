"""Recognising measurements that a project already holds, in whatever order and format they come again."""

from typing import NamedTuple

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.project.storage import blocks
from driftnose.project.storage.records import Rows
from driftnose.project.storage.store import REFERENCE, Store

ROUNDING = 1e-9  # a spreadsheet keeps ten digits or more, and a quartz sensor's signal lies in the eighth


class Repeat(NamedTuple):
    """A batch that holds some of a file's rows. If it holds them all, ``positions`` says where each stands in it."""

    batch: int
    positions: Ints | None


def find_repeat(store: Store, rows: Rows) -> Repeat | None:
    """The batch with an input of just these rows, or else the newest whose input begins with one of them.

    Only the first row of each stored input is read, unless the file has it too.
    """
    X, found = rows.X, None
    leading = np.ascontiguousarray(X[:, 0])
    for number, batch, size, block in store.db.execute(
        "SELECT number, batch, rows, blocks.rowid FROM inputs JOIN blocks ON input = number "
        "WHERE start = 0 AND batch != ? ORDER BY number",
        (REFERENCE,),
    ).fetchall():
        first = blocks.first_row(store.db, block, X.shape[1])
        if not _close(X[_close(leading, first[0])], first).all(axis=1).any():
            continue
        found = Repeat(batch, None)
        if size != len(X):
            continue
        stored = np.empty(X.shape, "<f8")
        blocks.read_readings(store.db, number, stored)
        if (positions := _pairing(X, stored)) is None:
            continue
        query = "SELECT total(rows) FROM inputs WHERE batch = ? AND number < ?"
        positions += int(store.db.execute(query, (batch, number)).fetchone()[0])
        # An instrument that has failed gives the same row day after day, and only the ids tell the days apart.
        if np.ptp(X, axis=0).any() or blocks.read_texts(store.db, batch, ["id"])["id"][positions].equals(rows.ids):
            return Repeat(batch, positions)
    return found


def _close(a: Floats, b: Floats) -> Bools:
    return np.isclose(a, b, rtol=ROUNDING, atol=0)


def _pairing(X: Floats, stored: Floats) -> Ints | None:
    """For each row of ``X`` the position of its equal in ``stored``, or None unless all pair off."""
    sizes = np.maximum(X.max(axis=0), -X.min(axis=0))
    direction = np.random.default_rng(0).normal(size=X.shape[1]) / np.where(sizes > 1e-300, sizes, 1)
    ours, theirs = (np.einsum("ij,j->i", rows, direction).argsort(kind="stable") for rows in (X, stored))
    for positions in (np.arange(len(X)), theirs[ours.argsort()]):
        if all(_close(X[at : at + 1024], stored[positions[at : at + 1024]]).all() for at in range(0, len(X), 1024)):
            return positions
    return None
