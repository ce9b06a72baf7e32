"""How good the model is expected to be: as answers came in, and over the batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from driftnose.errors import InputError, Remedy
from driftnose.messages import count, percent
from driftnose.project import Point, Project, Stage, Status, accuracy_text, amount_text
from driftnose.report.svg import WIDTH, Axis, Plot
from driftnose.report.text import abbreviations


@dataclass(frozen=True)
class Figure:
    """An expected accuracy in percent with its range, or an expected error, and the ``text`` that shows it."""

    value: float
    low: float
    high: float
    text: str


@dataclass(frozen=True)
class Course:
    """The ``figures`` of one quantity, and its target."""

    name: str
    figures: list[Figure]
    target: Figure | None
    is_accuracy: bool

    @classmethod
    def of(cls, points: Sequence[Point | Stage], status: Status, analyte: str | None) -> Course:
        """Accuracy, or an analyte's error. Without classes, the first analyte is meant."""
        if analyte is None and status.expected_accuracy is not None:
            figures = [_accuracy(point.expected_accuracy or 0, point.accuracy_interval) for point in points]
            return cls("Expected accuracy", figures, _accuracy(status.target_accuracy, None), True)
        analytes = tuple(amount.analyte for amount in status.amounts)
        if analyte not in (None, *analytes):
            raise InputError(f"The project has no amount {analyte!r}.", Remedy("analyte", "Name one it has", analytes))
        amount = status.amounts[analytes.index(analyte or analytes[0])]
        figures = [_error(point.expected_errors[amount.analyte], amount.unit) for point in points]
        target = None if amount.target_error is None else _error(amount.target_error, amount.unit)
        return cls(f"Expected error of {amount.analyte}", figures, target, False)

    def plot(self, description: str, places: Sequence[int], width: int, height: int, **context: Any) -> Plot:
        """Draw each figure at its place on the axis ``x``."""
        shown = [*self.figures, *filter(None, [self.target])]
        if self.is_accuracy:
            low, high = min(math.floor(min(figure.low for figure in shown) / 10) * 10, 90), 100.0
        else:
            low, high = 0, 1.1 * max(figure.high for figure in shown) or 1
        y = Axis(low, high, height - 42, 24)
        marks = {tick: percent(tick / 100) if self.is_accuracy else amount_text(tick) for tick in y.ticks(5, 0)}
        context |= {"course": self, "points": list(zip(places, self.figures, strict=True)), "y": y, "y_marks": marks}
        return Plot.drawn("course.svg", description, width=width, height=height, **context)


def plot_accuracy(
    project: Project, batch: str | None = None, *, analyte: str | None = None, width: int = WIDTH, height: int = 240
) -> Plot:
    """How a batch's expected accuracy and its range moved as its present answers came in. Sizes are in pixels.

    With an ``analyte``, or without classes, it is the expected error of an amount.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> project = example_project(getfixture("tmp_path"))
    >>> plot_accuracy(project).description  # doctest: +ELLIPSIS
    'Expected accuracy is ...% with 0 answers. The target is ...%.'
    """
    points = project.learning(batch)
    course, spent = Course.of(points, project.status(batch), analyte), [point.answers for point in points]
    target = f" The target is {course.target.text}." if course.target else ""
    x = Axis(0, max(spent[-1], 10), 50, width - 24)
    return course.plot(
        f"{course.name} is {course.figures[-1].text} with {count(spent[-1], 'answer')}.{target}",
        spent,
        width,
        height,
        x=x,
        x_marks={tick: f"{tick:,.0f}" for tick in x.ticks(max(width // 70, 2))},
        x_name="Answers",
        names=[count(n, "answer") for n in spent],
        joined=True,
    )


def plot_life(project: Project, *, analyte: str | None = None) -> Plot:
    """Each batch's expected accuracy with its range, after the answers that it got.

    With an ``analyte``, or without classes, it is the expected error of an amount.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> plot_life(example_project(getfixture("tmp_path"))).description  # doctest: +ELLIPSIS
    'Expected accuracy over 1 batch. In the newest it is ...%.'
    """
    project.ledger()  # refuses a project without a batch
    stages = project.life()
    course, places = Course.of(stages, project.status(), analyte), range(len(stages))
    marked = places[:: -math.ceil(len(stages) / 8)]
    names = abbreviations((stages[place].batch for place in marked), 100 // len(marked))
    return course.plot(
        f"{course.name} over {count(len(stages), 'batch')}. In the newest it is {course.figures[-1].text}.",
        places,
        WIDTH,
        260,
        x=Axis(-0.5, len(stages) - 0.5, 50, WIDTH - 40),
        x_marks={place: names[stages[place].batch] for place in marked},
        x_name="Batches, in the order they were added",
        names=[f"{stage.batch}, with {count(stage.answers, 'answer')}" for stage in stages],
        joined=len(stages) > 40,
    )


def _accuracy(expected: float, interval: tuple[float, float] | None) -> Figure:
    low, high = interval or (expected, expected)
    return Figure(100 * expected, 100 * low, 100 * high, accuracy_text(expected, interval))


def _error(error: float, unit: str) -> Figure:
    return Figure(error, error, error, amount_text(error, unit))
