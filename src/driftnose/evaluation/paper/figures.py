"""The paper's figures, and the sweep of ω."""

from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from driftnose.datasets import Labelled
from driftnose.datasets.uci import UCI_GASES
from driftnose.errors import import_extra
from driftnose.evaluation.paper import published
from driftnose.evaluation.paper.tables import AVERAGE

if not TYPE_CHECKING:
    import_extra("matplotlib", "figures")

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9")
MARKERS = "os^Dv<"


def _panels() -> tuple[Figure, Any]:
    figure = Figure(figsize=(13, 6), layout="constrained")
    return figure, figure.subplots(2, 5, sharex=True, sharey=True).flat


def _png(figure: Figure, x: str, y: str, legend_of: Axes | None = None, **legend: Any) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(x, fontsize="medium")
    figure.supylabel(y, fontsize="medium")
    if legend_of:
        handles, labels = legend_of.get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper center", ncols=6, frameon=False, **legend)
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=130)
    return buffer.getvalue()


def _line(axes: Axes, scores: pl.DataFrame, x: str, number: int, label: str | None = None) -> None:
    """Accuracy, in a band of one standard deviation over the seeds."""
    colour, accuracy, spread = COLOURS[number % 6], scores["accuracy"], scores["spread"].fill_null(0)
    axes.plot(scores[x], accuracy, color=colour, marker=MARKERS[number % 6], markersize=4, label=label)
    axes.fill_between(scores[x], accuracy - spread, accuracy + spread, color=colour, alpha=0.15, linewidth=0)
    axes.grid(True, axis="y", color="0.9")


def drift_figure(batches: Sequence[Labelled]) -> bytes:
    """Figure 3. One projection serves all the batches, so that a gas moves between panels only if it has drifted."""
    X = StandardScaler().fit_transform(np.concatenate([batch.X for batch in batches]))
    pca = PCA(2, svd_solver="covariance_eigh").fit(X)
    points = pca.transform(X)
    figure, panels = _panels()
    parts = np.split(points, np.cumsum([len(batch) for batch in batches])[:-1])
    for axes, batch, part in zip(panels, batches, parts, strict=True):
        for gas, colour in zip(UCI_GASES, COLOURS, strict=True):
            axes.scatter(*part[batch.y == gas].T, s=5, color=colour, alpha=0.7, linewidths=0, label=gas)
        axes.set_title(f"Batch {batch.name}")
    limits = np.concatenate([np.quantile(part, [0.01, 0.99], axis=0) for part in parts])
    low, high = limits.min(axis=0), limits.max(axis=0)
    margin = 0.08 * (high - low)
    panels[0].set(xlim=(low[0] - margin[0], high[0] + margin[0]), ylim=(low[1] - margin[1], high[1] + margin[1]))
    x, y = (f"Component {k} ({share:.0%} of the variance)" for k, share in enumerate(pca.explained_variance_ratio_, 1))
    return _png(figure, x, y, panels[0], markerscale=3)


def budget_figure(table: pl.DataFrame, setting: int) -> bytes:
    """Figure 4 or 5, from Table 6 or 7."""
    figure, panels = _panels()
    printed = published.BY_LABELS[setting]
    for step, ((reference, batch), scores) in enumerate(table.group_by("reference", "batch", maintain_order=True)):
        axes = panels[step]
        axes.plot(list(printed), [row[step] for row in printed.values()], "k--", label="cdal, published")
        for number, ((method, tuning), line) in enumerate(scores.group_by("method", "tuning", maintain_order=True)):
            mark = " (optimistic)" if tuning == "test" else " (developed on these batches)" * (method == "default")
            _line(axes, line, "labels", number, f"{method}, {tuning}{mark}")
        axes.set_title("Average" if batch == AVERAGE else f"Batch {reference} to {batch}")
        axes.set_xticks(list(printed))
    panels[0].set_ylim(top=102)
    return _png(figure, f"Labels, N (Setting {setting})", "Accuracy, %", panels[0])


def omega_figure(table: pl.DataFrame) -> bytes:
    """Mean accuracy against ω, in both settings."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for (setting,), scores in table.filter(batch=AVERAGE).group_by("setting", maintain_order=True):
        _line(axes, scores, "omega", setting - 1, f"Setting {setting}, fair tuning")
    return _png(figure, "ω, from Hellinger distance alone (0) to MMD alone (1)", "Mean accuracy, %", axes)
