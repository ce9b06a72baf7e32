"""What keeps an answer from landing on the wrong sample, or on top of a newer answer."""

from collections.abc import Callable, Collection, Mapping

from driftnose.errors import InputError, Remedy
from driftnose.project.labelling.matching import IdIndex, loose_id
from driftnose.project.labelling.samples import index_samples
from driftnose.project.results.messages import batch_name, time_text
from driftnose.project.storage import provenance
from driftnose.project.storage.ledger import CHANGES, Action, Answer
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import Store

CHOICES = 5  # batches that are offered when it is not clear which is meant


class ConflictError(InputError):
    """The project has changed since the user last saw it, in a way that the step would have overwritten."""


def open_elsewhere(store: Store, batch: Batch) -> dict[str, int]:
    """The number of open questions in each other batch that has any, the newest first."""
    others = (other for other in reversed(store.batches()) if other.number != batch.number)
    return {other.name: other.open_questions for other in others if other.open_questions}


def check_batch_meant(
    store: Store,
    rows_of: Callable[[int], Rows],
    ids: Collection[str],
    *,
    by_row: bool = False,
    sha256: str = "",
    lenient: bool = False,
) -> None:
    """Refuse answers that name no batch, if they may as well be for an older batch as for the newest.

    Many labs number their samples from 1 every day, so a late answer would otherwise land on another sample. That may
    be so if an id is an open question of an older batch, or if the file with this ``sha256`` was told to one.
    ``lenient`` lets those ids pass that the newest batch does not have.
    """
    *older, newest = store.batches()[1:]
    _check_not_removed(store, newest, older[-1].number if older else 0, ids)
    told_to = provenance.batches_told(store, sha256) if sha256 and older else set()
    suspects = [
        b for b in reversed(older) if b.open_questions or (b.number in told_to and newest.number not in told_to)
    ]
    if not suspects:
        return
    index = index_samples(rows := rows_of(newest.number), ids, by_row=by_row)
    grouped = rows.groups is not None or bool(store.settings().group)
    shared = [id for id in ids if _found(index, id)]
    candidates, cause = [], ""
    for batch in suspects:
        if late := _open_among(store, batch, rows_of, shared if lenient else ids, by_row, grouped):
            also = "also a sample of" if late in shared else "not a sample of"
            cause = cause or f"{late!r} is an open question of {batch_name(batch.name)}, and {also} the newest batch"
        elif shared and batch.number in told_to and newest.number not in told_to:
            cause = cause or f"This file was told to {batch_name(batch.name)}, and its ids are also in the newest batch"
        else:
            continue
        candidates.append(batch.name)
        if len(candidates) == CHOICES:
            break
    if candidates:
        choices = (*reversed(candidates), *[newest.name] * bool(shared))
        raise InputError(f"{cause}, {newest.name}.", Remedy("batch", "Say which batch the answers are for", choices))


def check_unchanged(store: Store, batch: Batch, seen: int | None, wished: Mapping[str, Answer] | None) -> None:
    """Refuse a step that was decided at the revision ``seen``, if others have since changed what it concerns.

    ``wished`` is what some samples should become, by name. None concerns every sample of the batch.
    """
    if seen is None or not (events := store.events(batch.number, after=seen)):
        return
    if provenance.first_event(store, batch.number) > seen:
        raise ConflictError(
            f"{batch_name(batch.name, opening=True)} was added after you last looked, and may hold other samples "
            "under the same names. Nothing was changed: look again first."
        )
    if wished is None and any(event.action == Action.INPUT_REMOVED for event in events):
        raise ConflictError("A file has been taken out since you last looked. Nothing was changed: look again first.")
    for event in reversed({event.id: event for event in events if event.action in CHANGES}.values()):
        now = Answer(event.label, event.amounts, event.action == Action.SKIPPED)
        if wished is None or wished.get(event.id or "", now).over(now) != now:
            origin = ", ".join(filter(None, [event.by, event.source, time_text(event.time)]))
            raise ConflictError(
                f"{event.id} has become {now.text(store.settings().amounts)} since you last looked "
                f"({origin}). Nothing was changed: look again first."
            )


def _check_not_removed(store: Store, newest: Batch, previous: int, ids: Collection[str]) -> None:
    """Refuse answers that are all to the questions of a batch that the newest has taken the place of."""
    if not (formerly := provenance.asked_in_removed(store, newest.name, after=previous)):
        return
    given, asked = set(map(loose_id, ids)), set(map(loose_id, store.asked_ids(newest.number).values()))
    if given <= set(map(loose_id, formerly)) and not given <= asked:
        late = next(id for id in ids if loose_id(id) not in asked)
        raise InputError(
            f"{late!r} was asked in a batch that has been removed, and not in {batch_name(newest.name)}, "
            "where it may be another measurement.",
            Remedy("batch", "If the answers are for that batch, name it", (newest.name,)),
        )


def _found(index: IdIndex, id: str) -> list[int]:
    return [index.exact[id]] if id in index.exact else [*index.similar(id)]


def _open_among(
    store: Store, batch: Batch, rows_of: Callable[[int], Rows], ids: Collection[str], by_row: bool, grouped: bool
) -> str:
    """One of the ids that is an open question of the batch, if any is. Only groups make it read the batch."""
    if not (ids and batch.open_questions):
        return ""
    waiting = set(store.ledger(batch.number).open)
    if grouped:
        index = index_samples(rows_of(batch.number), ids, by_row=by_row)
        return next((id for id in ids if not waiting.isdisjoint(_found(index, id))), "")
    names = {loose_id(name) for row, name in store.asked_ids(batch.number).items() if row in waiting}
    return next((id for id in ids if loose_id(id) in names), "")
