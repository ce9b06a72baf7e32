"""``driftnose bench``."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from driftnose.cli.defaults import default_output
from driftnose.cli.jobs import Scheduler, Workers, progress_bar
from driftnose.cli.options import Decimal, Encoding, Sheet
from driftnose.errors import InputError

if TYPE_CHECKING:
    from driftnose.datasets import Labelled
    from driftnose.evaluation import Case, Outcome

SIMULATED_MONTHS = (0, 3, 6, 12, 18)


def _own(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="For your own files")


def bench(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Your own labelled batches, oldest first, instead of the UCI data.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The UCI data, as a folder or zip.", show_default="download")
    ] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Use five simulated batches instead.")] = False,
    setting: Annotated[str, typer.Option(help="1: first batch to each later one. 2: each to the next. Or 1,2.")] = "1",
    methods: Annotated[
        str, typer.Option(help="Names, activeml:STRATEGY or your own module:Class, with commas.")
    ] = "default,cdal,random",
    labels: Annotated[str, typer.Option(help="Label budgets, such as 0,10,30.")] = "30",
    seeds: Annotated[str, typer.Option(help="How many seeds, or a list such as 5,6,7.")] = "3",
    per_round: Annotated[int, typer.Option(min=1, help="Rows asked for before any is answered.")] = 1,
    tuning: Annotated[
        Literal["fair", "test"], typer.Option(help="test chooses parameters on the scored rows, which is optimistic.")
    ] = "fair",
    search: Annotated[Literal["coarse", "full"], typer.Option(help="How test tuning covers the grid.")] = "coarse",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A row for each trial.", show_default="results.csv")
    ] = None,
    picks: Annotated[Path | None, typer.Option(help="Save the rows that each trial asked about.")] = None,
    predictions: Annotated[Path | None, typer.Option(help="Save each trial's prediction for every row.")] = None,
    differences: Annotated[Path | None, typer.Option(help="Save the paired intervals of every two methods.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    label: Annotated[str | None, _own("The column of labels.")] = None,
    id: Annotated[str | None, _own("The column of sample ids.")] = None,
    feature: Annotated[
        list[str] | None, _own("A column that is a feature, whatever it looks like. Repeatable.")
    ] = None,
    note: Annotated[list[str] | None, _own("A column that is not a feature. Repeatable.")] = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Compare methods on labelled batches. Rows are shuffled, and only those not asked about are scored."""
    from driftnose.cli.scores import print_scores
    from driftnose.evaluation import benchmark, load_method
    from driftnose.writing.files import check_output
    from driftnose.writing.sheets import write_sheet

    output = output or default_output("results.csv", "setting,method,tuning")
    outputs = [path for path in (output, picks, predictions, differences) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("Two of the outputs are the same file. Give each its own name.")
    for path in outputs:
        if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
            raise InputError(f"Cannot write {path}: a table is written as .csv, .tsv or .xlsx.")
        check_output(path, inputs=files or [])
    settings, budgets, numbers = (
        _numbers(setting, "--setting"),
        _numbers(labels, "--labels"),
        _numbers(seeds, "--seeds"),
    )
    named = {name: load_method(name) for name in _items(methods)}
    columns = {"label": label, "id": id, "features": feature or (), "notes": note or ()}
    batches = _batches(files or [], data, simulate, **columns, encoding=encoding, decimal=decimal, sheet=sheet)
    with _salvaging(output) as finished, progress_bar("Trials") as progress:
        results = benchmark(
            batches,
            named,
            settings=settings,
            labels=budgets,
            seeds=numbers if "," in seeds else range(numbers[0]),
            per_round=per_round,
            tuning=tuning,
            search=search,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            finished=finished,
        )
        write_sheet(output, results.trials)
    if simulate:
        typer.echo("These data are simulated.\n")
    print_scores(results)
    for extra, table in (
        (picks, results.picks),
        (predictions, results.predictions),
        (differences, results.differences),
    ):
        if extra:
            write_sheet(extra, table())
    typer.echo(f"Wrote {', '.join(map(str, outputs))}.")


@contextmanager
def _salvaging(output: Path) -> Iterator[Callable[[Case, Outcome], None]]:
    """Gives a function that takes finished trials. If the block fails, they are written beside ``output``."""
    from driftnose.evaluation import Results
    from driftnose.writing.sheets import write_sheet

    outcomes: dict[Case, Outcome] = {}
    try:
        yield outcomes.__setitem__
    except BaseException:
        if outcomes:
            names = (output.with_name(f"{output.stem}-partial-{number}.csv") for number in count(1))
            path = next(name for name in names if not name.exists())
            write_sheet(path, Results(outcomes).trials)
            typer.echo(f"Stopped. The trials that had finished are in {path}.", err=True)
        raise


def _batches(files: list[Path], data: Path | None, simulate: bool, **reading: Any) -> list[Labelled]:
    from driftnose.datasets import Simulator, load_uci
    from driftnose.evaluation.batches import load_batches

    if bool(files) + bool(data) + simulate > 1:
        raise InputError("Give one source of batches: your own files, --data or --simulate.")
    if len(files) == 1:
        raise InputError("A benchmark needs at least two of your own files, oldest first. The UCI data go with --data.")
    if files:
        return load_batches(files, **reading, remark=partial(typer.echo, err=True))
    if given := [option for option, value in reading.items() if value]:
        raise InputError(
            f"--{given[0].rstrip('s')} is for your own files, as in: driftnose bench old.csv new.csv --label gas"
        )
    return [Simulator().measure(400, age) for age in SIMULATED_MONTHS] if simulate else load_uci(data)


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _numbers(text: str, option: str) -> list[int]:
    items = _items(text)
    if not items or not all(item.isdecimal() for item in items):
        raise InputError(f"{option} takes whole numbers with commas between them, not {text!r}.")
    return [int(item) for item in items]
