"""``driftnose bench``."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from driftnose.cli import batches as source
from driftnose.cli.jobs import Scheduler, Workers, progress_bar, stopping_cleanly
from driftnose.cli.options import Decimal, Delimiter, Encoding, FillDown, Force, HeaterProfile, Sheet
from driftnose.cli.text import show_table
from driftnose.errors import InputError

if TYPE_CHECKING:
    from driftnose.evaluation import Case, Outcome, Results

SHEETS, PICTURES = (".csv", ".tsv", ".xlsx"), (".pdf", ".png", ".svg")
SUFFIXES = {"tables": (".tex", ".md"), "curves": PICTURES + SHEETS, "ranks": PICTURES + SHEETS}


def _saved(text: str) -> Any:
    return typer.Option(help=text, metavar="FILE", rich_help_panel="Also save")


def bench(
    files: source.Files = None,
    data: source.Data = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Use five simulated batches instead.")] = False,
    setting: Annotated[str, typer.Option(help="1: first batch to each later one. 2: each to the next. Or 1,2.")] = "1",
    methods: Annotated[
        str, typer.Option(help="With commas: names such as cdal(omega=0.8), activeml:STRATEGY or module:Class.")
    ] = "default,cdal,random",
    labels: Annotated[str, typer.Option(help="Label budgets, such as 0,10,30.")] = "30",
    seeds: Annotated[str, typer.Option(help="How many seeds, or a list such as 5,6,7.")] = "3",
    per_round: Annotated[int, typer.Option(min=1, help="Samples asked for before any is answered.")] = 1,
    tuning: Annotated[
        Literal["fair", "test"], typer.Option(help="test chooses parameters on the scored rows, which is optimistic.")
    ] = "fair",
    search: Annotated[Literal["coarse", "full"], typer.Option(help="How test tuning covers the grid.")] = "coarse",
    output: Annotated[Path, typer.Option("--output", "-o", help="A row for each trial.")] = Path("results.csv"),
    tables: Annotated[Path | None, _saved("The tables that are printed, as .tex or .md.")] = None,
    curves: Annotated[Path | None, _saved("Learning curves, as .pdf, .png or .svg, or their figures as .csv.")] = None,
    ranks: Annotated[Path | None, _saved("A critical-difference plot, or its figures, likewise.")] = None,
    differences: Annotated[Path | None, _saved("The interval and p-values of every two methods.")] = None,
    picks: Annotated[Path | None, _saved("The rows that each trial asked about.")] = None,
    predictions: Annotated[Path | None, _saved("Each trial's prediction for every row.")] = None,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    batch_column: source.BatchColumn = None,
    label: source.Label = None,
    id: source.Id = None,
    group: source.Group = None,
    amount: source.Amounts = None,
    ambient: source.Ambient = None,
    feature: source.Features = None,
    note: source.Notes = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    heater_profile: HeaterProfile = None,
    fill_down: FillDown = None,
) -> None:
    """Compare methods on labelled batches. Only samples not asked about are scored. Run it again to resume."""
    from driftnose.evaluation import Journal, benchmark, load_method, score_tables
    from driftnose.methods.naming import split_names

    wanted = {"trials": output, "tables": tables, "curves": curves, "ranks": ranks, "differences": differences}
    outputs = {kind: path for kind, path in (wanted | {"picks": picks, "predictions": predictions}).items() if path}
    _check_outputs(outputs, files or [], force)
    settings, budgets, numbers = (
        _numbers(setting, "--setting"),
        _numbers(labels, "--labels"),
        _numbers(seeds, "--seeds"),
    )
    named = {name: load_method(name) for name in split_names(methods)}
    roles = {"label": label, "id": id, "group": group, "amounts": amount, "ambient": ambient, "features": feature}
    reading = {"batch_column": batch_column, "notes": note, "encoding": encoding, "decimal": decimal, "sheet": sheet}
    reading |= {"delimiter": delimiter, "heater_profile": heater_profile, "fill_down": fill_down}
    batches = source.chosen_batches(files, data, simulate, **roles, **reading)
    journal = Journal(output.with_name(f"{output.name}.resume"))
    with stopping_cleanly(), _salvaging(output) as finished, progress_bar("Trials") as progress:
        results = benchmark(
            batches,
            named,
            settings=settings,
            labels=budgets,
            seeds=numbers if "," in seeds else range(numbers[0]),
            per_round=per_round,
            tuning=tuning,
            search=search,
            amounts=bool(amount),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            finished=finished,
            journal=journal,
        )
        for kind, path in outputs.items():
            _save(results, kind, path, force)
    journal.discard()
    if journal.resumed:
        typer.echo(f"Resumed: {journal.resumed:,} of {len(results.outcomes):,} trials had finished before.", err=True)
    if simulate:
        typer.echo("These data are simulated.\n")
    for table in score_tables(results):
        rows = ([cell.replace("±", "+/-") for cell in row] for row in table.rows)
        show_table(table.header, rows, title=table.title.replace("±", "+/-").replace(". ", ".\n"))
    typer.echo(f"Wrote {', '.join(map(str, outputs.values()))}.")


def _check_outputs(outputs: dict[str, Path], inputs: list[Path], force: bool) -> None:
    from driftnose.errors import import_extra
    from driftnose.writing.files import check_output

    if len({path.resolve() for path in outputs.values()}) < len(outputs):
        raise InputError("Two of the outputs are the same file. Give each its own name.")
    for kind, path in outputs.items():
        check_output(path, inputs, force=force, suffixes=SUFFIXES.get(kind, SHEETS))
        if path.suffix.lower() in PICTURES:
            import_extra("matplotlib", "figures")


def _save(results: Results, kind: str, path: Path, force: bool) -> None:
    import polars as pl

    from driftnose.evaluation.text_tables import document, score_tables
    from driftnose.writing.files import replacing
    from driftnose.writing.sheets import write_sheet

    if path.suffix.lower() in SHEETS:
        table = getattr(results, kind)
        if kind in ("curves", "ranks", "differences"):
            table = pl.concat(table(score=score).with_columns(score=pl.lit(score)) for score in results.scores)
        write_sheet(path, table() if callable(table) else table, force=force)
        return
    if kind == "tables":
        content = document(score_tables(results), path.suffix).encode()
    else:
        from driftnose.evaluation.figures import picture, plot_curves, plot_ranks

        content = picture((plot_curves if kind == "curves" else plot_ranks)(results), path.suffix)
    with replacing(path, force=force) as draft:
        draft.write_bytes(content)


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
            typer.echo(f"Stopped. The trials that had finished are in {path}. Run it again to resume.", err=True)
        raise


def _numbers(text: str, option: str) -> list[int]:
    items = [item.strip() for item in text.split(",") if item.strip()]
    if not items or not all(item.isdecimal() for item in items):
        raise InputError(f"{option} takes whole numbers with commas between them, not {text!r}.")
    return [int(item) for item in items]
