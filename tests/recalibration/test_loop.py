"""The loop's own promises: input checks, audits, and handing on. The methods' are in the contract suite."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator
from driftnose.methods.default import Default
from driftnose.recalibration import Audit, Experience

NOSE = Simulator(sensors=6, features=2, gases=3, noise=0.02)
OLD, NEW = NOSE.measure(90), NOSE.measure(60, age=12)
NAMES = list(OLD.feature_names)


def start(**changes):
    return Recalibration(**{"X_reference": OLD.X, "y_reference": OLD.y, "X_batch": NEW.X, **changes})


def frame(X):
    return pd.DataFrame(X, columns=NAMES)


def spoilt(X, value):
    X = X.astype(type(value) if isinstance(value, float) else object)
    X[7, 2] = value
    return X


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"X_batch": NEW.X * [1, 1, np.nan, *[1] * 9]}, "NaN at row 0, column 2. 60 of its 60 .* sensor has failed"),
        ({"X_reference": spoilt(OLD.X, None)}, "X_reference has NaN at row 7, column 2. Pass only the rows"),
        ({"X_reference": spoilt(OLD.X, 1e300)}, r"overflow \(1e\+300\) at row 7"),
        ({"X_batch": spoilt(NEW.X, "n/a")}, "'n/a' at row 7, column 2, which is not a number"),
        ({"X_reference": np.ma.masked_equal(OLD.X, OLD.X[7, 2])}, "NaN at row 7, column 2"),
        ({"X_reference": frame(spoilt(OLD.X, -np.inf))}, "X_reference has infinity at row 7, column 's2_response'"),
        ({"X_batch": NEW.X[:, :5]}, "5 columns, but the reference has 12"),
        ({"X_batch": NEW.X[:0]}, "X_batch is empty"),
        ({"X_batch": []}, "X_batch is empty"),
        ({"X_batch": [[1, 2], [3]]}, "differ in length"),
        ({"X_reference": pl.DataFrame({"when": np.arange(90).astype("M8[D]"), "s": OLD.X[:, 0]})}, "'when' .* dates"),
        ({"X_batch": NEW.X * 1j}, "real numbers"),
        ({"X_reference": OLD.X[:0], "y_reference": []}, "X_reference is empty"),
        ({"X_reference": OLD.X[:, 0]}, "table of rows and columns"),
        ({"X_reference": np.ones((90, 4097))}, "the limit is 4,096"),
        (
            {"X_reference": frame(OLD.X), "X_batch": frame(NEW.X).rename(columns={"s1_rise1": "humidity"})},
            "it lacks 's1_rise1', and the reference lacks 'humidity'",
        ),
        ({"X_reference": pd.DataFrame(OLD.X, columns=["s"] * 12)}, "more than one column named 's'"),
        ({"y_reference": OLD.y[:-1]}, "90 rows but 89 labels"),
        ({"y_reference": [*OLD.y[:-1], None]}, "label for row 89 is missing"),
        ({"y_reference": np.linspace(0, 1, 90)}, "must be a string or an integer"),
        ({"X_reference": np.ones((300, 12)), "y_reference": range(300)}, "300 classes, and the limit is 200"),
        ({"method": "best"}, "no method 'best'"),
        ({"method": object()}, "start"),
        ({"random_state": -1}, "random_state"),
        ({"target_accuracy": 99}, "at most 1"),
    ],
)
def test_bad_data_is_refused_with_its_cause_and_place(changes, message):
    with pytest.raises(InputError, match=message):
        start(**changes)


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([1, 60], ["a", "a"], "Row 60 is out of range"),
        ([1, -1], ["a", "a"], "Row -1 is out of range"),
        ({1, 2}, ["a", "b"], "set of rows has no order"),
        ([1, 2], {"a", "b"}, "set of labels has no order"),
        ([1.5], ["a"], "must be integers"),
        (np.ones(60, bool), NEW.y, "flatnonzero"),
        ([1, 2], ["a"], "2 rows but 1 labels"),
        ([1, 1], ["a", "b"], "two labels at once"),
        ([1, 2], ["a", 3], "Use strings throughout"),
        *(([1, 2], ["a", gap], "row 2 is missing") for gap in (None, np.nan, "", "  ", pd.NA)),
    ],
)
def test_bad_answers_change_nothing(rows, labels, message):
    run = start()
    run.tell(5, NEW.y[5])
    before = run.predict_proba(NEW.X)
    with pytest.raises(InputError, match=message):
        run.tell(rows, labels)
    assert run.answers == {5: NEW.y[5]}
    assert_array_equal(run.predict_proba(NEW.X), before)


def test_rows_and_labels_may_be_any_ordered_collection():
    run, answers = start(), {9: "a", 2: "b"}
    for rows, labels in [
        (answers.keys(), answers.values()),
        (iter(answers), iter(answers.values())),
        (pd.Series([9, 2], dtype=object), ("a", "b")),
    ]:
        run.tell(rows, labels)
        assert run.answers == answers
        run.forget(run.answers.keys())
        assert not run.answers


def test_a_single_row_may_come_in_any_form():
    run = start(X_reference=frame(OLD.X))
    backwards = frame(NEW.X)[NAMES[::-1]]
    for row in (NEW.X[3], NEW.X[3].tolist(), backwards.iloc[3], pl.DataFrame(backwards.to_dict("list"))[3]):
        assert_allclose(run.predict_proba(row), run.predict_proba(NEW.X)[3:4], atol=1e-9)


def test_changing_the_callers_arrays_afterwards_has_no_effect():
    reference, batch = OLD.X.copy(), NEW.X.copy()
    run = start(X_reference=reference, X_batch=batch)
    reference[:], batch[:] = 0, 0
    assert_array_equal(run.ask(5), start().ask(5))


def test_among_takes_a_mask_or_a_set():
    allowed = np.arange(60) % 7 == 0
    assert_array_equal(start().ask(4, among=allowed), start().ask(4, among=set(np.flatnonzero(allowed))))
    assert len(start().ask(4, among=[])) == 0


def test_a_method_that_picks_badly_is_named():
    class Stubborn:
        start = fit = lambda self, _: self

        def pick(self, n, candidates, pending):
            return [0] * n

    with pytest.raises(InputError, match="2 distinct candidates"):
        start(method=Stubborn()).ask(2)


@given(total=st.integers(1, 400), share=st.floats(0, 1), confidence=st.floats(0.5, 0.999))
def test_the_audit_interval_is_scipys_exact_one(total, share, confidence):
    correct = round(share * total)
    expected = binomtest(correct, total).proportion_ci(confidence, "exact")
    assert_allclose(Audit(correct, total, confidence).interval, expected, atol=1e-9)


def test_an_audit_scores_untold_rows_and_learns_nothing():
    run = start()
    run.tell(range(10), NEW.y[:10])
    rows = run.audit_rows(20)
    assert len(set(rows) - set(range(10))) == 20
    labels = run.predict(NEW.X[rows]).tolist()
    audit = run.audit(rows, ["ozone"] * 3 + labels[3:])
    assert (audit.correct, audit.total, len(run.answers)) == (17, 20, 10)
    with pytest.raises(InputError, match="have not been told"):
        run.audit([0], NEW.y[:1])


def test_an_audit_of_labels_needs_classes():
    with pytest.raises(InputError, match=r"no classes.* To audit amounts"):
        start(y_reference=None, amounts=OLD.concentration).audit([1], ["a"])


def test_audit_rows_are_drawn_evenly():
    counts = np.bincount(np.concatenate([start(random_state=seed).audit_rows(30) for seed in range(200)]))
    assert 70 < counts.min() < counts.max() < 130


def labelled_enough():
    batch = NOSE.measure(300, age=12)
    run = start(X_batch=batch.X, target_accuracy=0.9)
    rows = run.ask(20)
    run.tell(rows, batch.y[rows])
    assert run.stop_reason == "target reached"
    return run, batch


def audit_with_errors(run, batch, errors, k=15):
    rows = run.audit_rows(k)
    labels = run.predict(batch.X[rows]).tolist()
    labels[:errors] = [min({*OLD.y} - {label}) for label in labels[:errors]]
    return rows, run.audit(rows, labels)


def test_an_audit_that_contradicts_the_estimate_takes_its_place_until_it_is_set_aside():
    run, batch = labelled_enough()
    estimate = run.expected_accuracy
    audit_with_errors(run, batch, 8)
    assert (run.expected_accuracy, run.enough, run.shortfall) == (7 / 15, False, None)
    assert_allclose(run.accuracy_interval, binomtest(7, 15).proportion_ci(0.95, "exact"))
    run.cancel_audit()
    assert (run.expected_accuracy, run.enough) == (estimate, True)


def test_an_audit_that_chance_explains_changes_nothing():
    run, batch = labelled_enough()
    before = run.expected_accuracy, run.accuracy_interval, run.stop_reason, run.next(batch.X).expected_accuracy
    audit_with_errors(run, batch, 1)
    assert (
        run.expected_accuracy,
        run.accuracy_interval,
        run.stop_reason,
        run.next(batch.X).expected_accuracy,
    ) == before


def test_an_audit_below_the_estimate_may_still_prove_the_target():
    run, batch = labelled_enough()
    audit = audit_with_errors(run, batch, 14, 280)[1]
    assert (run.expected_accuracy, run.stop_reason) == (audit.accuracy, "target reached")
    audit_with_errors(run, batch, 25, 280)
    assert not run.enough


def test_an_audit_proves_a_target_that_the_estimate_misses():
    batch = NOSE.measure(300, age=12)
    run = start(X_batch=batch.X, target_accuracy=0.98)
    audit_with_errors(run, batch, 0, 20)
    assert not run.enough
    audit_with_errors(run, batch, 0, 250)
    assert (run.stop_reason, run.shortfall) == ("target reached", None)
    assert 0.98 < run.accuracy_interval[0] < run.expected_accuracy < 1


def test_an_audit_ends_when_its_samples_are_told():
    run, batch = labelled_enough()
    rows, _ = audit_with_errors(run, batch, 8)
    run.tell(rows, batch.y[rows])
    assert run.expected_accuracy > 0.9


def test_a_failed_audit_is_not_undone_by_moving_on_to_other_batches():
    run, batch = labelled_enough()
    audit_with_errors(run, batch, 8)
    for seed in (1, 2):
        later = NOSE.measure(300, age=12, seed=seed)
        run = run.next(later.X)
        assert run.expected_accuracy <= 7 / 15 + 1e-9
        assert not run.enough
    rows = run.ask(10)
    run.tell(rows, later.y[rows])
    assert run.enough


def test_a_subclass_of_the_default_method_is_started():
    tasks = []

    class Watched(Default):
        def start(self, task):
            tasks.append(task)
            return super().start(task)

    assert_array_equal(start(method=Watched()).predict_proba(NEW.X), start().predict_proba(NEW.X))
    assert len(tasks) == 1


def test_stored_experience_resumes_as_next_does():
    run, later = start(X_reference=frame(OLD.X)), NOSE.measure(40, age=14)
    run.tell([0, 1, 2], ["ozone", *NEW.y[1:3]])
    resumed = Recalibration.resume(Experience.from_bytes(run.experience().to_bytes()), frame(later.X)[NAMES[::-1]])
    assert_array_equal(resumed.predict_proba(later.X), run.next(later.X).predict_proba(later.X))
    assert "ozone" in resumed.classes_
