"""Worksheets: made from questions, and read back after days in a spreadsheet."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project.labelling.answering import check_batch_meant, no_such_row, row_key
from driftnose.project.labelling.matching import BLANKS, IdIndex, Vocabulary, as_number, label_key
from driftnose.project.results.messages import batch_name
from driftnose.project.results.steps import Question
from driftnose.project.storage.ledger import SKIP, RowState
from driftnose.project.storage.records import Batch, Rows, Settings
from driftnose.project.storage.store import Store
from driftnose.readers import Table, name_key

KEY = "row key"
SKIP_WORDS = ("skip", "lost")
_KEY = re.compile(r"k(\d+)_(\d+)_([0-9a-f]{8})")
# A spreadsheet leaves a word alone, unless it reads as a truth value or, like Mar-01, as a date.
_MONTHS = "jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]"
_STABLE = re.compile(rf"(?!(true|false)$|({_MONTHS})[a-z]*[-/. ]*[\d-]+$)[^\W\d_]", re.IGNORECASE)


def worksheet_columns(questions: Sequence[Question]) -> dict[str, list[str]]:
    """The columns batch, id, label (empty) and the notes. If a spreadsheet might alter an id or a batch's name, a
    last column holds a key that it will not."""
    sheet = {"batch": [q.batch for q in questions], "id": [q.id for q in questions], "label": [""] * len(questions)}
    taken = {name_key(name) for name in (*sheet, KEY)}
    for note in dict.fromkeys(name for question in questions for name in question.notes):
        sheet[f"{note} (note)" if name_key(note) in taken else note] = [q.notes.get(note, "") for q in questions]
    if not all(_STABLE.match(text) for text in sheet["batch"] + sheet["id"]):
        sheet[KEY] = [question.key for question in questions]
    return sheet


class Line(NamedTuple):
    """The cells of a sheet's row that matter, "" where the sheet lacks the column, and its place for messages."""

    batch: str
    id: str
    label: str
    key: str
    place: str


def find_columns(table: Table, settings: Settings) -> dict[str, str | None]:
    """The table's column for each cell of a ``Line``, under a worksheet's name or else under the reference's."""
    found = {"batch": table.find("batch"), "id": table.find("id"), "label": table.find("label"), "key": table.find(KEY)}
    if not (found["batch"] and found["id"] and found["label"]):  # not a worksheet, so the lab's own names come first
        found["label"] = table.find(settings.label) or found["label"]
        found["id"] = (settings.id and table.find(settings.id)) or found["id"]
        if "batch" in (name_key(column.name) for column in settings.columns):
            found["batch"] = None  # a note that the lab's files have always had
    return found


def is_predictions(table: Table) -> bool:
    """Whether a table is one that ``predict`` wrote."""
    return all(table.find(name) for name in ("id", "label", "confidence", "source", "unfamiliar"))


def read_lines(table: Table, settings: Settings, *, labelled: bool = True) -> list[Line]:
    """A sheet's rows. A mere list of samples needs no labels, and its only column can have any name."""
    if labelled and is_predictions(table):
        raise InputError(f"{table.name} holds the model's own predictions, which must not be told back as answers.")
    found = find_columns(table, settings)
    if not labelled and len(table.columns) == 1:
        found["id"] = table.columns[0]
    for role, own in (("id", settings.id), ("label", settings.label))[: 1 + labelled]:
        if not found[role]:
            wanted = " or ".join(dict.fromkeys(repr(name) for name in (role, own) if name))
            raise InputError(f"{table.name} has no column {wanted}. Its columns are {listing(table.columns, 10)}.")
    cells = table.extract(text=list(found.values()))
    columns = [
        cells.text[name].to_list() if (name := found[role]) else [""] * len(cells.text) for role in Line._fields[:-1]
    ]
    return [Line._make((*line, cells.place(i))) for i, line in enumerate(zip(*columns, strict=True))]


class Locator:
    """Finds the rows that a sheet's lines mean. Lines that name no batch are about ``default``, or the newest."""

    def __init__(self, store: Store, rows_of: Callable[[int], Rows], default: str | None) -> None:
        self.store, self.rows_of = store, rows_of
        self.default, self.assumed = store.batch(default), default is None
        self.batches = {batch.number: batch for batch in store.batches()[1:]}
        self.named = {label_key(batch.name): batch for batch in self.batches.values()}

    def batch(self, line: Line) -> Batch:
        """The batch that a line is about."""
        key = _KEY.fullmatch(line.key)
        if batch := (key and self.batches.get(int(key[1]))) or self.named.get(label_key(line.batch)):
            return batch
        try:
            return self.store.batch(line.batch) if line.batch else self.default
        except InputError as error:
            raise InputError(f"{line.place}: {error}") from None

    def locate(self, lines: Iterable[Line], *, strict: bool = True) -> Iterator[tuple[Batch, Line, int | None]]:
        """Each line with its batch and row. The row is None if it was unreadable or, unless strict, is unknown."""
        placed = sorted(((self.batch(line), line) for line in lines), key=lambda pair: pair[0].number)
        for batch, pairs in groupby(placed, key=lambda pair: pair[0]):
            group, rows = [line for _, line in pairs], self.rows_of(batch.number)
            index, asked = IdIndex(rows.ids, {line.id for line in group}), self.store.ledger(batch.number).asked
            unreadable = {row.id for row in rows.unreadable}
            asked_numbers: dict[float | None, list[int]] = {}
            for row in asked:
                asked_numbers.setdefault(as_number(rows.ids[row]), []).append(row)
            for line in group:
                found = _by_key(line, batch, rows, index)
                if found is None and line.id not in unreadable:
                    number = as_number(line.id)
                    found = _by_id(line, index, [] if number is None else asked_numbers.get(number, []))
                    if found is None and strict:
                        cause = no_such_row(batch, rows, line.id) if line.id else "The id is missing."
                        raise InputError(f"{line.place}: {cause}")
                yield batch, line, found


