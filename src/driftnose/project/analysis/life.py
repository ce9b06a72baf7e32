"""An instrument's life: each batch's drift, and what was expected of its model."""

import json
from collections.abc import Iterator

from driftnose.drift import DriftCheck
from driftnose.project.analysis.batch import Analysis
from driftnose.project.analysis.history import Progress, read_history
from driftnose.project.analysis.learning import Point
from driftnose.project.results.record import Stage
from driftnose.project.storage import cache, provenance
from driftnose.project.storage.store import Store


def stages(store: Store, derived: dict[str, bytes], progress: Progress | None) -> Iterator[Stage]:
    """Every batch, the oldest first. What was not cached is added to ``derived``, in one pass over those batches."""
    batches, previous = store.batches()[1:], None
    experiences, audited = cache.experience_keys(store), provenance.audited_revisions(store)
    for done, batch in enumerate(batches, 1):
        key = cache.point_key(batch.number, experiences[batch.number], audited.get(batch.number, 0))
        cached = cache.lookup(store, key), cache.lookup(store, cache.drift_key(store, batch.number))
        if cached[0] and cached[1]:
            answers, accuracy, interval, errors = json.loads(cached[0])
            point, drift = (
                Point(answers, accuracy, interval and tuple(interval), errors),
                DriftCheck.from_json(cached[1]),
            )
            previous = None
        else:
            history = read_history(store, batch, store.rows(batch.number))
            if previous:
                previous.run.cancel_audit()  # what a project hands on depends on the answers that teach alone
            previous = Analysis(history, previous.run.experience() if previous else None)
            point, drift = previous.point(), previous.drift
            derived |= previous.derived
            if progress:
                progress(done, len(batches))
        yield Stage(batch.name, batch.time, *point, drift)
