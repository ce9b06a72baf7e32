"""Where every device stands, as one table."""

from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import polars as pl

from driftnose.fleet.budget import levelled
from driftnose.fleet.results import FleetResult
from driftnose.messages import count
from driftnose.project import Analysis, Status, Step, accuracy_text, amount_text
from driftnose.project.analysis.batch import ROUND

_SCHEMA: dict[str, type] = {
    "device": str,
    "batch": str,
    "rows": int,
    "drifted": bool,
    "expected_accuracy": float,
    "answers": int,
    "open_questions": int,
    "enough": bool,
    "stop_reason": str,
    "priority": int,
    "gain": float,
    "error": str,
    "samples": int,
    "drift": str,
    "accuracy_low": float,
    "accuracy_high": float,
    "shortfall": str,
    "audit_correct": int,
    "audit_total": int,
    "overruled": bool,
    "model": str,
}


def appraise(analysis: Analysis) -> tuple[Status, float | None]:
    """A device's status and, if it needs labels, what each of the next would gain."""
    status = analysis.status()
    if status.batch is None or status.enough:
        return status, None
    return status, max(levelled(analysis.run.gains(ROUND).tolist()), default=0.0)


@dataclass(frozen=True)
class FleetStatus(FleetResult[Status]):
    """Each device's status.

    Attributes
    ----------
    gains : dict
        The devices that need labels, the neediest first, and what their next label is expected to gain.
    """

    gains: dict[str, float] = field(default_factory=dict)

    @property
    def table(self) -> pl.DataFrame:
        """A row a device: those that need labels in order of ``priority``, then the others, then any with an error."""
        ranks = {device: rank for rank, device in enumerate(self.gains, 1)}
        rows = [
            {"device": device, "priority": ranks.get(device), "gain": self.gains.get(device), **_figures(status)}
            for device, status in self.devices.items()
        ]
        rows += [{"device": device, "error": cause} for device, cause in self.failures.items()]
        errors = {name: float for row in rows for name in row if name.endswith("_expected_error")}
        return pl.DataFrame(rows, _SCHEMA | errors).sort("priority", nulls_last=True, maintain_order=True)

    @property
    def verdict(self) -> str:
        if not (judged := {name: status for name, status in self.devices.items() if status.drift}):
            return "There is no batch to judge."
        verdicts = [status.drift.verdict for status in judged.values() if status.drift]
        parts = [f"Drifted: {verdicts.count('drift'):,} of {count(len(judged), 'device')}."]
        parts += [f"Too few samples to tell: {n:,}." for n in [verdicts.count("too few samples")] if n]
        parts += [f"In need of labels: {len(self.gains):,}."]
        if scores := {
            name: (status.expected_accuracy, *status.accuracy_interval)
            for name, status in judged.items()
            if status.expected_accuracy is not None and status.accuracy_interval
        }:
            (mean, low, high), worst = (
                map(fmean, zip(*scores.values(), strict=True)),
                min(scores, key=scores.__getitem__),
            )
            average, lowest = accuracy_text(mean, (low, high)), judged[worst].accuracy_text
            parts.append(f"Expected accuracy is {average} on average, and lowest on {worst}, at {lowest}.")
        amounts = sorted((a.expected_error, name, a.analyte, a.unit) for name, s in judged.items() for a in s.amounts)
        largest = {analyte: f"{name}, at {amount_text(error, unit)}" for error, name, analyte, unit in amounts}
        return " ".join(parts + [f"The expected error of {a} is largest on {where}." for a, where in largest.items()])

    @property
    def next_step(self) -> Step:
        steps = {step.command: step for step in (status.attention[-1] for status in self.devices.values())}
        if waiting := sum(s.open_questions for s in self.devices.values() if s.next_step.command == "tell"):
            return Step(f"Answer the {count(waiting, 'open question')}.", "tell")
        if step := steps.get("close-audit") or steps.get("ask"):
            return step
        if "predict" in steps:
            short = any(status.shortfall and status.answers < status.samples for status in self.devices.values())
            return Step(f"{'More labels would not help' if short else 'No more labels are needed'}. Export the models.")
        return Step("Add a table of new measurements, with a device column.", "add")

    def _notes(self, result: Status) -> list[str]:
        """Where each device drifted would drown out the failing sensors and the doubtful answers."""
        concerns = [step.text for step in result.attention if step.about in ("sensors", "audit", "shortfall")]
        ambient = [f"Measured at {change}." for change in (result.drift.ambient if result.drift else ())]
        findings = replace(result, drift=None, open_questions=0).findings
        return [result.standing] * result.overruled + concerns + findings + ambient


def _figures(status: Status) -> dict[str, Any]:
    if status.drift is None:
        return {}
    (low, high), audit = status.accuracy_interval or (None, None), status.audit
    return (
        {name: value for name, value in vars(status).items() if name in _SCHEMA}
        | {"drift": status.drift.verdict, "accuracy_low": low, "accuracy_high": high}
        | ({"audit_correct": audit.correct, "audit_total": audit.total} if audit else {})
        | {f"{amount.analyte}_expected_error": amount.expected_error for amount in status.amounts}
    )
