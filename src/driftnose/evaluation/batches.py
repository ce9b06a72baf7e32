"""A user's own labelled files as batches for a benchmark."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.project.labelling.matching import one_spelling
from driftnose.readers import TableRows, assign_roles, read_table
from driftnose.writing.files import StrPath


def load_batches(
    paths: Sequence[StrPath],
    *,
    label: str | None = None,
    id: str | None = None,
    features: Iterable[str] = (),
    notes: Iterable[str] = (),
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    remark: Callable[[str], None] = lambda sentence: None,
) -> list[Labelled]:
    """Read labelled tables, each named after its file. The first decides the columns, which are matched by name.

    Labels that differ only in case or spacing are one class. A row without a label or a reading is refused, as
    leaving it out would change the scores unseen.

    Parameters
    ----------
    label, id, features, notes
        See ``driftnose.readers.assign_roles``.
    encoding, decimal, sheet
        See ``driftnose.readers.read_table``.
    remark : callable
        Is given each sentence about a column or row that was left out, or that deserves a look.

    Examples
    --------
    >>> from driftnose.datasets import write_example
    >>> reference = write_example(getfixture("tmp_path"))[0]
    >>> [(batch.name, batch.X.shape) for batch in load_batches([reference])]
    [('reference', (360, 64))]
    """
    tables = [read_table(path, encoding=encoding, decimal=decimal, sheet=sheet, folder_labels=True) for path in paths]
    if not tables:
        return []
    roles = assign_roles(tables[0], label=label, id=id, features=features, notes=notes)
    if roles.label is None:
        raise InputError(f"Which column of {tables[0].name} holds the labels? Name it with --label.")
    for column in roles.columns:
        if column.doubtful:
            remark(f"{column.name!r} is {'' if column.role == 'feature' else 'not '}a feature: it {column.reason}.")

    parts = [table.extract(roles.features, text=[roles.label]) for table in tables]
    spellings = one_spelling(pl.concat(rows.text.to_series() for rows in parts))
    names = [Path(table.name).stem for table in tables]
    if len(set(names)) < len(names):
        names = [str(table.path) for table in tables]
    for sentence in (sentence for rows in parts for sentence in rows.remarks):
        remark(sentence)
    return [_labelled(rows, spellings, roles.features, name) for rows, name in zip(parts, names, strict=True)]


def _labelled(rows: TableRows, spellings: dict[str, str], features: tuple[str, ...], name: str) -> Labelled:
    if not len(rows):
        raise InputError(f"The batch {name} has no rows.")
    if rows.faults:
        raise InputError(f"{rows.faults[0]} TableRows with such a fault: {len(rows.faults):,}.")
    y = np.array([spellings[cell] for cell in rows.text.to_series()])
    if (blank := np.flatnonzero(y == "")).size:
        raise InputError(f"{rows.place(int(blank[0]))}: {rows.text.columns[0]!r} has no label. Every row needs one.")
    return Labelled(rows.X, y, None, features, name)
