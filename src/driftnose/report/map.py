"""The map: the reference beside a batch, on the same axes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from driftnose.arrays import Bools, Floats, Ints
from driftnose.errors import InputError
from driftnose.project import Project
from driftnose.recalibration import Recalibration
from driftnose.report.palette import Palette, make_palette, project_palette
from driftnose.report.projection import project_rows
from driftnose.report.svg import WIDTH, Axis, Plot
from driftnose.report.text import abbreviations

EXAMINED = 10_000  # of a larger batch, only a random sample of this size is classified
DRAWN = 1200  # rows a panel
MARKED = 150  # labelled rows, and as many unfamiliar ones
LISTED = 42  # classes in the legend
TOP, SIDE, GAP, MARGIN = 28, 360, 16, 16


@dataclass(frozen=True, eq=False)
class MapRows:
    """The rows that one panel draws, out of ``total``."""

    title: str
    total: int
    X: Floats
    labels: NDArray[Any]
    labelled: Bools
    unfamiliar: Bools


def plot_map(project: Project, batch: str | None = None, *, palette: Palette | None = None) -> Plot:
    """The reference and a batch (by default the newest) by class, with labelled and unfamiliar rows marked.

    An arrow leads from each class's centre in the reference to its centre in the batch. The axes are those that
    best separate the classes. Of many rows a sample is drawn, in which rare classes stay.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> project = example_project(getfixture("tmp_path"))
    >>> plot_map(project).description
    'Map of the reference (360 rows) and batch march (300 rows), by class.'
    """
    rows, reference, settings = project.rows(batch), project.reference(), project.settings
    if not settings.label:
        raise InputError("The map shows classes, and this project has only amounts.")
    run, title = project.recalibration(batch), f"Batch {project.status(batch).batch}"
    old = _reference_rows(reference.X, reference.labels.to_numpy())
    new = _batch_rows(title, rows.X, run, project.ledger(batch).labels, rows.leads)
    sensors = np.isin(settings.features, settings.ambient, invert=True)
    return _draw(
        replace(old, X=old.X[:, sensors]), replace(new, X=new.X[:, sensors]), palette or project_palette(project)
    )


def plot_recalibration(run: Recalibration, X_reference: Any, y_reference: Any, X_batch: Any) -> Plot:
    """The map of ``plot_map`` without a project, for a ``Recalibration`` and the data that it was made from.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> old, new = Simulator().measure(200), Simulator().measure(100, age=6)
    >>> plot_recalibration(Recalibration(old.X, old.y, new.X), old.X, old.y, new.X).description
    'Map of the reference (200 rows) and batch (100 rows), by class.'
    """
    columns, y = run.predictor.columns, np.asarray(y_reference)
    old, (new, readable) = columns.batch(X_reference), columns.readable_batch(X_batch)
    if y.shape != (len(old),) or max(run.answers, default=0) >= len(readable):
        raise InputError("Give the reference, its labels and the batch that the recalibration was made from.")
    places = readable.cumsum() - 1
    answers = {int(places[row]): label for row, label in run.answers.items()}
    palette = make_palette(map(str, np.unique(y)), map(str, run.classes_))
    return _draw(_reference_rows(old, y), _batch_rows("Batch", new, run, answers, np.arange(len(new))), palette)


def _reference_rows(X: Floats, y: NDArray[Any]) -> MapRows:
    order = np.random.default_rng(0).permutation(len(X))
    rows = order[_fair_sample(y[order].astype(str))]
    return MapRows("Reference", len(X), X[rows], y[rows].astype(str), *np.zeros((2, len(rows)), bool))


def _batch_rows(title: str, X: Floats, run: Recalibration, answers: Mapping[int, Any], leads: Ints) -> MapRows:
    """An answer covers all the rows that have the same first row in ``leads``, and that one is marked."""
    rng = np.random.default_rng(0)
    told = rng.permutation(np.fromiter(answers, int))[:MARKED]
    others = rng.choice(len(X), min(len(X), EXAMINED), replace=False)
    rows = np.r_[told, others[~np.isin(others, told)]]
    guesses = zip(leads[rows].tolist(), run.predict(X[rows]), strict=True)
    labels = np.array([str(answers.get(row, guess)) for row, guess in guesses])
    labelled = np.arange(len(rows)) < len(told)
    unfamiliar = run.unfamiliar(X[rows]) & [row not in answers for row in leads[rows].tolist()]
    kept = np.unique(np.r_[np.flatnonzero(labelled), np.flatnonzero(unfamiliar)[:MARKED], _fair_sample(labels)])
    return MapRows(title, len(X), X[rows[kept]], labels[kept], labelled[kept], unfamiliar[kept])


def _fair_sample(labels: NDArray[Any]) -> Ints:
    """Of shuffled rows the first ``DRAWN``, and the first few of each class however rare it is."""
    classes, codes = np.unique(labels, return_inverse=True)
    firsts = [np.flatnonzero(codes == code)[: max(DRAWN // 10 // len(classes), 1)] for code in range(len(classes))]
    return np.unique(np.concatenate([np.arange(min(len(labels), DRAWN)), *firsts]))


def _draw(old: MapRows, new: MapRows, palette: Palette) -> Plot:
    palette = make_palette(palette, old.labels.tolist(), new.labels.tolist())
    classes, width = np.unique(np.r_[old.labels, new.labels], return_inverse=True)[1], (WIDTH - GAP) // 2
    places = project_rows(np.vstack([old.X, new.X]), classes, np.arange(len(classes)) >= len(old.X))
    usual = places[~np.r_[old.unfamiliar, new.unfamiliar]]
    reach = np.ptp(usual, axis=0) / 4  # unfamiliar rows beyond this are drawn at the edge, or they would take all room
    low = np.maximum(places.min(axis=0), usual.min(axis=0) - reach) - 1e-6
    high = np.minimum(places.max(axis=0), usual.max(axis=0) + reach) + 1e-6
    x, y = Axis(low[0], high[0], MARGIN, width - MARGIN), Axis(low[1], high[1], SIDE - MARGIN, MARGIN)
    before, after = np.split(np.array([(x(a), y(b)) for a, b in places.tolist()]), [len(old.X)])
    shared = sorted({*old.labels} & {*new.labels})[:LISTED]
    moves = [(np.median(before[old.labels == c], axis=0), np.median(after[new.labels == c], axis=0)) for c in shared]
    present = {*old.labels, *new.labels}
    legend, bottom = _legend([label for label in palette if label in present])
    return Plot.drawn(
        "map.svg",
        f"Map of the reference ({old.total:,} rows) and b{new.title[1:]} ({new.total:,} rows), by class.",
        width=WIDTH,
        height=bottom + 36,
        frame={"top": TOP, "width": width, "height": SIDE, "step": width + GAP},
        panels=[_panel(old, before, palette), _panel(new, after, palette)],
        reference_outline=_markers(before, "h0"),
        arrows=[_arrow(start, end) for start, end in moves if np.hypot(*(end - start)) > 14],
        legend=legend,
        unlisted=len(present) - len(legend),
        palette=palette,
    )


def _panel(points: MapRows, places: Floats, palette: Palette) -> dict[str, Any]:
    classes, sizes = np.unique(points.labels, return_counts=True)
    told = zip(points.labels[points.labelled], places[points.labelled].tolist(), strict=True)
    return {
        "points": points,
        # The largest class goes underneath.
        "classes": {c: _markers(places[points.labels == c], palette[c].shape) for c in classes[np.argsort(-sizes)]},
        "labelled": list(told),
        "unfamiliar": _markers(places[points.unfamiliar], "m-3.5-3.5l7 7m0-7l-7 7"),
    }


def _markers(places: Floats, shape: str) -> str:
    return "".join(f"M{x:g} {y:g}{shape}" for x, y in places.tolist())


def _arrow(start: Floats, end: Floats) -> str:
    along = (end - start) / np.hypot(*(end - start))
    barbs = [end - 8 * along + side * along[::-1] * [1, -1] for side in (4, -4)]
    return "M{:.1f} {:.1f}L{:.1f} {:.1f}M{:.1f} {:.1f}L{:.1f} {:.1f}L{:.1f} {:.1f}".format(
        *start, *end, *barbs[0], *end, *barbs[1]
    )


def _legend(labels: list[str]) -> tuple[list[dict[str, Any]], int]:
    """Entries in columns as wide as the longest name needs, and where they end."""
    short = abbreviations(labels[:LISTED], 52)
    names = {label: short[label] for label in labels[:LISTED]}
    step = 34 + 7.5 * max(map(cell_len, names.values()))
    columns, top = int(WIDTH // step), TOP + SIDE + 22
    entries = [
        {"label": label, "name": name, "x": i % columns * step, "y": top + i // columns * 22}
        for i, (label, name) in enumerate(names.items())
    ]
    return entries, top + (len(names) - 1) // columns * 22
