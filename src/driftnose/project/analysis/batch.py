"""All that follows from a batch's history. Nothing here touches a file, so it can run on another machine."""

import json
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from driftnose.arrays import Bools
from driftnose.checks import check_count
from driftnose.drift import DriftCheck, check_drift
from driftnose.project.analysis.auditing import score_audit
from driftnose.project.analysis.history import BatchHistory, groups_of
from driftnose.project.analysis.learning import Point, first_experience, learning_curve, resume, teach
from driftnose.project.analysis.snapshot import Snapshot
from driftnose.project.analysis.standards import plan_standards
from driftnose.project.labelling.samples import members
from driftnose.project.results.messages import batch_name, unconfirmed_warning
from driftnose.project.results.questions import Standards
from driftnose.project.results.status import AmountStatus, DoubtfulAnswer, Status
from driftnose.recalibration import Experience, Shortfall, StopReason

ROUND = 10  # the most questions that are asked unless the user gives a number
WORTHWHILE = 0.1  # a further question must gain this share of what the round's first does
GLANCE = 500  # rows on which the share of unfamiliar ones is judged


@dataclass(frozen=True)
class Proposal:
    """The first rows of the samples to ask next, best first, and what each is worth (see ``Recalibration.gains``)."""

    rows: tuple[int, ...]
    gains: tuple[float, ...]