def _by_key(line: Line, batch: Batch, rows: Rows, index: IdIndex) -> int | None:
    """The row that the key names, unless the user has written another sample's id on the line."""
    if not (key := _KEY.fullmatch(line.key)):
        return None
    keyed, named = int(key[2]), index.exact.get(line.id)

    def measured(row: int | None) -> bool:
        return row is not None and row < len(rows.X) and row_key(batch.number, rows, row).endswith(key[3])

    if measured(keyed):
        if named == keyed or not line.id or keyed in (alike := index.similar(line.id)):
            return keyed
        # Only a spreadsheet's rewriting is passed over, and it makes nothing that could be another row's id.
        rewritten = not _STABLE.match(rows.ids[keyed]) and named is None and (not alike or "E+" in line.id)
        return keyed if rewritten else None
    if measured(named):  # the batch was removed, and added again from a mended file
        return named
    raise InputError(
        f"{line.place}: this worksheet was made for other measurements than {batch_name(batch.name)} holds."
    )


def _by_id(line: Line, index: IdIndex, asked_alike: list[int]) -> int | None:
    """``asked_alike`` are the rows that were asked and whose id is the same number as the line's."""
    row = index.exact.get(line.id)
    if row is not None and (not asked_alike or row in asked_alike or re.search(r"^0\d|\d[eE]\d", line.id)):
        return row
    candidates = (asked_alike or list(index.similar(line.id))) + ([] if row is None else [row])
    if len(candidates) > 1:
        raise InputError(
            f"{line.place}: the id {line.id!r} could be {index.ids[candidates[0]]!r} or {index.ids[candidates[1]]!r}, "
            "since spreadsheets rewrite numbers. Give this answer on the worksheet that ask wrote, or by its id alone."
        )
    return candidates[0] if candidates else None


@dataclass
class SheetAnswers:
    """What a sheet says about each row of each batch, and the counts of the lines that say nothing."""

    states: dict[Batch, dict[int, RowState]] = field(default_factory=dict)
    blank: int = 0
    passed_over: int = 0
    outdated: list[str] = field(default_factory=list)


def sheet_answers(lines: list[Line], locator: Locator, classes: Vocabulary, only_open: bool) -> SheetAnswers:
    """Match every filled line to a row and a class, or refuse the sheet. An old sheet undoes no later change."""
    filled = [line for line in lines if label_key(line.label) not in BLANKS]
    sheet = SheetAnswers(blank=len(lines) - len(filled))
    unplaced = [line.id for line in filled if locator.assumed and not (line.batch or line.key)]
    if unplaced and not only_open:
        check_batch_meant(locator.store, locator.default, unplaced)
    for batch, line, row in locator.locate(filled, strict=not only_open):
        if batch not in sheet.states:
            sheet.states[batch], ledger = {}, locator.store.ledger(batch.number)
            waiting = set(ledger.open)
        if row is None or (only_open and row not in waiting):
            sheet.passed_over += 1
            continue
        skip = line.label not in classes and label_key(line.label) in SKIP_WORDS
        state = SKIP if skip else RowState(classes.label(line.label, line.place))
        if ledger.outdated(row, state):
            sheet.outdated.append(line.id)
        elif (other := sheet.states[batch].setdefault(row, state)) != state:
            raise InputError(
                f"{line.place}: {line.id!r} is {line.label!r} here, but {other[0] or 'skip'!r} further up."
            )
    if unplaced and only_open and not any(sheet.states.values()):
        check_batch_meant(locator.store, locator.default, unplaced)
    return sheet


def listed_rows(table: Table, store: Store, batch: Batch, rows: Rows) -> list[int]:
    """The rows of a batch that a list of samples names. The list may name others too, as an inventory does."""
    locator = Locator(store, lambda _: rows, batch.name)
    lines = [line for line in read_lines(table, store.settings(), labelled=False) if locator.batch(line) == batch]
    if len(table.columns) == 1:  # a list typed without a heading begins with an id
        lines.append(Line("", table.columns[0], "", "", table.name))
    found = [row for *_, row in locator.locate(lines, strict=False) if row is not None]
    if not found:
        raise InputError(
            f"{table.name} names no sample of {batch_name(batch.name)}, whose ids are like {rows.ids[0]!r}."
        )
    return found
