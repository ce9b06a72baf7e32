"""An audit that has overruled a model also overrules the later ones, which start from that model."""

from driftnose.project.analysis.batch import Analysis
from driftnose.project.analysis.history import read_history
from driftnose.project.storage import cache, provenance
from driftnose.project.storage.records import Batch
from driftnose.project.storage.store import Store


def failed_audit(store: Store, batch: Batch, derived: dict[str, bytes]) -> str | None:
    """The earlier batch whose audit is the latest, has overruled its model, and has not yet taught it.

    What was not cached is added to ``derived``.
    """
    if not (latest := provenance.last_audited(store, batch.number)) or latest == batch.number:
        return None
    if not store.ledger(latest).held_out:
        return None
    audited, settings = next(other for other in store.batches() if other.number == latest), store.settings()
    facts = cache.experience_keys(store)[latest], provenance.audited_revisions(store, latest), settings.target_error
    if (overruled := cache.lookup(store, key := cache.make_key(cache.AUDIT, str(facts)))) is None:
        overruled = derived[key] = bytes([Analysis(read_history(store, audited, store.rows(latest))).overruled])
    return audited.name if overruled[0] else None
