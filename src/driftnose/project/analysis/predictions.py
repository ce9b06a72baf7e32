"""The table of predictions, with a line for each row or for each sample."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import polars as pl
import polars.selectors as cs

from driftnose.arrays import Floats, Ints
from driftnose.errors import InputError, Remedy
from driftnose.project.analysis.history import groups_of
from driftnose.project.analysis.snapshot import AMOUNT_SUFFIXES, DIGITS, Snapshot
from driftnose.project.labelling.samples import members
from driftnose.project.results.predictions import Predictions
from driftnose.project.results.record import Sample
from driftnose.project.storage.ledger import Answer
from driftnose.project.storage.records import Rows

By = Literal["row", "sample"]
BLOCK = 16384
LEAD, VOTES = "(first row)", "(votes)"  # working columns, under names that no analyte has


def predict(
    model: Snapshot, later: Rows | None, remarks: tuple[str, ...] = (), by: By = "row", only: Ints | None = None
) -> Predictions:
    """The results for the batch's own rows, or ``only`` some, or for later ones, which are checked for drift."""
    if by not in ("row", "sample"):
        raise InputError(f"There are no predictions by {by!r}.", Remedy("by", "Choose another", ("row", "sample")))
    history, settings = model.history, model.settings
    rows, own = later or history.rows, later is None or _same(later, history.rows)
    positions = np.arange(len(rows.X)) if only is None else only
    table = (_by_row if by == "row" else _by_sample)(model, rows, positions, history.ledger.labels if own else {})
    table = table.with_columns(source=pl.lit("model"))
    if own and history.ledger.known:
        table = _answered(table, history.ledger.known, settings.amounts)
    table = _finished(table, model, by)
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
        rows=len(rows.X),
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


def _by_row(
    model: Snapshot, rows: Rows, positions: Ints, labels: Mapping[int, str], totals: Floats | None = None
) -> pl.DataFrame:
    """What the model says of each row. ``totals`` gets the sum of each sample's probabilities, at its first row."""
    frames, answered = [], np.array(list(labels) if model.settings.amounts else [], np.intp)
    for block in np.array_split(positions, len(positions) // BLOCK + 1):
        told = np.flatnonzero(np.isin(rows.leads[block], answered)).tolist()
        P, columns = model.estimates(rows.X[block], {at: labels[int(rows.leads[block[at]])] for at in told})
        if totals is not None:
            np.add.at(totals, rows.leads[block], P)
        frames.append(pl.DataFrame(_likeliest(model, P) | columns))
    names = {"id": rows.ids} | ({} if rows.groups is None else {"sample": rows.groups})
    named = (ids.gather(positions).alias(name) for name, ids in names.items())
    return pl.concat(frames).with_columns(*named, pl.Series(LEAD, rows.leads[positions]))


def _by_sample(model: Snapshot, rows: Rows, positions: Ints, labels: Mapping[int, str]) -> pl.DataFrame:
    """A sample's label is the likeliest over its replicates, and its amounts are their means."""
    totals = np.zeros((len(rows.X), len(model.classes)))
    table = _by_row(model, rows, positions, labels, totals)
    summaries = [
        (cs.float() - cs.by_name("confidence", require_all=False)).mean().round_sig_figs(DIGITS),
        cs.boolean().mean() >= 0.5,
        cs.by_name("label", require_all=False).name.map(lambda _: VOTES),
    ]
    table = table.group_by(LEAD).agg(*summaries, replicates=pl.len()).sort(LEAD)
    P = totals[table[LEAD].to_numpy()] / table["replicates"].to_numpy()[:, None]
    return table.with_columns(**_likeliest(model, P), sample=rows.names.gather(table[LEAD]))


def _likeliest(model: Snapshot, P: Floats) -> dict[str, pl.Series]:
    if not len(model.classes):
        return {}
    labels = pl.Series(model.classes.tolist(), dtype=pl.String).gather(P.argmax(axis=1))
    return {"label": labels, "confidence": pl.Series(P.max(axis=1).round(4))}


def _answered(table: pl.DataFrame, answers: Mapping[int, Answer], analytes: tuple[str, ...]) -> pl.DataFrame:
    """An answer outranks the model. A label has a confidence of 1, an amount no interval, and a limit bounds one."""

    def told(cells: Iterable[str | None]) -> pl.Series:
        texts = pl.Series([cell or None for cell in cells], dtype=pl.String)
        return table[LEAD].replace_strict(list(answers), texts, default=None, return_dtype=pl.String)

    changed, known = [], []
    for column, analyte in enumerate(analytes):
        text = told(answer.amounts[column] if answer.amounts else None for answer in answers.values())
        limit = text.str.strip_chars("<>").cast(pl.Float64)
        least, most = (pl.when(~text.str.starts_with(sign)).then(limit) for sign in "<>")
        changed.append(pl.col(analyte, f"{analyte}_low", f"{analyte}_high").clip(least, most))
        changed.append(pl.col(f"{analyte}_outside") & least.ne(most).fill_null(True))
        known.append(text.is_not_null())
    if "label" in table.columns:
        label = told(answer.label for answer in answers.values())
        known = [label.is_not_null()]
        changed.append(pl.coalesce(label, "label").alias("label"))
        changed.append(pl.when(known[0]).then(1.0).otherwise("confidence").alias("confidence"))
    answered = pl.all_horizontal(known)
    source = pl.when(answered).then(pl.lit("answer")).otherwise("source")
    return table.with_columns(*changed, source=source, unfamiliar=pl.col("unfamiliar") & ~answered)


def _finished(table: pl.DataFrame, model: Snapshot, by: By) -> pl.DataFrame:
    """With the replicates' votes counted, and the columns in their order."""
    if VOTES in table.columns:
        votes = table.select(LEAD, "label", VOTES).explode(VOTES)
        agreeing = votes.group_by(LEAD).agg(agree=(pl.col(VOTES) == pl.col("label")).sum()).sort(LEAD)
        table = table.with_columns(agreeing["agree"])
    order = [
        "id" if by == "row" else "sample",
        "label",
        "confidence",
        "replicates",
        "agree",
        "source",
        "unfamiliar",
        "sample",
    ]
    order += [analyte + suffix for analyte in model.settings.amounts for suffix in AMOUNT_SUFFIXES]
    return table.select(*(name for name in dict.fromkeys(order) if name in table.columns), model=pl.lit(model.id))


def _with_unreadable(table: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """Put the rows that were left out back in their places."""
    gaps, ids, _ = zip(*rows.unreadable, strict=True)
    missing = pl.DataFrame({table.columns[0]: ids}).with_columns(source=pl.lit("unreadable"))
    table = pl.concat([table, missing], how="diagonal")
    return table[np.argsort(np.r_[np.delete(np.arange(len(table)), gaps), gaps])]
