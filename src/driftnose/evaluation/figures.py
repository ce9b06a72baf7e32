"""Learning curves and critical-difference plots. They need the extra ``figures``."""

from io import BytesIO
from itertools import product
from typing import TYPE_CHECKING, Any

import polars as pl

from driftnose.errors import import_extra
from driftnose.evaluation.results import Results
from driftnose.evaluation.text_tables import score_name
from driftnose.messages import count

if not TYPE_CHECKING:
    import_extra("matplotlib", "figures")

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

__all__ = ["Figure", "draw_curve", "picture", "plot_curves", "plot_ranks", "series", "style"]

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000")
MARKERS = "os^Dv<PX"
# Names are plain text, and a PDF embeds its fonts in the form that journals ask for.
STYLE = {"text.parse_math": False, "pdf.fonttype": 42, "axes.spines.top": False, "axes.spines.right": False}
style = rc_context(STYLE)  # type: ignore[arg-type]


def series(number: int) -> dict[str, Any]:
    """The colour and marker of one of many series."""
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def draw_curve(axes: Axes, number: int, label: str, x: Any, y: Any, low: Any, high: Any) -> None:
    """A line in its band."""
    axes.plot(x, y, markersize=4, label=label, **series(number))
    axes.fill_between(x, low, high, color=series(number)["color"], alpha=0.15, linewidth=0)
    axes.grid(True, axis="y", color="0.9")


@style
def picture(figure: Figure, suffix: str = ".png") -> bytes:
    """The contents of a figure's file, in the format that the ending names."""
    buffer = BytesIO()
    figure.savefig(buffer, format=suffix.lower().removeprefix("."), dpi=150, bbox_inches="tight")
    return buffer.getvalue()


@style
def plot_curves(results: Results) -> Figure:
    """Each method's mean score against the budget, with a panel for each score and setting.

    A band is the 95% interval over batches or, where there is one batch, a standard deviation over the seeds.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> from driftnose.evaluation import benchmark
    >>> batches = [Simulator().measure(60, age) for age in (0, 6, 12)]
    >>> figure = plot_curves(benchmark(batches, ["default"], labels=[0, 6], seeds=[0], workers=1))
    >>> figure.savefig(getfixture("tmp_path") / "curves.pdf")
    """
    settings, methods, budgets = (
        results.trials[name].unique(maintain_order=True) for name in ("setting", "method", "budget")
    )
    figure = Figure(figsize=(1.5 + 4.5 * len(settings), 0.8 + 3.4 * len(results.scores)), layout="constrained")
    panels = figure.subplots(len(results.scores), len(settings), squeeze=False, sharey="row").flat
    one_batch = results.trials["batch"].n_unique() == 1
    for axes, (score, setting) in zip(panels, product(results.scores, settings), strict=True):
        curves = results.curves(score).filter(setting=setting).sort("budget")
        if one_batch:
            curves = curves.join(results.summary(score), ["setting", "method", "budget"], maintain_order="left")
            mean, spread = pl.col("mean"), pl.col("spread").fill_null(0)
            curves = curves.with_columns(low=mean - spread, high=mean + spread)
        for number, method in enumerate(methods):
            curve = curves.filter(method=method).select("budget", "mean", "low", "high")
            if curve["budget"].to_list() == [0]:  # a method that takes no answers scores the same at any budget
                curve = pl.concat([curve, curve.with_columns(budget=pl.lit(budgets.max(), pl.Int64))])
            draw_curve(axes, number, method, *curve.to_numpy().T)
        axes.set(title=_title(setting, results), xlabel="Samples answered", ylabel=score_name(score))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(panels[0].lines, methods, loc="outside upper center", ncols=1 + 2 * len(settings), frameon=False)
    band = "one standard deviation over the seeds" if one_batch else "95% intervals of the mean over batches"
    figure.supxlabel(f"Bands are {band}.", fontsize="small")
    return figure


@style
def plot_ranks(results: Results) -> Figure:
    """Demšar's critical-difference plot, with a panel for each score, setting and budget.

    A thick line joins methods that the data do not tell apart at the 5% level.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> from driftnose.evaluation import benchmark
    >>> batches = [Simulator().measure(60, age) for age in (0, 6, 12)]
    >>> len(plot_ranks(benchmark(batches, ["default", "svm"], labels=[6], seeds=[0], workers=1)).axes)
    1
    """
    contests = [
        (f"{score_name(score)}. {_title(setting, results)}, {count(budget, 'answer')}", ranks)
        for score in results.scores
        for (setting, budget), ranks in results.ranks(score).group_by("setting", "budget", maintain_order=True)
    ]
    heights = [1.5 + 0.27 * len(ranks) for _, ranks in contests]
    figure = Figure(figsize=(6.5 + 0.085 * max(map(len, results.trials["method"])), sum(heights)), layout="constrained")
    panels = figure.subplots(len(contests), squeeze=False, height_ratios=heights).flat
    for axes, (title, ranks) in zip(panels, contests, strict=True):
        _draw_ranks(axes, title, ranks)
    return figure


def _draw_ranks(axes: Axes, title: str, table: pl.DataFrame) -> None:
    names, ranks = table["method"].to_list(), table["rank"].to_list()
    units, p, critical = table.select("units", "friedman_p", "critical_difference").row(0)
    # Unless Friedman's test finds some difference, no two methods are told apart.
    reach = len(ranks) if critical is None or p >= 0.05 else critical
    lasts = [sum(other - rank < reach for other in ranks) - 1 for rank in ranks]
    cliques = [(first, last) for first, last in enumerate(lasts) if last > max([first, *lasts[:first]])]
    for level, (first, last) in enumerate(cliques, 1):
        axes.plot([ranks[first] - 0.03, ranks[last] + 0.03], [0.4 * level] * 2, color=COLOURS[3], linewidth=3, zorder=3)
    levels = [0.4 * len(cliques) + 1 + number for number in range(len(ranks))]
    for height, rank in zip(levels, ranks, strict=True):
        axes.plot([rank, rank, 0.8], [0, height, height], color="0.3", linewidth=0.9)
    axes.set_yticks(levels, [f"{name} ({rank:.2f})" for name, rank in zip(names, ranks, strict=True)])
    axes.set(xlim=(0.8, len(ranks) + 0.2), ylim=(levels[-1] + 0.5, 0), xticks=range(1, len(ranks) + 1))
    axes.tick_params(left=False, bottom=False, labelbottom=False, top=True, labeltop=True)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    tests = f"p = {p:.2g}, critical difference {critical:.2f}" if critical else "no test is possible"
    axes.set_title(f"{title}\nMean rank over {count(units, 'batch')}; {tests}", fontsize="medium")


def _title(setting: int, results: Results) -> str:
    return f"Setting {setting}" + ", test tuning (optimistic)" * (results.trials["tuning"][0] == "test")
