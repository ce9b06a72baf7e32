"""Drift for each sensor, across the batches."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from driftnose.drift import DriftCheck
from driftnose.messages import count, listing
from driftnose.project import Project
from driftnose.readers.columns.names import FEATURE_KINDS
from driftnose.readers.columns.vocabulary import names_a_sensor
from driftnose.report.svg import WIDTH, Axis, Plot

SHOWN = 32
POINTS = 120  # a longer history is thinned to about so many batches
COLUMNS, HEIGHT, GAP = 4, 92, 10


@dataclass(frozen=True)
class Sensor:
    """A sensor in one batch. ``shift`` is the median of its features' changes, and ``fault`` is "" while it works."""

    shift: float
    drifted: bool
    fault: str

    @classmethod
    def of(cls, drift: DriftCheck, features: Sequence[str]) -> Sensor:
        """Sum up the drift of a sensor's features."""
        shifts, own = [float(drift.shifts[drift.feature_names.index(name)]) for name in features], set(features)
        fault = "stuck" if own & {*drift.stuck} else "saturated" if own & {*drift.saturated} else ""
        return cls(median(shifts), bool(own & {*drift.features}), fault)


def group_sensors(features: Sequence[str]) -> dict[str, list[str]]:
    """The features of each sensor, as far as their names tell. Any other feature stands for itself.

    Examples
    --------
    >>> group_sensors(["NO2_change", "NO2_rise_0.1", "s1_t5", "s1_t10", "peak_area", "peak_time"])
    {'NO2': ['NO2_change', 'NO2_rise_0.1'], 's1': ['s1_t5', 's1_t10'], 'peak_area': ['peak_area'], \
'peak_time': ['peak_time']}
    """
    groups: dict[str, list[str]] = {}
    for name in features:
        stems = [name.removesuffix(f"_{kind}") for kind in FEATURE_KINDS if name.endswith(f"_{kind}")]
        prefix = re.split(r"[_ .]", name)[0]
        numbered = prefix[-1:].isdigit() and names_a_sensor(prefix)
        groups.setdefault(stems[0] if stems else prefix if numbered else name, []).append(name)
    return groups


def plot_drift(project: Project, batch: str | None = None) -> Plot:
    """A panel for each sensor: its change from the reference in each batch, with failing sensors called out.

    The figures are those of ``batch``, by default the newest. Of more than 32 sensors, the failing and the most
    changed are shown.

    Examples
    --------
    >>> from driftnose.report.example import example_project
    >>> project = example_project(getfixture("tmp_path"))
    >>> plot_drift(project).description
    'Change of 16 sensors from the reference, over 1 batch.'
    """
    project.ledger(batch)  # refuses a project without a batch
    history, chosen = project.drift_history(), str(project.status(batch).batch)
    groups, names = group_sensors(project.settings.features), list(history)
    now = {sensor: Sensor.of(history[chosen], features) for sensor, features in groups.items()}
    worst = set(sorted(now, key=lambda sensor: (not now[sensor].fault, -abs(now[sensor].shift)))[:SHOWN])
    steps = sorted({*range(len(names) - 1, -1, -math.ceil(len(names) / POINTS)), names.index(chosen)})
    courses = {
        sensor: {step + 1: Sensor.of(history[names[step]], features) for step in steps}
        for sensor, features in groups.items()
        if sensor in worst
    }
    largest = max(abs(state.shift) * (not state.fault) for course in courses.values() for state in course.values())
    reach, width = next((r for r in (0.1, 0.25, 0.5) if largest <= r), 1), (WIDTH + GAP) / COLUMNS - GAP
    failing = [f"{sensor} ({state.fault})" for sensor, state in now.items() if state.fault]
    return Plot.drawn(
        "sensors.svg",
        f"Failing, of {count(len(groups), 'sensor')}: {listing(failing, 10)}."
        if failing
        else f"Change of {count(len(groups), 'sensor')} from the reference, over {count(len(names), 'batch')}.",
        width=WIDTH,
        height=math.ceil(len(courses) / COLUMNS) * (HEIGHT + GAP) + 40,
        frame={"columns": COLUMNS, "width": width, "height": HEIGHT, "gap": GAP},
        x=Axis(0, len(names), 12, width - 12),
        y=Axis(-reach, reach, HEIGHT - 8, 30),
        courses=courses,
        names=["reference", *names],
        chosen=names.index(chosen) + 1,
        hidden=len(groups) - len(courses),
    )
