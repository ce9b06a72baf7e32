"""Which trials the tables need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from driftnose.datasets import Labelled
from driftnose.evaluation.answering import uses_labels
from driftnose.evaluation.bench import pairs
from driftnose.evaluation.paper import published
from driftnose.evaluation.trial import Trial
from driftnose.methods import Method, make_method

SETTINGS = (1, 2)
BUDGETS = tuple(published.BY_LABELS[1])
OMEGAS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0)
QUICK_OMEGAS = (0.0, 0.5, 0.9, 1.0)
SEEDLESS = ("svm", "ccpca", "osc", "lda", "ds", "glsw", "drca", "cdsl")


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
    """The entries of each table. A ``quick`` plan has test tuning only for CDAL at 30 labels, and fewer ω."""

    own: Mapping[str, Method]
    seeds: int
    quick: bool

    def method(self, name: str) -> Method:
        return self.own[name] if name in self.own else make_method(name)

    def _entries(self, name: str, labels: int, tuned: bool) -> list[Entry]:
        method = self.method(name)
        tuned = tuned and bool(getattr(method, "grid", None))
        tuned = tuned and (not self.quick or (name, labels) == ("cdal", published.LABELS))
        return [Entry(name, tuning, labels * uses_labels(method)) for tuning in ["fair", "test"][: 1 + tuned]]

    @property
    def comparison(self) -> list[Entry]:
        """Tables 2 and 4."""
        n = published.LABELS
        extras = [("daelm-s", n), ("daelm-t", n), ("daelm-t", 50), ("random", n), ("default", n)]
        rows = [(name, n, True) for name in published.ACCURACY[1]] + [(*extra, False) for extra in extras]
        return [entry for row in [*rows, *((name, n, True) for name in self.own)] for entry in self._entries(*row)]

    @property
    def budgets(self) -> list[Entry]:
        """Tables 6 and 7."""
        names = [name for name in ("cdal", "random", "default", *self.own) if uses_labels(self.method(name))]
        return [entry for name in names for n in BUDGETS for entry in self._entries(name, n, name == "cdal")]

    @property
    def replay(self) -> Entry:
        """Tables 3 and 5."""
        return Entry("cdal", "replay", published.LABELS)

    @property
    def omegas(self) -> list[Entry]:
        return [Entry("cdal", "fair", published.LABELS, omega) for omega in (QUICK_OMEGAS if self.quick else OMEGAS)]

    def trials(self, batches: Sequence[Labelled]) -> Iterator[tuple[Cell, Trial]]:
        """Those of ``test`` tuning come first, so that no core is left with a long one at the end."""
        entries = dict.fromkeys([*self.comparison, *self.budgets, self.replay, *self.omegas])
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

    def _variant(self, entry: Entry, setting: int, step: int) -> Method:
        if entry.tuning == "replay":
            return make_method("cdal", **{name: row[step] for name, row in published.PARAMETERS[setting].items()})
        return self.method(entry.method) if entry.omega is None else make_method("cdal", omega=entry.omega)
