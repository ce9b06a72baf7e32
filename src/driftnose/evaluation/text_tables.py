"""A benchmark's results as tables for people: for the terminal, and in Markdown and LaTeX for a paper."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from driftnose.evaluation.results import Results
from driftnose.messages import count

SETTINGS = {1: "the first batch to each later one", 2: "each batch to the next"}
TUNINGS = {"fair": "fair tuning", "test": "test tuning (optimistic: parameters chosen on the scored rows)"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after a line break, these would be its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}", "\n": " "}
    | {"<": "$<$", ">": "$>$", "±": r"$\pm$", "†": r"$\dagger$", "→": r"$\to$", "ω": r"$\omega$", "γ": r"$\gamma$"}
)


@dataclass(frozen=True)
class TextTable:
    """A table of text. Its first ``names`` columns name the row, and the rest are figures.

    Examples
    --------
    >>> print(TextTable("Accuracy, %", ["method", "mean"], [["my_method", "91.5 ± 0.4"]]).markdown())
    | method | mean |
    | --- | ---: |
    | my_method | 91.5 ± 0.4 |
    <BLANKLINE>
    """

    title: str
    header: list[str]
    rows: list[list[str]]
    names: int = 1

    def markdown(self) -> str:
        """The table without its title."""
        rule = ["---"] * self.names + ["---:"] * (len(self.header) - self.names)
        header, *rows = ([markdown_text(cell) for cell in row] for row in [self.header, *self.rows])
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])

    def latex(self) -> str:
        """A ``table`` with its caption. It needs the package booktabs."""
        header, *rows = (" & ".join(map(_latex_cell, row)) + r" \\" for row in [self.header, *self.rows])
        columns = "l" * self.names + "r" * (len(self.header) - self.names)
        start = [r"\begin{table}", r"\centering", rf"\caption{{{self.title.translate(_LATEX)}}}"]
        body = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        return "\n".join([*start, *body, r"\end{tabular}", r"\end{table}", ""])


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"[\\|*<`\[$]|(?<![^\W_])_", r"\\\g<0>", " ".join(text.split()))


def document(tables: list[TextTable], suffix: str) -> str:
    """Tables with their titles, for a file that ends in ``.tex`` or ``.md``."""
    if suffix.lower() == ".tex":
        return "\n".join(["% These tables need \\usepackage{booktabs}.\n", *(table.latex() for table in tables)])
    return "\n".join(f"## {markdown_text(table.title)}\n\n{table.markdown()}" for table in tables)


def score_name(score: str) -> str:
    """How a title or an axis names a score."""
    return "Accuracy, %" if score == "accuracy" else f"Mean absolute error of {score.removeprefix('error_')}"


def score_tables(results: Results) -> list[TextTable]:
    """For each score and setting: the batches, their mean, each method against the first, and the mean ranks.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> from driftnose.evaluation import benchmark
    >>> results = benchmark([Simulator().measure(60, age) for age in (0, 6)], ["default"], labels=[3], workers=1)
    >>> score_tables(results)[0].header
    ['method', 'budget', 'month 6']
    """
    return [table for score in results.scores for table in _tables(results, score) if table.rows]


def _tables(results: Results, score: str) -> Iterator[TextTable]:
    seeds, first = results.trials["seed"].n_unique(), results.trials["method"][0]
    by_batch, differences, ranks = results.by_batch(), results.differences(score=score), results.ranks(score)
    figure = ".2f" if score == "accuracy" else ".3g"
    second = "macro_f1" if score == "accuracy" else score.replace("error", "coverage", 1)
    for (setting, tuning), summary in results.summary(score).group_by("setting", "tuning", maintain_order=True):
        what = f"{score_name(score)}. Setting {setting}, {SETTINGS[setting]}; {TUNINGS[tuning]}."
        wide = by_batch.filter(setting=setting).group_by("method", "budget", maintain_order=True).agg("batch", score)
        brief = figure.replace("2f", "1f")
        yield TextTable(
            f"{what} By batch",
            ["method", "budget", *wide["batch"][0]],
            [[name, str(budget), *(_cell(each, brief) for each in scores)] for name, budget, _, scores in wide.rows()],
        )
        means = summary.select("method", "labels", score, "spread", second, "seconds").rows()
        columns = ["accuracy", "macro-F1"] if score == "accuracy" else ["error", "in 90% interval"]
        yield TextTable(
            f"{what} Mean over batches" + f", ± the standard deviation over {seeds} seeds" * (seeds > 1),
            ["method", "labels", *columns, "seconds a trial"],
            [
                [name, f"{round(labels, 1):g}", _with_spread(mean, spread, figure), _cell(other, ".2f"), f"{time:.2f}"]
                for name, labels, mean, spread, other, time in means
            ],
        )
        yield _against(what, differences.filter(setting=setting, against=first), f"+{figure}")
        yield _ranked(what, ranks.filter(pl.col("critical_difference").is_not_null(), setting=setting))


def _against(what: str, gaps: pl.DataFrame, figure: str) -> TextTable:
    if gaps.is_empty():
        return TextTable(what, [], [])
    units = gaps["units"][0]
    title = f"{what} Against {gaps['against'][0]}, paired over {count(units, 'batch')}. "
    title += "p is Wilcoxon's, and Holm's correction is for all pairs" if units > 1 else "One batch allows no test"
    if 1 < units < 6:
        title += ". With under 6 batches, p cannot fall below 0.05"
    rows = [
        [name, str(budget), format(gap, figure), _range(low, high, figure), _cell(p, ".3g"), _cell(corrected, ".3g")]
        for name, budget, gap, low, high, p, corrected in gaps.drop("setting", "tuning", "against", "units").rows()
    ]
    return TextTable(title, ["method", "at budget", "difference", "95% interval", "p", "p, Holm"], rows)


def _ranked(what: str, ranks: pl.DataFrame) -> TextTable:
    rows = [
        [name, str(budget), f"{rank:.2f}", _cell(p, ".3g"), f"{critical:.2f}"]
        for name, budget, rank, p, critical in ranks.drop("setting", "tuning", "units").rows()
    ]
    header = ["method", "at budget", "mean rank", "Friedman's p", "critical difference"]
    return TextTable(f"{what} Ranks, with Nemenyi's critical difference at the 5% level", header, rows)


def _cell(value: float | None, figure: str) -> str:
    return "-" if value is None else format(value, figure)


def _with_spread(mean: float | None, spread: float | None, figure: str) -> str:
    return _cell(mean, figure) + ("" if spread is None else f" ± {spread:{figure}}")


def _range(low: float | None, high: float | None, figure: str) -> str:
    return "-" if low is None else f"{low:{figure}} to {high:{figure}}"


def _latex_cell(cell: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", cell.translate(_LATEX))
