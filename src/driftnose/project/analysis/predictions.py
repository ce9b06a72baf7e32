"""The table of predictions, with a line for each row or for each sample."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import polars as pl
import polars.selectors as cs

from driftnose.arrays import Floats, Ints
from driftnose.errors import InputError, Remedy
from driftnose.project.analysis.history import groups_of
from driftnose.project.analysis.snapshot import DIGITS, Snapshot
from driftnose.project.labelling.amounts import amount_values
from driftnose.project.labelling.samples import members
from driftnose.project.results.predictions import Predictions
from driftnose.project.results.record import Sample
from driftnose.project.storage.ledger import Answer
from driftnose.project.storage.records import Rows

By = Literal["row", "sample"]
BLOCK = 16384
LEAD = "\0lead"  # the first row of a line's sample, under a name that no analyte can have


def predict(
    model: Snapshot, later: Rows | None, remarks: tuple[str, ...] = (), by: By = "row", only: Ints | None = None
) -> Predictions:
    """The results for the batch's own rows, or ``only`` some, or for later ones, which are checked for drift."""
    if by not in ("row", "sample"):
        raise InputError(f"There are no predictions by {by!r}.", Remedy("by", "Choose another", ("row", "sample")))
    history, settings = model.history, model.settings
    rows, own = later or history.rows, later is None or _same(later, history.rows)
    positions = np.arange(len(rows.X)) if only is None else only
    table = _lines(model, rows, positions, by)
    if own:
        table = _answered(table, history.ledger.known, settings.amounts)
    table = table.drop(LEAD).with_columns(model=pl.lit(model.id))
    if rows.unreadable and only is None and (by == "row" or rows.groups is None):
        table = _with_unreadable(table, rows)
    if by == "sample" and rows.groups is None:
        remarks += ("No groups are known, so each row counts as a sample.",)
    drift = None if own else model.drift(rows.X, groups_of(rows))
    labels = table.get_column("label", default=pl.Series("label", [], pl.String)).drop_nulls()
    outside = [f"{analyte}_outside" for analyte in settings.amounts]
    return Predictions(
        table=table,
        batch=model.batch or "the reference",
        counts=dict(labels.value_counts().sort("count", "label", descending=[True, False]).rows()),
        unfamiliar=int(table["unfamiliar"].sum()),
        unreadable=rows.unreadable,
        expected_accuracy=model.run.expected_accuracy,
        enough=model.enough,
        drifted=drift is not None and drift.drifted,
        drift=drift,
        remarks=remarks,
        model=model.id,
        by=by,
        accuracy_interval=model.run.accuracy_interval,
        analytes=settings.amounts,
        outside=int(table.select(pl.any_horizontal(outside).sum()).item()) if outside else 0,
        cautions=model.warnings,
    )


def look_at(model: Snapshot, row: int) -> Sample:
    """What the model makes of the sample with this first row."""
    rows, ledger = model.history.rows, model.history.ledger
    positions = members(rows, [row])
    P, columns = model.estimates(rows.X[positions])
    mean = {name: float(values.mean()) for name, values in columns.items()}
    shares = dict(zip(model.classes.tolist(), P.mean(axis=0).tolist(), strict=True))
    return Sample(
        id=rows.names[row],
        row=row,
        replicates=tuple(rows.ids.gather(positions)),
        notes=rows.notes_of(row),
        answer=ledger.known.get(row),
        skipped=row in ledger.skipped,
        asked=row in ledger.asked,
        audit=ledger.asked.get(row, False),
        probabilities=dict(sorted(shares.items(), key=lambda pair: -pair[1])),
        amounts={name: (mean[name], mean[f"{name}_low"], mean[f"{name}_high"]) for name in model.settings.amounts},
        unfamiliar=mean["unfamiliar"] >= 0.5,
    )


def _same(later: Rows, own: Rows) -> bool:
    return later.X.shape == own.X.shape and np.array_equal(later.X, own.X) and np.array_equal(later.leads, own.leads)


