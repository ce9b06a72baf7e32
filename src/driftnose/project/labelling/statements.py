"""What a sheet's lines, or a caller's mappings, say about samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project.labelling.amounts import by_analyte, read_amount, read_amounts
from driftnose.project.labelling.answering import combined
from driftnose.project.labelling.guards import check_batch_meant
from driftnose.project.labelling.locating import Locator
from driftnose.project.labelling.matching import Vocabulary
from driftnose.project.labelling.worksheet import REPLICATES, Line, Sheet
from driftnose.project.spelling import label_key
from driftnose.project.storage.ledger import SKIP, Answer
from driftnose.project.storage.records import Batch, Rows, Settings

SKIP_WORDS = ("skip", "lost")


@dataclass
class SheetAnswers:
    """What a sheet says about each sample of each batch, and what became of the lines that say nothing.

    ``dropped`` is true if the sheet holds anything that is not in ``states`` or ``details``, or the project's own.
    """

    states: dict[Batch, dict[int, Answer]] = field(default_factory=dict)
    details: dict[Batch, dict[int, dict[str, str]]] = field(default_factory=dict)
    blank: int = 0
    passed_over: int = 0
    outdated: list[str] = field(default_factory=list)
    dropped: bool = False
    remarks: tuple[str, ...] = ()


def given_answers(
    labels: Mapping[str, Any], amounts: Mapping[str, Any], settings: Settings, classes: Vocabulary
) -> dict[str, Answer]:
    """Answers by id, from labels and from amounts: a sample's by analyte, or its one amount where there is one."""
    if not settings.label and any(label is not None for label in labels.values()):
        raise InputError(f"This project has no classes. Its answers are amounts of {listing(settings.amounts)}.")
    answers, analytes = {}, settings.amounts
    for id in {**labels, **amounts}:
        texts = [""] * len(analytes)
        for column, amount in by_analyte(amounts[id], settings).items() if amounts.get(id) not in (None, {}) else ():
            texts[column] = read_amount(amount, analytes[column], settings.units[column], str(id))
        label = None if labels.get(id) is None else classes.label(str(labels[id]), str(id))
        answers[str(id).strip()] = answer = Answer(label, tuple(texts) if any(texts) else ())
        if not answer.given:
            raise InputError(f"{id}: the {'answer' if analytes else 'label'} is missing.")
    return answers


def sheet_answers(sheet: Sheet, locator: Locator, classes: Vocabulary, only_open: bool, sha256: str) -> SheetAnswers:
    """Match every filled line to a sample and an answer, or refuse the sheet. An old sheet undoes no later change."""
    store, settings = locator.store, locator.store.settings()
    answering = [sheet.cells[name] for name in (sheet.label, *sheet.amounts) if name]
    filled = [line for line in sheet.lines if not all(classes.blank(cells[line.position]) for cells in answering)]
    said = SheetAnswers(blank=len(sheet.lines) - len(filled))
    unplaced = list(dict.fromkeys(line.id for line in filled if locator.assumed and not (line.batch or line.key)))
    if unplaced:
        check_batch_meant(store, locator.rows_of, unplaced, by_row=sheet.by_row, sha256=sha256, lenient=only_open)
    taken: list[tuple[Batch, Line, int]] = []
    for batch, line, row in locator.locate(filled, strict=not only_open):
        if batch not in said.states:
            said.states[batch], said.details[batch], waiting = {}, {}, set(store.ledger(batch.number).open)
            rows = locator.rows_of(batch.number)
        if row is None or (only_open and row not in waiting):
            said.passed_over += 1
            continue
        taken.append((batch, line, row))
        if details := _details(sheet, line, rows, row):
            said.details[batch].setdefault(row, {}).update(details)
    if unplaced and only_open and not taken:
        check_batch_meant(store, locator.rows_of, unplaced, by_row=sheet.by_row)
    ledgers = {batch: store.ledger(batch.number) for batch in said.states}
    answers = _answers(sheet, [line for _, line, _ in taken], settings, classes)
    for (batch, line, row), answer in zip(taken, answers, strict=True):
        if ledgers[batch].outdated(row, answer):
            said.outdated.append(line.id)
        else:
            said.states[batch][row] = combined(
                said.states[batch].get(row), answer, line.id, line.place, settings.amounts
            )
    unkept = _unkept(sheet, filled, locator)
    said.dropped = bool(said.passed_over or sheet.remarks or sheet.has_readings) or unkept != []
    if unkept:
        columns, wanted = (listing(map(repr, filter(None, names))) for names in (unkept, (sheet.label, *sheet.amounts)))
        said.remarks = (
            f"Lines without an answer have entries in {columns}, which are not kept. Answers go in {wanted}.",
        )
    return said


def _answers(sheet: Sheet, lines: list[Line], settings: Settings, classes: Vocabulary) -> list[Answer]:
    def column(name: str | None) -> list[str]:
        return [sheet.cells[name][line.position] if name else "" for line in lines]

    def is_skip(cell: str) -> bool:
        return label_key(cell) in SKIP_WORDS and cell not in classes

    place: Callable[[int], str] = [line.place for line in lines].__getitem__
    labels, written = column(sheet.label), [column(name) for name in sheet.amounts]
    skips = [any(map(is_skip, cells)) for cells in zip(labels, *written, strict=True)]
    amounts = [
        read_amounts(pl.Series(["" if is_skip(cell) else cell for cell in cells], dtype=pl.String), name, unit, place)
        for cells, name, unit in zip(written, settings.amounts, settings.units, strict=True)
    ]
    answers = []
    for line, skip, cell, *texts in zip(lines, skips, labels, *amounts, strict=True):
        answer = Answer(None if is_skip(cell) else classes.label(cell, line.place), tuple(texts) if any(texts) else ())
        answers.append(SKIP if skip and not answer.given else answer)
    return answers


def _details(sheet: Sheet, line: Line, rows: Rows, row: int) -> dict[str, str]:
    """A line's further cells, without the notes that the worksheet itself was given."""
    notes, own = rows.notes_of(row), (sheet.label, *sheet.amounts, REPLICATES)
    further = ((name, cells[line.position]) for name, cells in sheet.cells.items() if name not in own)
    return {name: cell for name, cell in further if cell and cell != notes.get(name.removesuffix(" (note)"))}


def _unkept(sheet: Sheet, filled: list[Line], locator: Locator) -> list[str] | None:
    """The columns that were written in on a worksheet's lines without an answer, or None if that cannot be told."""
    positions, columns = {line.position for line in filled}, dict[str, str]()
    blank = [line for line in sheet.lines if line.position not in positions]
    if not all(line.key for line in blank):
        return None
    try:
        for batch, line, row in locator.locate(blank, strict=False):
            if row is None:
                return None
            columns |= _details(sheet, line, locator.rows_of(batch.number), row)
    except InputError:
        return None
    return list(columns)
