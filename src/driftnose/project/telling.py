"""The steps that give answers, and take them back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from driftnose.project.analysis.predictions import predict
from driftnose.project.asking import Among, AskingOperations
from driftnose.project.intake.measurements import Source
from driftnose.project.labelling import answering, guards
from driftnose.project.labelling.locating import Locator
from driftnose.project.labelling.matching import Vocabulary
from driftnose.project.labelling.predicted import changed_cells, predicted_columns
from driftnose.project.labelling.samples import find_rows
from driftnose.project.labelling.statements import given_answers, sheet_answers
from driftnose.project.labelling.worksheet import KEY, REPLICATES, Sheet, read_sheet, wanted_columns
from driftnose.project.results.answers import Told
from driftnose.project.storage.ledger import SKIP, WITHDRAW, Answer
from driftnose.readers import Table, read_table
from driftnose.writing.receipts import release


class TellingOperations(AskingOperations):
    """The part of ``Project`` that takes answers.

    ``by`` is who answers, and ``source`` where the answer comes from. Both are kept in the history. ``seen`` is the
    ``revision`` at which the user last saw the sample: if its answer has changed since, ``ConflictError`` is raised.
    """

    def tell(
        self,
        answers: Mapping[str, Any],
        batch: str | None = None,
        *,
        amounts: Mapping[str, Any] | None = None,
        new_classes: Iterable[str] = (),
        by: str = "",
        source: str = "",
        seen: int | None = None,
    ) -> Told:
        """Give labels by id, for any samples. Telling one again corrects it, and what is not given stays.

        ``amounts`` has, by id, a sample's amounts by analyte, or its one amount. Each is a number, or text such as
        "<0.5". A label that is neither a known class nor in ``new_classes`` raises ``UnknownLabelError``.
        """
        with self._session.write() as store:
            states = given_answers(answers, amounts or {}, store.settings(), Vocabulary(store.classes(), new_classes))
            return self._set_states(states, batch, by, source, seen)

    def tell_sheet(
        self,
        sheet: Source,
        batch: str | None = None,
        *,
        new_classes: Iterable[str] = (),
        only_open: bool = False,
        by: str = "",
    ) -> Told:
        """Take the answers from a worksheet, or any table of ids and answers: all of them, or on an error none.

        ``batch`` is for lines that name none. "skip" or "lost" skips a sample. ``only_open`` passes over the samples
        that are not open questions. An answer that was told before and has been changed since is passed over too, so
        that an old sheet cannot undo a correction. Further columns are kept with each answer. Of a table of
        predictions, only what has been changed counts.
        """
        table = read_table(sheet, wanted=wanted_columns(self.settings))
        with self._session.write() as store:
            read, rows_of = self._read_answers(table, batch), partial(self._session.rows, store)
            locator = Locator(store, rows_of, batch, read.by_row)
            said = sheet_answers(read, locator, Vocabulary(store.classes(), new_classes), only_open, table.sha256)
            record = partial(answering.set_states, store, source=table.name, by=by, sha256=table.sha256)
            changes = [
                change
                for found, states in said.states.items()
                for change in record(found, rows_of(found.number), states, details=said.details[found])
            ]
        complete = bool(table.find(KEY)) and not said.dropped
        if complete and table.path:
            release(table.path)
        return Told(
            batches=tuple(found.name for found in said.states or [locator.default]),
            changes=tuple(changes),
            unchanged=sum(map(len, said.states.values())) - len(changes),
            blank=said.blank,
            passed_over=said.passed_over,
            outdated=tuple(said.outdated),
            remarks=read.remarks + said.remarks,
            complete=complete,
        )

    def skip(
        self,
        ids: str | Iterable[str],
        batch: str | None = None,
        *,
        among: Among = None,
        by: str = "",
        source: str = "",
        seen: int | None = None,
    ) -> Told:
        """Give up samples that are lost. They are not asked again, and others take the place of open questions.

        Those are chosen ``among`` the samples that still exist, and for an audit they are drawn at random.
        """
        with self._session.write() as store:
            number = store.batch(batch).number
            before = store.ledger(number)
            told = self._set_states(_all(ids, SKIP), batch, by, source, seen)
            lost = set(before.open).difference(store.ledger(number).open)
            if any(before.asked[row] for row in lost):
                self.ask_audit(sum(before.asked[row] for row in before.open), batch)
            return replace(told, replacements=self.ask(len(before.open), batch, among) if before.open else None)

    def withdraw(
        self,
        ids: str | Iterable[str],
        batch: str | None = None,
        *,
        by: str = "",
        source: str = "",
        seen: int | None = None,
    ) -> Told:
        """Take back answers or skips. A sample that had been asked is an open question again."""
        return self._set_states(_all(ids, WITHDRAW), batch, by, source, seen)

    def undo(self, batch: str | None = None, *, by: str = "", source: str = "", seen: int | None = None) -> Told:
        """Take back the batch's last answer, correction, skip or withdrawal. Each call goes one further back."""
        with self._session.write() as store:
            found = store.batch(batch)
            guards.check_unchanged(store, found, seen, None)
            changes = answering.undo(store, found, self._session.rows(store, found.number), source, by)
        return Told((found.name,), tuple(changes))

    def _set_states(
        self, states: Mapping[str, Answer], batch: str | None, by: str, source: str, seen: int | None
    ) -> Told:
        with self._session.write() as store:
            found, rows_of = store.batch(batch), partial(self._session.rows, store)
            if batch is None and WITHDRAW not in states.values():
                guards.check_batch_meant(store, rows_of, states)
            rows, wished = rows_of(found.number), dict[int, Answer]()
            for row, (id, answer) in zip(find_rows(found, rows, states), states.items(), strict=True):
                wished[row] = answering.combined(wished.get(row), answer, rows.names[row], id, store.settings().amounts)
            guards.check_unchanged(store, found, seen, {rows.names[row]: answer for row, answer in wished.items()})
            changes = answering.set_states(store, found, rows, wished, source, by=by)
        return Told((found.name,), tuple(changes), len(wished) - len(changes))

    def _read_answers(self, table: Table, batch: str | None) -> Sheet:
        """A table's lines, without what the model itself has written in them."""
        settings, pooled = self.settings, bool(table.find(REPLICATES) and table.find("sample"))
        if not (predicted := predicted_columns(table, settings)):
            return read_sheet(table, settings)
        sheet = read_sheet(table, settings, id=table.find("sample" if pooled else "id"))
        if not (predicted := [column for column in predicted if column in (sheet.label, *sheet.amounts)]):
            return sheet
        with self._session.analysis(batch) as analysis:
            own = predict(analysis.model(), None, by="sample" if pooled else "row")
        return changed_cells(table.name, replace(sheet, by_row=not pooled), predicted, own.table, own.batch)


def _all(ids: str | Iterable[str], state: Answer) -> dict[str, Answer]:
    return {str(id).strip(): state for id in ([ids] if isinstance(ids, str) else ids)}
