"""A batch's results, sample by sample, as the report and the page show them."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Ints
from driftnose.project import Project, Rows

AT_ONCE = 30_000  # rows that are classified while someone waits
FEWEST_DRAWN = 100  # samples, however many rows each has
LEAST_CERTAIN = 10


@dataclass(frozen=True)
class ClassCount:
    """A class's samples in the reference and in the batch, and how many of the latter were labelled."""

    label: str
    reference: int
    samples: int
    labelled: int


@dataclass(frozen=True, eq=False)
class BatchResults:
    """The ``table`` of ``Project.predict`` by sample, for ``total`` samples or for a random draw from them.

    ``units`` gives each analyte's.
    """

    batch: str
    model: str
    table: pl.DataFrame
    total: int
    complete: bool
    units: dict[str, str]

    @classmethod
    def of(cls, project: Project, batch: str | None, *, complete: bool = False, among: Bools | None = None) -> Self:
        """The results of the samples whose rows are ``among`` some: all if they are few, or ``complete`` is asked."""
        rows, status = project.rows(batch), project.status(batch)
        wanted = np.ones(len(rows.X), bool) if among is None else among
        drawn = wanted if complete else _draw(rows, wanted)
        only = None if drawn.all() else np.flatnonzero(drawn)
        found = project.predict(batch=batch, by="sample", only=only)
        table, total = found.table.filter(pl.col("source") != "unreadable"), len(first_rows(rows, wanted))
        units = {amount.analyte: amount.unit for amount in status.amounts}
        return cls(found.batch, found.model, table, total, drawn is wanted, units)

    @property
    def labelled(self) -> bool:
        """Whether the project has classes."""
        return "confidence" in self.table.columns

    def named(self, project: Project, text: str) -> BatchResults:
        """Those of all the batch's samples whose name holds a text, or that have a row whose id does."""
        rows, text = project.rows(self.batch), text.lower()
        found = rows.names.str.to_lowercase().str.contains(text, literal=True)
        if rows.names is not rows.ids:
            found |= rows.ids.str.to_lowercase().str.contains(text, literal=True)
        names = rows.names.filter(found).implode()
        if not self.complete and found.any():
            return self.of(project, self.batch, among=rows.names.is_in(names).to_numpy())
        table = self.table.filter(pl.col("sample").is_in(names))
        return replace(self, table=table, total=len(table), complete=True)

    def scaled(self, n: int) -> int:
        """How many of all samples ``n`` of the table's stand for. An estimate is rounded to three digits."""
        return n if self.complete else int(float(f"{n * self.total / len(self.table):.3g}"))

    def class_counts(self, project: Project) -> list[ClassCount]:
        """The commonest class first."""
        reference, found = project.reference(), dict(self.table["label"].value_counts().rows())
        old, told = (
            Counter(reference.labels[first_rows(reference)]),
            Counter(project.ledger(self.batch).labels.values()),
        )
        counts = [ClassCount(c, old[c], max(self.scaled(found.get(c, 0)), told[c]), told[c]) for c in project.classes]
        return sorted(counts, key=lambda line: -line.samples)

    def least_certain(self) -> list[dict[str, Any]]:
        """The model's lines that deserve the least trust: the unfamiliar first, and then by confidence."""
        order = [~pl.col("unfamiliar"), *([pl.col("confidence")] if self.labelled else []), pl.col("sample")]
        lines = self.table.filter(source="model").bottom_k(LEAST_CERTAIN, by=order).sort(order)
        return (lines if self.labelled else lines.filter("unfamiliar")).to_dicts()


def first_rows(rows: Rows, among: Bools | bool = True) -> Ints:
    """The position of each sample's first row."""
    return np.flatnonzero((rows.leads == np.arange(len(rows.X))) & among)


def _draw(rows: Rows, wanted: Bools) -> Bools:
    """Whole samples, about ``AT_ONCE`` rows in all. They are the same ones each time."""
    if (size := int(wanted.sum())) <= AT_ONCE:
        return wanted
    firsts, chosen = first_rows(rows, wanted), np.zeros(len(wanted), bool)
    if (n := max(len(firsts) * AT_ONCE // size, FEWEST_DRAWN)) >= len(firsts):
        return wanted
    chosen[np.random.default_rng(0).choice(firsts, n, replace=False)] = True
    return chosen[rows.leads]
