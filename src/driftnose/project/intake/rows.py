"""The usable rows of a table, once it is known what each of its columns is for."""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np
import polars as pl

from driftnose.arrays import Bools
from driftnose.errors import InputError, Remedy
from driftnose.messages import count
from driftnose.project.labelling.amounts import read_amounts
from driftnose.project.results.intake import Hint
from driftnose.project.storage.records import Rows, Unreadable
from driftnose.readers import Table


@dataclass(frozen=True)
class Layout:
    """A table's column for each purpose, or None where it has none.

    Attributes
    ----------
    group_from : str or None
        A regular expression that finds a sample's name in an id, where there is no ``group`` column.
    amounts : mapping
        For each analyte, its column and its unit.
    """

    features: Sequence[str]
    id: str | None
    label: str | None
    notes: Sequence[str]
    group: str | None = None
    group_from: str | None = None
    amounts: Mapping[str, tuple[str | None, str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Intake:
    """The usable rows of a table. ``place`` says where in the file one of them stands.

    ``numbered`` says that the table has no ids, so that its rows go by their numbers.
    """

    rows: Rows
    source: str
    sha256: str
    remarks: tuple[str, ...]
    place: Callable[[int], str]
    numbered: bool
    hints: tuple[Hint, ...] = ()

    @property
    def stem(self) -> str:
        """The file's name without its extension."""
        name = PurePath(self.source)
        return name.stem if name.suffix[1:].isalpha() else name.name

    def remarking(self, *remarks: str) -> Intake:
        """The same, with further remarks."""
        return replace(self, remarks=(*self.remarks, *remarks))

    def without(self, dropped: Bools, cause: Callable[[int], str] | None = None) -> Intake:
        """The other rows. With a ``cause`` for each, the dropped ones are listed as unreadable."""
        if not dropped.any():
            return self
        rows, kept, gone = self.rows, np.flatnonzero(~dropped), np.flatnonzero(dropped)
        gaps = np.array([row.position for row in rows.unreadable], np.intp)
        positions = np.delete(np.arange(len(dropped) + len(gaps)), gaps)[gone]
        if cause:
            added = map(Unreadable, positions.tolist(), rows.ids.gather(gone), map(cause, gone.tolist()), strict=True)
            unreadable = sorted([*rows.unreadable, *added])
        else:
            moved = (gaps - np.searchsorted(positions, gaps)).tolist()
            unreadable = [row._replace(position=at) for row, at in zip(rows.unreadable, moved, strict=True)]
        rows, place = replace(rows.take(kept), unreadable=tuple(unreadable)), self.place
        return replace(self, rows=rows, place=lambda row: place(int(kept[row])))


def take_rows(table: Table, layout: Layout, *, distinct: bool = True) -> Intake:
    """Read a table. Rows that will be stored need ``distinct`` ids."""
    amounts = [column for column, _ in layout.amounts.values()]
    with ThreadPoolExecutor(1) as pool:  # hashing a large file takes about as long as parsing it
        sha256 = pool.submit(lambda: table.sha256)
        cells = table.extract(layout.features, text=[layout.id, layout.label, layout.group, *amounts, *layout.notes])
    if not len(cells):
        raise InputError(f"{table.name} has no rows.")
    blank = pl.repeat("", len(cells), eager=True)

    def text(column: str | None) -> pl.Series:
        return cells.text[column] if column else blank

    ids = text(layout.id) if layout.id else pl.int_range(1, len(cells) + 1, eager=True).cast(pl.String)
    cells.X.flags.writeable = False
    notes, groups = pl.DataFrame(list(map(text, layout.notes))), text(layout.group) if layout.group else None
    rows = Rows(cells.X, ids, text(layout.label), notes, groups=groups, amount_texts=tuple(map(text, amounts)))
    intake = Intake(rows, table.name, sha256.result(), tuple(cells.remarks), cells.place, numbered=not layout.id)
    faults = {fault.row: fault for fault in cells.faults}
    unusable = ~cells.good | (ids == "").to_numpy() if distinct else ~cells.good
    intake = intake.without(unusable, lambda row: str(faults.get(row) or f"{cells.place(row)} has no id."))
    check_any_left(intake)
    if layout.id and distinct:
        _check_distinct(intake, layout.id)
    return _with_amounts(_with_groups(intake, layout), layout, table.options.decimal)


def check_any_left(intake: Intake) -> None:
    """Refuse a table all of whose rows were left out."""
    if not len(intake.rows.X):
        raise InputError(f"No row of {intake.source} can be used. The first: {intake.rows.unreadable[0].cause}")


def groups_from(ids: pl.Series, pattern: str) -> pl.Series:
    """The part of each id that a regular expression's first brackets match, or all that it matches, or else "".

    Examples
    --------
    >>> groups_from(pl.Series(["lot7_1", "lot7_2", "blank"]), r"(.*)_\\d+").to_list()
    ['lot7', 'lot7', '']
    """
    found = map(re.compile(pattern).search, ids)
    return pl.Series([(match[bool(match.lastindex)] or "") if match else "" for match in found], dtype=pl.String)


def _check_distinct(intake: Intake, column: str) -> None:
    ids = intake.rows.ids
    if ids.n_unique() < len(ids):
        repeated = ids.filter(ids.is_duplicated())[0]
        first, second = map(intake.place, (ids == repeated).arg_true()[:2])
        raise InputError(
            f"{second}: the id {repeated!r} was already used ({first}), and each row needs its own.",
            Remedy("group", "If such rows measure one sample, make that column the group", (column,)),
            Remedy("id", "Otherwise name another column as the id"),
        )


def _with_groups(intake: Intake, layout: Layout) -> Intake:
    """A row whose sample has no name is a sample of its own, called after the row."""
    ids, groups = intake.rows.ids, intake.rows.groups
    if groups is None and layout.group_from:
        groups = groups_from(ids, layout.group_from)
    if groups is None:
        return intake
    if (nameless := groups == "").any():
        lack = f"have no {layout.group!r}" if layout.group else f"have an id that {layout.group_from} does not match"
        first = intake.place(nameless.arg_true()[0])
        intake = intake.remarking(
            f"Rows that {lack} count as a sample each: {count(int(nameless.sum()), 'row')}, the first at {first}."
        )
        own = "row " + ids if ids.filter(nameless).is_in(groups.implode()).any() else ids
        groups = None if nameless.all() else own.zip_with(nameless, groups)
    return replace(intake, rows=replace(intake.rows, groups=groups))


def _with_amounts(intake: Intake, layout: Layout, decimal: str | None) -> Intake:
    texts = []
    for cells, (analyte, (_, unit)) in zip(intake.rows.amount_texts, layout.amounts.items(), strict=True):
        settled = cells.str.replace(r"^([^.]*),(\d{3})$", "${1}.${2}0") if decimal == "," else cells
        texts.append(read_amounts(settled, analyte, unit, intake.place))
    return replace(intake, rows=replace(intake.rows, amount_texts=tuple(texts))) if texts else intake
