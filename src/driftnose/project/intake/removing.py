"""Taking out a batch, or one file of it, that was added by mistake."""

import numpy as np

from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.project.labelling.answering import set_states
from driftnose.project.results.intake import Removed
from driftnose.project.results.messages import batch_name
from driftnose.project.spelling import label_key
from driftnose.project.storage.ledger import CHANGES, WITHDRAW, Action, Answer, Ledger
from driftnose.project.storage.records import Batch, Input, Rows
from driftnose.project.storage.store import REFERENCE, Store


def remove_batch(store: Store, batch: Batch) -> Removed:
    """Its answers stay in the history, but no longer count."""
    store.remove(batch.number)
    return Removed(batch.name, batch.rows, batch.answers)


def remove_input(store: Store, wanted: int | str, batch_given: str | None) -> Removed:
    """Take out one file's rows with their answers, and the answers that it gave to other rows."""
    batch, input = _find(store, wanted, batch_given)
    if input.rows == batch.rows:
        return remove_batch(store, batch)
    rows, known = store.rows(batch.number), store.ledger(batch.number).known
    before = _before(store, batch, input)
    set_states(store, batch, rows, dict.fromkeys(before, WITHDRAW), input.source)
    set_states(store, batch, rows, before, input.source)
    start = sum(other.rows for other in store.inputs(batch.number, removed=False) if other.number < input.number)
    moved = _moved(rows, start, start + input.rows)
    store.remove_input(batch.number, input, moved)
    lost = sum(moved[row] is None or row in before for row in known)
    return Removed(batch.name, input.rows, lost, input.source)


def _find(store: Store, wanted: int | str, batch_given: str | None) -> tuple[Batch, Input]:
    """An input by its number, or by its file's name if only one has that."""
    batches = {batch.name: batch for batch in ([store.batch(batch_given)] if batch_given else store.batches()[1:])}
    reference = store.inputs(REFERENCE)[-1]
    inputs = [i for i in store.inputs(removed=False) if i.batch in batches and i != reference]
    name = label_key(str(wanted).replace("\\", "/").rstrip("/").rpartition("/")[2])
    found = [input for input in inputs if label_key(input.source) == name and isinstance(wanted, str)]
    found = found or [input for input in inputs if str(input.number) == name]
    if len(found) == 1:
        return batches[found[0].batch], found[0]
    if name in (str(reference.number), label_key(reference.source)) and not found:
        raise InputError(f"{reference.source} is the reference, which can be replaced but not taken out.")
    shown = (found or inputs)[::-1]
    files = listing(f"{input.number} is {input.source} in {batch_name(input.batch)}" for input in shown)
    cause = f"Several files are called {wanted}" if found else f"No file {wanted} is in {batch_given or 'a batch'}"
    remedy = Remedy("input", "Give a file's name or number", tuple(str(input.number) for input in shown[:5]))
    raise InputError(f"{cause}: {files}." if files else f"{cause}.", remedy)


def _before(store: Store, batch: Batch, input: Input) -> dict[int, Answer]:
    """For each sample whose present answer the file gave, what was known of it before."""
    events = [event for event in store.events(batch.number) if event.row is not None]
    last = {event.row: event for event in events if event.action in CHANGES}
    given = {
        row
        for row, event in last.items()
        if event.action == Action.ANSWERED and (event.sha256, event.source) == (input.sha256, input.source)
    }
    earlier = ((e.action, e.row, e.label, e.amounts) for e in events if e.row in given and e is not last[e.row])
    ledger = Ledger.of_events(earlier)
    return {row: ledger.state(row) for row in given if row is not None}


def _moved(rows: Rows, start: int, stop: int) -> dict[int, int | None]:
    """Where the first row of each sample stands without the rows from ``start`` to ``stop``, if it has any left."""
    leads, positions = np.unique(np.delete(rows.leads, slice(start, stop)), return_index=True)
    return dict.fromkeys(range(start, stop)) | dict(zip(leads.tolist(), positions.tolist(), strict=True))
