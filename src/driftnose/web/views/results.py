"""The list of a batch's samples: searched, filtered, sorted, and a page at a time."""

import math
from dataclasses import dataclass
from typing import Any

import polars as pl

from driftnose.report.results import BatchResults
from driftnose.web.request import PageRequest

PAGE = 50
LOW_CONFIDENCE = 0.9
FIELDS = ("search", "class", "unsure", "unfamiliar", "outside", "sort", "descending")


@dataclass(frozen=True)
class SampleList:
    """The ``lines`` of one ``page``, of those that match the ``query`` among the results ``searched``."""

    query: dict[str, str]
    searched: BatchResults
    matches: int
    lines: list[dict[str, Any]]
    page: int
    pages: int

    @classmethod
    def of(cls, request: PageRequest, results: BatchResults) -> SampleList:
        """A search reaches the whole batch, even while ``results`` holds only a draw from it."""
        query = {name: text for name in FIELDS if (text := request[name].strip())}
        if search := query.get("search"):
            results = results.named(request.project, search)
        table = results.table.filter(True, *_filters(query, results))
        if (column := query.get("sort")) in table.columns:
            order = _sort_keys(table, column)
            table = table.sort(order, descending="descending" in query, nulls_last=True, maintain_order=True)
        pages = max(math.ceil(len(table) / PAGE), 1)
        page = min(max(request.whole_number("page") or 1, 1), pages)
        return cls(query, results, len(table), table.slice((page - 1) * PAGE, PAGE).to_dicts(), page, pages)


def _filters(query: dict[str, str], results: BatchResults) -> list[pl.Expr]:
    filters = {"unfamiliar": pl.col("unfamiliar")}
    if results.labelled:
        filters |= {"class": pl.col("label") == query.get("class", ""), "unsure": pl.col("confidence") < LOW_CONFIDENCE}
    if results.units:
        filters["outside"] = pl.any_horizontal(results.table[f"{analyte}_outside"] for analyte in results.units)
    return [condition for name, condition in filters.items() if name in query]


def _sort_keys(table: pl.DataFrame, column: str) -> list[pl.Expr | pl.Series]:
    """Names go as people count: S2 before S10."""
    values = table[column]
    if column != "sample":
        return [values]
    stems = values.str.strip_chars_end("0123456789")
    return [stems, values.str.len_bytes(), values]
