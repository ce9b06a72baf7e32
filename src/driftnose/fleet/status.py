"""Where every device stands, as one table."""

from dataclasses import dataclass, field, replace

import polars as pl

from driftnose.fleet.budget import levelled
from driftnose.fleet.results import FleetResult
from driftnose.messages import count, percent
from driftnose.project import Analysis, Status, Step
from driftnose.project.analysis.batch import ROUND

_COPIED = {
    "batch": pl.String,
    "rows": pl.Int64,
    "drifted": pl.Boolean,
    "expected_accuracy": pl.Float64,
    "answers": pl.Int64,
    "open_questions": pl.Int64,
    "enough": pl.Boolean,
    "stop_reason": pl.String,
}


def appraise(analysis: Analysis) -> tuple[Status, float | None]:
    """A device's status and, if it needs labels, what each of the next would gain."""
    status = analysis.status()
    if status.batch is None or status.enough:
        return status, None
    return status, levelled(analysis.run.gains(ROUND).tolist())[0]


@dataclass(frozen=True)
class FleetStatus(FleetResult[Status]):
    """Each device's status.

    Attributes
    ----------
    gains : dict
        The devices that need labels, the neediest first, and the rise in accuracy expected of their next label.
    """

    gains: dict[str, float] = field(default_factory=dict)

    @property
    def table(self) -> pl.DataFrame:
        """A row a device: those that need labels in order of ``priority``, then the others, then any with an error."""
        ranks = {device: rank for rank, device in enumerate(self.gains, 1)}
        rows = [
            {"device": device, "priority": ranks.get(device), "gain": self.gains.get(device)}
            | {column: getattr(status, column) for column in _COPIED if status.batch is not None}
            for device, status in self.devices.items()
        ]
        rows += [{"device": device, "error": cause} for device, cause in self.failures.items()]
        schema = {"device": pl.String, **_COPIED, "priority": pl.Int64, "gain": pl.Float64, "error": pl.String}
        return pl.DataFrame(rows, schema).sort("priority", nulls_last=True, maintain_order=True)

    @property
    def verdict(self) -> str:
        scores = {name: s.expected_accuracy for name, s in self.devices.items() if s.expected_accuracy is not None}
        if not scores:
            return "There is no batch to judge."
        drifted, worst = sum(status.drifted for status in self.devices.values()), min(scores, key=scores.__getitem__)
        return (
            f"Drifted: {drifted:,} of {count(len(scores), 'device')}. In need of labels: {len(self.gains):,}. "
            f"Expected accuracy is {percent(sum(scores.values()) / len(scores))} on average, "
            f"and lowest on {worst}, at {percent(scores[worst])}."
        )

    @property
    def next_step(self) -> Step:
        if waiting := sum(self.devices[device].open_questions for device in self.gains):
            return Step(f"Answer the {count(waiting, 'open question')}.", "tell")
        if self.gains:
            return Step("Ask which samples to label.", "ask")
        if any(status.batch for status in self.devices.values()):
            return Step("No more labels are needed. Export the models.")
        return Step("Add a table of new measurements, with a device column.", "add")

    def _notes(self, result: Status) -> list[str]:
        """Where each device drifted would drown out the failing sensors and the doubtful answers."""
        drift = result.drift and replace(
            result.drift, verdict="no drift", sensors=tuple(replace(s, drifted=False) for s in result.drift.sensors)
        )
        return replace(result, drift=drift, open_questions=0).findings
