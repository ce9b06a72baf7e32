"""What audits found."""

from dataclasses import dataclass, replace
from typing import Any, Self

from driftnose.messages import count, percent
from driftnose.project.results.messages import Result, Step, accuracy_text, amount_text, batch_name, is_wide, of_analyte


@dataclass(frozen=True)
class AuditedError:
    """An analyte's mean absolute error on random samples, and how many of their amounts lay ``within`` the interval.

    ``contradicts`` says that the error is surely above both the target and what was expected.
    """

    analyte: str
    unit: str
    total: int
    error: float
    within: int
    contradicts: bool


@dataclass(frozen=True)
class AuditScore:
    """The model's score on random samples that it has not learnt from.

    Attributes
    ----------
    correct, total : int
        Of the samples with a label.
    low, high : float
        An exact 95% interval for the accuracy.
    open : int
        The audit's questions that have no answer yet.
    contradicts : bool
        Whether it shows the model to be worse than its target or than its own estimate.
    """

    correct: int = 0
    total: int = 0
    low: float = 0.0
    high: float = 1.0
    open: int = 0
    errors: tuple[AuditedError, ...] = ()
    contradicts: bool = False

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        """A score as the history holds it."""
        return replace(cls(**fields), errors=tuple(AuditedError(**error) for error in fields["errors"]))

    @property
    def range_text(self) -> str:
        """The interval as people are shown it. Even a narrow one is a range, since its lower end is what is proved."""
        interval = self.low, self.high
        return accuracy_text(self.low, interval) if is_wide(interval) else " to ".join(map(percent, interval))

    @property
    def text(self) -> str:
        """The score, in a sentence or more."""
        found = [
            f"The mean error{of_analyte(e.analyte, e.unit)} is {amount_text(e.error, e.unit)} in "
            f"{count(e.total, 'random sample')}, and the 90% interval held in {e.within:,}."
            for e in self.errors
        ]
        accuracy = (
            f"{self.correct:,} of {count(self.total, 'random sample')} predicted correctly. With 95% confidence, "
            f"accuracy is {self.range_text}."
        )
        return " ".join([accuracy] * bool(self.total) + found)


@dataclass(frozen=True)
class AuditEnded(Result):
    """An audit was closed with its ``score``, or cancelled. Its ``answers`` now teach, and open questions are gone."""

    batch: str
    cancelled: bool
    score: AuditScore | None
    answers: int
    dropped: int

    @property
    def verdict(self) -> str:
        ended = f"{'Cancelled' if self.cancelled else 'Closed'} the audit of {batch_name(self.batch)}"
        return f"{ended}: {self.score.text}" if self.score else f"{ended}."

    @property
    def findings(self) -> list[str]:
        taught = f"The model now learns from its {count(self.answers, 'answer')}."
        return [taught] * bool(self.answers) + [f"No longer asked: {count(self.dropped, 'sample')}."] * bool(
            self.dropped
        )

    @property
    def warning(self) -> bool:
        return bool(self.score and self.score.contradicts)

    @property
    def next_step(self) -> Step | None:
        return Step("Label more samples if they are needed, and then audit again.", "ask") if self.warning else None
