"""Questions and answers, written to the history."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from driftnose.errors import InputError
from driftnose.project.labelling.matching import IdIndex, nearest
from driftnose.project.results.messages import batch_name
from driftnose.project.results.steps import Change, Question
from driftnose.project.storage.ledger import Action, Answer
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import Store


def row_key(batch: int, rows: Rows, row: int) -> str:
    """A word that no spreadsheet alters, naming a batch, a row and that row's readings."""
    return f"k{batch}_{row}_{zlib.crc32(rows.X[row].astype('<f8').tobytes()):08x}"


def find_rows(batch: Batch, rows: Rows, ids: str | Iterable[object]) -> list[int]:
    """The positions of rows, from their exact ids."""
    wanted = [str(id).strip() for id in ([ids] if isinstance(ids, str) else ids)]
    found = IdIndex(rows.ids, wanted).exact
    for id in wanted:
        if id not in found:
            raise InputError(no_such_row(batch, rows, id))
    return [found[id] for id in wanted]


def no_such_row(batch: Batch, rows: Rows, id: str) -> str:
    """Why an id cannot be found."""
    if cause := next((row.cause for row in rows.unreadable if row.id == id), None):
        return f"{id!r} was left out of {batch_name(batch.name)}: {cause}"
    hint = nearest(id, islice(rows.ids, 5000)) or f" Its ids are like {rows.ids[0]!r}."
    elsewhere = " If the sample is in another batch, name that batch." if batch.number > 1 else ""
    return f"{batch_name(batch.name, opening=True)} has no row with the id {id!r}.{hint}{elsewhere}"


def check_batch_meant(store: Store, newest: Batch, ids: Iterable[str]) -> None:
    """Refuse answers that name no batch, if one fits an open question of an older batch and none of the newest.

    Many labs number their samples from 1 every day, so a late answer would otherwise land on another sample.
    """
    unasked = set(ids).difference(store.asked_ids(newest.number).values())
    for batch in reversed(store.batches()):
        if not (unasked and batch.open_questions) or batch == newest:
            continue
        asked = store.asked_ids(batch.number)
        if late := [asked[row] for row in store.ledger(batch.number).open if asked[row] in unasked]:
            raise InputError(
                f"{late[0]!r} is an open question of {batch_name(batch.name)}, and not of the newest batch, "
                f"{newest.name}. Say which of them the answers are for (--batch)."
            )


def pose(store: Store, batch: Batch, rows: Rows, chosen: Sequence[int], *, audit: bool = False) -> tuple[Question, ...]:
    """Record the questions that are new or were reopened, and describe them all."""
    ledger = store.ledger(batch.number)
    asked, posed = ledger.asked, [row for row in chosen if row not in ledger.asked or row in ledger.former]
    actions = [Action.AUDITED if asked.get(row, audit) else Action.ASKED for row in posed]
    store.record(
        batch.number, [(action, row, rows.ids[row], None) for action, row in zip(actions, posed, strict=True)], ""
    )
    return tuple(
        Question(
            batch=batch.name,
            id=rows.ids[row],
            row=row,
            notes=rows.notes_of(row),
            repeated=row in asked,
            audit=asked.get(row, audit),
            key=row_key(batch.number, rows, row),
        )
        for row in chosen
    )


def set_states(store: Store, batch: Batch, rows: Rows, states: Mapping[int, Answer], source: str) -> list[Change]:
    """Bring rows to the state wished for. A row that is in that state already leaves no event."""
    ledger, changes, events = store.ledger(batch.number), [], []
    for id, (row, (label, _, skip)) in zip(rows.ids.gather(list(states)), states.items(), strict=True):
        before = ledger.labels.get(row)
        if Answer(label, (), skip) == ledger.state(row):
            continue
        if label is None:
            action = Action.SKIPPED if skip else Action.WITHDRAWN
        else:
            action = Action.ANSWERED if before is None else Action.CORRECTED
        events.append((action, row, id, label))
        changes.append(Change(batch.name, id, action, label, before))
    store.record(batch.number, events, source)
    return changes


def undo(store: Store, batch: Batch, rows: Rows, source: str) -> list[Change]:
    """Take back the batch's last answer, correction, skip or withdrawal that has not been undone."""
    ledger = store.ledger(batch.number)
    if not ledger.changes:
        return []
    row, (label, *_) = ledger.changes[-1]
    store.record(batch.number, [(Action.UNDONE, row, rows.ids[row], label)], source)
    return [Change(batch.name, rows.ids[row], Action.UNDONE, label, ledger.labels.get(row))]
