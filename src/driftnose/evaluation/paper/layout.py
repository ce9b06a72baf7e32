"""The tables laid out for people to read."""

from collections.abc import Iterable
from math import log10
from typing import Any

import polars as pl

from driftnose.evaluation.paper.plan import SETTINGS
from driftnose.evaluation.paper.tables import AVERAGE, NOTES, Tables
from driftnose.evaluation.text_tables import TextTable


def key(uci: bool) -> str:
    """How to read the tables."""
    return (
        "Accuracy in percent, ± the standard deviation over seeds where the method draws on chance. "
        "fair: fixed parameters. test: parameters chosen on the scored rows, which is optimistic."
    ) + " replay: the published parameters. † Developed on these batches." * uci


def _marked(method: str, scores: pl.DataFrame) -> str:
    return method + " †" * (scores["note"][0] == NOTES["default"])


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _scores(scores: pl.DataFrame) -> list[str]:
    return [
        f"{accuracy:.1f}" + ("" if spread is None else f" ± {spread:.1f}")
        for accuracy, spread in scores.select("accuracy", "spread").rows()
    ]


def _score(scores: pl.DataFrame) -> str:
    return "".join(_scores(scores))


def _groups(table: pl.DataFrame, *by: str) -> Iterable[tuple[Any, pl.DataFrame]]:
    return table.group_by(*by, maintain_order=True)


def _steps(table: pl.DataFrame) -> list[str]:
    steps = table.select("reference", "batch").unique(maintain_order=True).rows()
    return ["Average" if batch == AVERAGE else f"{reference}→{batch}" for reference, batch in steps]


def counts_table(title: str, table: pl.DataFrame) -> TextTable:
    """Table 1, with the published number in brackets where it differs."""
    if "published" not in table.columns:
        by_batch = [[batch, *map(str, gases["rows"])] for (batch,), gases in _groups(table, "batch")]
        return TextTable(title, ["Batch", *table.filter(batch=table["batch"][0])["gas"]], by_batch)
    rows = [
        [*batch, *(f"{ours}" + f" ({theirs})" * (ours != theirs) for ours, theirs in gases["rows", "published"].rows())]
        for batch, gases in _groups(table, "batch", "months")
    ]
    return TextTable(title, ["Batch", "Months", *table["gas"].unique(maintain_order=True).str.to_titlecase()], rows, 2)


def accuracy_table(title: str, table: pl.DataFrame) -> TextTable:
    """Table 2, 4, 6 or 7: for each method and number of labels, the published row and then ours."""
    rows = []
    for (method, labels), scores in _groups(table, "method", "labels"):
        printed = scores["published"].head(10)
        stated = str(labels) if method.startswith(("cdal", "al-", "daelm")) else ""
        block = [[stated, "published", *map(_number, printed)]] * printed.is_not_null().any()
        block += [[str(labels), tuning, *_scores(row)] for (tuning,), row in _groups(scores, "tuning")]
        rows += [[_marked(method, scores) if row is block[0] else "", *row] for row in block]
    return TextTable(title, ["Method", "Labels", "Tuning", *_steps(table)], rows, 3)


def parameter_table(title: str, table: pl.DataFrame) -> TextTable:
    """Table 3 or 5. Our own search is shown for the first seed."""

    def block(source: str, rows: pl.DataFrame) -> list[list[str]]:
        powers = {name: [f"1e{round(log10(value))}" for value in rows[name].drop_nulls()] for name in ("C", "gamma")}
        omega = [_number(value) for value in rows["omega"].drop_nulls()]
        return [[source, "C", *powers["C"], ""], ["", "γ", *powers["gamma"], ""], ["", "ω", *omega, ""]]

    replay, found = table.filter(tuning="replay"), table.filter(seed=0)
    rows = [*block("test, seed 0", found), ["", "accuracy", *(f"{score:.1f}" for score in found["accuracy"])]]
    rows[-1].append(f"{found['accuracy'].to_numpy().mean():.1f}")
    if len(replay):
        printed, replayed = (
            ["", "accuracy", *map(_number, replay["published"])],
            ["replay", "accuracy", *_scores(replay)],
        )
        rows = [*block("published", replay), printed, replayed, *rows]
    return TextTable(title, ["Tuning", "", *_steps(found), "Average"], rows, 2)


def summaries(tables: Tables) -> list[TextTable]:
    """Averages over the batches: of the methods, of each number of labels, and of each ω."""
    return [_methods(tables), _budgets(tables), _omegas(tables), _mixing(tables)]


def _methods(tables: Tables) -> TextTable:
    replays = [tables.row(entry, setting) for entry in tables.plan.replays for setting in SETTINGS]
    averages = pl.concat([*map(tables.comparison, SETTINGS), *replays]).filter(batch=AVERAGE)
    averages = averages.with_columns(replay=pl.col("tuning") == "replay")
    rows = []
    for (method, labels, replay), scores in _groups(averages, "method", "labels", "replay"):
        rows.append(["cdal, replay" if replay else _marked(method, scores), str(labels)])
        for _, ours in _groups(scores, "setting"):
            fixed, test = ours.filter(pl.col("tuning") != "test"), ours.filter(tuning="test")
            rows[-1] += [_number(ours["published"][0])] * tables.plan.uci + [_score(fixed), _score(test)]
    kinds = [
        f"S{setting} {kind}" for setting in SETTINGS for kind in ["published"] * tables.plan.uci + ["fair", "test"]
    ]
    return TextTable("The methods, in Settings 1 (S1) and 2 (S2)", ["Method", "Labels", *kinds], rows)


def _budgets(tables: Tables) -> TextTable:
    rows = []
    for setting in SETTINGS:
        averages = tables.budgets(setting).filter(batch=AVERAGE)
        printed = averages.filter(method="cdal", tuning="fair")["published"]
        rows += [[str(setting), "cdal", "published", *map(_number, printed)]] * tables.plan.uci
        for (method, tuning), scores in _groups(averages, "method", "tuning"):
            by_budget = [_score(scores.filter(labels=n)) for n in tables.plan.label_counts]
            rows.append([str(setting), _marked(method, scores), tuning, *by_budget])
    return TextTable(
        "The number of labels", ["Setting", "Method", "Tuning", *map(str, tables.plan.label_counts)], rows, 3
    )


def _omegas(tables: Tables) -> TextTable:
    averages = tables.omegas().filter(batch=AVERAGE)
    rows = [[f"{omega:g}", *_scores(scores)] for (omega,), scores in _groups(averages, "omega")]
    return TextTable("CDAL at each ω, fair tuning", ["ω", *(f"Setting {setting}" for setting in SETTINGS)], rows)


def _mixing(tables: Tables) -> TextTable:
    def gain(mean: float, low: float | None, high: float | None) -> str:
        return f"{mean:+.1f}" + ("" if low is None else f" ({low:+.1f} to {high:+.1f})")

    rows = [
        [name, *(gain(*tables.mixing_gain(setting, omega)) for setting in SETTINGS)]
        for name, omega in (("Hellinger distance alone", 0.0), ("MMD alone", 1.0))
    ]
    title = "What both terms (ω = 0.5) gain over one, in points, with a 95% interval paired by batch"
    return TextTable(title, ["Against", *(f"Setting {setting}" for setting in SETTINGS)], rows)
