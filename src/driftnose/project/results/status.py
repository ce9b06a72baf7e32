"""Where a batch stands: has it drifted, and are the labels enough?"""

from dataclasses import dataclass, field

from driftnose.drift import DriftCheck
from driftnose.messages import count, listing, percent
from driftnose.project.results.audits import AuditScore
from driftnose.project.results.intake import heavy_loss
from driftnose.project.results.messages import (
    Result,
    Step,
    accuracy_text,
    amount_text,
    batch_name,
    is_wide,
    of_analyte,
    older_questions,
    unconfirmed_warning,
)
from driftnose.recalibration import Shortfall, StopReason

MANY_UNFAMILIAR = 0.05  # a few rows in a hundred are flagged by chance

DRIFT_VERDICTS = {
    "drift": "has drifted from the reference",
    "no drift": "shows no drift from the reference",
    "ambient": "was measured in other conditions than the reference, and shows no drift beyond that",
    "too few samples": "has too few samples to tell whether it has drifted",
}
SHORTFALLS: dict[str | None, str] = {
    Shortfall.MORE_SAMPLES: "To reach the target, measure more samples and label them.",
    Shortfall.ANOTHER_SENSOR: "To reach the target, add another sensor: these do not tell the samples apart.",
}


@dataclass(frozen=True)
class DoubtfulAnswer:
    """An answer that the others contradict, and the label that they suggest."""

    id: str
    label: str
    suggested: str


@dataclass(frozen=True)
class AmountStatus:
    """An analyte's expected mean absolute error on a sample without an answer, and its target, both in ``unit``."""

    analyte: str
    unit: str
    expected_error: float
    target_error: float | None

    @property
    def text(self) -> str:
        """Such as "the expected error of CO is 1.2 ppm, which meets the target of 2 ppm"."""
        error = (
            f"the expected error{of_analyte(self.analyte, self.unit)} is {amount_text(self.expected_error, self.unit)}"
        )
        if self.target_error is None:
            return error
        relation = "which meets" if self.expected_error <= self.target_error else "above"
        return f"{error}, {relation} the target of {amount_text(self.target_error, self.unit)}"


