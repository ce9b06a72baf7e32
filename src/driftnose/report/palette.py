"""A colour and a shape for each class, so that colour is never the only cue."""

from collections.abc import Iterable
from dataclasses import dataclass

from driftnose.project import Project

# Okabe and Ito's colours for colour-blind readers, with dark grey for their black and without their faint yellow.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#444444")
# Outlines of about equal area, as paths from the marker's centre.
SHAPES = (
    "m-3 0a3 3 0 106 0a3 3 0 10-6 0",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m0-4l3.8 6.6h-7.6z",
    "m0-3.9l3.9 3.9-3.9 3.9-3.9-3.9z",
    "m0 4l-3.8-6.6h7.6z",
    "m-1.2-3.7h2.4v2.5h2.5v2.4h-2.5v2.5h-2.4v-2.5h-2.5v-2.4h2.5z",
)


@dataclass(frozen=True)
class Marker:
    """How a class is drawn."""

    colour: str
    shape: str


Palette = dict[str, Marker]


def make_palette(*groups: Iterable[str]) -> Palette:
    """Markers in the order in which the classes first appear. The first 42 all differ.

    Examples
    --------
    >>> before, after = make_palette(["b", "c"]), make_palette(["b", "c"], ["a", "b", "c"])
    >>> list(after), after["b"] == before["b"]
    (['b', 'c', 'a'], True)
    """
    labels = dict.fromkeys(label for group in groups for label in group)
    return {label: Marker(COLOURS[i % len(COLOURS)], SHAPES[i % len(SHAPES)]) for i, label in enumerate(labels)}


def project_palette(project: Project) -> Palette:
    """By the order in which the project came to know its classes, so that a marker never changes its meaning."""
    return make_palette(project.class_order)
