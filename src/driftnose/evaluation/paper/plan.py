"""Which trials the tables need."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import polars as pl

from driftnose.datasets import Labelled
from driftnose.evaluation.answering import affordable, uses_labels
from driftnose.evaluation.bench import pairs
from driftnose.evaluation.journal import Journal
from driftnose.evaluation.paper import published
from driftnose.evaluation.trial import Trial
from driftnose.methods import Method, make_method

SETTINGS = (1, 2)
BUDGETS = tuple(published.BY_LABELS[1])
OMEGAS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
QUICK_OMEGAS = (0.0, 0.5, 0.9, 1.0)
SEEDLESS = ("svm", "ccpca", "osc", "lda", "ds", "glsw", "drca", "cdsl")
# The paper gives no scaling for these. Of those that the literature on its data uses, these come nearest to its rows.
AS_PUBLISHED: dict[str, dict[str, Any]] = {
    **{name: {"scaling": "batch-norm"} for name in ("svm", "ccpca", "osc", "drca")},
    **{name: {"scaling": "batch-norm", "ridge": 0.1} for name in ("lda", "cdsl")},
    "elm": {"scaling": "batch-range"},
}


class Entry(NamedTuple):
    """One row of a table. ``tuning`` is fair, test or replay, and ``omega`` is set only in the sweep of ω."""

    method: str
    tuning: str
    labels: int
    omega: float | None = None


class Cell(NamedTuple):
    """One trial of an entry."""

    entry: Entry
    setting: int
    reference: str
    batch: str
    seed: int


@dataclass(frozen=True)
class Plan:
    """The entries of each table. A ``quick`` plan has test tuning only for CDAL at 30 labels, and fewer ω.

    ``uci`` says that the batches are the paper's own, so that its figures and parameters apply.
    """

    own: Mapping[str, Method]
    seeds: int
    quick: bool
    uci: bool = True
    label_counts: tuple[int, ...] = BUDGETS

    @classmethod
    def for_batches(
        cls, batches: Sequence[Labelled], own: Mapping[str, Method], seeds: int, quick: bool, uci: bool
    ) -> Self:
        """On other data than the paper's, no budget takes over half of a batch's samples."""
        half = (1 + min(affordable(make_method("default"), batch, 2 * BUDGETS[-1]) for batch in batches[1:])) // 2
        return cls(own, seeds, quick, uci, tuple(n for n in BUDGETS if uci or n <= half) or (max(half, 1),))

    @property
    def labels(self) -> int:
        """The budget at which methods are compared."""
        return min(published.LABELS, self.label_counts[-1])

    def method(self, name: str) -> Method:
        return (
            self.own[name] if name in self.own else make_method(name, **AS_PUBLISHED.get(name, {}) if self.uci else {})
        )

    def _entries(self, name: str, labels: int, tuned: bool) -> list[Entry]:
        method = self.method(name)
        tuned = tuned and bool(getattr(method, "grid", None))
        tuned = tuned and (not self.quick or (name, labels) == ("cdal", self.labels))
        return [Entry(name, tuning, labels * uses_labels(method)) for tuning in ["fair", "test"][: 1 + tuned]]

    @property
    def comparison(self) -> list[Entry]:
        """Tables 2 and 4."""
        n = self.labels
        extras = [("daelm-s", n), ("daelm-t", n), ("daelm-t", self.label_counts[-1]), ("random", n), ("default", n)]
        rows = [(name, n, True) for name in published.ACCURACY[1]] + [
            (*extra, False) for extra in dict.fromkeys(extras)
        ]
        return [entry for row in [*rows, *((name, n, True) for name in self.own)] for entry in self._entries(*row)]

    @property
    def budgets(self) -> list[Entry]:
        """Tables 6 and 7."""
        names = [name for name in ("cdal", "random", "default", *self.own) if uses_labels(self.method(name))]
        return [entry for name in names for n in self.label_counts for entry in self._entries(name, n, name == "cdal")]

    @property
    def replays(self) -> list[Entry]:
        """Tables 3 and 5."""
        return [Entry("cdal", "replay", self.labels)] * self.uci

    @property
    def omegas(self) -> list[Entry]:
        return [Entry("cdal", "fair", self.labels, omega) for omega in (QUICK_OMEGAS if self.quick else OMEGAS)]

    def trials(self, batches: Sequence[Labelled]) -> Iterator[tuple[Cell, Trial]]:
        """Those of ``test`` tuning come first, so that no core is left with a long one at the end."""
        entries = dict.fromkeys([*self.comparison, *self.budgets, *self.replays, *self.omegas])
        for entry in sorted(entries, key=lambda entry: entry.tuning != "test"):
            for setting in SETTINGS:
                for step, (reference, batch) in enumerate(pairs(batches, setting)):
                    method = self._variant(entry, setting, step)
                    for seed in range(1 if entry.method in SEEDLESS else self.seeds):
                        trial = Trial(
                            method,
                            reference,
                            batch,
                            entry.labels,
                            seed,
                            tuning="test" if entry.tuning == "test" else "fair",
                        )
                        yield Cell(entry, setting, reference.name, batch.name, seed), trial

    def run(
        self, batches: Sequence[Labelled], journal: Journal, progress: Callable[[int, int], None], **where: Any
    ) -> pl.DataFrame:
        """Run the trials that the journal lacks, and give a row for every cell."""
        cells, rows = list(self.trials(batches)), dict[int, dict[str, Any]]()
        progress(0, len(cells))
        for position, outcome in journal.run([(cell.entry.method, trial) for cell, trial in cells], **where):
            names = cells[position][0]._asdict()
            scores = {score: getattr(outcome, score) for score in ("accuracy", "macro_f1", "seconds")}
            tuned = json.dumps(outcome.tuned, default=str) if outcome.tuned else None
            rows[position] = names.pop("entry")._asdict() | names | scores | {"tuned": tuned}
            progress(len(rows), len(cells))
        return pl.DataFrame([rows[position] for position in range(len(cells))], infer_schema_length=None)

    def _variant(self, entry: Entry, setting: int, step: int) -> Method:
        if entry.tuning == "replay":
            return make_method("cdal", **{name: row[step] for name, row in published.PARAMETERS[setting].items()})
        return self.method(entry.method) if entry.omega is None else make_method("cdal", omega=entry.omega)
