"""The tables that the report and the page show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from driftnose.project import Action, Event, Predictions, Project

LEAST_CERTAIN = 10
LONGEST_RUN = 200  # more labels than this, all from one hashed file of measurements, make one line of the record


@dataclass(frozen=True)
class ClassCount:
    """A class's rows in the reference, its rows in the batch, and how many of those were labelled."""

    label: str
    reference: int
    rows: int
    labelled: int


@dataclass(frozen=True)
class BatchSummary:
    """A batch's predictions in brief. ``least_certain`` holds rows of their table."""

    predictions: Predictions
    classes: list[ClassCount]
    least_certain: list[dict[str, Any]]

    @classmethod
    def of(cls, project: Project, batch: str | None) -> BatchSummary:
        """Classify every row of the batch."""
        predictions = project.predict(batch=batch)
        old, told = Counter(project.reference().labels), Counter(project.ledger(batch).labels.values())
        classes = [ClassCount(c, old[c], predictions.counts.get(c, 0), told[c]) for c in project.classes]
        order = ["confidence", "id"]
        unsure = predictions.table.filter(source="model").bottom_k(LEAST_CERTAIN, by=order).sort(order)
        return cls(predictions, sorted(classes, key=lambda line: -line.rows), unsure.to_dicts())


@dataclass(frozen=True)
class Entry:
    """A line of the record: an event, the label that its row had ``before``, and how many ``rows`` it stands for."""

    event: Event
    before: str | None = None
    rows: int = 1


def record(project: Project) -> list[Entry]:
    """Every event of every batch but the questions, the oldest first."""
    return list(_entries(project.history(), {(input.batch, input.source, input.time) for input in project.inputs()}))


def _entries(events: list[Event], inputs: set[tuple[str, str, str]]) -> Iterator[Entry]:
    labels: dict[tuple[str, str | None], str | None] = {}
    for (action, origin), group in groupby(events, lambda e: (e.action, (e.batch, e.source, e.time))):
        run = list(group)
        if action == Action.ASKED:
            continue
        if action == Action.REMOVED:  # its name may be used again
            labels = {key: label for key, label in labels.items() if key[0] != origin[0]}
        if action == Action.ANSWERED and origin in inputs and len(run) > LONGEST_RUN:
            yield Entry(run[0], rows=len(run))
        else:
            yield from (Entry(event, labels.get((event.batch, event.id))) for event in run)
        labels.update({(event.batch, event.id): event.label for event in run if event.id is not None})
