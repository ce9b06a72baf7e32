"""Estimated against measured amounts, before and after recalibration."""

import math

import numpy as np
import polars as pl

from driftnose.errors import InputError, Remedy
from driftnose.messages import count
from driftnose.project import Project, amount_text
from driftnose.report.svg import WIDTH, Axis, Plot

DRAWN = 600
SPAN = 30  # amounts whose largest is more than so many times their smallest get logarithmic axes
PANEL, LEFT, TOP, SIDE = WIDTH // 2, 66, 30, 330
STAGES = {"before": "Before this batch's answers", "after": "After, each left out in turn"}


def plot_amounts(project: Project, batch: str | None = None, *, analyte: str | None = None) -> Plot:
    """The estimates of the samples whose amount was measured, before a batch's answers and after them.

    Each estimate after them is made without that sample's own answer. By default ``analyte`` is the first.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> project = example_project(getfixture("tmp_path"), amounts=True)
    >>> _ = project.ask(6), project.tell_sheet(project.path.with_name("march-lab.csv"), only_open=True)
    >>> plot_amounts(project).description  # doctest: +ELLIPSIS
    'On 6 samples, the mean error of ppm was ... before recalibration, and is ... after.'
    """
    units = {amount.analyte: amount.unit for amount in project.status(batch).amounts}
    if (analyte := analyte or next(iter(units), "")) not in units:
        cause = f"The project has no amount {analyte!r}." if units else "The project has no amounts."
        raise InputError(cause, *[Remedy("analyte", "Name one it has", tuple(units))] * bool(units))
    fits, unit = project.amount_fits(batch).filter(analyte=analyte), units[analyte]
    if fits.is_empty():
        description = f"No amount of {analyte} has been measured in this batch yet."
        return Plot.drawn("empty.svg", description, width=WIDTH, height=64)
    errors = {stage: amount_text(np.abs((fits[stage] - fits["measured"]).to_numpy()).mean(), unit) for stage in STAGES}
    values = fits.select("measured", *STAGES).to_numpy()
    low, high = float(values.min()), float(values.max())
    if logarithmic := low > 0 and high > SPAN * low:
        low, high = math.log10(low), math.log10(high)
    margin = (high - low) / 20 or abs(high) / 2 or 1
    x, y = Axis(low - margin, high + margin, LEFT, LEFT + SIDE), Axis(low - margin, high + margin, TOP + SIDE, TOP)
    drawn = fits.gather_every(math.ceil(len(fits) / DRAWN))
    places = drawn.with_columns(pl.col("measured", *STAGES).log10()) if logarithmic else drawn
    return Plot.drawn(
        "amounts.svg",
        f"On {count(len(fits), 'sample')}, the mean error of {analyte} was {errors['before']} before recalibration, "
        f"and is {errors['after']} after.",
        width=WIDTH,
        height=TOP + SIDE + 48,
        step=PANEL,
        x=x,
        y=y,
        marks={tick: amount_text(10.0**tick if logarithmic else tick) for tick in x.ticks(6, int(logarithmic))},
        stages=STAGES,
        errors=errors,
        samples=list(zip(drawn.to_dicts(), places.to_dicts(), strict=True)),
        unit=unit,
    )
