"""Questions to the history: where answers came from, and what was asked and found before."""

import json
from typing import Any

from driftnose.project.storage.ledger import Action
from driftnose.project.storage.store import Store


def batches_told(store: Store, sha256: str) -> set[int]:
    """The batches that have had answers from the file with this hash."""
    return {batch for (batch,) in store.db.execute("SELECT DISTINCT batch FROM events WHERE sha256 = ?", (sha256,))}


def first_event(store: Store, batch: int) -> int:
    """The revision at which a batch was added."""
    return store.db.execute("SELECT min(number) FROM events WHERE batch = ?", (batch,)).fetchone()[0]


def asked_in_removed(store: Store, name: str, *, after: int | None = None) -> set[str]:
    """The ids that were asked in removed batches of this name, or in those added ``after`` a batch."""
    query = (
        "SELECT id FROM events WHERE action IN (?, ?) "
        "AND batch IN (SELECT number FROM batches WHERE removed AND (name = ? COLLATE NOCASE OR number > ?))"
    )
    return {id for (id,) in store.db.execute(query, (Action.ASKED.value, Action.AUDITED.value, name, after))}


def closed_audits(store: Store, batch: int) -> list[dict[str, Any]]:
    """The scores of a batch's closed audits, the oldest first."""
    query = "SELECT details FROM events WHERE batch = ? AND action = ? AND details IS NOT NULL ORDER BY number"
    return [json.loads(score) for (score,) in store.db.execute(query, (batch, Action.AUDIT_CLOSED.value))]


def audited_revisions(store: Store, batch: int | None = None) -> dict[int, int]:
    """The last event of each batch that has ever had an audit: of all, or of the one given."""
    query = "SELECT batch, max(number) FROM events WHERE batch BETWEEN ? AND ? GROUP BY batch HAVING max(action = ?)"
    return dict(store.db.execute(query, (batch or 0, 2**62 if batch is None else batch, Action.AUDITED.value)))


def last_audited(store: Store, batch: int) -> int | None:
    """The latest batch up to this one that has ever had an audit, and has not been removed."""
    query = (
        f"SELECT max(batch) FROM events WHERE action = '{Action.AUDITED}' AND batch <= ? "  # as audits_of_batch has it
        "AND batch NOT IN (SELECT number FROM batches WHERE removed)"
    )
    return store.db.execute(query, (batch,)).fetchone()[0]
