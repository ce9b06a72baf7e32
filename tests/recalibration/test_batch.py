"""A row of the batch that lacks a reading costs only itself."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driftnose import InputError, Recalibration, check_drift
from driftnose.datasets import Simulator
from driftnose.report import plot_recalibration

NOSE = Simulator(sensors=6, features=2, gases=3, noise=0.02)
OLD, NEW = NOSE.measure(120), NOSE.measure(90, age=12, replicates=3)
ORDER = np.argsort(NEW.groups, kind="stable")
X, Y, PPM, LOT = NEW.X[ORDER], NEW.y[ORDER], NEW.concentration[ORDER], np.arange(90) // 3
GAPS = [0, 6, 7, 8, 89]  # the whole of lot 2, and a part of two others
KEPT = np.setdiff1d(range(90), GAPS)
SPOILT = X.copy()
SPOILT[GAPS, [0, 1, 2, 3, 4]] = np.nan, np.inf, -np.inf, 1e300, np.nan


@pytest.mark.parametrize("groups", [None, LOT], ids=["rows", "groups"])
def test_the_result_is_that_of_the_batch_without_those_rows(groups):
    run, clean = (
        Recalibration(OLD.X, OLD.y, batch, amounts=OLD.concentration, groups=lots)
        for batch, lots in [(SPOILT, groups), (X[KEPT], None if groups is None else groups[KEPT])]
    )
    assert_array_equal(np.flatnonzero(run.readable), KEPT)
    assert len(run.samples) == 90
    rows = clean.ask(20, among=np.arange(85) < 80, pending=[11])
    assert_array_equal(run.ask(20, among=np.arange(90) < KEPT[80], pending=[7, KEPT[11]]), KEPT[rows])
    labels = Y[KEPT[rows]]
    clean.tell(rows, labels, PPM[KEPT[rows]])
    run.tell(KEPT[rows], labels, PPM[KEPT[rows]])
    assert run.answers == {KEPT[row]: label for row, label in clean.answers.items()}
    assert run.amount_answers == {KEPT[row]: ppm for row, ppm in clean.amount_answers.items()}
    assert_array_equal(run.predict_proba(X), clean.predict_proba(X))
    assert_allclose(run.predict_amounts(X), clean.predict_amounts(X))
    audited = clean.audit_rows(6)
    assert_array_equal(run.audit_rows(6), KEPT[audited])
    assert run.audit(KEPT[audited], Y[KEPT[audited]]) == clean.audit(audited, Y[KEPT[audited]])
    run.forget(KEPT[rows[1:]])
    assert list(run.answers) == [KEPT[rows[0]]]


def test_an_answer_for_such_a_row_goes_to_the_rest_of_its_sample():
    run = Recalibration(OLD.X, OLD.y, SPOILT, groups=LOT)
    run.tell([0, 7], [Y[0], "ozone"])
    assert [(LOT[row], label) for row, label in run.answers.items()] == [(0, Y[0])]
    assert "ozone" not in run.classes_
    assert len(run.ask(90)) == 28


def test_the_loop_ends_without_them():
    run = Recalibration(OLD.X, OLD.y, SPOILT)
    run.tell(range(90), Y)
    assert (list(run.answers), run.stop_reason) == (KEPT.tolist(), "no rows left")
    assert "(85 rows)" in plot_recalibration(run, OLD.X, OLD.y, SPOILT).description


def test_a_doubtful_answer_is_named_by_its_place_in_the_batch():
    run, labels = Recalibration(OLD.X, OLD.y, SPOILT), Y.copy()
    labels[40] = min({*Y} - {Y[40]})
    run.tell(range(90), labels)
    assert [(doubt.row, doubt.suggested) for doubt in run.doubtful] == [(40, Y[40])]


def test_predict_names_the_row_and_the_way_out():
    with pytest.raises(InputError, match=r"NaN at row 0, column 0\. Pass only the rows that have every reading"):
        Recalibration(OLD.X, OLD.y, SPOILT).predict(SPOILT)


def test_the_drift_check_leaves_them_out_too():
    check = check_drift(OLD.X, SPOILT, reference_labels=OLD.y, answers={7: Y[7], 9: Y[9]}, groups=LOT)
    clean = check_drift(OLD.X, X[KEPT], reference_labels=OLD.y, answers={5: Y[9]}, groups=LOT[KEPT])
    assert check.to_json() == clean.to_json()
