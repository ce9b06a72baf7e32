"""All that is needed to work on one batch, read from the file in one transaction."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from driftnose.arrays import Floats
from driftnose.project.storage import cache
from driftnose.project.storage.ledger import Ledger
from driftnose.project.storage.records import Batch, Rows, Settings
from driftnose.project.storage.store import REFERENCE, Store

Progress = Callable[[int, int], None]


@dataclass(frozen=True, eq=False)
class Earlier:
    """An earlier batch to learn from again. ``key`` is given if what it hands on should be cached."""

    X: Floats
    answers: dict[int, str]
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
    """

    settings: Settings
    classes: tuple[str, ...]
    reference: Rows
    checkpoint: bytes | None
    earlier: Iterable[Earlier]
    batch: str | None
    rows: Rows
    ledger: Ledger
    drift_key: str
    drift: bytes | None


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
            keep = before == position - 1 or cache.is_checkpoint(before, len(keys) - 1)
            yield Earlier(store.rows(other).X, store.ledger(other).answers, key if keep else None)
            if progress:
                progress(before + 1 - first, position - first)

    drift_key = cache.drift_key(store, number)
    return BatchHistory(
        settings=store.settings(),
        classes=tuple(store.classes()),
        reference=rows if number == REFERENCE else store.rows(REFERENCE),
        checkpoint=checkpoint,
        earlier=earlier(),
        batch=None if number == REFERENCE else batch.name,
        rows=rows,
        ledger=store.ledger(number),
        drift_key=drift_key,
        drift=cache.lookup(store, drift_key),
    )
