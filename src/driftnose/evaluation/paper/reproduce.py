"""From the data to a folder of tables, figures and one page."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path

import polars.selectors as cs
from jinja2 import Environment, PackageLoader, StrictUndefined

from driftnose.checks import check_count
from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.evaluation.bench import named_batches, pairs
from driftnose.evaluation.journal import Journal
from driftnose.evaluation.loading import load_method
from driftnose.evaluation.paper import figures, layout, published
from driftnose.evaluation.paper.plan import Plan
from driftnose.evaluation.paper.tables import AVERAGE, Tables, counts
from driftnose.evaluation.text_tables import TextTable, document
from driftnose.methods import METHOD_NAMES
from driftnose.writing.files import StrPath, check_output, replacing
from driftnose.writing.sheets import write_sheet

SEEDS = 3
UCI_ROWS = [445, 1244, 1586, 161, 197, 2300, 3613, 294, 470, 3600]
SCORES = ("accuracy", "spread", "macro_f1", "seconds")
OUTPUTS = (
    *(f"table{number}.csv" for number in range(1, 8)),
    *(f"figure{number}.png" for number in (3, 4, 5)),
    *("omega.csv", "omega.png", "trials.csv", "summary.md", "tables.tex", "index.html"),
)


def reproduce(
    batches: Sequence[Labelled],
    folder: StrPath,
    *,
    methods: Sequence[str] = (),
    quick: bool = False,
    seeds: int | None = None,
    uci: bool | None = None,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[TextTable]:
    """Run the paper's experiments, write ``OUTPUTS`` into ``folder``, and return the tables of averages.

    Finished trials are kept in the folder's ``trials``, a file for each method, and are not run again.

    Parameters
    ----------
    batches : sequence of Labelled
        The ten batches of ``load_uci``, or two or more of your own, oldest first.
    methods : sequence of str
        Your own methods, as names for ``load_method``, to add to the tables.
    quick : bool
        Use one seed, four values of ω, and ``test`` tuning only for CDAL with 30 labels.
    seeds : int, optional
        How many. By default 3, or 1 if ``quick``.
    uci : bool, optional
        Whether these are the paper's data, so that its figures stand beside ours. By default, the batches' sizes tell.
    force : bool
        Replace files that driftnose did not write, or that have changed.
    workers, scheduler, progress
        See ``benchmark``.

    Examples
    --------
    >>> averages = reproduce(load_uci("uci-drift"), "paper", quick=True)  # doctest: +SKIP
    """
    batches, folder = named_batches(batches), Path(folder)
    pairs(batches, 1)
    uci = [*map(len, batches)] == UCI_ROWS if uci is None else uci
    if uci and len(batches) != len(UCI_ROWS):
        raise InputError(f"The published figures are for the ten UCI batches, but there are {len(batches)}.")
    if not all(batch.has_classes for batch in batches) or AVERAGE in (batch.name for batch in batches):
        raise InputError(f"The paper's tables need batches with labels, of which none is named {AVERAGE!r}.")
    own = {name: load_method(name) for name in methods if name not in METHOD_NAMES}
    seeds = (1 if quick else SEEDS) if seeds is None else check_count(seeds, "The number of seeds", 1)
    plan = Plan.for_batches(batches, own, seeds, quick, uci)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the tables and figures.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in OUTPUTS:
        check_output(folder / name, force=force)
    trials = plan.run(batches, Journal(folder / "trials"), progress, workers=workers, scheduler=scheduler)
    return _write(Tables(plan, trials), batches, folder, force)


def _write(tables: Tables, batches: Sequence[Labelled], folder: Path, force: bool) -> list[TextTable]:
    long, short = "Setting 1, the first batch to each later one", "Setting 2, each batch to the next"
    numbered = {
        1: ("The data", counts(batches, tables.plan.uci), layout.counts_table),
        2: (f"The methods in {long}", tables.comparison(1), layout.accuracy_table),
        3: (f"CDAL's parameters in {long}", tables.parameters(1), layout.parameter_table),
        4: (f"The methods in {short}", tables.comparison(2), layout.accuracy_table),
        5: (f"CDAL's parameters in {short}", tables.parameters(2), layout.parameter_table),
        6: (f"The number of labels in {long}", tables.budgets(1), layout.accuracy_table),
        7: (f"The number of labels in {short}", tables.budgets(2), layout.accuracy_table),
    }
    frames = {f"table{number}": frame for number, (_, frame, _) in numbered.items()}
    for name, frame in (frames | {"omega": tables.omegas(), "trials": tables.trials}).items():
        write_sheet(
            folder / f"{name}.csv", frame.with_columns(cs.by_name(*SCORES, require_all=False).round(4)), force=force
        )

    pictures = {
        "figure3": figures.drift_figure(batches),
        "figure4": figures.budget_figure(frames["table6"], 1),
        "figure5": figures.budget_figure(frames["table7"], 2),
        "omega": figures.omega_figure(tables.omegas()),
    }
    averages, key = layout.summaries(tables), layout.key(tables.plan.uci)
    texts = {n: lay_out(f"Table {n}. {title}", frame) for n, (title, frame, lay_out) in numbered.items()}
    templates = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("page.html").render(
        plan=tables.plan,
        citation=published.CITATION,
        title="The CDAL paper, reproduced" if tables.plan.uci else "The CDAL paper's experiments on your data",
        key=key,
        averages=averages,
        tables=texts,
        pictures={name: b64encode(png).decode() for name, png in pictures.items()},
    )
    documents = {"summary.md": f"{key}\n\n{document(averages, '.md')}", "index.html": page}
    documents["tables.tex"] = f"% {key}\n{document([*averages, *texts.values()], '.tex')}"
    files = {f"{name}.png": png for name, png in pictures.items()}
    for name, content in (files | {name: text.encode() for name, text in documents.items()}).items():
        with replacing(folder / name, force=force) as draft:
            draft.write_bytes(content)
    return averages
