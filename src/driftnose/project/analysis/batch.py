"""All that follows from a batch's history. Nothing here touches a file, so it can run on another machine."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from driftnose.arrays import Bools, Floats
from driftnose.checks import Columns, check_count
from driftnose.project.analysis.history import BatchHistory
from driftnose.project.analysis.predictions import prediction_table
from driftnose.project.results.status import AuditScore, DoubtfulAnswer, Drift, Status
from driftnose.project.results.steps import Predictions, Standards
from driftnose.project.storage.ledger import Ledger
from driftnose.project.storage.records import Rows
from driftnose.recalibration import Experience, Recalibration, StopReason

ROUND = 10  # the most questions that are asked unless the user gives a number
WORTHWHILE = 0.1  # a further question must gain this share of what the round's first does
STANDARDS_PER_CLASS = 3


@dataclass(frozen=True)
class Proposal:
    """Positions of the rows to ask next, best first, and what each label is worth (see ``Recalibration.gains``)."""

    rows: tuple[int, ...]
    gains: tuple[float, ...]


class Analysis:
    """The model of one batch, and what it says.

    Attributes
    ----------
    history : BatchHistory
    run : Recalibration
        With the batch's answers told.
    derived : dict
        What was worked out on the way and is worth caching. Pass it to ``Project.keep``.
    """

    def __init__(self, history: BatchHistory) -> None:
        self.history, self.derived = history, dict[str, bytes]()
        self._accuracies: dict[int, float] = {}  # by the hash of a set of answers
        if history.checkpoint:
            experience = Experience.from_bytes(history.checkpoint)
        else:
            columns = Columns(len(history.settings.features), history.settings.features)
            experience = Experience.of_reference(history.reference.X, history.reference.labels.to_list())
            experience = replace(experience, columns=columns)
        for batch in history.earlier:
            experience = self._resume(experience, batch.X, batch.answers).experience()
            if batch.key:
                self.derived[batch.key] = experience.to_bytes()
        self.run = self._resume(experience, history.rows.X, history.ledger.answers)

    def update(self, ledger: Ledger, classes: tuple[str, ...]) -> None:
        """Take up the batch's newer questions and answers, without repeating the work that needs none."""
        old, new = self.history.ledger.answers, ledger.answers
        if old != new:
            self.run.forget(list(old.keys() - new.keys()))
            changed = dict(new.items() - old.items())
            self.run.tell(list(changed), list(changed.values()))
        self.history = replace(self.history, ledger=ledger, classes=classes)

    def snapshot(self) -> Analysis:
        """A copy that later answers leave alone. The model is fitted first, so that both have it."""
        _ = self.run.predictor, self.stop_reason
        frozen = copy(self)
        frozen.run, frozen.derived = copy(self.run), {}
        return frozen

    @cached_property
    def drift(self) -> Drift:
        """The batch against the reference."""
        history = self.history
        if history.drift:
            return Drift.from_bytes(history.drift)
        drift = Drift.between(history.reference.X, history.rows.X, history.settings.features)
        self.derived[history.drift_key] = drift.to_bytes()
        return drift

    @property
    def stop_reason(self) -> StopReason | None:
        """Why the batch needs no more labels. Skipped rows cannot be labelled, so they do not count as left."""
        ledger = self.history.ledger
        spent = len(ledger.labels) + len(ledger.skipped) == len(self.history.rows.X)
        return self.run.stop_reason or (StopReason.NO_ROWS_LEFT if spent else None)

    def status(self) -> Status:
        """Where the batch stands."""
        history, ledger = self.history, self.history.ledger
        status = Status(history.batch, history.classes, history.settings.target_accuracy)
        if history.batch is None:
            return status
        reason, doubts, audit = self.stop_reason, self.run.doubtful, None
        if held_out := ledger.audit:
            score = self.run.audit(list(held_out), list(held_out.values()))
            audit = AuditScore(score.correct, score.total, *score.interval)
        return replace(
            status,
            rows=len(history.rows.X),
            answers=len(ledger.answers),
            open_questions=len(ledger.open),
            skipped=len(ledger.skipped),
            drifted=self.drift.drifted,
            expected_accuracy=self.run.expected_accuracy,
            enough=reason is not None,
            stop_reason=reason and reason.value,
            doubtful=tuple(DoubtfulAnswer(history.rows.ids[d.row], str(d.label), str(d.suggested)) for d in doubts),
            audit=audit,
            drift=self.drift,
            unconfirmed=tuple(map(str, self.run.unconfirmed)),
        )

    def propose(self, n: int, among: list[int] | None = None) -> Proposal:
        """The next ``n`` rows that have never been asked, with their gains."""
        request = (n, *self._candidates(among))
        return Proposal(tuple(self.run.ask(*request).tolist()), tuple(self.run.gains(*request).tolist()))

    def questions(self, n: int | None, among: list[int] | None = None) -> list[int]:
        """The rows for ``Project.ask``: the open questions, and then new ones."""
        allowed = None if among is None else set(among)
        repeated = [row for row in self.history.ledger.open if allowed is None or row in allowed]
        if n is None:
            if repeated or self.stop_reason:
                return repeated
            proposal = self.propose(ROUND, among)
            worthwhile = sum(gain >= WORTHWHILE * proposal.gains[0] for gain in proposal.gains)
            return list(proposal.rows[:worthwhile])
        repeated = repeated[: check_count(n, "The number of samples")]
        return repeated + self.run.ask(n - len(repeated), *self._candidates(among)).tolist()

    def audit_questions(self, n: int) -> list[int]:
        """The open questions of an audit, and then further random rows, up to ``n``."""
        ledger, free = self.history.ledger, self._candidates(None)[0]
        repeated = [row for row in ledger.open if ledger.asked[row]][: check_count(n, "The number of samples")]
        drawn = self.run.audit_rows(n + int(np.count_nonzero(~free)))
        return (repeated + drawn[free[drawn]].tolist())[:n]

    def standards(self, n: int | None) -> Standards:
        """Each class equally often. What is left over goes to the classes in which the method would have asked.

        Under drift the predicted classes of those rows are too uncertain to give them more than that.
        """
        classes, name = [str(label) for label in self.run.classes_], self.history.batch or ""
        if n is None:
            n = 0 if self.stop_reason else STANDARDS_PER_CLASS * len(classes)
        wanted = [str(label) for label in self.run.predict(self.history.rows.X[self.run.ask(n)])]
        by_need = sorted(classes, key=lambda label: -wanted.count(label))
        return Standards(name, dict(Counter(islice(cycle(by_need), n))))

    def learning_curve(self, points: int = 25) -> list[tuple[int, float]]:
        """The expected accuracy after the first k of the present answers, for up to ``points`` values of k.

        The values of k lie on a grid that doubles, so that one more answer costs one more fit.
        """
        answers, run, curve = list(self.history.ledger.answers.items()), self.run, []
        stride = 1 << (max(len(answers) - 1, 0) // max(points - 1, 1)).bit_length()
        for k in reversed([*range(0, len(answers), stride), len(answers)]):
            if (key := hash(frozenset(answers[:k]))) not in self._accuracies:
                if k < len(answers):
                    run = copy(run)
                    run.forget([row for row, _ in answers[k:]])
                self._accuracies[key] = run.expected_accuracy
            curve.append((k, self._accuracies[key]))
        return curve[::-1]

    def predict(self, later: Rows | None = None, remarks: tuple[str, ...] = ()) -> Predictions:
        """Label the batch's own rows, or later ones, which are then checked for drift since the batch."""
        history = self.history
        own = later is None or (later.X.shape == history.rows.X.shape and np.array_equal(later.X, history.rows.X))
        rows = later or history.rows
        table = prediction_table(self.run, rows, history.ledger.labels if own else {})
        drift = None if own else Drift.between(history.rows.X, rows.X, history.settings.features)
        return Predictions(
            table=table,
            batch=history.batch or "the reference",
            counts=dict(
                table["label"].drop_nulls().value_counts().sort("count", "label", descending=[True, False]).rows()
            ),
            unfamiliar=int(table["unfamiliar"].sum()),
            unreadable=rows.unreadable,
            expected_accuracy=self.run.expected_accuracy,
            enough=history.batch is None or self.stop_reason is not None,
            drifted=drift is not None and drift.drifted,
            drift=drift,
            remarks=remarks,
        )

    def _resume(self, experience: Experience, X: Floats, answers: dict[int, str]) -> Recalibration:
        settings = self.history.settings
        run = Recalibration.resume(experience, X, settings.method, settings.seed, settings.target_accuracy)
        run.tell(list(answers), list(answers.values()))
        return run

    def _candidates(self, among: list[int] | None) -> tuple[Bools, list[int]]:
        """The rows that may be asked for the first time, and those whose answers are on their way."""
        ledger = self.history.ledger
        free = np.full(len(self.history.rows.X), among is None)
        if among is not None:
            free[among] = True
        pending = [row for row in ledger.open if free[row] and not ledger.asked[row]]
        free[[*ledger.asked, *ledger.skipped, *ledger.labels]] = False
        return free, pending
