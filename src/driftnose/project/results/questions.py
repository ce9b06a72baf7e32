"""What asking gives back: samples to label, or standards to measure."""

from collections import Counter
from dataclasses import dataclass, field

from driftnose.messages import count, listing
from driftnose.project.results.messages import Result, Step, batch_name, older_questions


@dataclass(frozen=True)
class Question:
    """A sample to label.

    Attributes
    ----------
    id : str
        The sample's name: that of its group or, without groups, its row's id.
    row : int
        The position of its first row in the batch.
    repeated : bool
        Whether it had been asked before.
    audit : bool
        Whether it was drawn at random, to score the model and not to teach it.
    key : str
        Finds the sample, whatever a spreadsheet does to its name, and no other measurements under that name.
    replicates : tuple of str
        The ids of its rows.
    blanks : tuple of str
        The columns to fill in for it: "label" where there are classes, and each analyte.
    """

    batch: str
    id: str
    row: int
    notes: dict[str, str]
    repeated: bool
    audit: bool
    key: str
    replicates: tuple[str, ...] = ()
    blanks: tuple[str, ...] = ("label",)


@dataclass(frozen=True)
class Questions(Result):
    """The samples to label, the open questions first.

    Attributes
    ----------
    enough : bool
        Whether the batch needs no more labels.
    older : dict
        The number of open questions in each other batch that has any.
    labelled, analytes
        Whether the project has classes, and the names of its amounts.
    """

    batch: str
    questions: tuple[Question, ...]
    enough: bool = False
    older: dict[str, int] = field(default_factory=dict)
    labelled: bool = True
    analytes: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        batch = batch_name(self.batch, opening=True)
        if self.questions:
            return f"Keep {count(len(self.questions), 'sample')} of {batch_name(self.batch)} for labelling."
        if self.enough:
            return f"{batch} needs no more labels, so none of its samples has to be kept."
        return f"{batch} has no sample to offer."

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
                f"Drawn at random for an audit: {audited:,}. Their answers score the model, and teach it only once "
                "the audit is closed."
            )
        elif self.enough and self.questions:
            found.append("The batch already has enough labels, so these are optional.")
        return found + older_questions(self.older)

    @property
    def next_step(self) -> Step:
        if self.questions:
            return Step("Give the answers when the analysis is back.", "tell")
        return Step("Get the predictions.", "predict")


@dataclass(frozen=True)
class Standard:
    """One measurement to make: a known substance, and its level of each analyte where the project has amounts."""

    label: str | None
    amounts: dict[str, float]
    text: str


@dataclass(frozen=True)
class Standards(Result):
    """Which known substances to measure, for a lab that cannot label its samples afterwards.

    ``standards`` has an entry for each measurement, and ``counts`` their number for each substance.
    """

    batch: str
    counts: dict[str, int]
    standards: tuple[Standard, ...] = ()

    @property
    def verdict(self) -> str:
        if not self.standards:
            return f"{batch_name(self.batch, opening=True)} needs no more labels, so no standard has to be measured."
        wanted, counts = [], Counter(standard.text for standard in self.standards)
        for n in dict.fromkeys(counts.values()):
            texts = [text for text, times in counts.items() if times == n]
            often = {1: "once", 2: "twice"}.get(n, f"{n:,} times")
            wanted.append(f"{listing(texts, len(texts))} ({often}{' each' * (len(texts) > 1)})")
        return f"Measure {count(len(self.standards), 'standard')}: {'; '.join(wanted)}."

    @property
    def findings(self) -> list[str]:
        if any(standard.amounts for standard in self.standards):
            return ["Levels near these will do. Give the true level with each measurement."]
        return ["Spread each substance over the concentrations that your samples have."] if self.standards else []

    @property
    def next_step(self) -> Step:
        if self.standards:
            return Step(f"Add the measurements, with their labels, into {batch_name(self.batch)}.", "add")
        return Step("Get the predictions.", "predict")
