"""Where a batch stands: has it drifted, and are the labels enough?"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from driftnose.arrays import Floats
from driftnose.drift import check_drift
from driftnose.messages import count, listing, percent
from driftnose.project.results.messages import Result, Step, batch_name, unconfirmed_warning
from driftnose.recalibration import StopReason


@dataclass(frozen=True)
class Drift:
    """A ``DriftCheck`` with features by name. ``shifts`` holds every feature, in the project's order."""

    drifted: bool
    distance: float
    features: tuple[str, ...]
    stuck: tuple[str, ...]
    saturated: tuple[str, ...]
    shifts: dict[str, float]

    @classmethod
    def between(cls, old: Floats, new: Floats, names: Sequence[str]) -> Drift:
        """Compare two sets of readings whose columns are ``names``."""
        check = check_drift(old, new)

        def named(columns: Sequence[Any]) -> tuple[str, ...]:
            return tuple(names[column] for column in columns)

        shifts = {name: round(shift, 4) for name, shift in zip(names, check.shifts.tolist(), strict=True)}
        features, stuck, saturated = named(check.features), named(check.stuck), named(check.saturated)
        return cls(bool(check.drifted), float(check.distance), features, stuck, saturated, shifts)

    def to_bytes(self) -> bytes:
        """JSON, for the cache."""
        return json.dumps(asdict(self), separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Drift:
        """The inverse of ``to_bytes``."""
        fields: dict[str, Any] = json.loads(data)
        fields.update({name: tuple(fields[name]) for name in ("features", "stuck", "saturated")})
        return cls(**fields)

    @property
    def findings(self) -> list[str]:
        """Where it drifted, and which sensors are failing."""
        found = []
        if self.drifted and self.features:
            worst = listing((f"{name} ({self.shifts[name]:+.0%})" for name in self.features[:3]), 3)
            found.append(
                f"Drift shows in {len(self.features):,} of {count(len(self.shifts), 'feature')}, most in {worst}."
            )
        if self.stuck:
            found.append(f"Stuck at one value: {listing(self.stuck)}. A sensor may have failed.")
        if self.saturated:
            found.append(f"At the end of the range in many rows: {listing(self.saturated)}. A sensor may be saturated.")
        return found


@dataclass(frozen=True)
class DoubtfulAnswer:
    """An answer that the others contradict, and the label that they suggest."""

    id: str
    label: str
    suggested: str


@dataclass(frozen=True)
class AuditScore:
    """The model's score on randomly drawn rows that it has not learnt from, with an exact 95% interval."""

    correct: int
    total: int
    low: float
    high: float


@dataclass(frozen=True)
class Status(Result):
    """Where a batch stands.

    Attributes
    ----------
    batch : str or None
        None while the project has no batch. ``drift`` and ``expected_accuracy`` are then None too.
    answers : int
        The labels that the model has learnt from. Those of an audit are counted in ``audit``.
    drifted : bool
        Whether the batch differs from the reference by more than chance. ``drift`` says how.
    expected_accuracy : float or None
        From 0 to 1, for the rows without an answer.
    stop_reason : str or None
        Why the labels are ``enough``: "target reached", "no gain left" or "no rows left".
    classes : tuple of str
        Every class that the project knows.
    unconfirmed : tuple of str
        The classes that no answer has named since the last drift.
    """

    batch: str | None
    classes: tuple[str, ...]
    target_accuracy: float
    rows: int = 0
    answers: int = 0
    open_questions: int = 0
    skipped: int = 0
    drifted: bool = False
    expected_accuracy: float | None = None
    enough: bool = False
    stop_reason: str | None = None
    doubtful: tuple[DoubtfulAnswer, ...] = ()
    audit: AuditScore | None = None
    drift: Drift | None = None
    unconfirmed: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        if self.batch is None or self.expected_accuracy is None:
            return f"The reference has {count(len(self.classes), 'class')}, and there is no batch yet."
        found = "has drifted" if self.drifted else "shows no drift"
        drift = f"{batch_name(self.batch, opening=True)} {found} from the reference."
        if self.answers == self.rows:
            return f"{drift} Every row has a label."
        spent = count(self.answers, "label") if self.answers else "no labels"
        accuracy = percent(self.expected_accuracy)
        target = f"the target of {percent(self.target_accuracy)}"
        endings: dict[str | None, str] = {
            None: f"short of {target}",
            StopReason.TARGET_REACHED: f"which meets {target}",
            StopReason.NO_GAIN_LEFT: f"short of {target}, but more labels would not help",
            StopReason.NO_ROWS_LEFT: "and no sample is left to label",
        }
        return f"{drift} With {spent}, expected accuracy is {accuracy}, {endings[self.stop_reason]}."

    @property
    def findings(self) -> list[str]:
        found = self.drift.findings if self.drift else []
        found += [
            f"Doubtful answer: {doubt.id} was told as {doubt.label}, but looks like {doubt.suggested}. Please check it."
            for doubt in self.doubtful[:5]
        ]
        if len(self.doubtful) > 5:
            found.append(f"In all, {len(self.doubtful):,} answers are doubtful.")
        if audit := self.audit:
            found.append(
                f"Audit: {audit.correct:,} of {count(audit.total, 'random row')} predicted correctly. With 95% "
                f"confidence, accuracy is between {percent(audit.low)} and {percent(audit.high)}."
            )
        if self.enough and self.unconfirmed:
            found.append(unconfirmed_warning(self.unconfirmed))
        if self.enough and self.open_questions:
            found.append(f"Still open: {count(self.open_questions, 'question')}.")
        return found

    @property
    def next_step(self) -> Step:
        if self.batch is None:
            return Step("Add a batch of new measurements.", "add")
        if self.enough:
            return Step("No more labels are needed. Get the predictions.", "predict")
        if self.open_questions:
            questions = "open question" if self.open_questions == 1 else f"{self.open_questions:,} open questions"
            return Step(f"Answer the {questions}.", "tell")
        return Step("Ask which samples to label.", "ask")
