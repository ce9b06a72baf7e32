"""A benchmark's outcomes as tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from driftnose.errors import InputError
from driftnose.evaluation import significance
from driftnose.evaluation.outcome import Outcome
from driftnose.messages import listing

COLUMNS = ("setting", "method", "tuning", "labels", "reference", "batch", "seed", "accuracy", "seconds")
ENTRY = ("setting", "method", "tuning", "budget")
_ENTRY_TYPES = dict(zip(ENTRY, (pl.Int64, pl.String, pl.String, pl.Int64), strict=True))


class Case(NamedTuple):
    """The names of one trial. ``budget`` is the number of answers allowed, which may be more than it used."""

    setting: int
    method: str
    tuning: str
    budget: int
    reference: str
    batch: str
    seed: int
    per_round: int


@dataclass(frozen=True)
class Results:
    """The outcome of each trial, in the order of the plan. Tables are polars frames, and accuracy is in percent.

    Where a table takes a ``score``, it is one of ``scores``, by default the first. Seeds reuse the same rows, so in
    every interval and test the units are the batches, each averaged over its seeds, and one batch gives nulls.
    """

    outcomes: dict[Case, Outcome]

    @cached_property
    def trials(self) -> pl.DataFrame:
        """A row for each trial: ``COLUMNS``, macro_f1, budget, per_round, any parameters tuned, and amounts' scores."""
        rows = [
            case._asdict()
            | {score: getattr(outcome, score) for score in ("labels", "accuracy", "seconds", "macro_f1")}
            | {"tuned": " ".join(f"{name}={value}" for name, value in outcome.tuned.items()) or None}
            | outcome.amount_scores
            for case, outcome in self.outcomes.items()
        ]
        numbers = dict.fromkeys(["accuracy", "macro_f1", *self._amount_scores], pl.Float64)
        frame = pl.DataFrame(rows, schema_overrides={"tuned": pl.String, **numbers})
        return frame.select(*COLUMNS, "macro_f1", "budget", "per_round", "tuned", *self._amount_scores)

    @property
    def scores(self) -> list[str]:
        """What methods can be compared by: ``accuracy`` if there are classes, and ``error_A`` for each analyte A."""
        first = next(iter(self.outcomes.values()))
        return ["accuracy"] * (first.accuracy is not None) + [f"error_{name}" for name in first.amounts]

    def by_batch(self) -> pl.DataFrame:
        """The mean scores over the seeds, for each setting, method, budget and batch."""
        return self.trials.group_by(*ENTRY, "batch", maintain_order=True).agg(pl.col(self.scores).mean())

    def summary(self, score: str | None = None) -> pl.DataFrame:
        """A row for each setting, method and budget, in which every batch has the same weight.

        ``spread`` is the standard deviation of the score over the seeds, or null for one seed. The other columns are
        means for one trial.
        """
        means = pl.col("labels", "accuracy", "macro_f1", "seconds", *self._amount_scores).mean()
        seeds = self.trials.group_by(*ENTRY, "seed", maintain_order=True).agg(means)
        return seeds.group_by(ENTRY, maintain_order=True).agg(means, spread=pl.col(self._chosen(score)).std())

    def curves(self, score: str | None = None, confidence: float = 0.95) -> pl.DataFrame:
        """Learning curves: the ``mean`` score at each budget, and Student's interval from ``low`` to ``high``."""
        score, rows = self._chosen(score), []
        for entry, batches in self.by_batch().drop_nulls(score).group_by(ENTRY, maintain_order=True):
            values = batches[score].to_numpy()
            rows.append((*entry, values.mean(), *significance.interval(values, confidence)))
        curves = _table(rows, mean=pl.Float64, low=pl.Float64, high=pl.Float64)
        return curves.with_columns(pl.col("low", "high").clip(0, 100 if score == "accuracy" else None))

    def differences(self, confidence: float = 0.95, score: str | None = None) -> pl.DataFrame:
        """Each method's score less that of the method ``against``, paired by batch, at each budget.

        ``low`` and ``high`` are a t interval, with no correction. ``p`` is from Wilcoxon's signed-rank test, and
        ``p_holm`` has Holm's correction for all the pairs of methods in that setting and budget.
        """
        rows = []
        for (setting, tuning, budget), scores in self._contests(score):
            gaps = {pair: (scores[pair[0]] - scores[pair[1]]).to_numpy() for pair in combinations(scores.columns, 2)}
            p_values = [significance.wilcoxon(values) for values in gaps.values()]
            corrected = p_values if None in p_values else significance.holm(np.array(p_values)).tolist()
            for ((first, second), values), *tests in zip(gaps.items(), p_values, corrected, strict=True):
                for method, against, gap in ((first, second, values), (second, first, -values)):
                    ends = significance.interval(gap, confidence)
                    rows.append((setting, method, tuning, budget, against, gap.mean(), len(gap), *ends, *tests))
        numbers = dict.fromkeys(["low", "high", "p", "p_holm"], pl.Float64)
        return _table(rows, against=pl.String, difference=pl.Float64, units=pl.Int64, **numbers)

    def ranks(self, score: str | None = None, alpha: float = 0.05) -> pl.DataFrame:
        """Each method's mean ``rank`` over the batches, in which 1 is best, at each budget.

        ``friedman_p`` tests whether all methods rank alike. If they do not, two methods differ at the level ``alpha``
        when their ranks are at least Nemenyi's ``critical_difference`` apart.
        """
        rows, sign = list[tuple[Any, ...]](), -1 if self._chosen(score) == "accuracy" else 1
        for (setting, tuning, budget), scores in self._contests(score):
            ranks, *test = significance.friedman(sign * scores.to_numpy(), alpha)
            ranked = sorted(zip(scores.columns, ranks, strict=True), key=lambda pair: pair[1])
            rows += [(setting, method, tuning, budget, rank, len(scores), *test) for method, rank in ranked]
        return _table(rows, rank=pl.Float64, units=pl.Int64, friedman_p=pl.Float64, critical_difference=pl.Float64)

    def picks(self) -> pl.DataFrame:
        """A row for each answer: the trial, its ``order`` from 1, the batch's ``row`` from 0, and any label."""
        return pl.concat(
            _beside(case, order=np.arange(out.labels) + 1, row=out.picked, **_labels(out, out.picked, "label"))
            for case, out in self.outcomes.items()
        )

    def predictions(self) -> pl.DataFrame:
        """A row for each row of each trial's batch: the truth, the prediction, and whether that was scored."""
        return pl.concat(
            _beside(
                case,
                row=np.arange(len(out.scored)),
                **_labels(out, slice(None), "label", "predicted"),
                scored=out.scored,
                **{
                    f"{part}_{analyte}": column
                    for analyte, values in out.amounts.items()
                    for part, column in zip(("amount", "estimate", "low", "high"), values, strict=True)
                },
            )
            for case, out in self.outcomes.items()
        )

    @property
    def _amount_scores(self) -> list[str]:
        return [*next(iter(self.outcomes.values())).amount_scores]

    def _chosen(self, score: str | None) -> str:
        if score not in (None, *self.scores):
            raise InputError(f"There is no score {score!r}. These results have {listing(self.scores)}.")
        return score or self.scores[0]

    def _contests(self, score: str | None) -> Iterator[tuple[tuple[int, str, int], pl.DataFrame]]:
        """For each setting, tuning and budget, scores with a row a batch and a column a method.

        A method that ran with no answers alone takes part at every budget.
        """
        score = self._chosen(score)
        scores = self.by_batch().with_columns(unlabelled=pl.max("budget").over("method") == 0)
        for (setting, tuning), part in scores.group_by("setting", "tuning", maintain_order=True):
            for budget in part.filter(~pl.col("unlabelled"))["budget"].unique(maintain_order=True).to_list() or [0]:
                entries = part.filter(pl.col("unlabelled") | (pl.col("budget") == budget))
                wide = entries.select(pl.col("batch").alias(""), "method", score).pivot("method", index="")
                if len(wide := wide.drop("").drop_nulls()):
                    yield (setting, tuning, budget), wide


def _table(rows: list[Any], **types: Any) -> pl.DataFrame:
    return pl.DataFrame(rows, _ENTRY_TYPES | types, orient="row")


def _labels(outcome: Outcome, rows: np.ndarray | slice, *names: str) -> dict[str, np.ndarray]:
    """The truth and then the prediction, as text, since the type of labels may differ between trials."""
    if not len(outcome.classes):
        return {}
    return {name: outcome.classes.astype(str)[outcome.codes[k, rows]] for k, name in enumerate(names)}


def _beside(case: Case, **columns: np.ndarray) -> pl.DataFrame:
    """Some columns after the names of their trial."""
    names = [pl.lit(value).alias(name) for name, value in case._asdict().items() if name != "per_round"]
    return pl.DataFrame(columns, nan_to_null=True).select(*names, pl.all())
