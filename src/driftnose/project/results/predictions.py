"""What predicting gives back."""

from dataclasses import dataclass, field

import polars as pl

from driftnose.drift import DriftCheck
from driftnose.messages import count, listing
from driftnose.project.results.intake import heavy_loss, left_out
from driftnose.project.results.messages import Result, Step
from driftnose.project.storage.records import Unreadable


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    """A label, amounts or both for each row or sample.

    Attributes
    ----------
    table : polars DataFrame
        In the order of the file. Its column ``source`` is "model", "answer" or "unreadable", and an unreadable row
        has no result.
    batch : str
        The batch whose model was used, and ``model`` that model's id.
    counts : dict
        The number of lines with each label.
    enough : bool
        Whether that batch has enough labels.
    drifted : bool
        Whether later rows have drifted again since that batch. ``drift`` says how, and is None for the batch's own.
    by : str
        What a line of the table is: "row" or "sample".
    outside : int
        The lines with an amount outside what was calibrated.
    cautions : tuple of str
        Sentences on what keeps the model from being trusted.
    recorded : int or None
        The number under which the project keeps these results, if it does.
    rows : int
        The readable rows.
    """

    table: pl.DataFrame = field(repr=False)
    batch: str
    counts: dict[str, int]
    unfamiliar: int
    unreadable: tuple[Unreadable, ...]
    expected_accuracy: float | None
    enough: bool
    drifted: bool = False
    drift: DriftCheck | None = None
    remarks: tuple[str, ...] = ()
    model: str = ""
    by: str = "row"
    accuracy_interval: tuple[float, float] | None = None
    analytes: tuple[str, ...] = ()
    outside: int = 0
    cautions: tuple[str, ...] = ()
    recorded: int | None = None
    rows: int = 0

    @property
    def outdated(self) -> bool:
        """Whether later rows need a model of their own: they have drifted again, or many are unfamiliar."""
        return self.drifted or (self.drift is not None and self.unfamiliar > len(self.table) / 4)

    @property
    def verdict(self) -> str:
        lines = count(int((self.table["source"] != "unreadable").sum()), self.by)
        labels = listing((f"{label} ({n:,})" for label, n in self.counts.items()), 8)
        if not self.counts:
            done = f"Estimated {listing(self.analytes)} for {lines}."
        else:
            done = f"Labelled {lines}{f', with {listing(self.analytes)}' * bool(self.analytes)}: {labels}."
        results = "results" if self.analytes else "labels"
        return (
            self._loss
            + done
            + f" These rows have drifted again since {self.batch}, so the {results} may be wrong." * self.drifted
        )

    @property
    def findings(self) -> list[str]:
        found = [*self.remarks, *(() if self.drift is None else self.drift.findings), *self.cautions]
        if self.unfamiliar:
            found.append(
                f"Unfamiliar, so not to be trusted: {count(self.unfamiliar, self.by)} like nothing seen before."
            )
        if self.outside:
            found.append(f"With an amount outside what was calibrated: {count(self.outside, self.by)}.")
        if self.recorded:
            found.append(f"Kept in the project as issue {self.recorded}, from model {self.model}.")
        return found + left_out(self.unreadable)

    @property
    def warning(self) -> bool:
        return self.outdated or not self.enough or bool(self._loss)

    @property
    def _loss(self) -> str:
        return heavy_loss("this input", self.rows, len(self.unreadable))

    @property
    def next_step(self) -> Step:
        if self.outdated:
            return Step("Add these rows as a new batch, and label a few.", "add")
        if not self.enough:
            return Step("Label more samples.", "ask")
        return Step("Add the next batch when it has been measured.", "add")
