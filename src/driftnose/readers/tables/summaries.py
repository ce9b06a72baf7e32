"""Rows that sum up other rows, such as a spreadsheet's mean and standard deviation."""

import numpy as np
import polars as pl

from driftnose.arrays import Floats

TAIL_ROWS = 200  # enough to tell a caption from a class, which repeats
FOOTER_ROWS = 12
_WORDS = (
    r"(?i)^((grand |sub)?totals?|sum(me)?|mean|average|avg|median|mittel(wert)?|moyenne|promedio|r?sd|std\.? ?(dev)?"
    r"|stdev|合计|总计|平均值?|标准差)\.?\s*[:：]?$"
)
_OF_A_CLASS = r"(?i)^(mean|average|avg|median|mittelwert|moyenne|promedio)[ :(]\D+$"
_NAMES_TOO = r"(?i)^(min(imum)?|max(imum)?|count)\.?\s*[:：]?$"


def named_summaries(cells: pl.DataFrame) -> dict[int, str]:
    """The rows, wherever they stand, that have a word such as "Mean" in a leading column of numbered ids."""
    found, words = dict[int, str](), f"{_WORDS}|{_OF_A_CLASS}|{_NAMES_TOO}"
    for column in cells[:, :2]:
        numbered = column.head(TAIL_ROWS).drop_nulls().str.contains(r"\d")
        if 2 * numbered.sum() > len(numbered) and 2 * column.head(TAIL_ROWS).n_unique() > len(numbered):
            found |= {row: column[row] for row in column.str.contains(words).arg_true()}
    return dict(sorted(found.items()))


def footer_captions(X: Floats, tail: pl.DataFrame) -> list[str]:
    """The captions of the last rows, if their numbers are statistics of the rows above, in whatever language.

    ``tail`` has the other cells of the last rows. A caption occurs once, and is not numbered as an id is.
    """
    if not tail.width:
        return []
    once = (pl.when(cells.is_unique() & ~_is_numbered(cells)).then(cells) for cells in tail)
    blank = pl.when(pl.all_horizontal(pl.all().is_null())).then(pl.lit(""))
    captions = tail.select(pl.coalesce(*once, blank)).to_series().tail(FOOTER_ROWS).to_list()
    while None in captions:
        captions = captions[captions.index(None) + 1 :]
    readings = X[:, np.unique(np.linspace(0, X.shape[1] - 1, 6).astype(int))] if captions else X
    for count in range(min(len(captions), len(X) - 2), 0, -1):
        named = pl.Series(captions[-count:]).str.contains(f"{_WORDS}|{_NAMES_TOO}" if count > 1 else _WORDS)
        if named.all() or _begins_a_footer(readings[:-count], readings[-count:]):
            return captions[-count:]
    return []


def _is_numbered(cells: pl.Series) -> pl.Series:
    """Whether each cell ends in a digit, or is like an early one but for its digits. "25%" and "2 SD" are not."""
    shapes = cells.str.replace_all(r"\d+", "0")
    usual = shapes.is_in(shapes.head(len(shapes) // 2).implode()) & shapes.str.contains("0")
    return usual | shapes.str.ends_with("0")


def _begins_a_footer(body: Floats, rows: Floats) -> bool:
    """A measurement may equal an extreme or a quartile, so those count only beside a second statistic."""
    body = body[np.isfinite(body).all(axis=1)]
    if len(body) < 3:
        return False
    spread = body.std(axis=0)
    computed = [body.mean(axis=0), body.sum(axis=0), spread, body.std(axis=0, ddof=1), np.full_like(spread, len(body))]
    picked = np.quantile(body, [0, 0.25, 0.5, 0.75, 1], axis=0)
    matches = np.array([[_equal(row, statistic, spread) for statistic in (*computed, *picked)] for row in rows])
    return bool(matches[0, : len(computed)].any() or (matches[0].any() and (matches[1:] & ~matches[0]).any()))


def _equal(row: Floats, statistic: Floats, spread: Floats) -> bool:
    """Equal to as many decimals as the row has, which must be too many for that to be chance."""
    known = np.isfinite(row)
    row, statistic, spread = row[known], statistic[known], spread[known]
    decimals = next((places for places in range(15) if (row.round(places) == row).all()), 15)
    tolerance = np.maximum(0.51 * 10.0**-decimals, 1e-5 * np.abs(row) * (decimals > 0))
    chance = np.prod(tolerance / np.maximum(spread, tolerance))
    return bool(chance < 1e-3 and (np.abs(row - statistic) <= tolerance).all())
