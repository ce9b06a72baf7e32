"""The steps that choose what to label."""

from collections.abc import Sequence
from os import PathLike

from driftnose.checks import check_rows
from driftnose.project.intake.measurements import Source
from driftnose.project.intake.operations import IntakeOperations
from driftnose.project.labelling import answering, audits, locating
from driftnose.project.labelling.guards import open_elsewhere
from driftnose.project.labelling.samples import find_rows
from driftnose.project.labelling.worksheet import standards_columns, worksheet_columns
from driftnose.project.results.audits import AuditEnded
from driftnose.project.results.questions import Questions, Standards
from driftnose.project.storage.records import Batch
from driftnose.project.storage.store import Store
from driftnose.readers import read_table
from driftnose.writing.sheets import write_sheet

Among = Source | list[str] | None


class AskingOperations(IntakeOperations):
    """The part of ``Project`` that asks questions, draws audits and writes worksheets."""

    def ask(self, n: int | None = None, batch: str | None = None, among: Among = None) -> Questions:
        """Choose samples to label, and record them as open questions. Those that are still open come first.

        Parameters
        ----------
        n : int, optional
            By default: the open questions, or else up to ten that are worth a label, or none if there are enough.
        among : list of ids, or a table with an id column, optional
            The samples that still exist.
        """
        with self._session.write() as store, self._session.analysis(batch) as analysis:
            chosen = analysis.questions(n, None if among is None else self.listed(among, batch))
            return self._pose(store, store.batch(batch), chosen, enough=analysis.stop_reason is not None)

    def listed(self, among: Source | list[str], batch: str | None = None) -> list[int]:
        """The first rows of the batch's samples that a list of ids names, or a table, which may name others too."""
        with self._session.read() as store:
            found = store.batch(batch)
            rows = self._session.rows(store, found.number)
            if isinstance(among, list):
                return find_rows(found, rows, among)
            return locating.listed_rows(read_table(among), store, found, rows)

    def ask_next(self, batch: str | None = None) -> Questions:
        """For labelling one sample at a time: the first open question, or else a new one while labels are needed."""
        with self._session.write(), self._session.analysis(batch) as analysis:
            return self.ask(int(bool(analysis.history.ledger.open) or not analysis.stop_reason), batch)

    def pose(self, rows: Sequence[int], batch: str | None = None) -> Questions:
        """Record questions that were chosen elsewhere, by position, such as the rows of a ``Proposal``.

        Samples that have been answered or skipped meanwhile are passed over.
        """
        with self._session.write() as store:
            found = store.batch(batch)
            ledger, leads = store.ledger(found.number), self._session.rows(store, found.number).leads
            samples = dict.fromkeys(leads[check_rows(rows, found.rows)].tolist())
            return self._pose(
                store, found, [row for row in samples if row not in ledger.known and row not in ledger.skipped]
            )

    def standards(self, n: int | None = None, batch: str | None = None) -> Standards:
        """Which known substances and levels to measure, ``n`` times in all, where samples cannot be labelled."""
        with self._session.analysis(batch) as analysis:
            return analysis.standards(n)

    def ask_audit(self, n: int, batch: str | None = None) -> Questions:
        """Draw ``n`` random samples to label. Their answers score the model, and do not teach it until it is closed."""
        with self._session.write() as store, self._session.analysis(batch) as analysis:
            return self._pose(store, store.batch(batch), analysis.audit_questions(n), audit=True)

    def close_audit(self, batch: str | None = None, *, by: str = "", source: str = "") -> AuditEnded:
        """Keep the audit's score, and let its answers teach the model. Its open questions are dropped."""
        return self._end_audit(batch, by, source, cancel=False)

    def cancel_audit(self, batch: str | None = None, *, by: str = "", source: str = "") -> AuditEnded:
        """Drop the audit's open questions and its score. The answers that it has had teach the model."""
        return self._end_audit(batch, by, source, cancel=True)

    def write_worksheet(self, questions: Questions, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write questions as a CSV, TSV or xlsx file to fill in. It replaces only driftnose's own, unless forced."""
        columns = worksheet_columns(questions.questions, ("label",) * questions.labelled + questions.analytes)
        write_sheet(path, columns, inputs=[self.path], force=force, bom=not "".join(self.classes).isascii())

    def write_standards(self, plan: Standards, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write standards as a table, with a line for each substance and level."""
        write_sheet(path, standards_columns(plan, self.settings), inputs=[self.path], force=force)

    def _pose(
        self, store: Store, batch: Batch, chosen: Sequence[int], *, audit: bool = False, enough: bool = False
    ) -> Questions:
        settings, rows = store.settings(), self._session.rows(store, batch.number)
        questions = answering.pose(store, batch, rows, chosen, audit=audit)
        return Questions(
            batch.name, questions, enough, open_elsewhere(store, batch), bool(settings.label), settings.amounts
        )

    def _end_audit(self, batch: str | None, by: str, source: str, *, cancel: bool) -> AuditEnded:
        with self._session.write() as store, self._session.analysis(batch) as analysis:
            found, rows = store.batch(batch), analysis.history.rows
            return audits.end_audit(store, found, rows, analysis.audit, cancel=cancel, source=source, by=by)
