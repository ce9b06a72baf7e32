"""What can be read from a project without changing its history."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from driftnose.project.analysis import life, predictions
from driftnose.project.analysis.earlier_audit import failed_audit
from driftnose.project.analysis.history import BatchHistory, Progress, read_history
from driftnose.project.analysis.learning import Point, amount_fits
from driftnose.project.analysis.snapshot import Snapshot
from driftnose.project.labelling.samples import find_rows
from driftnose.project.results.record import Sample, Stage
from driftnose.project.results.status import Status
from driftnose.project.session import Session
from driftnose.project.storage.ledger import Ledger
from driftnose.project.storage.records import Batch, Event, Input, Rows, Settings
from driftnose.project.storage.store import REFERENCE
from driftnose.recalibration import Recalibration


class ProjectView:
    """The reading half of ``Project``.

    Parameters
    ----------
    path : path
    progress : callable, optional
        Called with (done, total) while earlier batches are worked through again.
    """

    def __init__(self, path: str | PathLike[str], progress: Progress | None = None) -> None:
        self.path, self.progress = Path(path), progress
        self._session = Session(self.path, progress)
        with self._session.read() as store:
            store.settings()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    @property
    def settings(self) -> Settings:
        """The columns, method, seed and target accuracy."""
        with self._session.read() as store:
            return store.settings()

    @property
    def revision(self) -> int:
        """A number that grows with every change by any process. It is cheap enough to poll."""
        with self._session.read() as store:
            return store.revision()

    @property
    def classes(self) -> list[str]:
        """The labels of the reference and of all present answers, sorted."""
        with self._session.read() as store:
            return store.classes()

    @property
    def class_order(self) -> list[str]:
        """Every class that the project has ever known, in an order that later classes only add to."""
        with self._session.read() as store:
            return store.class_order()

    def batches(self) -> list[Batch]:
        """The batches, the oldest first."""
        with self._session.read() as store:
            return store.batches()[1:]

    def inputs(self, *, removed: bool = True) -> list[Input]:
        """Every file that was read, with its hash, from the reference on, with or without the ``removed`` ones."""
        with self._session.read() as store:
            return store.inputs(removed=removed)

    def history(self, batch: str | None = None) -> list[Event]:
        """Every event, the oldest first: of all batches, removed ones included, or of the one named."""
        with self._session.read() as store:
            return store.events(None if batch is None else store.batch(batch).number)

    def reference(self) -> Rows:
        """The reference's rows, with their labels."""
        with self._session.read() as store:
            return store.rows(REFERENCE)

    def rows(self, batch: str | None = None) -> Rows:
        """A batch's readable rows."""
        with self._session.read() as store:
            return self._session.rows(store, store.batch(batch).number)

    def ledger(self, batch: str | None = None) -> Ledger:
        """A batch's open questions, answers and skips, by position in ``rows``."""
        with self._session.read() as store:
            return store.ledger(store.batch(batch).number)

    def status(self, batch: str | None = None) -> Status:
        """Whether a batch has drifted, what to expect of its model, and what to do next."""
        with self._session.analysis(batch, or_reference=True) as analysis:
            return analysis.status()

    def standing(self, batch: str | None = None) -> Status:
        """The status without its slower parts: drift, doubtful answers, unfamiliar rows and unconfirmed classes."""
        with self._session.analysis(batch) as analysis:
            return analysis.standing()

    def model(self, batch: str | None = None) -> Snapshot:
        """A batch's model as it stands, or the reference's while there is no batch."""
        with self._session.analysis(batch, or_reference=True) as analysis:
            return analysis.model()

    def sample(self, id: str, batch: str | None = None) -> Sample:
        """One sample with its answer, and with what the model makes of it, whatever that answer is."""
        with self._session.read() as store:
            found = store.batch(batch)
        with self._session.analysis(found.name) as analysis:
            return predictions.look_at(analysis.model(), find_rows(found, analysis.history.rows, id)[0])

    def learning(self, batch: str | None = None, points: int = 25) -> list[Point]:
        """What was expected of the model, from none to all of the present answers, in the order they came."""
        with self._session.analysis(batch) as analysis:
            return analysis.learning(points)

    def amount_fits(self, batch: str | None = None) -> pl.DataFrame:
        """analyte, id, measured, before and after for each amount told. ``after`` has not learnt from that answer."""
        model = self.model(batch)
        return amount_fits(model.run, model.history)

    def life(self) -> list[Stage]:
        """Each batch's drift from the reference and what was expected of its model, the oldest first."""
        derived: dict[str, bytes] = {}
        with self._session.read() as store:
            stages = list(life.stages(store, derived, self._session.progress))
        self.keep(derived)
        return stages

    def recalibration(self, batch: str | None = None) -> Recalibration:
        """A batch's ``Recalibration`` with its answers told, or the reference's while there is no batch.

        What is told to it does not reach the project.
        """
        return self.model(batch).run

    def batch_history(self, batch: str | None = None) -> BatchHistory:
        """What an ``Analysis`` of the batch needs, ready to be pickled and sent to another machine."""
        with self._session.read() as store:
            found = store.batch(batch, or_reference=True)
            history = read_history(store, found, store.rows(found.number))
            return replace(history, earlier=tuple(history.earlier), failed_audit=failed_audit(store, found, {}))

    def keep(self, derived: Mapping[str, bytes]) -> None:
        """Cache the ``derived`` data of an ``Analysis``. It does no harm if the project has changed meanwhile."""
        self._session.keep(derived)
