"""A project's transactions, and what it keeps in memory between them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import RLock

from driftnose.project.analysis.batch import Analysis
from driftnose.project.analysis.earlier_audit import failed_audit
from driftnose.project.analysis.history import Progress, present_facts, read_history
from driftnose.project.storage import cache, database
from driftnose.project.storage.records import Rows
from driftnose.project.storage.store import Store


class Session:
    """The file is open only during a transaction. What stays in memory is keyed by content, like the cache, so a
    change by another process or a rollback can never leave it stale. Threads take turns."""

    def __init__(self, path: Path, progress: Progress | None) -> None:
        self.path, self.progress = path, progress
        self._lock = RLock()
        self._writing: Store | None = None
        self._rows: tuple[str, Rows] | None = None
        self._analysis: tuple[object, Analysis] | None = None

    @contextmanager
    def read(self) -> Iterator[Store]:
        """A consistent view of the file."""
        with self._lock:
            if self._writing:
                yield self._writing
            else:
                with database.transaction(self.path, write=False) as db:
                    yield Store(db)

    @contextmanager
    def write(self, patience: float | None = None) -> Iterator[Store]:
        """All of the block's changes or none. Within another ``write``, they are committed with that one."""
        with self._lock:
            if self._writing:
                with database.savepoint(self._writing.db):
                    yield self._writing
                return
            with database.transaction(self.path, write=True, patience=patience) as db:
                self._writing = Store(db)
                try:
                    yield self._writing
                finally:
                    self._writing = None

    def rows(self, store: Store, batch: int) -> Rows:
        """A batch's rows, which are read again only if another batch was used since."""
        if not self._rows or self._rows[0] != store.fingerprint(batch):
            self._rows = None  # so that two large batches are not held at once
            self.remember(store, batch, store.rows(batch))
        assert self._rows
        return self._rows[1]

    def remember(self, store: Store, batch: int, rows: Rows) -> None:
        """Hold rows that are already at hand."""
        self._rows = store.fingerprint(batch), rows

    @contextmanager
    def analysis(self, name: str | None, *, or_reference: bool = False) -> Iterator[Analysis]:
        """The up-to-date analysis of a batch. The file is not locked while it is used."""
        with self._lock:
            with self.read() as store:
                batch = store.batch(name, or_reference=or_reference)
                keys = cache.experience_keys(store)
                before = [key for number, key in keys.items() if number < batch.number][-1:]
                identity = before, batch.name, store.fingerprint(batch.number), store.settings()
                if self._analysis and self._analysis[0] == identity:
                    analysis, self._analysis = self._analysis[1], None  # an interrupted update must not be reused
                    analysis.update(**present_facts(store, batch, keys[batch.number]))
                else:
                    self._analysis = None
                    analysis = Analysis(read_history(store, batch, self.rows(store, batch.number), self.progress))
                    analysis.history = replace(analysis.history, earlier=(), checkpoint=None)
                analysis.history = replace(analysis.history, failed_audit=failed_audit(store, batch, analysis.derived))
                self._analysis = identity, analysis
            yield analysis
            self.keep(analysis.derived)
            analysis.derived.clear()

    def keep(self, derived: Mapping[str, bytes]) -> None:
        """Cache derived data, unless the file is read-only, full or in use: the cache is never worth failing for."""
        if self._writing and derived:
            cache.save(self._writing, derived)
        elif derived:
            with suppress(database.ProjectError), self.write(patience=0.05) as store:
                cache.save(store, derived)
