"""The paper's tables, from the trials. Accuracies are in percent, and a spread is a standard deviation over seeds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from driftnose.datasets import Labelled
from driftnose.datasets.uci import UCI_GASES
from driftnose.evaluation import significance
from driftnose.evaluation.paper import published
from driftnose.evaluation.paper.plan import SETTINGS, Entry, Plan

AVERAGE = "average"
NOTES = {
    "test": "optimistic: parameters chosen on the scored rows",
    "replay": "with the published parameters",
    "default": "developed on these batches",
}


def counts(batches: Sequence[Labelled], uci: bool = True) -> pl.DataFrame:
    """Table 1: the rows of each gas in each batch, and for the UCI data the published number and its heading."""
    gases = UCI_GASES if uci else np.unique(np.concatenate([batch.y for batch in batches])).tolist()
    rows = [
        (batch.name, str(gas), int(number))
        for batch in batches
        for gas, number in [*((gas, np.sum(batch.y == gas)) for gas in gases), ("total", len(batch))]
    ]
    table = pl.DataFrame(rows, ["batch", "gas", "rows"], orient="row")
    if not uci:
        return table
    months = pl.Series("months", np.repeat(published.MONTHS, len(published.HEADINGS)))
    headings = np.tile(published.HEADINGS, len(batches))
    return table.insert_column(1, months).with_columns(published=np.ravel(published.COUNTS), published_heading=headings)


@dataclass(frozen=True)
class Tables:
    """``trials`` has a row for each cell of the ``plan``."""

    plan: Plan
    trials: pl.DataFrame

    def _trials(self, entry: Entry, setting: int) -> pl.DataFrame:
        return self.trials.filter(
            pl.col("omega").eq_missing(entry.omega),
            setting=setting,
            method=entry.method,
            tuning=entry.tuning,
            labels=entry.labels,
        )

    def row(self, entry: Entry, setting: int) -> pl.DataFrame:
        """An entry's accuracy on each batch and then on average, with its spread and the published figure."""
        trials = self._trials(entry, setting).select("reference", "batch", "seed", "accuracy")
        averages = trials.group_by("seed", maintain_order=True).agg(pl.mean("accuracy"), batch=pl.lit(AVERAGE))
        scores = pl.concat([trials, averages], how="diagonal").group_by("reference", "batch", maintain_order=True)
        printed = self.plan.uci and entry.omega is None
        figures = (
            pl.Series(published.accuracies(setting, entry.method, entry.labels), dtype=pl.Float64) if printed else None
        )
        return scores.agg(pl.mean("accuracy"), spread=pl.std("accuracy"), seeds=pl.len()).select(
            pl.lit(setting).alias("setting"),
            *(pl.lit(getattr(entry, name)).alias(name) for name in ("method", "tuning", "labels")),
            pl.all(),
            published=pl.lit(figures, pl.Float64),
            note=pl.lit(NOTES.get(entry.tuning) or (NOTES.get(entry.method) if self.plan.uci else None), pl.String),
        )

    def comparison(self, setting: int) -> pl.DataFrame:
        """Table 2 or 4."""
        return pl.concat(self.row(entry, setting) for entry in self.plan.comparison)

    def budgets(self, setting: int) -> pl.DataFrame:
        """Table 6 or 7."""
        return pl.concat(self.row(entry, setting) for entry in self.plan.budgets)

    def parameters(self, setting: int) -> pl.DataFrame:
        """Table 3 or 5: the published parameters replayed, and then those that each seed's search found."""
        names = published.PARAMETERS[setting]
        trials = self._trials(Entry("cdal", "test", self.plan.labels), setting)
        found = pl.DataFrame([json.loads(text) for text in trials["tuned"]]).select(*names)
        ours = (
            trials.drop("omega", "macro_f1", "seconds", "tuned").hstack(found).with_columns(note=pl.lit(NOTES["test"]))
        )
        if not self.plan.uci:
            return ours
        replay = self.row(self.plan.replays[0], setting)
        replay = replay.with_columns(pl.Series(name, [*values, None]) for name, values in names.items())
        ours = ours.join(replay.select("batch", "published"), on="batch", maintain_order="left")
        both = pl.concat([replay, ours], how="diagonal_relaxed")
        return both.select(*replay.columns[:6], "seed", *names, "accuracy", "spread", "seeds", "published", "note")

    def omegas(self) -> pl.DataFrame:
        """CDAL at each ω, in both settings."""
        return pl.concat(
            self.row(entry, setting).drop("published", "note").insert_column(4, pl.lit(entry.omega).alias("omega"))
            for setting in SETTINGS
            for entry in self.plan.omegas
        )

    def mixing_gain(self, setting: int, alone: float) -> tuple[float, float | None, float | None]:
        """CDAL at ω = 0.5 less CDAL at ω = ``alone``, in points, and a 95% t interval paired by batch."""
        scores = self.omegas().filter(pl.col("batch") != AVERAGE, setting=setting)
        gaps = scores.filter(omega=0.5)["accuracy"].to_numpy() - scores.filter(omega=alone)["accuracy"].to_numpy()
        return float(gaps.mean()), *significance.interval(gaps, 0.95)
