"""A worksheet's columns: made from questions, and read back after days in a spreadsheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project.results.questions import Question, Standards
from driftnose.project.storage.records import Settings
from driftnose.readers import Table, name_key

KEY, REPLICATES = "row key", "replicates"


def worksheet_columns(questions: Sequence[Question], blanks: Sequence[str] = ("label",)) -> dict[str, list[str]]:
    """A line a sample: batch, id, the empty columns to fill in, the notes, and a key that ties it to its readings.

    ``blanks`` are the columns to fill in if there is no question to say so.
    """
    sheet = {"batch": [q.batch for q in questions], "id": [q.id for q in questions]}
    sheet |= {name: [""] * len(questions) for name in (questions[0].blanks if questions else blanks)}
    if any(len(q.replicates) > 1 for q in questions):
        sheet[REPLICATES] = [str(len(q.replicates)) for q in questions]
    taken = {name_key(name) for name in (*sheet, "label", KEY)}
    for note in dict.fromkeys(name for question in questions for name in question.notes):
        sheet[f"{note} (note)" if name_key(note) in taken else note] = [q.notes.get(note, "") for q in questions]
    return sheet | {KEY: [question.key for question in questions]}


def standards_columns(plan: Standards, settings: Settings) -> dict[str, list[object]]:
    """A line for each substance and level, with how often to measure it."""
    times = Counter(standard.text for standard in plan.standards)
    distinct = {standard.text: standard for standard in plan.standards}.values()
    columns: dict[str, list[object]] = {"substance": [s.label for s in distinct]} if settings.label else {}
    columns |= {analyte: [s.amounts.get(analyte) for s in distinct] for analyte in settings.amounts}
    return columns | {"measurements": list(times.values())}


def wanted_columns(settings: Settings) -> list[str]:
    """The names by which the answers' sheet is told from a workbook's others."""
    return list(filter(None, ["id", "label", KEY, settings.id, settings.group, settings.label, *settings.amounts]))


def find_columns(table: Table, settings: Settings) -> dict[str, str | None]:
    """The table's columns batch, id, label and key, under a worksheet's names or else under the reference's."""
    found = {"batch": table.find("batch"), "id": table.find("id"), "label": table.find("label"), "key": table.find(KEY)}
    if not _is_worksheet(table, settings):  # the lab's own names come first
        own = (table.find(name) for name in (settings.group, settings.id, "id", "sample") if name)
        found["id"] = next(filter(None, own), None)
        found["label"] = (settings.label and table.find(settings.label)) or found["label"]
        if "batch" in (name_key(column.name) for column in settings.columns):
            found["batch"] = None  # a note that the lab's files have always had
    return found | ({} if settings.label else {"label": None})


class Line(NamedTuple):
    """The cells of a sheet's row that place it, "" where the sheet lacks the column, and its position in the sheet."""

    batch: str
    id: str
    key: str
    position: int
    place: str


@dataclass(frozen=True)
class Sheet:
    """A table of answers, as text.

    Attributes
    ----------
    by_row : bool
        Whether its ids are those of rows, and not the names of samples.
    label, amounts : column names, or None
        Where the label stands, and each of the project's analytes.
    cells : dict
        Every column that does not place a line and holds no readings.
    """

    lines: list[Line]
    by_row: bool
    label: str | None
    amounts: tuple[str | None, ...]
    cells: dict[str, list[str]]
    remarks: tuple[str, ...]
    has_readings: bool


def read_sheet(table: Table, settings: Settings, *, labelled: bool = True, id: str | None = None) -> Sheet:
    """A sheet's rows. A mere list of samples needs no answers, and its only column can have any name."""
    found, amounts = find_columns(table, settings), tuple(map(table.find, settings.amounts))
    found["id"] = id or (table.columns[0] if not labelled and len(table.columns) == 1 else found["id"])
    if not found["id"]:
        raise _lacking(table, ["id", settings.group, settings.id])
    if labelled and not (found["label"] or any(amounts)):
        raise _lacking(table, [settings.label and "label", settings.label, *settings.amounts])
    placing, readings = [found[role] for role in Line._fields[:3]], set(map(name_key, settings.features))
    others = [name for name in table.columns if labelled and name not in placing and name_key(name) not in readings]
    cells = table.extract(text=[*placing, *others])
    columns = [cells.text[name].to_list() if name else [""] * len(cells.text) for name in placing]
    lines = [Line._make((*line, i, cells.place(i))) for i, line in enumerate(zip(*columns, strict=True))]
    by_row = not _is_worksheet(table, settings) and name_key(found["id"]) == name_key(settings.id or "")
    text = {name: cells.text[name].to_list() for name in others}
    return Sheet(
        lines,
        by_row,
        found["label"],
        amounts,
        text,
        tuple(cells.remarks),
        not readings.isdisjoint(map(name_key, table.columns)),
    )


def _is_worksheet(table: Table, settings: Settings) -> bool:
    blanks = ["label"] if settings.label else settings.amounts
    return bool(table.find("id") and (table.find(KEY) or (table.find("batch") and any(map(table.find, blanks)))))


def _lacking(table: Table, names: Sequence[str | None]) -> InputError:
    wanted = listing(dict.fromkeys(repr(name) for name in names if name), word="or")
    return InputError(f"{table.name} has no column {wanted}. Its columns are {listing(table.columns, 10)}.")
