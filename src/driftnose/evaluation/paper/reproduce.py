"""From the data to a folder of tables, figures and one page."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path

import polars.selectors as cs
from jinja2 import Environment, PackageLoader, StrictUndefined

from driftnose.checks import check_count
from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.evaluation.loading import load_method
from driftnose.evaluation.paper import figures, layout, published
from driftnose.evaluation.paper.journal import run_plan
from driftnose.evaluation.paper.plan import Plan
from driftnose.evaluation.paper.tables import Tables, counts
from driftnose.methods import METHOD_NAMES
from driftnose.writing.files import StrPath, check_output, replacing
from driftnose.writing.sheets import write_sheet

SEEDS = 3
SCORES = ("accuracy", "spread", "macro_f1", "seconds")
OUTPUTS = (
    *(f"table{number}.csv" for number in range(1, 8)),
    *(f"figure{number}.png" for number in (3, 4, 5)),
    *("omega.csv", "omega.png", "trials.csv", "summary.md", "index.html"),
)


def reproduce(
    batches: Sequence[Labelled],
    folder: StrPath,
    *,
    methods: Sequence[str] = (),
    quick: bool = False,
    seeds: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[layout.TextTable]:
    """Run the paper's experiments, write ``OUTPUTS`` into ``folder``, and return the tables of averages.

    Finished trials are kept in the folder's ``trials``, a file for each method, and are not run again.

    Parameters
    ----------
    batches : sequence of Labelled
        The ten batches of ``load_uci``.
    methods : sequence of str
        Your own methods, as ``module:Class``, to add to the tables.
    quick : bool
        Use one seed, four values of ω, and ``test`` tuning only for CDAL with 30 labels.
    seeds : int, optional
        How many. By default 3, or 1 if ``quick``.
    workers, scheduler, progress
        See ``benchmark``.

    Examples
    --------
    >>> averages = reproduce(load_uci("uci-drift"), "paper", quick=True)  # doctest: +SKIP
    """
    if len(batches) != len(published.MONTHS):
        raise InputError(f"The paper's tables are for the ten UCI batches, but there are {len(batches)}.")
    own = {name: load_method(name) for name in methods if name not in METHOD_NAMES}
    plan = Plan(own, (1 if quick else SEEDS) if seeds is None else check_count(seeds, "The number of seeds", 1), quick)
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the tables and figures.")
    ours = (folder / "trials").is_dir() or (folder / "trials.csv").is_file()
    if not ours and (taken := [name for name in OUTPUTS if (folder / name).exists()]):
        raise InputError(f"{folder / taken[0]} is not from an earlier run, and would be replaced. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in OUTPUTS:
        check_output(folder / name)
    trials = run_plan(plan, batches, folder / "trials", progress, workers=workers, scheduler=scheduler)
    return _write(Tables(plan, trials), batches, folder)


def _write(tables: Tables, batches: Sequence[Labelled], folder: Path) -> list[layout.TextTable]:
    long, short = "Setting 1, batch 1 to each later batch", "Setting 2, each batch to the next"
    numbered = {
        1: ("The data", counts(batches), layout.counts_table),
        2: (f"The methods in {long}", tables.comparison(1), layout.accuracy_table),
        3: (f"CDAL's parameters in {long}", tables.parameters(1), layout.parameter_table),
        4: (f"The methods in {short}", tables.comparison(2), layout.accuracy_table),
        5: (f"CDAL's parameters in {short}", tables.parameters(2), layout.parameter_table),
        6: (f"The number of labels in {long}", tables.budgets(1), layout.accuracy_table),
        7: (f"The number of labels in {short}", tables.budgets(2), layout.accuracy_table),
    }
    frames = {f"table{number}": frame for number, (_, frame, _) in numbered.items()}
    for name, frame in (frames | {"omega": tables.omegas(), "trials": tables.trials}).items():
        write_sheet(folder / f"{name}.csv", frame.with_columns(cs.by_name(*SCORES, require_all=False).round(4)))

    pictures = {
        "figure3": figures.drift_figure(batches),
        "figure4": figures.budget_figure(frames["table6"], 1),
        "figure5": figures.budget_figure(frames["table7"], 2),
        "omega": figures.omega_figure(tables.omegas()),
    }
    averages = layout.summaries(tables)
    templates = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("page.html").render(
        plan=tables.plan,
        citation=published.CITATION,
        key=layout.KEY,
        averages=averages,
        tables={n: sheet(f"Table {n}. {title}", frame) for n, (title, frame, sheet) in numbered.items()},
        pictures={name: b64encode(png).decode() for name, png in pictures.items()},
    )
    summary = "\n".join([f"{layout.KEY}\n", *(f"## {sheet.title}\n\n{sheet.markdown()}" for sheet in averages)])
    files = {f"{name}.png": png for name, png in pictures.items()}
    for name, content in (files | {"summary.md": summary.encode(), "index.html": page.encode()}).items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    return averages
