"""Tables that hold the model's own results. A prediction told back would count as proof of itself."""

from dataclasses import replace

import polars as pl

from driftnose.errors import InputError
from driftnose.project.labelling.matching import as_number
from driftnose.project.labelling.worksheet import Sheet
from driftnose.project.spelling import label_key
from driftnose.project.storage.records import Settings
from driftnose.readers import Table, name_key

_SIGNS = {  # columns that only predict fills in so
    "confidence": r"^(0([.,]\d+)?|1([.,]0+)?|[\d.,]+ ?%)$",
    "source": r"^model$",
    "model": r"^m[0-9a-f]{10}$",
}


def predicted_columns(table: Table, settings: Settings) -> list[str]:
    """The columns that ``predict`` filled in: those beside a confidence, an interval, a source or a model's id."""
    found = [
        table.find(analyte)
        for analyte in settings.amounts
        if table.find(f"{analyte}_low") and table.find(f"{analyte}_high")
    ]
    if _has(table, "source") or _has(table, "model"):
        found = list(map(table.find, settings.amounts))
    if any(_has(table, sign) for sign in _SIGNS):
        found.append(table.find("label") or (settings.label and table.find(settings.label)))
    return [column for column in found if column]


def _has(table: Table, sign: str) -> bool:
    if (column := table.find(sign)) is None:
        return False
    cells = table.sample[column].drop_nulls()
    foreign = sign == "source" and not cells.is_in(["model", "answer", "unreadable"]).all()
    return cells.str.contains(_SIGNS[sign]).any() and not foreign


def changed_cells(name: str, sheet: Sheet, predicted: list[str], own: pl.DataFrame, batch: str) -> Sheet:
    """A sheet of predictions, with only those cells of the ``predicted`` columns in which a user has overruled them.

    ``own`` is what the batch's model predicts now. A cell that differs from it is the user's only if the other lines
    show that the sheet is this very table: one from an earlier model or of other rows differs by itself.
    """
    columns = {
        column: next((c for c in own.columns if name_key(c) == name_key(column)), None) for column in sheet.cells
    }
    columns |= {sheet.label: "label"} if sheet.label in predicted else {}
    ours = {column: mine for column, mine in columns.items() if mine}
    evidence = [column for column, mine in ours.items() if mine.endswith(("confidence", "_low", "_high", "model"))]
    ids = own.columns[0]
    expected = {line[ids]: line for line in own.filter(own[ids].is_in([line.id for line in sheet.lines])).to_dicts()}
    cells = {column: cells.copy() for column, cells in sheet.cells.items() if column in predicted or column not in ours}
    changed, foreign = 0, False
    for line in sheet.lines:
        mine = expected.get(line.id, {})
        same = {c for c in ours if mine and _same(sheet.cells[c][line.position], mine[ours[c]])}
        for column in same.intersection(predicted):
            cells[column][line.position] = ""
        if any(cells[column][line.position] for column in predicted):
            changed += 1
        else:
            foreign |= not same.issuperset(evidence)
    foreign |= bool(changed) and not evidence
    if foreign or not 0 < changed <= len(sheet.lines) / 2:
        cause = "none of them has been changed" if not (changed or foreign) else "it is not clear which were changed"
        raise InputError(
            f"{name} holds the model's own predictions, which are not answers, and {cause}. "
            "Give what the laboratory found on a worksheet, or in a table of just the ids and answers."
        )
    remarks = (*sheet.remarks, f"{name} holds predictions, so only those that were changed count as answers.")
    return replace(sheet, cells=cells, remarks=remarks, lines=[line._replace(batch=batch) for line in sheet.lines])


def _same(cell: str, value: object) -> bool:
    text = "" if value is None else str(value)
    return label_key(cell) == label_key(text) or (as_number(text) is not None and as_number(cell) == as_number(text))
