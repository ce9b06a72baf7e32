"""Each sensor's gain, across the batches."""

import math

from driftnose.messages import count, listing
from driftnose.project import Project
from driftnose.report.svg import WIDTH, Axis, Plot
from driftnose.report.text import abbreviations

SHOWN = 32
POINTS = 120  # a longer history is thinned to about so many batches
HEIGHT, GAP = 92, 10


def plot_drift(project: Project, batch: str | None = None) -> Plot:
    """A panel for each sensor: the change of its gain since the reference in each batch, with faults called out.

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
    stages, chosen = project.life(), str(project.status(batch).batch)
    names = [stage.batch for stage in stages]
    now = stages[names.index(chosen)].drift
    steps = sorted({*range(len(names) - 1, -1, -math.ceil(len(names) / POINTS)), names.index(chosen)})
    changes = {step + 1: {sensor.name: sensor for sensor in stages[step].drift.sensors} for step in steps}
    positions = {feature: position for position, feature in enumerate(now.feature_names)}
    shown = [sensor.name for sensor in sorted(now.sensors[:SHOWN], key=lambda sensor: positions[sensor.features[0]])]
    courses = {name: {step: sensors[name] for step, sensors in changes.items()} for name in shown}
    largest = max(abs(state.shift) * (not state.fault) for course in courses.values() for state in course.values())
    columns = 4 if max(map(len, shown)) <= 14 else 3
    reach, width = next((r for r in (0.1, 0.25, 0.5) if largest <= r), 1), (WIDTH + GAP) / columns - GAP
    failing = [f"{sensor.name} ({sensor.fault})" for sensor in now.sensors if sensor.fault]
    return Plot.drawn(
        "sensors.svg",
        f"Failing, of {count(len(now.sensors), 'sensor')}: {listing(failing, 10)}."
        if failing
        else f"Change of {count(len(now.sensors), 'sensor')} from the reference, over {count(len(names), 'batch')}.",
        width=WIDTH,
        height=math.ceil(len(courses) / columns) * (HEIGHT + GAP) + 40,
        frame={"columns": columns, "width": width, "height": HEIGHT, "gap": GAP},
        x=Axis(0, len(names), 12, width - 12),
        y=Axis(-reach, reach, HEIGHT - 8, 30),
        courses=courses,
        titles=abbreviations(shown, 14 if columns == 4 else 24),
        names=["reference", *names],
        chosen=names.index(chosen) + 1,
        hidden=len(now.sensors) - len(courses),
    )
