"""All that is needed to work on one batch, read from the file in one transaction."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from driftnose.arrays import Floats, Ints
from driftnose.project.labelling.guards import open_elsewhere
from driftnose.project.results.audits import AuditScore
from driftnose.project.storage import cache, provenance
from driftnose.project.storage.ledger import Answer, Ledger
from driftnose.project.storage.records import Batch, Rows, Settings
from driftnose.project.storage.store import REFERENCE, Store

Progress = Callable[[int, int], None]
ID_LENGTH = 10  # hexadecimal digits: among 10,000 models, two share an id once in 20,000 projects


@dataclass(frozen=True, eq=False)
class Earlier:
    """An earlier batch to learn from again. ``key`` is given if what it hands on should be cached."""

    X: Floats
    groups: Ints | None
    answers: dict[int, Answer]
    key: str | None


@dataclass(frozen=True, eq=False)
class BatchHistory:
    """The input of an ``Analysis``. Those that ``Project.batch_history`` gives can be pickled.

    Attributes
    ----------
    batch : str or None
        None while the project has no batch. The reference's rows then stand in for one.
    checkpoint : bytes or None
        The latest cached experience before the batch, if there is one.
    earlier : iterable of Earlier
        The batches between the checkpoint, or else the reference, and this one.
    drift : bytes or None
        The cached comparison with the reference, if there is one.
    point_key : str or None
        Where to cache what is expected of the model, unless that has been done.
    model : str
        The id of the batch's model, a hash of all that it is derived from.
    older : dict
        The number of open questions in each other batch that has any.
    failed_audit : str or None
        An earlier batch whose audit has overruled the model that this one starts from.
    """

    settings: Settings
    reference: Rows
    checkpoint: bytes | None
    earlier: Iterable[Earlier]
    batch: str | None
    rows: Rows
    revision: int
    classes: tuple[str, ...]
    ledger: Ledger
    drift_key: str
    drift: bytes | None
    point_key: str | None
    model: str
    older: dict[str, int]
    closed_audits: tuple[AuditScore, ...]
    failed_audit: str | None = None


def groups_of(rows: Rows) -> Ints | None:
    """The groups as a ``Recalibration`` takes them fastest."""
    return None if rows.groups is None else rows.leads


def model_id(experience_key: str) -> str:
    """The short id of the model behind a key. It begins with a letter, so that no spreadsheet takes it for a number."""
    return f"m{experience_key[-ID_LENGTH:]}"


def present_facts(store: Store, batch: Batch, experience_key: str) -> dict[str, Any]:
    """The fields of a ``BatchHistory`` that questions and answers change."""
    drift_key = cache.drift_key(store, batch.number)
    audited = provenance.audited_revisions(store, batch.number).get(batch.number, 0)
    point_key = cache.point_key(batch.number, experience_key, audited)
    return {
        "point_key": None if cache.lookup(store, point_key) else point_key,
        "revision": store.revision(),
        "classes": tuple(store.classes()),
        "ledger": store.ledger(batch.number),
        "drift_key": drift_key,
        "drift": cache.lookup(store, drift_key),
        "model": model_id(experience_key),
        "older": open_elsewhere(store, batch),
        "closed_audits": tuple(map(AuditScore.from_dict, provenance.closed_audits(store, batch.number))),
    }


def read_history(store: Store, batch: Batch, rows: Rows, progress: Progress | None = None) -> BatchHistory:
    """The facts of a batch. Earlier batches are read one at a time, as they are used, within the transaction."""
    number, keys = batch.number, list(cache.experience_keys(store).items())
    position = [other for other, _ in keys].index(number)
    stored, checkpoint, first = cache.stored_keys(store), None, 1
    for before in range(position - 1, 0, -1):
        if keys[before][1] in stored and (checkpoint := cache.lookup(store, keys[before][1])):
            first = before + 1
            break

    def earlier() -> Iterator[Earlier]:
        for before in range(first, position):
            other, key = keys[before]
            keep, theirs = before == position - 1 or cache.is_checkpoint(before, len(keys) - 1), store.rows(other)
            yield Earlier(theirs.X, groups_of(theirs), store.ledger(other).taught, key if keep else None)
            if progress:
                progress(before + 1 - first, position - first)

    return BatchHistory(
        settings=store.settings(),
        reference=rows if number == REFERENCE else store.rows(REFERENCE),
        checkpoint=checkpoint,
        earlier=earlier(),
        batch=None if number == REFERENCE else batch.name,
        rows=rows,
        **present_facts(store, batch, keys[position][1]),
    )
