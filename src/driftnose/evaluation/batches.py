"""A user's own labelled files as batches for a benchmark."""

import calendar
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from driftnose.datasets import Labelled
from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.project.labelling.amounts import amount_values, read_amounts, unit_of
from driftnose.project.labelling.matching import one_spelling
from driftnose.readers import Roles, TableRows, assign_roles, read_table
from driftnose.writing.files import StrPath

MAX_BATCHES = 500
_MONTHS = [name.lower() for name in calendar.month_abbr]


def load_batches(
    paths: Sequence[StrPath],
    *,
    batch_column: str | None = None,
    label: str | None = None,
    id: str | None = None,
    features: Iterable[str] = (),
    notes: Iterable[str] = (),
    group: str | None = None,
    amounts: Iterable[str] = (),
    ambient: Iterable[str] = (),
    remark: Callable[[str], None] = lambda sentence: None,
    **reading: Any,
) -> list[Labelled]:
    """Read labelled tables, each named after its file. The first decides the columns, which are matched by name.

    Later files are converted to its units, or refused if they were measured in another way. Labels that differ only
    in case or spacing are one class. A row without a label or a reading is refused, as leaving it out would change
    the scores unseen.

    Parameters
    ----------
    batch_column : str, optional
        Split one table by this column. Numbers and dates are put in order, and other names keep the file's.
    label, id, features, notes, group, amounts, ambient
        See ``driftnose.readers.assign_roles``.
    remark : callable
        Is given each sentence about a column or row that was left out, or that deserves a look.
    **reading
        Options of ``driftnose.readers.read_table``, such as ``encoding``, ``decimal`` and ``sheet``.

    Examples
    --------
    >>> from driftnose.datasets import write_example
    >>> reference = write_example(getfixture("tmp_path"))[0]
    >>> [(batch.name, batch.X.shape) for batch in load_batches([reference])]
    [('reference', (360, 64))]
    """
    if batch_column and len(paths) > 1:
        raise InputError(f"A column of batches splits one table, but there are {len(paths)} files.")
    if not paths:
        return []
    tables = [read_table(paths[0], folder_labels=True, **reading)]
    split = [tables[0].column(batch_column)] if batch_column else []
    chosen: dict[str, Any] = {"label": label, "id": id, "group": group, "amounts": amounts, "ambient": ambient}
    roles = assign_roles(tables[0], features=features, notes=[*notes, *split], **chosen)
    if roles.label is None and not roles.amounts:
        raise InputError(f"Which column of {tables[0].name} holds the labels?", Remedy("label", "Name it", roles.notes))
    for column in roles.columns:
        if column.doubtful:
            remark(f"{column.name!r} is {'' if column.role == 'feature' else 'not '}a feature: it {column.reason}.")
    if roles.group and not group:
        remark(f"Rows with the same {roles.group!r} are taken as one sample.")

    like = tables[0].acquisition([*roles.features, *roles.ambient])
    tables += [read_table(path, folder_labels=True, like=like, **reading) for path in paths[1:]]
    required = [*filter(None, (roles.label, roles.group)), *split]
    parts = [table.extract([*roles.features, *roles.ambient], text=[*required, *roles.amounts]) for table in tables]
    names = [Path(table.name).stem for table in tables]
    if len(set(names)) < len(names):
        names = [str(table.path) for table in tables]
    for rows, name in zip(parts, names, strict=True):
        _check_complete(rows, required, name)
        for sentence in rows.remarks:
            remark(sentence)
    spellings = one_spelling(pl.concat(rows.text[roles.label] for rows in parts)) if roles.label else {}
    batches = [_labelled(rows, roles, spellings, name) for rows, name in zip(parts, names, strict=True)]
    if split:
        batches = _split(batches[0], parts[0].text[split[0]])
        remark(f"The batches, oldest first: {listing((batch.name for batch in batches), 30)}.")
    return batches


def _check_complete(rows: TableRows, required: list[str], name: str) -> None:
    if not len(rows):
        raise InputError(f"The batch {name} has no rows.")
    if rows.faults:
        raise InputError(f"{rows.faults[0]} Rows with such a fault: {len(rows.faults):,}.")
    for column in required:
        if len(blank := (rows.text[column].fill_null("").str.strip_chars() == "").arg_true()):
            raise InputError(f"{rows.place(blank[0])}: {column!r} is empty. Every row needs one.")


def _labelled(rows: TableRows, roles: Roles, spellings: dict[str, str], name: str) -> Labelled:
    y = np.array([spellings[cell] for cell in rows.text[roles.label]]) if roles.label else np.full(len(rows), "")
    if roles.label and (blank := np.flatnonzero(y == "")).size:
        raise InputError(f"{rows.place(int(blank[0]))}: {roles.label!r} has no label. Every row needs one.")
    amounts = [amount_values(read_amounts(rows.text[each], each, unit_of(each), rows.place)) for each in roles.amounts]
    groups = rows.text[roles.group].to_numpy().astype(str) if roles.group else None
    features, concentration = (*roles.features, *roles.ambient), np.column_stack(amounts) if amounts else None
    return Labelled(rows.X, y, concentration, features, name, groups, roles.ambient, roles.amounts)


def _split(rows: Labelled, cells: pl.Series) -> list[Labelled]:
    spellings = one_spelling(cells)
    names = [spellings[cell] or cell for cell in cells]
    if not 2 <= len(set(names)) <= MAX_BATCHES:
        raise InputError(
            f"{cells.name!r} has {len(set(names)):,} different values, but 2 to {MAX_BATCHES} batches are needed."
        )
    column = np.array(names)
    return [replace(rows.take(column == name), name=name) for name in _oldest_first(names)]


def _oldest_first(cells: list[str]) -> list[str]:
    """The distinct names of batches in the order of time, as far as they tell, and otherwise in that of the file.

    Examples
    --------
    >>> _oldest_first(["run 10", "run 9"]), _oldest_first(["01.02.2025", "15.12.2024"]), _oldest_first(["Dec", "Jan"])
    (['run 9', 'run 10'], ['15.12.2024', '01.02.2025'], ['Dec', 'Jan'])
    """
    names = list(dict.fromkeys(cells))
    if all(re.fullmatch(r"-?\d{1,3}([.,]\d{1,3})?", name) for name in names):
        return sorted(names, key=lambda name: float(name.replace(",", ".")))

    def month_number(word: re.Match[str]) -> str:
        return f" {_MONTHS.index(word[0][:3])} " if word[0][:3] in _MONTHS else word[0]

    texts = [re.sub("[a-z]{3,}", month_number, name.lower()) for name in names]
    in_blocks, numbered = len([*groupby(cells)]) == len(names), all(re.search(r"\d", name) for name in names)
    if len({re.sub(r"\d+", "0", text) for text in texts}) > 1 or (in_blocks and not numbered):
        return names  # months without a year may run over New Year, so rows that are in order stay so
    keys = np.array([[float(number) for number in re.findall(r"\d+", text)] for text in texts])
    if keys.shape[1] in (2, 3) and keys[:, -1].min() > 1000:  # the year comes last
        keys = keys[:, [2, 0, 1] if keys.shape[1] == 3 and keys[:, 1].max() > 12 else slice(None, None, -1)]
    return [name for _, name in sorted(zip(keys.tolist(), names, strict=True))]