def _lines(model: Snapshot, rows: Rows, positions: Ints, by: By) -> pl.DataFrame:
    """What the model says. A sample's label is the likeliest over its replicates, and its amounts are their means."""
    leads, pooled = rows.leads[positions], by == "sample" and rows.groups is not None
    samples, codes = np.unique(leads, return_inverse=True) if pooled else (leads[:0], leads)
    totals, frames = np.zeros((len(samples), len(model.classes))), []
    for start in range(0, max(len(positions), 1), BLOCK):
        P, columns = model.estimates(rows.X[positions[start : start + BLOCK]])
        if pooled:
            np.add.at(totals, codes[start : start + BLOCK], P)
        frames.append(pl.DataFrame(_likeliest(model, P) | columns))
    table = pl.concat(frames).with_columns(pl.Series(LEAD, leads))
    first, labelled = ["label", "confidence"] * bool(len(model.classes)), bool(len(model.classes))
    if by == "row":
        table = table.with_columns(id=rows.ids.gather(positions), source=pl.lit("model"))
        first = ["id", *first, "source", "unfamiliar"]
        if rows.groups is not None:
            table, first = table.with_columns(sample=rows.groups.gather(positions)), [*first, "sample"]
        return table.select(*first, pl.exclude(first))
    votes = [pl.col("label").alias("agree")] * labelled
    table = (
        table.group_by(LEAD, maintain_order=True)
        .agg(
            (cs.float() - cs.by_name("confidence", require_all=False)).mean().round_sig_figs(DIGITS),
            cs.boolean().mean() >= 0.5,
            *(pl.col(name).first() for name in first),
            *votes,
            replicates=pl.len(),
        )
        .sort(LEAD)
        .select(*table.columns, "replicates", *["agree"] * labelled)
    )
    if pooled:
        table = table.with_columns(**_likeliest(model, totals / table["replicates"].to_numpy()[:, None]))
    table = table.with_columns(sample=rows.names.gather(table[LEAD]), source=pl.lit("model"))
    first = ["sample", *first, "replicates", *["agree"] * labelled, "source", "unfamiliar"]
    return table.select(*first, pl.exclude(first))


def _likeliest(model: Snapshot, P: Floats) -> dict[str, pl.Series]:
    if not len(model.classes):
        return {}
    labels = pl.Series(model.classes.tolist(), dtype=pl.String).gather(P.argmax(axis=1))
    return {"label": labels, "confidence": pl.Series(P.max(axis=1).round(4))}


def _answered(table: pl.DataFrame, answers: Mapping[int, Answer], analytes: tuple[str, ...]) -> pl.DataFrame:
    """An answer outranks the model. A label has a confidence of 1, an amount no interval, and a limit bounds one."""
    at = table[LEAD].is_in(list(answers)).arg_true()
    said = [answers[lead] for lead in table[LEAD].gather(at)]
    complete = np.ones(len(said), bool)

    def put(name: str, values: object, which: np.ndarray) -> pl.Series:
        chosen = pl.Series(values, dtype=table.schema[name]).filter(which)
        return table[name].clone().scatter(at.filter(which), chosen)

    for column, analyte in enumerate(analytes if said else ()):
        texts = pl.Series([answer.amounts[column] if answer.amounts else "" for answer in said], dtype=pl.String)
        below, above = (texts.str.starts_with(sign).to_numpy() for sign in "<>")
        limit, known = amount_values(texts.str.strip_chars("<>")), (texts != "").to_numpy()
        for name in (analyte, f"{analyte}_low", f"{analyte}_high"):
            values = np.clip(
                table[name].gather(at).to_numpy(), np.where(below, -np.inf, limit), np.where(above, np.inf, limit)
            )
            table = table.with_columns(put(name, values, known))
        table = table.with_columns(put(f"{analyte}_outside", ~known, known & ~above & ~below))
        complete &= known
    if said and "label" in table.columns:
        complete = np.array([answer.label is not None for answer in said])
        labels = put("label", [answer.label for answer in said], complete)
        table = table.with_columns(labels, put("confidence", np.ones(len(said)), complete))
    if said:
        table = table.with_columns(
            put("source", ["answer"] * len(said), complete), put("unfamiliar", ~complete, complete)
        )
    if "agree" in table.columns:
        votes = table.select("label", "agree").with_row_index().explode("agree")
        agreeing = votes.group_by("index", maintain_order=True).agg((pl.col("agree") == pl.col("label")).sum())
        table = table.with_columns(agreeing["agree"])
    return table


def _with_unreadable(table: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """Put the rows that were left out back in their places."""
    gaps, ids, _ = zip(*rows.unreadable, strict=True)
    missing = pl.DataFrame({table.columns[0]: ids}).with_columns(source=pl.lit("unreadable"))
    table = pl.concat([table, missing], how="diagonal")
    return table[np.argsort(np.r_[np.delete(np.arange(len(table)), gaps), gaps])]
