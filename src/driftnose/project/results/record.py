"""One sample as it stands, and the record of what was said about it."""

from dataclasses import dataclass
from typing import Any

from driftnose.drift import DriftCheck
from driftnose.messages import count, percent
from driftnose.project.results.messages import Result, amount_text, batch_name, of_analyte, time_text
from driftnose.project.storage.issued import Issue
from driftnose.project.storage.ledger import Answer
from driftnose.project.storage.records import Event


@dataclass(frozen=True)
class Sample:
    """A sample of a batch, with what the model makes of it.

    Attributes
    ----------
    row : int
        The position of its first row, and ``replicates`` the ids of all its rows.
    asked, audit : bool
        Whether it has been asked for, and whether for the present audit.
    probabilities : dict
        Of each class, the likeliest first.
    amounts : dict
        Each analyte's estimate, with the bounds of its 90% interval.
    """

    id: str
    row: int
    replicates: tuple[str, ...]
    notes: dict[str, str]
    answer: Answer | None
    skipped: bool
    asked: bool
    audit: bool
    probabilities: dict[str, float]
    amounts: dict[str, tuple[float, float, float]]
    unfamiliar: bool


@dataclass(frozen=True)
class Given:
    """An answer as it stood, in words, with when and by whom it was given, and whether an ``audit`` held it back."""

    id: str
    answer: str
    time: str
    by: str
    audit: bool


@dataclass(frozen=True)
class Alike:
    """A labelled sample like another. ``distance`` counts standard deviations within a class of the reference."""

    id: str
    batch: str
    answer: str
    distance: float


@dataclass(frozen=True)
class Issued:
    """What one issue said of a sample, and why its model was trusted.

    Attributes
    ----------
    results : tuple of dict
        The sample's lines of the table, and ``text`` the same in words.
    grounds : str
        The status of the model's batch at that time, and ``findings`` what else it said.
    answers : tuple of Given
        That batch's answers at that time.
    audit : str
        What its latest audit had found, if it had one.
    alike : tuple of Alike
        The samples most like it among those that were labelled by then.
    """

    issue: Issue
    results: tuple[dict[str, Any], ...]
    text: str
    grounds: str
    findings: tuple[str, ...]
    answers: tuple[Given, ...]
    audit: str
    alike: tuple[Alike, ...]

    @property
    def heading(self) -> str:
        """When, from what and by which model."""
        issue = self.issue
        batch = batch_name(issue.batch)
        return (
            f"Issue {issue.number}, {time_text(issue.time)}, for {issue.source or batch}: {self.text}. "
            f"From model {issue.model} of {batch}, with driftnose {issue.version}."
        )


@dataclass(frozen=True)
class Explanation(Result):
    """All that was issued under an id, the oldest first, and where its sample stands now.

    ``batch`` is the batch that holds it. That and ``present`` are None for a sample that was only predicted from a
    later file. ``text`` is what ``predict`` says of it now, with the model ``model``.
    """

    id: str
    issued: tuple[Issued, ...]
    batch: str | None = None
    present: Sample | None = None
    text: str = ""
    model: str = ""
    alike: tuple[Alike, ...] = ()
    events: tuple[Event, ...] = ()

    @property
    def verdict(self) -> str:
        if not self.issued:
            return f"No result has been issued for {self.id}."
        last, issues = self.issued[-1], count(len(self.issued), "issue")
        return f"{self.id} is in {issues}. The latest, of {time_text(last.issue.time)}, gave {last.text}."

    @property
    def findings(self) -> list[str]:
        if self.batch is None:
            return []
        return [f"Now, in {batch_name(self.batch)}, with model {self.model}: {self.text}."]


@dataclass(frozen=True, eq=False)
class Stage:
    """A batch in an instrument's life: when it was added, what was expected after its answers, and how it drifted."""

    batch: str
    time: str
    answers: int
    expected_accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    expected_errors: dict[str, float]
    drift: DriftCheck


def line_text(line: dict[str, Any], analytes: dict[str, str]) -> str:
    """A line of predictions in words. ``analytes`` has their units.

    Examples
    --------
    >>> line = {"label": "air", "confidence": 0.9876, "source": "model", "CO": 2.0, "CO_low": 1.5, "CO_high": 2.5}
    >>> line_text(line, {"CO": "ppm"})
    'air (confidence 98.7%), 2 ppm of CO (1.5 to 2.5)'
    """
    if line["source"] == "unreadable":
        return "no result, since it was unreadable"
    words = []
    if line.get("label") is not None:
        how = "an answer" if line["source"] == "answer" else f"confidence {percent(line['confidence'])}"
        agreement = f", {line['agree']} of {count(line['replicates'], 'row')} agree" if "agree" in line else ""
        words.append(f"{line['label']} ({how}{agreement})")
    for analyte, unit in analytes.items():
        low, high = line[f"{analyte}_low"], line[f"{analyte}_high"]
        how = "an answer" if low == high else f"{amount_text(low)} to {amount_text(high)}"
        how += ", outside what was calibrated" * bool(line.get(f"{analyte}_outside"))
        words.append(f"{amount_text(line[analyte], unit)}{of_analyte(analyte, unit)} ({how})")
    return ", ".join(words + ["unfamiliar"] * bool(line.get("unfamiliar")))
