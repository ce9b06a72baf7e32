"""What adding, asking, telling and predicting give back."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from driftnose.messages import count, listing, percent
from driftnose.project.results.messages import Result, Step, batch_name
from driftnose.project.results.status import Drift
from driftnose.project.storage.ledger import Action
from driftnose.project.storage.records import Unreadable


def left_out(unreadable: tuple[Unreadable, ...]) -> list[str]:
    """Findings that name the first few rows that could not be used."""
    found = [f"Left out{f' {row.id}' * bool(row.id)}: {row.cause}" for row in unreadable[:5]]
    if rest := [row.id or f"row {row.position + 1}" for row in unreadable[5:]]:
        found.append(f"Also left out: {listing(rest, 20)}.")
    return found


@dataclass(frozen=True)
class Added(Result):
    """A file's ``rows`` are in ``batch``. ``new`` is false if they were there before. Its labels gave ``answers``."""

    batch: str
    source: str
    new: bool
    rows: int
    answers: int
    unreadable: tuple[Unreadable, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        labels = f" Its labels count as {count(self.answers, 'answer')}." if self.answers else ""
        if self.new:
            return f"Added {count(self.rows, 'row')} from {self.source} to {batch_name(self.batch)}.{labels}"
        return f"The rows of {self.source} are already in {batch_name(self.batch)}.{labels or ' Nothing was changed.'}"

    @property
    def findings(self) -> list[str]:
        return [*self.remarks, *left_out(self.unreadable)]


@dataclass(frozen=True)
class Removed(Result):
    """A batch that was taken out, with the number of its rows and answers."""

    batch: str
    rows: int
    answers: int

    @property
    def verdict(self) -> str:
        return f"Removed {batch_name(self.batch)}, with {count(self.rows, 'row')} and {count(self.answers, 'answer')}."

    @property
    def findings(self) -> list[str]:
        return ["Its answers no longer count, but they stay in the history."] if self.answers else []


@dataclass(frozen=True)
class Question:
    """A row to label.

    Attributes
    ----------
    row : int
        Its position in the batch.
    repeated : bool
        Whether it had been asked before.
    audit : bool
        Whether it was drawn at random, to score the model and not to teach it.
    key : str
        Finds the row, whatever a spreadsheet does to its id and its batch's name.
    """

    batch: str
    id: str
    row: int
    notes: dict[str, str]
    repeated: bool
    audit: bool
    key: str


@dataclass(frozen=True)
class Questions(Result):
    """The rows to label, the open questions first. ``enough`` says that the batch needs no more labels."""

    batch: str
    questions: tuple[Question, ...]
    enough: bool = False

    @property
    def verdict(self) -> str:
        if self.questions:
            return f"Keep {count(len(self.questions), 'sample')} of {batch_name(self.batch)} for labelling."
        if self.enough:
            return (
                f"{batch_name(self.batch, opening=True)} needs no more labels, so none of its samples has to be kept."
            )
        return f"{batch_name(self.batch, opening=True)} has no sample to offer."

    @property
    def findings(self) -> list[str]:
        found = []
        if repeated := sum(question.repeated for question in self.questions):
            which = "all" if repeated == len(self.questions) else f"the first {repeated:,}"
            alone = "The first sample" if self.questions[1:] else "It"
            subject = f"{alone} was" if repeated == 1 else f"Of these, {which} were"
            found.append(f"{subject} asked for before, and no label has come yet.")
        if audited := sum(question.audit for question in self.questions):
            found.append(
                f"Drawn at random for an audit: {audited:,}. Their labels score the model and do not teach it."
            )
        elif self.enough and self.questions:
            found.append("The batch already has enough labels, so these are optional.")
        return found

    @property
    def next_step(self) -> Step:
        if self.questions:
            return Step("Give the labels when the analysis is back.", "tell")
        return Step("Get the predictions.", "predict")


@dataclass(frozen=True)
class Standards(Result):
    """How many times to measure each known substance, for a lab that cannot label its samples afterwards."""

    batch: str
    counts: dict[str, int]

    @property
    def verdict(self) -> str:
        if not self.counts:
            return f"{batch_name(self.batch, opening=True)} needs no more labels, so no standard has to be measured."
        wanted = []
        for n in dict.fromkeys(self.counts.values()):
            labels = [label for label, times in self.counts.items() if times == n]
            often = {1: "once", 2: "twice"}.get(n, f"{n:,} times")
            wanted.append(f"{listing(labels, len(labels))} ({often}{' each' * (len(labels) > 1)})")
        return f"Measure {count(sum(self.counts.values()), 'standard')}: {'; '.join(wanted)}."

    @property
    def findings(self) -> list[str]:
        return ["Spread each substance over the concentrations that your samples have."] if self.counts else []

    @property
    def next_step(self) -> Step:
        if self.counts:
            return Step(f"Add the measurements, with their labels, into {batch_name(self.batch)}.", "add")
        return Step("Get the predictions.", "predict")


@dataclass(frozen=True)
class Change:
    """What happened to one row: its ``label`` now, and the label that it had ``before``."""

    batch: str
    id: str
    action: Action
    label: str | None
    before: str | None


@dataclass(frozen=True)
class Told(Result):
    """What answering, skipping, withdrawing or undoing did.

    Attributes
    ----------
    batches : tuple of str
        The batches that were addressed, changed or not, the oldest first.
    unchanged : int
        Lines that said what the project already knew.
    blank : int
        Lines without a label.
    passed_over : int
        Lines about rows that were left out of their batch or, on request, that were no open question.
    outdated : tuple of str
        The ids of lines whose label was told before and has been changed since. The change stands.
    """

    batches: tuple[str, ...]
    changes: tuple[Change, ...]
    unchanged: int = 0
    blank: int = 0
    passed_over: int = 0
    outdated: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        nouns = {Action.ANSWERED: "answer", Action.CORRECTED: "correction", Action.SKIPPED: "skipped sample"}
        done = Counter(nouns.get(change.action, "withdrawal") for change in self.changes)
        return f"Recorded {listing(count(n, noun) for noun, n in done.items())}." if done else "Nothing was changed."

    @property
    def findings(self) -> list[str]:
        altered = [
            f"{change.id} was {change.before}, and is now {change.label or 'unlabelled'}."
            for change in self.changes
            if change.before
        ]
        counts = {"Already known": self.unchanged, "Without a label": self.blank, "Passed over": self.passed_over}
        if len(altered) > 10:
            altered[10:] = [f"In all, {len(altered):,} earlier answers were changed."]
        if self.outdated:
            altered.append(
                f"The sheet is out of date for {listing(self.outdated, 10)}: what it says was told before and has been "
                "changed since. The change stands. To go back, give the answer on its own (tell --id ID --label LABEL)."
            )
        return [*self.remarks, *altered, *(f"{what}: {count(n, 'row')}." for what, n in counts.items() if n)]


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    """A label for each row.

    Attributes
    ----------
    table : polars DataFrame
        id, label, confidence, source and unfamiliar, in the order of the file. The source is "model", "answer" or
        "unreadable", and an unreadable row has no label.
    batch : str
        The batch whose model was used.
    counts : dict
        The number of rows with each label.
    drifted : bool
        Whether later rows have drifted again since that batch. ``drift`` says how, and is None for the batch's own.
    enough : bool
        Whether that batch has enough labels.
    """

    table: pl.DataFrame = field(repr=False)
    batch: str
    counts: dict[str, int]
    unfamiliar: int
    unreadable: tuple[Unreadable, ...]
    expected_accuracy: float
    enough: bool
    drifted: bool = False
    drift: Drift | None = None
    remarks: tuple[str, ...] = ()

    @property
    def outdated(self) -> bool:
        """Whether later rows need a model of their own: they have drifted again, or many are unfamiliar."""
        return self.drifted or (self.drift is not None and self.unfamiliar > len(self.table) / 4)

    @property
    def verdict(self) -> str:
        labels = listing((f"{label} ({n:,})" for label, n in self.counts.items()), 8)
        warning = f" These rows have drifted again since {self.batch}, so the labels may be wrong." * self.drifted
        return f"Labelled {count(sum(self.counts.values()), 'row')}: {labels}.{warning}"

    @property
    def findings(self) -> list[str]:
        found = [*self.remarks, *(self.drift.findings if self.drift else [])]
        if not self.enough:
            batch, accuracy = batch_name(self.batch, opening=True), percent(self.expected_accuracy)
            found.append(f"{batch} needs more labels: expected accuracy is {accuracy}.")
        if self.unfamiliar:
            found.append(f"Unfamiliar, so not to be trusted: {count(self.unfamiliar, 'row')} like nothing seen before.")
        return found + left_out(self.unreadable)

    @property
    def next_step(self) -> Step:
        if self.outdated:
            return Step("Add these rows as a new batch, and label a few.", "add")
        if not self.enough:
            return Step("Label more samples.", "ask")
        return Step("Add the next batch when it has been measured.", "add")
