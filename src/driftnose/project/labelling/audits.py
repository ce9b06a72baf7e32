"""Ending an audit."""

from dataclasses import asdict

from driftnose.errors import InputError
from driftnose.project.results.audits import AuditEnded, AuditScore
from driftnose.project.results.messages import batch_name
from driftnose.project.storage.ledger import Action, Entry
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import Store


def end_audit(
    store: Store, batch: Batch, rows: Rows, score: AuditScore | None, *, cancel: bool, source: str, by: str
) -> AuditEnded:
    """Let an audit's answers teach, and drop its open questions. The history keeps even a cancelled one's score."""
    ledger = store.ledger(batch.number)
    if not (drawn := [row for row, audit in ledger.asked.items() if audit]):
        raise InputError(f"{batch_name(batch.name, opening=True)} has no audit in progress.")
    ended = Entry(Action.AUDIT_CANCELLED if cancel else Action.AUDIT_CLOSED, details=asdict(score) if score else {})
    store.record(batch.number, [*(Entry(Action.RELEASED, row, rows.names[row]) for row in drawn), ended], source, by=by)
    dropped = sum(ledger.asked[row] for row in ledger.open)
    return AuditEnded(batch.name, cancel, None if cancel else score, len(ledger.held_out), dropped)
