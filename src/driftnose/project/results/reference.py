"""What the check of a reference found."""

from dataclasses import dataclass

from driftnose.messages import count, listing, percent
from driftnose.project.results.intake import Hint, heavy_loss, left_out
from driftnose.project.results.messages import Result, Step, amount_text
from driftnose.project.storage.records import Unreadable
from driftnose.readers import Column

SMALL_CLASS = 10  # samples


@dataclass(frozen=True)
class ClassCheck:
    """A class of the reference. Its cross-validated ``accuracy`` is None if it has only one sample."""

    label: str
    rows: int
    accuracy: float | None
    samples: int


@dataclass(frozen=True)
class AmountCheck:
    """An analyte: how many ``rows`` have an amount, their range, and the cross-validated mean absolute ``error``."""

    analyte: str
    unit: str
    rows: int
    low: float
    high: float
    error: float | None

    @property
    def text(self) -> str:
        """The figures in a sentence."""
        error = "" if self.error is None else f" Cross-validated error is {amount_text(self.error, self.unit)}."
        span = f"{amount_text(self.low)} to {amount_text(self.high, self.unit)}"
        return f"The amount {self.analyte!r} runs from {span}, in {count(self.rows, 'row')}.{error}"


@dataclass(frozen=True)
class ReferenceCheck(Result):
    """The reference's quality. Cross-validation holds out whole samples.

    Attributes
    ----------
    repeats : bool
        Whether no groups are known, and rows that are plainly repeats were counted as one sample.
    accuracy : float or None
        The mean of the classes' cross-validated accuracies.
    small : tuple of str
        Classes with too few samples.
    alike : tuple of pairs of str
        Classes that are taken for each other.
    stuck, overflowed : tuple of str
        Features that never change, and features with absurd readings or many at the end of their range.
    columns : tuple of Column
        The role of each column of the file.
    acquisition : str
        How it was measured, as far as its files say.
    """

    source: str
    rows: int
    samples: int
    repeats: bool
    accuracy: float | None
    classes: tuple[ClassCheck, ...]
    amounts: tuple[AmountCheck, ...]
    small: tuple[str, ...]
    alike: tuple[tuple[str, str], ...]
    stuck: tuple[str, ...]
    overflowed: tuple[str, ...]
    columns: tuple[Column, ...]
    acquisition: str
    unreadable: tuple[Unreadable, ...]
    remarks: tuple[str, ...]
    hints: tuple[Hint, ...]

    @property
    def verdict(self) -> str:
        grouped = self.samples < self.rows
        size = count(self.rows, "row") + f" from {count(self.samples, 'sample')}" * (grouped and not self.repeats)
        classes = f" of {count(len(self.classes), 'class')}" * bool(self.classes)
        said = [f"{self._loss}The reference has {size}{classes}."]
        if self.accuracy is not None:
            scored = " for the classes that have several samples" * bool(self._unscored)
            said.append(f"Cross-validated accuracy{' by sample' * grouped} is {percent(self.accuracy)}{scored}.")
        return " ".join(said + [amount.text for amount in self.amounts])

    @property
    def findings(self) -> list[str]:
        found = [*map(str, self.hints), *self.remarks]
        if self.repeats:
            found.append(
                f"Its rows are plainly repeats of about {count(self.samples, 'sample')}, and were counted so. "
                "If a column or a part of the id names the samples, make that the group."
            )
        if self._unscored:
            found.append(f"With a single sample, accuracy cannot be checked: {listing(self._unscored, 10)}.")
        if self.small:
            unit = "samples" if self.samples < self.rows else "rows"
            found.append(f"Too small to learn well, at under {SMALL_CLASS} {unit}: {listing(self.small, 10)}.")
        found += [f"Too alike to tell apart reliably: {first} and {second}." for first, second in self.alike[:10]]
        if self.stuck:
            found.append(f"Stuck at one value: {listing(self.stuck)}.")
        if self.overflowed:
            found.append(f"Overflowed or at the end of the range: {listing(self.overflowed)}.")
        return found + left_out(self.unreadable)

    @property
    def next_step(self) -> Step:
        return Step("Add a batch of new measurements.", "add")

    @property
    def warning(self) -> bool:
        return bool(self._loss)

    @property
    def _loss(self) -> str:
        return heavy_loss(self.source, self.rows, len(self.unreadable))

    @property
    def _unscored(self) -> list[str]:
        return [found.label for found in self.classes if found.accuracy is None]