@dataclass(frozen=True)
class Status(Result):
    """Where a batch stands.

    Attributes
    ----------
    batch : str or None
        None while the project has no batch. ``drift`` and ``expected_accuracy`` are then None too.
    classes : tuple of str
        Every class that the project knows.
    answers : int
        The samples that the model has learnt from. Those of an audit are counted in ``audit``.
    drifted : bool
        Whether the batch differs from the reference by more than chance. ``drift`` says how, or that it cannot tell.
    expected_accuracy : float or None
        From 0 to 1, for a sample without an answer. ``accuracy_interval`` holds the truth nine times in ten.
    stop_reason : str or None
        Why the labels are ``enough``: "target reached", "no gain left" or "no rows left".
    unconfirmed : tuple of str
        The classes that no answer has named since the last drift.
    model : str
        The id of the batch's model.
    shortfall : str or None
        What would reach the target where labels cannot: "more samples" or "another sensor".
    auditing, overruled : bool
        Whether an audit has been drawn and not closed, and whether it has withdrawn the model's own verdict.
    unfamiliar : float
        The share of the rows without an answer that are like nothing seen before.
    older : dict
        The number of open questions in each other batch that has any.
    unreadable : int
        The rows of the batch's files that were left out.
    failed_audit : str or None
        An earlier batch whose audit overruled the model that this one starts from, and has not been closed.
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
    drift: DriftCheck | None = None
    unconfirmed: tuple[str, ...] = ()
    model: str = ""
    samples: int = 0
    accuracy_interval: tuple[float, float] | None = None
    shortfall: str | None = None
    amounts: tuple[AmountStatus, ...] = ()
    auditing: bool = False
    overruled: bool = False
    closed_audits: tuple[AuditScore, ...] = ()
    unfamiliar: float = 0.0
    older: dict[str, int] = field(default_factory=dict)
    unreadable: int = 0
    failed_audit: str | None = None

    @property
    def accuracy_text(self) -> str:
        """The expected accuracy as people are shown it. An audit that overrules it gives its own range."""
        if self.overruled and self.audit and self.audit.total:
            return self.audit.range_text
        if self.failed_audit and self.expected_accuracy is not None:
            return "not known"
        return accuracy_text(self.expected_accuracy, self.accuracy_interval)

    @property
    def verdict(self) -> str:
        if self.batch is None or self.drift is None:
            known = f" has {count(len(self.classes), 'class')}" if self.classes else " is stored"
            return f"The reference{known}, and there is no batch yet."
        subject = f"{self._loss}The rest of it" if self._loss else batch_name(self.batch, opening=True)
        return f"{subject} {DRIFT_VERDICTS[self.drift.verdict]}. {self.standing}"

    @property
    def _loss(self) -> str:
        return heavy_loss(batch_name(self.batch or ""), self.rows, self.unreadable)

    @property
    def standing(self) -> str:
        """The verdict's part on how good the model is."""
        noun = "answer" if self.amounts else "label"
        spent = count(self.answers, noun) if self.answers else f"no {noun}s"
        if self.overruled:
            shown = (
                f": accuracy is {self.accuracy_text}" if self.audit and self.audit.total and not self.amounts else ""
            )
            return f"With {spent}, the audit overrules the model's own estimate{shown}. That is not enough."
        if self.failed_audit:
            return (
                f"With {spent}, the model's own estimate cannot be trusted: it failed the audit of "
                f"{batch_name(self.failed_audit)}."
            )
        if self.answers == self.samples and not self.amounts:
            return f"Every {'row' if self.rows == self.samples else 'sample'} has a label."
        figures = "; ".join(filter(None, [self._accuracy, *(amount.text for amount in self.amounts)]))
        endings: dict[str | None, str] = {
            StopReason.NO_GAIN_LEFT: f", {'but' if self.shortfall else 'and'} more {noun}s would not help",
            StopReason.NO_ROWS_LEFT: ", and no sample is left to label",
        }
        if self.answers and self.amounts and all(amount.target_error is None for amount in self.amounts):
            endings[None] = ". Amounts have no target, so answers are wanted for as long as they lower the error"
        elif not self.answers and any(amount.expected_error <= (amount.target_error or 0) for amount in self.amounts):
            endings[None] = ". A few answers must confirm that, since a loss in all sensors looks like less gas"
        return f"With {spent}, {figures}{endings.get(self.stop_reason, '')}."

    @property
    def _accuracy(self) -> str:
        if self.expected_accuracy is None or self.accuracy_interval is None:
            return ""
        low, high = self.accuracy_interval
        if self.expected_accuracy < self.target_accuracy:
            relation = "probably short of" if is_wide((low, high)) and high >= self.target_accuracy else "short of"
        else:
            relation = "which probably meets" if is_wide((low, high)) and low < self.target_accuracy else "which meets"
        return f"expected accuracy is {self.accuracy_text}, {relation} the target of {percent(self.target_accuracy)}"

    @property
    def findings(self) -> list[str]:
        found = [] if self.drift is None else self.drift.findings
        if self.drift is not None and self.drift.verdict == "too few samples":
            found.pop()  # the verdict says so
        found += [
            f"Doubtful answer: {doubt.id} was told as {doubt.label}, but looks like {doubt.suggested}. Please check it."
            for doubt in self.doubtful[:5]
        ]
        if len(self.doubtful) > 5:
            found.append(f"In all, {len(self.doubtful):,} answers are doubtful.")
        if self.unfamiliar >= MANY_UNFAMILIAR:
            found.append(f"Unfamiliar: {percent(self.unfamiliar)} of the rows are like nothing seen before.")
        if self.audit:
            found.append(f"Audit: {self.audit.text}")
        elif self.closed_audits:
            found.append(f"Last audit, whose answers the model has since learnt from: {self.closed_audits[-1].text}")
        if self.enough and self.unconfirmed:
            found.append(unconfirmed_warning(self.unconfirmed))
        if self.enough and self.open_questions:
            found.append(f"Still open: {count(self.open_questions, 'question')}.")
        return found + older_questions(self.older)

    @property
    def attention(self) -> list[Step]:
        """All that needs action, the worst first. The last is the workflow's own next step."""
        return [*self._concerns, self._workflow_step]

    @property
    def next_step(self) -> Step:
        return Step(" ".join(step.text for step in self.attention), self._workflow_step.command)

    @property
    def warning(self) -> bool:
        return self.overruled or bool(self._concerns)

    @property
    def _concerns(self) -> list[Step]:
        concerns, sensors = list[Step](), () if self.drift is None else self.drift.sensors
        if self._loss:
            concerns.append(Step("Mend the unreadable rows, and add their file again.", about="unreadable"))
        if self.failed_audit:
            failed = batch_name(self.failed_audit)
            concerns.append(Step(f"Close the audit of {failed}, so that its answers teach the model.", about="audit"))
        if faulty := [f"{sensor.name} ({sensor.fault})" for sensor in sensors if sensor.fault]:
            concerns.append(Step(f"Check the sensor{'s' * (len(faulty) > 1)} {listing(faulty)}.", about="sensors"))
        if self.unfamiliar >= MANY_UNFAMILIAR:
            concerns.append(
                Step("Have a few of the samples analysed that the predictions mark as unfamiliar.", about="unfamiliar")
            )
        if self.doubtful:
            concerns.append(Step(f"Check the label of {listing((d.id for d in self.doubtful), 3)}.", about="doubtful"))
        if self.enough and not self.auditing and self.closed_audits and self.closed_audits[-1].contradicts:
            concerns.append(
                Step("The last audit failed, so audit again before you rely on the estimate.", about="audit")
            )
        if self.shortfall and self.answers < self.samples:
            concerns.append(Step(SHORTFALLS[self.shortfall], about="shortfall"))
        return concerns

    @property
    def _workflow_step(self) -> Step:
        if self.batch is None:
            return Step("Add a batch of new measurements.", "add")
        questions = "open question" if self.open_questions == 1 else f"{self.open_questions:,} open questions"
        if self.overruled:
            return Step("Close the audit, so that its answers teach the model, and then label more.", "close-audit")
        if self.open_questions and self.auditing and (self.audit is None or self.audit.open):
            return Step(f"Answer the {questions}, to finish the audit.", "tell")
        if self.enough:
            done = "" if self.shortfall and self.answers < self.samples else "No more labels are needed. "
            return Step(f"{done}Get the predictions.", "predict")
        if self.open_questions:
            return Step(f"Answer the {questions}.", "tell")
        return Step("Ask which samples to label.", "ask")
