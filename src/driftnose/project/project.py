"""The workflow over one instrument's history."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from driftnose.checks import check_fraction, check_rows
from driftnose.project import outputs
from driftnose.project.intake.measurements import Source, as_table, read_measurements, take_batch
from driftnose.project.intake.operations import IntakeOperations
from driftnose.project.labelling import answering, worksheet
from driftnose.project.labelling.matching import Vocabulary
from driftnose.project.results.status import Status
from driftnose.project.results.steps import Predictions, Questions, Standards, Told
from driftnose.project.storage.ledger import SKIP, WITHDRAW, RowState
from driftnose.writing.sheets import write_sheet


class Project(IntakeOperations):
    """One instrument's history in one file, and the workflow over it. ``Project(path)`` opens an existing one.

    Each method is one transaction and sees all that other processes have committed. Nothing needs closing, and
    threads may share the object. Rows go by their ids. ``batch`` is a batch's name, and by default the newest is
    meant. A table is a path, or a ``driftnose.readers.Table``. ``source`` is noted in the history.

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

    def ask(self, n: int | None = None, batch: str | None = None, among: Source | list[str] | None = None) -> Questions:
        """Choose rows to label, and record them as open questions. Those that are still open come first.

        Parameters
        ----------
        n : int, optional
            By default: the open questions, or else up to ten that are worth a label, or none if there are enough.
        among : list of ids, or a table with an id column, optional
            The samples that still exist.
        """
        listed = None if among is None or isinstance(among, list) else as_table(among)
        with self._session.write() as store, self._session.analysis(batch) as analysis:
            found, rows, allowed = store.batch(batch), analysis.history.rows, None
            if listed is not None:
                allowed = worksheet.listed_rows(listed, store, found, rows)
            elif isinstance(among, list):
                allowed = answering.find_rows(found, rows, among)
            questions = answering.pose(store, found, rows, analysis.questions(n, allowed))
            return Questions(found.name, questions, analysis.stop_reason is not None)

    def ask_audit(self, n: int, batch: str | None = None) -> Questions:
        """Draw ``n`` random rows to label. Their answers score the model in ``status``, and never teach it."""
        with self._session.write() as store, self._session.analysis(batch) as analysis:
            found, chosen = store.batch(batch), analysis.audit_questions(n)
            return Questions(found.name, answering.pose(store, found, analysis.history.rows, chosen, audit=True))

    def pose(self, rows: Sequence[int], batch: str | None = None) -> Questions:
        """Record questions that were chosen elsewhere, by position, such as the rows of a ``Proposal``.

        Rows that have been answered or skipped meanwhile are passed over.
        """
        with self._session.write() as store:
            found = store.batch(batch)
            ledger, positions = store.ledger(found.number), dict.fromkeys(check_rows(rows, found.rows).tolist())
            chosen = [row for row in positions if row not in ledger.labels and row not in ledger.skipped]
            return Questions(found.name, answering.pose(store, found, self._session.rows(store, found.number), chosen))

    def standards(self, n: int | None = None, batch: str | None = None) -> Standards:
        """Which known substances to measure, ``n`` times in all, where samples cannot be labelled afterwards."""
        with self._session.analysis(batch) as analysis:
            return analysis.standards(n)

    def tell(
        self, answers: Mapping[str, Any], batch: str | None = None, *, new_classes: Iterable[str] = (), source: str = ""
    ) -> Told:
        """Give labels by id, for any rows. Telling a row again corrects it.

        A label that is neither a known class nor in ``new_classes`` raises ``UnknownLabelError``.
        """
        with self._session.write() as store:
            classes = Vocabulary(store.classes(), new_classes)
            states = {id: RowState(classes.required(label, str(id))) for id, label in answers.items()}
            return self._set_states(states, batch, source)

    def tell_sheet(
        self, sheet: Source, batch: str | None = None, *, new_classes: Iterable[str] = (), only_open: bool = False
    ) -> Told:
        """Take the labels from a worksheet, or any table of ids and labels: all of them, or on an error none.

        ``batch`` is for lines that name none. The label "skip" or "lost" skips a sample. ``only_open`` passes
        over the rows that are not open questions. A label that was told before and has been changed since is passed
        over too, so that an old sheet cannot undo a correction.
        """
        table = as_table(sheet)
        lines = worksheet.read_lines(table, self.settings)
        with self._session.write() as store:
            locator = worksheet.Locator(store, lambda number: self._session.rows(store, number), batch)
            said = worksheet.sheet_answers(lines, locator, Vocabulary(store.classes(), new_classes), only_open)
            changes = [
                change
                for found, states in said.states.items()
                for change in answering.set_states(store, found, locator.rows_of(found.number), states, table.name)
            ]
        names = tuple(found.name for found in said.states or [locator.default])
        unchanged = sum(map(len, said.states.values())) - len(changes)
        outdated, remarks = tuple(said.outdated), tuple(table.remarks)
        return Told(names, tuple(changes), unchanged, said.blank, said.passed_over, outdated, remarks)

    def skip(self, ids: str | Iterable[str], batch: str | None = None, *, source: str = "") -> Told:
        """Give up samples that are lost. They are not asked again, and the next ``ask`` offers others."""
        return self._set_states(dict.fromkeys([ids] if isinstance(ids, str) else ids, SKIP), batch, source)

    def withdraw(self, ids: str | Iterable[str], batch: str | None = None, *, source: str = "") -> Told:
        """Take back answers or skips. A row that had been asked is an open question again."""
        return self._set_states(dict.fromkeys([ids] if isinstance(ids, str) else ids, WITHDRAW), batch, source)

    def undo(self, batch: str | None = None, *, source: str = "") -> Told:
        """Take back the batch's last answer, correction, skip or withdrawal. Each call goes one further back."""
        with self._session.write() as store:
            found = store.batch(batch)
            changes = answering.undo(store, found, self._session.rows(store, found.number), source)
        return Told((found.name,), tuple(changes))

    def set_target_accuracy(self, accuracy: float) -> None:
        """Change the expected accuracy, up to 1, at which the labels are enough."""
        with self._session.write() as store:
            store.set_target_accuracy(check_fraction(accuracy, "The target accuracy"))

    def status(self, batch: str | None = None) -> Status:
        """Whether a batch has drifted, its expected accuracy, and what to do next."""
        with self._session.analysis(batch, or_reference=True) as analysis:
            return analysis.status()

    def predict(self, later: Source | None = None, batch: str | None = None, *, id: str | None = None) -> Predictions:
        """Label a batch's rows or, with that batch's model, those of a ``later`` table, which is not stored."""
        settings = self.settings
        table = None if later is None else read_measurements(later, settings)
        intake = table and take_batch(table, settings, id, labels=False, distinct=False)
        with self._session.analysis(batch, or_reference=intake is not None) as analysis:
            frozen = analysis.snapshot()  # so that other threads need not wait for a million rows
        return frozen.predict(intake.rows, intake.remarks) if intake else frozen.predict()

    def check_output(self, path: str | PathLike[str], inputs: Iterable[str | PathLike[str]] = ()) -> None:
        """Refuse to overwrite a project, one of ``inputs``, a file that was added, or answers not yet told."""
        outputs.check_output(self._session, Path(path), inputs)

    def write_worksheet(self, questions: Questions, path: str | PathLike[str]) -> None:
        """Write questions as a CSV, TSV or xlsx file to fill in, unless ``check_output`` refuses the path."""
        self.check_output(path)
        write_sheet(path, worksheet.worksheet_columns(questions.questions), bom=not "".join(self.classes).isascii())

    def _set_states(self, states: Mapping[str, RowState], batch: str | None, source: str) -> Told:
        with self._session.write() as store:
            found = store.batch(batch)
            if batch is None and WITHDRAW not in states.values():
                answering.check_batch_meant(store, found, (str(id).strip() for id in states))
            rows = self._session.rows(store, found.number)
            by_row = dict(zip(answering.find_rows(found, rows, states), states.values(), strict=True))
            changes = answering.set_states(store, found, rows, by_row, source)
        return Told((found.name,), tuple(changes), len(by_row) - len(changes))
