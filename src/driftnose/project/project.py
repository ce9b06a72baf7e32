"""The workflow over one instrument's history."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial

import polars as pl

from driftnose.arrays import Ints
from driftnose.checks import check_fraction
from driftnose.errors import InputError, Remedy
from driftnose.project.analysis import predictions
from driftnose.project.analysis.predictions import By
from driftnose.project.intake.measurements import Source, read_measurements, take_batch
from driftnose.project.labelling.amounts import error_targets
from driftnose.project.labelling.samples import find_rows, members
from driftnose.project.record import explaining, issuing
from driftnose.project.record.likeness import Likeness
from driftnose.project.results.predictions import Predictions
from driftnose.project.results.record import Explanation, line_text
from driftnose.project.storage import issued
from driftnose.project.storage.issued import Issue
from driftnose.project.storage.ledger import Action, Entry
from driftnose.project.storage.store import REFERENCE
from driftnose.project.telling import TellingOperations


class Project(TellingOperations):
    """One instrument's history in one file, and the workflow over it. ``Project(path)`` opens an existing one.

    Each method is one transaction and sees all that other processes have committed. Nothing needs closing, and
    threads may share the object. A sample goes by its group's name, or by a row's id. ``batch`` is a batch's name, and
    by default the newest is meant. A table is a path, or a ``driftnose.readers.Table``.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> from driftnose.datasets import write_example
    >>> with tempfile.TemporaryDirectory() as name:
    ...     folder = Path(name)
    ...     _ = write_example(folder)
    ...     project = Project.create(folder / "nose.db", folder / "reference.csv", label="gas", id="sample")
    ...     _ = project.add(folder / "march.csv")
    ...     _ = project.ask(10)
    ...     project.tell_sheet(folder / "march-lab.csv", only_open=True).verdict
    'Recorded 10 answers.'
    """

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the steps in a ``with`` block one change, which is taken back if the block raises."""
        with self._session.write():
            yield

    def set_target_accuracy(self, accuracy: float) -> None:
        """Change the expected accuracy, up to 1, at which the labels are enough."""
        with self._session.write() as store:
            if not store.settings().label:
                raise InputError("This project has no classes, and so no accuracy.", Remedy("error", "Give an error"))
            store.set_target_accuracy(check_fraction(accuracy, "The target accuracy"))

    def set_target_error(self, error: float | str | Mapping[str, float | str | None] | None) -> None:
        """Change the expected error, in each analyte's unit, at which the answers are enough. None is no target.

        Analytes go by name, and one number serves a project that has one.
        """
        with self._session.write() as store:
            settings = store.settings()
            if (targets := error_targets(settings, error)) != settings.target_error:
                store.write_settings(replace(settings, target_error=targets))
                details = dict(zip(settings.amounts, targets, strict=True))
                store.record(REFERENCE, [Entry(Action.ERROR_RETARGETED, details=details)], "")

    def predict(
        self,
        later: Source | None = None,
        batch: str | None = None,
        *,
        id: str | None = None,
        by: By = "row",
        record: bool = False,
        only: Ints | None = None,
    ) -> Predictions:
        """The results for a batch's rows or, with that batch's model, for a ``later`` table, which is not added.

        Parameters
        ----------
        by : "row" or "sample"
            What a line of the table is.
        record : bool
            Keep the table in the project as issued, with the grounds for trusting its model, for ``explain``.
        only : sorted positions of whole samples, optional
            Just these rows of the batch.
        """
        if only is not None and (record or later is not None):
            raise InputError("Only some rows can be predicted just for a batch's own, and not for the record.")
        settings = self.settings
        table = None if later is None else read_measurements(later, settings)
        intake = table and take_batch(table, settings, id, labels=False, distinct=False)
        rows, remarks, source = (intake.rows, intake.remarks, intake.source) if intake else (None, (), "")
        with self._session.write() if record else nullcontext() as store:
            with self._session.analysis(batch, or_reference=intake is not None) as analysis:
                model, status = analysis.model(), analysis.status() if record else None
            result = predictions.predict(model, rows, remarks, by, only)  # other threads need not wait for this
            if not (store and status):
                return result
            number = store.batch(batch, or_reference=True).number
            return replace(result, recorded=issuing.issue(store, number, model, status, result, rows, source))

    def issues(self) -> list[Issue]:
        """Every table of results that was recorded, the oldest first."""
        with self._session.read() as store:
            return issued.issues(store)

    def issued(self, number: int) -> pl.DataFrame:
        """The table of an issue, exactly as it was."""
        with self._session.read() as store:
            return issued.table(store, number)

    def explain(self, id: str, batch: str | None = None) -> Explanation:
        """The results that were issued for a sample, why their models were trusted, and the labelled samples like it.

        Where batches share ids, ``batch`` keeps to what one of them holds and what its models issued.
        """
        id = str(id).strip()
        with self._session.read() as store:
            settings, likeness = store.settings(), Likeness(store, partial(self._session.rows, store))
            explanation = Explanation(id, tuple(reversed([*explaining.issued_for(store, likeness, id, batch)])))
            if (found := explaining.holder(store, likeness.rows_of, id, batch)) is None:
                if explanation.issued:
                    return explanation
                found = store.batch(batch)
            rows = likeness.rows_of(found.number)
            positions = members(rows, find_rows(found, rows, id))
            name = rows.names[int(positions[0])]
            alike = likeness.nearest(rows.X[positions].mean(axis=0), found.number, store.revision(), name)
            events = tuple(event for event in store.events(found.number) if event.id == name)
        now = self.predict(batch=found.name, by="row" if rows.groups is None else "sample", only=positions)
        text = line_text(now.table.row(0, named=True), dict(zip(settings.amounts, settings.units, strict=True)))
        present = self.sample(id, found.name)
        return replace(
            explanation, batch=found.name, present=present, text=text, model=now.model, alike=alike, events=events
        )
