"""``driftnose demo``."""

from pathlib import Path
from typing import Annotated

import typer

from driftnose.cli.text import show_table
from driftnose.errors import InputError

DESCRIPTIONS = {"default": "driftnose's own", "random": "rows picked at random", "cdal": "the published method"}


def demo(
    write: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write simulated files to practise on into this folder.")
    ] = None,
    amounts: Annotated[
        bool, typer.Option("--amounts", help="For --write and --serve: add concentrations, humidity and replicates.")
    ] = False,
    serve: Annotated[bool, typer.Option("--serve", help="Open the page on a simulated project.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For --serve.", show_default="any free port")] = 0,
    browser: Annotated[bool, typer.Option(help="For --serve: open the page in the browser.")] = True,
    seed: Annotated[int, typer.Option(min=0, help="Show another simulated instrument.")] = 0,
) -> None:
    """Show the whole job on a simulated instrument, offline."""
    if seed and (write or serve):
        raise InputError("--write and --serve always use the same instrument, so leave out --seed.")
    if amounts and not (write or serve):
        raise InputError("--amounts chooses the data for --write DIR or --serve, so give one of them too.")
    if write:
        _write(write, amounts)
    if serve:
        from driftnose.web import serve_demo

        serve_demo(port, browser, amounts=amounts)
    elif not write:
        _show(seed)


def _write(folder: Path, amounts: bool) -> None:
    from driftnose.datasets import write_example

    names = ", ".join(path.name for path in write_example(folder, amounts=amounts))
    roles = "--id id --group sample --amount ppm --ambient humidity" if amounts else "--id sample"
    columns = "label and ppm columns" if amounts else "label column"
    typer.echo(
        f"Wrote simulated data to {folder}: {names}.\n"
        "The -lab files stand in for the laboratory. In that folder, try:\n\n"
        f"  driftnose init nose.db reference.csv --label gas {roles}\n"
        "  driftnose add nose.db march.csv\n"
        "  driftnose ask nose.db -n 10 -o todo.csv\n"
        f"  (fill in the {columns} of todo.csv from march-lab.csv)\n"
        "  driftnose tell nose.db todo.csv\n"
        "  driftnose predict nose.db -o out.csv"
    )


def _show(seed: int) -> None:
    from rich.console import Console
    from rich.padding import Padding

    console = Console(highlight=False)
    console.print("[bold]driftnose on a simulated instrument.[/] All data here are simulated, not measured.\n")
    with console.status("Simulating a year of drift"):
        from driftnose.evaluation.demo import BUDGETS, MONTHS, REPLICATES, ROWS, SEEDS, run_demo

        story = run_demo(seed)

    def step(title: str, *parts: str, end: str = "\n") -> None:
        console.print(title, style="bold")
        for part in parts:
            console.print(Padding(part, (0, 0, 0, 3), expand=False))
        console.print(end=end)

    step(
        f"1. Before drift: {story.before:.1f}% correct",
        f"{story.nose.sensors} sensors tell {story.nose.gases} gases apart, after training on {ROWS} labelled rows.",
    )
    verdict = f"{len(story.drift.features)} of {len(story.drift.shifts)} features" if story.drift.drifted else "nothing"
    step(
        f"2. After {MONTHS} months of drift: {story.after:.1f}% correct",
        f"The same classifier on {ROWS} new rows. The drift check flags {verdict}.",
    )
    step(
        "3. After recalibration",
        f"Each method picks rows to label, and is scored on the rest (mean of {SEEDS} runs).",
        end="",
    )
    show_table(
        ["method", "", *(f"{budget} labels" for budget in BUDGETS)],
        [[name, DESCRIPTIONS[name], *(f"{s:.1f}%" for s in scores)] for name, scores in story.recalibrated.items()],
        indent=3,
    )
    step(
        f"4. Knowing when to stop: {story.labels} labels instead of {ROWS}",
        f"Left to decide, the default method stops there ({story.stop_reason}).",
        f"It expects {story.expected:.1f}% of the other rows to be right, and {story.reached:.1f}% are.",
    )
    levels = story.amounts
    step(
        f"5. How much: {levels.answers} answers cut the mean error from {levels.before:.1f} to {levels.after:.1f} ppm",
        f"With a hygrometer, on 10 to 300 ppm, and each sample measured {REPLICATES} times.",
        f"It expects a mean error of {levels.expected:.1f} ppm on new samples.",
        f"Its 90% intervals hold {levels.covered:.0f}% of their true amounts.",
    )
    console.print("Next: [bold]driftnose demo --write example[/] gives files to practise on,")
    console.print("and [bold]driftnose demo --serve[/] opens the page.")
