"""The paper's figures, and the sweep of ω."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from driftnose.datasets import Labelled
from driftnose.evaluation.figures import Figure, draw_curve, picture, series, style
from driftnose.evaluation.paper.tables import AVERAGE, NOTES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 30


def _panels(n: int) -> tuple[Figure, list[Axes]]:
    rows, columns = math.ceil(n / 5), min(n, 5)
    figure = Figure(figsize=(max(2.6 * columns, 9), 1 + 2.5 * rows), layout="constrained")
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel().tolist()
    for spare in panels[n:]:
        spare.remove()
    return figure, panels[:n]


def _png(figure: Figure, x: str, y: str, legend_of: Axes, markerscale: float = 1) -> bytes:
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    handles, labels = legend_of.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=4, frameon=False, markerscale=markerscale)
    return picture(figure)


def _line(axes: Axes, scores: pl.DataFrame, x: str, number: int, label: str) -> None:
    """Accuracy, in a band of one standard deviation over the seeds."""
    accuracy, spread = scores["accuracy"], scores["spread"].fill_null(0)
    draw_curve(axes, number, label, scores[x], accuracy, accuracy - spread, accuracy + spread)


@style
def drift_figure(batches: Sequence[Labelled]) -> bytes:
    """Figure 3. One projection serves all the batches, so that a gas moves between panels only if it has drifted."""
    batches = batches[:: math.ceil(len(batches) / MOST_PANELS)]
    X = StandardScaler().fit_transform(np.concatenate([batch.X for batch in batches]))
    X = np.pad(X, [(0, 0), (0, X.shape[1] == 1)])
    gases = np.unique(np.concatenate([batch.y for batch in batches])).tolist()
    pca = PCA(2, svd_solver="covariance_eigh").fit(X)
    points = pca.transform(X)
    figure, panels = _panels(len(batches))
    parts = np.split(points, np.cumsum([len(batch) for batch in batches])[:-1])
    for axes, batch, part in zip(panels, batches, parts, strict=True):
        for number, gas in enumerate(gases):
            own = part[batch.y == gas]
            axes.scatter(own[:, 0], own[:, 1], s=5, alpha=0.7, linewidths=0, label=str(gas), **series(number))
        axes.set_title(f"Batch {batch.name}")
    limits = np.concatenate([np.quantile(part, [0.01, 0.99], axis=0) for part in parts])
    low, high = limits.min(axis=0), limits.max(axis=0)
    margin = 0.08 * (high - low) + 1e-9
    panels[0].set(xlim=(low[0] - margin[0], high[0] + margin[0]), ylim=(low[1] - margin[1], high[1] + margin[1]))
    x, y = (f"Component {k} ({share:.0%} of the variance)" for k, share in enumerate(pca.explained_variance_ratio_, 1))
    return _png(figure, x, y, panels[0], markerscale=3)


@style
def budget_figure(table: pl.DataFrame, setting: int) -> bytes:
    """Figure 4 or 5, from Table 6 or 7."""
    steps = list(table.group_by("reference", "batch", maintain_order=True))
    steps = steps[:-1][:: math.ceil(len(steps) / MOST_PANELS)] + steps[-1:]
    figure, panels = _panels(len(steps))
    for axes, ((reference, batch), scores) in zip(panels, steps, strict=True):
        if len(printed := scores.filter(method="cdal", tuning="fair").drop_nulls("published")):
            axes.plot(printed["labels"], printed["published"], "k--", label="cdal, published")
        for number, ((method, tuning), line) in enumerate(scores.group_by("method", "tuning", maintain_order=True)):
            mark = (
                " (optimistic)"
                if tuning == "test"
                else f" ({NOTES['default']})" * (line["note"][0] == NOTES["default"])
            )
            _line(axes, line, "labels", number, f"{method}, {tuning}{mark}")
        axes.set_title("Average" if batch == AVERAGE else f"Batch {reference} to {batch}")
        axes.set_xticks(scores["labels"].unique())
    panels[0].set_ylim(top=102)
    return _png(figure, f"Labels, N (Setting {setting})", "Accuracy, %", panels[0])


@style
def omega_figure(table: pl.DataFrame) -> bytes:
    """Mean accuracy against ω, in both settings."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for (setting,), scores in table.filter(batch=AVERAGE).group_by("setting", maintain_order=True):
        _line(axes, scores, "omega", setting - 1, f"Setting {setting}, fair tuning")
    return _png(figure, "ω, from Hellinger distance alone (0) to MMD alone (1)", "Mean accuracy, %", axes)
