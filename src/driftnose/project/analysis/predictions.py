"""The table of predictions."""

import numpy as np
import polars as pl

from driftnose.arrays import Floats, in_blocks
from driftnose.project.storage.records import Rows
from driftnose.recalibration import Recalibration


def prediction_table(run: Recalibration, rows: Rows, answers: dict[int, str]) -> pl.DataFrame:
    """id, label, confidence, source and unfamiliar for every row of a file, in its order, unreadable ones included.

    An answer outranks the model, and has a confidence of 1.
    """

    def best(X: Floats) -> Floats:
        probabilities = run.predict_proba(X)
        return np.column_stack([probabilities.argmax(axis=1), probabilities.max(axis=1)])

    codes, confidence = in_blocks(best, rows.X, 16384).T
    labels = pl.Series(run.classes_.tolist(), dtype=pl.String).gather(codes.astype(np.intp))
    told = np.zeros(len(rows.X), bool)
    if answers:
        positions = sorted(answers)
        told[positions] = True
        labels = labels.scatter(positions, [answers[row] for row in positions])
    table = pl.DataFrame(
        {
            "id": rows.ids,
            "label": labels,
            "confidence": np.where(told, 1.0, confidence.round(4)),
            "source": pl.Series(["model", "answer"]).gather(told.astype(np.intp)),
            "unfamiliar": run.unfamiliar(rows.X) & ~told,
        }
    )
    if not rows.unreadable:
        return table
    gaps, ids, _ = zip(*rows.unreadable, strict=True)
    table = pl.concat([table, pl.DataFrame({"id": ids}).with_columns(source=pl.lit("unreadable"))], how="diagonal")
    return table[np.argsort(np.r_[np.delete(np.arange(len(table)), gaps), gaps])]
