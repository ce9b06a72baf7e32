"""Recognising the column that says which rows are measurements of one sample."""

from collections.abc import Sequence

import polars as pl

from driftnose.readers.columns.vocabulary import names_a_sample, note_kinds
from driftnose.readers.tables.numbers import any_numbers
from driftnose.readers.tables.table import Table


def find_group(table: Table, names: Sequence[str], label: str | None = None, amounts: Sequence[str] = ()) -> str | None:
    """The one of the columns ``names`` that groups the first rows into samples, or None.

    Its values repeat, and the rows of each share their label and their amounts. It is named like a sample, or else it
    holds text that divides every class. Of several, the one with the fewest samples is taken.

    Examples
    --------
    >>> from driftnose.readers import read_table
    >>> table = read_table({"lot": [*"aabbcc"], "day": [*"xyxyxy"], "gas": ["air"] * 4 + ["smoke"] * 2})
    >>> find_group(table, ["day", "lot"], "gas")
    'lot'
    """
    if table.group in names:
        return table.group
    answers, found = [name for name in (label, *amounts) if name], {}
    for name, kind in zip(names, note_kinds(names), strict=True):
        cells = table.sample[name]
        samples = cells.n_unique()
        if cells.null_count() > len(cells) / 10 or not 1 < samples <= 0.75 * len(cells):
            continue
        pairs = [
            pl.DataFrame({"sample": cells, "answer": table.sample[answer]}).drop_nulls().unique() for answer in answers
        ]
        if any(pair["sample"].is_duplicated().any() for pair in pairs):
            continue
        if names_a_sample(name):
            found[name] = (0, samples)
        elif label and kind is None and not any_numbers(cells).count():
            per_class = pairs[0]["answer"].unique_counts()
            if len(per_class) > 1 and (per_class > 1).all():
                found[name] = (1, samples)
    return min(found, key=found.__getitem__, default=None)
