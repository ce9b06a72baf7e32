"""A benchmark's results as tables for the terminal."""

from driftnose.cli.text import show, show_table
from driftnose.evaluation import Results

SETTINGS = {1: "the first batch to each later one", 2: "each batch to the next"}
TUNINGS = {"fair": "fair tuning", "test": "test tuning (optimistic: parameters chosen on the scored rows)"}


def print_scores(results: Results) -> None:
    """For each setting: accuracy by batch, the means with their spread, and each method against the first."""
    seeds, first = results.trials["seed"].n_unique(), results.trials["method"][0]
    batches, summaries, differences = results.by_batch(), results.summary(), results.differences()
    for (setting, tuning), summary in summaries.group_by("setting", "tuning", maintain_order=True):
        show(f"Setting {setting}, {SETTINGS[setting]}; {TUNINGS[tuning]}", bold=True)
        wide = (
            batches.filter(setting=setting).group_by("method", "budget", maintain_order=True).agg("batch", "accuracy")
        )
        show_table(
            title="Accuracy by batch, %",
            header=["method", "budget", *wide["batch"][0]],
            rows=(
                [name, str(budget), *(f"{score:.1f}" for score in scores)] for name, budget, _, scores in wide.rows()
            ),
        )
        show_table(
            title="Mean over batches, %" + f" (+/- standard deviation over {seeds} seeds)" * (seeds > 1),
            header=["method", "labels", "accuracy", "macro-F1", "seconds a trial"],
            rows=(
                [name, f"{round(labels, 1):g}", _with_spread(accuracy, spread), f"{f1:.2f}", f"{seconds:.2f}"]
                for name, labels, accuracy, spread, f1, seconds in summary.select(
                    "method", "labels", "accuracy", "spread", "macro_f1", "seconds"
                ).rows()
            ),
        )
        if len(gaps := differences.filter(setting=setting, against=first)):
            show_table(
                title=f"Against {first}, in points, paired by {'batch' if len(wide['batch'][0]) > 1 else 'seed'}",
                header=["method", "at budget", "difference", "95% interval"],
                rows=(
                    [name, str(budget), f"{gap:+.2f}", "-" if low is None else f"{low:+.2f} to {high:+.2f}"]
                    for name, budget, gap, low, high in gaps.select(
                        "method", "budget", "difference", "low", "high"
                    ).rows()
                ),
            )


def _with_spread(mean: float, spread: float | None) -> str:
    return f"{mean:.2f}" + ("" if spread is None else f" +/- {spread:.2f}")
