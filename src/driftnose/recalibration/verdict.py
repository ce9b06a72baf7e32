"""Whether the answers are enough: the estimates against the targets, with an audit above both."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats
from driftnose.recalibration.answers import Told
from driftnose.recalibration.audit import Audit, score_audit
from driftnose.recalibration.state import State

TARGET_ACCURACY = 0.99
INTERVAL_CONFIDENCE = 0.9


class StopReason(StrEnum):
    """Why no more labels are needed. Each member equals its text."""

    TARGET_REACHED = "target reached"
    NO_GAIN_LEFT = "no gain left"
    NO_ROWS_LEFT = "no rows left"


class Shortfall(StrEnum):
    """What would reach the target, where the batch's answers cannot. Each member equals its text."""

    MORE_SAMPLES = "more samples"
    ANOTHER_SENSOR = "another sensor"


@dataclass(frozen=True)
class Verdict:
    """Where a batch stands. ``audited`` are the labels of the last audit, with its confidence."""

    state: State
    target_accuracy: float
    target_errors: Floats
    audited: tuple[Told, float] | None

    @property
    def accuracy(self) -> float:
        if audit := self._overruling:
            return min(audit.accuracy, 1 - 1 / (audit.total + 2))  # a faultless audit is no certainty
        return self.state.appraisal.accuracy

    @property
    def interval(self) -> tuple[float, float]:
        if audit := self._overruling:  # its own range, so that people are shown only one
            return replace(audit, confidence=max(audit.confidence, INTERVAL_CONFIDENCE)).interval
        return self.state.appraisal.interval

    @property
    def stop_reason(self) -> StopReason | None:
        if len(self.state.told.rows) == len(self.state.start.samples):
            return StopReason.NO_ROWS_LEFT
        if not all(self._reasons):
            return None
        return StopReason.NO_GAIN_LEFT if StopReason.NO_GAIN_LEFT in self._reasons else StopReason.TARGET_REACHED

    @property
    def shortfall(self) -> Shortfall | None:
        reason, has_classes = self.stop_reason, bool(self.state.start.past.classes)
        classes_short = has_classes and self.accuracy < self.target_accuracy
        amounts_short = len(self.target_errors) and (self.state.amounts.expected_error > self.target_errors).any()
        if reason is None or not (classes_short or amounts_short):
            return None
        spent = reason is StopReason.NO_ROWS_LEFT or (has_classes and self.state.appraisal.all_answered)
        return Shortfall.MORE_SAMPLES if spent else Shortfall.ANOTHER_SENSOR

    def questions_for_classes(self, n: int, pending: int) -> int:
        """How many of the next ``n`` questions the classes get: one each at first, and then every other one."""
        past = self.state.start.past
        if not (past.classes and past.analytes):
            return n if past.classes else 0
        if bool(self._for_classes) != bool(self._for_amounts):
            return 0 if self._for_classes else n
        asked = len(self.state.told.rows) + pending
        return min(n, max(len(past.classes) - asked, (n + (asked + 1) % 2) // 2))

    @cached_property
    def _reasons(self) -> list[StopReason | None]:
        past = self.state.start.past
        return ([self._for_classes] if past.classes else []) + ([self._for_amounts] if past.analytes else [])

    @cached_property
    def _for_classes(self) -> StopReason | None:
        if self._overruling:
            return StopReason.TARGET_REACHED if self._overruling.proves(self.target_accuracy) else None
        if self.accuracy >= self.target_accuracy:
            return StopReason.TARGET_REACHED
        return StopReason.NO_GAIN_LEFT if self.state.appraisal.exhausted else None

    @cached_property
    def _for_amounts(self) -> StopReason | None:
        amounts, wanted = self.state.amounts, ~np.isnan(self.target_errors)
        if wanted.any() and (amounts.checked & (amounts.expected_error <= self.target_errors))[wanted].all():
            return StopReason.TARGET_REACHED
        return StopReason.NO_GAIN_LEFT if amounts.exhausted() else None

    @cached_property
    def _overruling(self) -> Audit | None:
        """The present model's audit on the samples still held out, if the estimate is too high or misses its proof."""
        if self.audited is None:
            return None
        held_out = self.audited[0].forget(list(self.state.told.rows.values()))
        if not held_out.labels:
            return None
        audit, estimate = score_audit(self.state, held_out, self.audited[1]), self.state.appraisal.accuracy
        too_low = estimate < self.target_accuracy and audit.proves(self.target_accuracy)
        return audit if too_low or audit.contradicts(estimate) else None
