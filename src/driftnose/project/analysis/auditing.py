"""Scoring the model on the answers of an audit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from driftnose.project.analysis.history import BatchHistory
from driftnose.project.labelling.amounts import amount_matrix
from driftnose.project.results.audits import AuditedError, AuditScore
from driftnose.recalibration import Recalibration

FEWEST_ERRORS = 5  # fewer say too little about their own spread
STANDARD_ERRORS = 2.0


def score_audit(run: Recalibration, history: BatchHistory) -> tuple[AuditScore | None, bool]:
    """The present audit's score, and whether it overrules the model's own estimates. ``run`` remembers the audit."""
    ledger = history.ledger
    run.cancel_audit()
    if not ledger.held_out:
        return None, False
    errors = tuple(_errors(run, history))
    overrules = any(error.contradicts for error in errors)
    score = AuditScore(open=sum(ledger.asked[row] for row in ledger.open), errors=errors, contradicts=overrules)
    if labels := ledger.audit:
        estimate, audit = run.expected_accuracy, run.audit(list(labels), list(labels.values()))
        overrules |= audit.contradicts(estimate or 0) and not audit.proves(run.target_accuracy)
        low, high = audit.interval
        contradicts = overrules or audit.contradicts(run.target_accuracy)
        score = replace(score, correct=audit.correct, total=audit.total, low=low, high=high, contradicts=contradicts)
    return score, overrules


def _errors(run: Recalibration, history: BatchHistory) -> Iterator[AuditedError]:
    settings = history.settings
    if not (answers := {row: answer for row, answer in history.ledger.held_out.items() if answer.amounts}):
        return
    X, truth = history.rows.X[list(answers)], amount_matrix(answers, len(settings.amounts))
    estimates, (low, high) = run.predict_amounts(X), run.amount_intervals(X)
    for column, (analyte, unit) in enumerate(zip(settings.amounts, settings.units, strict=True)):
        if (known := ~np.isnan(truth[:, column])).any():
            misses = np.abs(estimates - truth)[known, column]
            least = misses.mean() - STANDARD_ERRORS * misses.std() / np.sqrt(max(len(misses) - 1, 1))
            claimed = max(settings.target_error[column] or 0, run.expected_error[column])
            within = int(((low <= truth) & (truth <= high))[:, column].sum())
            contradicts = bool(len(misses) >= FEWEST_ERRORS and least > claimed)
            yield AuditedError(analyte, unit, len(misses), float(misses.mean()), within, contradicts)
