"""Columns that seem to be meant for more than they were taken as. Nothing is decided here: the user is told."""

from collections.abc import Sequence

import polars as pl

from driftnose.errors import Remedy
from driftnose.messages import listing
from driftnose.project.labelling.amounts import unit_of
from driftnose.project.labelling.matching import as_number
from driftnose.project.results.intake import Hint
from driftnose.project.spelling import label_key
from driftnose.project.storage.records import Rows
from driftnose.readers import Table, name_key
from driftnose.readers.columns.vocabulary import CONCENTRATION, LABEL_NAMES, note_kinds
from driftnose.readers.groups import find_group

MOST_NAMES = 200  # distinct cells of a column that are compared with the classes
FEWEST_LEVELS = 5  # numbers that look like amounts by themselves, unless they count up as codes do


def unused_columns(table: Table, rows: Rows, extra: Sequence[str], classes: Sequence[str]) -> tuple[Hint, ...]:
    """Hints at notes that name ``classes`` or samples. ``extra`` are the notes that the reference did not have."""
    hints = []
    if classes and not (rows.labels != "").any():
        columns = [name for name in rows.notes.columns if name in extra or name == "folder"]
        hints += [hint for name in columns if (hint := _names_classes(table, rows.notes[name], classes))][:1]
    if rows.groups is None and (name := find_group(table, extra)):
        remedy = Remedy("group", "If such rows measure one sample, remove the file and add it with that group", (name,))
        hints.append(Hint(f"Rows share a name in the column {name!r}, but each counts as a sample.", remedy))
    return tuple(hints)


def _names_classes(table: Table, cells: pl.Series, classes: Sequence[str]) -> Hint | None:
    names, keys = cells.filter(cells != "").unique(maintain_order=True), set(map(label_key, classes))
    found = [name for name in names.head(MOST_NAMES) if label_key(name) in keys and as_number(name) is None]
    subfolders = cells.name == "folder" and table.computed
    if subfolders and (found or keys.intersection(names)):
        remedy = Remedy("folder_labels", "If they are, add it again with the subfolders as labels")
        return Hint(f"Its subfolders, {listing(names)}, were not taken as answers.", remedy)
    if len(names) and (2 * len(found) >= len(names) or name_key(cells.name) in LABEL_NAMES):
        remedy = Remedy("label", "If they are, add it again with that column as the label", (cells.name,))
        return Hint(f"Its column {cells.name!r} holds {listing(names)}, which were not taken as answers.", remedy)
    return None


def amounts_as_labels(column: str, labels: Sequence[str]) -> Hint | None:
    """A hint if a reference's distinct labels look like amounts.

    Examples
    --------
    >>> print(amounts_as_labels("level", ["10", "25", "50", "100", "<5"]))
    The labels in 'level' look like amounts, but each of its 5 values is a class. If they are, make it an amount.
    >>> amounts_as_labels("gas", [*"123456"])
    """
    cells = pl.Series([label for label in labels if label], dtype=pl.String)
    digits = cells.str.extract(r"^[<>≤≥]? ?(-?[\d.,]+) ?(?:pp[mb]|%|\S+/\S+)?$").str.replace(",", ".")
    numbers = digits.cast(pl.Float64, strict=False).drop_nulls().sort()
    if len(cells) < 2 or len(numbers) < 0.8 * len(cells):
        return None
    named = unit_of(column) or unit_of(cells[0]) or note_kinds([column]) == [CONCENTRATION]
    codes = (numbers % 1 == 0).all() and (
        numbers[-1] - numbers[0] < 2 * len(numbers) or name_key(column) in LABEL_NAMES
    )
    if not named and (codes or len(numbers) < FEWEST_LEVELS):
        return None
    cause = f"The labels in {column!r} look like amounts, but each of its {len(cells):,} values is a class."
    return Hint(cause, Remedy("amounts", "If they are, make it an amount", (column,)))