class Analysis:
    """The model of one batch, and what it says.

    Attributes
    ----------
    history : BatchHistory
    run : Recalibration
        With the batch's answers told, and its audit made.
    derived : dict
        What was worked out on the way and is worth caching. Pass it to ``Project.keep``.
    """

    def __init__(self, history: BatchHistory, experience: Experience | None = None) -> None:
        self.history, self.derived, self._points = history, dict[str, bytes](), dict[int, Point]()
        settings, rows = history.settings, history.rows
        if experience is None:
            cached = history.checkpoint and Experience.from_bytes(history.checkpoint)
            experience = cached or first_experience(history.reference, settings)
            for batch in history.earlier:
                experience = resume(experience, batch.X, batch.groups, batch.answers, settings).experience()
                if batch.key:
                    self.derived[batch.key] = experience.to_bytes()
        self.run = resume(experience, rows.X, groups_of(rows), history.ledger.taught, settings)
        self.audit, self.overruled = score_audit(self.run, history)

    def update(self, **facts: Any) -> None:
        """Take up the batch's newer questions and answers, without repeating the work that needs none."""
        old, self.history = self.history.ledger, replace(self.history, **facts)
        before, now = old.taught, self.history.ledger.taught
        if before != now:
            self.run.forget([row for row, answer in before.items() if now.get(row) != answer])
            teach(self.run, {row: answer for row, answer in now.items() if before.get(row) != answer})
            for derived in ("drift", "_appraised"):
                self.__dict__.pop(derived, None)
        if old != self.history.ledger:
            self.audit, self.overruled = score_audit(self.run, self.history)

    def model(self) -> Snapshot:
        """The model as it stands. It is fitted first, so that both have it."""
        _, warnings, summary = self.run.predictor, [], self.standing().standing
        enough = self.history.batch is None or self.stop_reason is not None
        if self.history.batch and (not enough or self.shortfall):
            wants = "falls short of its target" if enough else "needs more labels"
            warnings.append(f"{batch_name(self.history.batch, opening=True)} {wants}. {summary}")
        if self.history.batch and enough and (unconfirmed := self.run.unconfirmed):
            warnings.append(unconfirmed_warning(unconfirmed))
        run = copy(self.run)
        run.model_id = self.history.model
        return Snapshot(run, enough, summary, tuple(warnings), self.history)

    @cached_property
    def drift(self) -> DriftCheck:
        """The batch against the reference, with the help of its answers."""
        history, settings = self.history, self.history.settings
        if history.drift:
            return DriftCheck.from_json(history.drift)
        drift = check_drift(
            history.reference.X,
            history.rows.X,
            reference_labels=history.reference.labels.to_list() if settings.label else None,
            answers=history.ledger.answers or None,
            reference_groups=groups_of(history.reference),
            groups=groups_of(history.rows),
            ambient=settings.ambient,
            feature_names=settings.features,
        )
        self.derived[history.drift_key] = drift.to_json().encode()
        return drift

    @cached_property
    def samples(self) -> int:
        """How many samples the batch has."""
        rows = self.history.rows
        return len(rows.X) if rows.groups is None else int(np.count_nonzero(rows.leads == np.arange(len(rows.X))))

    @property
    def stop_reason(self) -> StopReason | None:
        """Why the batch needs no more labels. Skipped samples cannot be labelled, so they do not count as left."""
        if self.overruled:
            return None
        ledger = self.history.ledger
        spent = len(ledger.known) + len(ledger.skipped) == self.samples
        if self.history.failed_audit and not spent:
            return None
        return self.run.stop_reason or (StopReason.NO_ROWS_LEFT if spent else None)

    @property
    def shortfall(self) -> Shortfall | None:
        """What would reach the target where the batch's labels cannot."""
        if self.stop_reason and not self.run.stop_reason:
            return Shortfall.MORE_SAMPLES
        return self.run.shortfall if self.stop_reason else None

    def status(self) -> Status:
        """Where the batch stands."""
        history = self.history
        if history.batch is None:
            return Status(None, history.classes, history.settings.target_accuracy, model=history.model)
        return replace(self.standing(), drifted=self.drift.drifted, drift=self.drift, **self._appraised)

    def point(self) -> Point:
        """What is expected of the model."""
        point = Point.of_run(self.run, len(self.history.ledger.taught), self.history.settings)
        if self.history.point_key:
            self.derived[self.history.point_key] = json.dumps(point).encode()
        return point

    def propose(self, n: int, among: list[int] | None = None) -> Proposal:
        """The next ``n`` samples that have never been asked, with their gains."""
        request = (n, *self._candidates(among))
        leads = self.history.rows.leads[self.run.ask(*request)]
        return Proposal(tuple(leads.tolist()), tuple(self.run.gains(*request).tolist()))

    def questions(self, n: int | None, among: list[int] | None = None) -> list[int]:
        """The samples for ``Project.ask``: the open questions, and then new ones."""
        leads = self.history.rows.leads
        allowed = None if among is None else set(leads[among].tolist())
        repeated = [row for row in self.history.ledger.open if allowed is None or row in allowed]
        if n is None:
            if repeated or self.stop_reason:
                return repeated
            proposal = self.propose(ROUND, among)
            worth = zip(proposal.rows, proposal.gains, strict=True)
            return [row for row, gain in worth if gain >= WORTHWHILE * proposal.gains[0]]
        repeated = repeated[: check_count(n, "The number of samples")]
        return repeated + leads[self.run.ask(n - len(repeated), *self._candidates(among))].tolist()

    def audit_questions(self, n: int) -> list[int]:
        """The open questions of an audit, and then further random samples, up to ``n``."""
        ledger, free = self.history.ledger, self._candidates(None)[0]
        repeated = [row for row in ledger.open if ledger.asked[row]][: check_count(n, "The number of samples")]
        drawn = self.run.audit_rows(n + len({*ledger.asked, *ledger.skipped, *ledger.known}))
        return (repeated + self.history.rows.leads[drawn[free[drawn]]].tolist())[:n]

    def standards(self, n: int | None) -> Standards:
        """Which known substances to measure. Without ``n``, none if the labels are enough."""
        if n is None and self.stop_reason and self.shortfall != Shortfall.MORE_SAMPLES:
            n = 0
        return plan_standards(self.run, self.history, n and check_count(n, "The number of standards"))

    def learning(self, points: int = 25) -> list[Point]:
        """What was expected after the first k of the present answers, for up to ``points`` values of k."""
        return learning_curve(self.run, self.history, points, self._points)

    def standing(self) -> Status:
        """The status without its slower parts."""
        history, ledger, settings, point = self.history, self.history.ledger, self.history.settings, self.point()
        errors = zip(
            settings.amounts, settings.units, point.expected_errors.values(), settings.target_error, strict=True
        )
        reason, shortfall = self.stop_reason, self.shortfall
        return Status(
            batch=history.batch,
            classes=history.classes,
            target_accuracy=settings.target_accuracy,
            rows=len(history.rows.X),
            samples=self.samples,
            answers=point.answers,
            open_questions=len(ledger.open),
            skipped=len(ledger.skipped),
            expected_accuracy=point.expected_accuracy,
            accuracy_interval=point.accuracy_interval,
            amounts=tuple(AmountStatus(*error) for error in errors),
            enough=reason is not None,
            stop_reason=reason and reason.value,
            shortfall=shortfall and shortfall.value,
            model=history.model,
            audit=self.audit,
            auditing=any(ledger.asked.values()),
            overruled=self.overruled,
            failed_audit=None if reason else history.failed_audit,
            closed_audits=history.closed_audits,
            older=history.older,
            unreadable=len(history.rows.unreadable),
        )

    @cached_property
    def _appraised(self) -> dict[str, Any]:
        rows, run = self.history.rows, self.run
        glanced = np.arange(0, len(rows.X), -(-len(rows.X) // GLANCE))
        glanced = glanced[~np.isin(rows.leads[glanced], list(self.history.ledger.taught))]
        doubts = run.doubtful if self.history.settings.label else []
        return {
            "doubtful": tuple(DoubtfulAnswer(rows.names[d.row], str(d.label), str(d.suggested)) for d in doubts),
            "unconfirmed": tuple(map(str, run.unconfirmed)),
            "unfamiliar": float(run.unfamiliar(rows.X[glanced]).mean()) if len(glanced) else 0.0,
        }

    def _candidates(self, among: list[int] | None) -> tuple[Bools, list[int]]:
        """The rows whose samples may be asked for the first time, and the samples whose answers are on their way."""
        ledger, rows = self.history.ledger, self.history.rows
        free = np.full(len(rows.X), among is None)
        if among is not None:
            free[members(rows, rows.leads[among].tolist())] = True
        pending = [row for row in ledger.open if free[row] and not ledger.asked[row]]
        free[members(rows, {*ledger.asked, *ledger.skipped, *ledger.known})] = False
        return free, pending
