"""Expected accuracy against labels spent."""

import math

from driftnose.messages import count, percent
from driftnose.project import Project
from driftnose.report.svg import WIDTH, Axis, Plot


def plot_accuracy(project: Project, batch: str | None = None, *, width: int = WIDTH, height: int = 240) -> Plot:
    """How a batch's expected accuracy moved as its present answers came in, with the target. Sizes are in pixels.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> project = example_project(getfixture("tmp_path"))
    >>> plot_accuracy(project).description  # doctest: +ELLIPSIS
    'Expected accuracy is ...% with 0 labels. The target is 99%.'
    """
    curve, target = project.learning_curve(batch), project.settings.target_accuracy
    spent, accuracy = curve[-1]
    lowest = min(target, *(value for _, value in curve))
    return Plot.drawn(
        "accuracy.svg",
        f"Expected accuracy is {percent(accuracy)} with {count(spent, 'label')}. The target is {percent(target)}.",
        width=width,
        height=height,
        x=Axis(0, max(spent, 10), 46, width - 24),
        y=Axis(min(math.floor(lowest * 10) * 10, 90), 100, height - 42, 24),
        curve=curve,
        target=target,
    )
