"""Rows that are measurements of one sample make one question, one answer and one trial of an audit."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator

NOSE = Simulator(sensors=6, features=2, gases=3, noise=0.02)
OLD, NEW = NOSE.measure(120, replicates=3), NOSE.measure(90, age=12, replicates=3)
LOT = np.unique(NEW.groups, return_inverse=True)[1]
NAMES = [f"lot {lot}" for lot in LOT]
METHODS = ["default", "random"]


def start(**changes):
    given = {"X_reference": OLD.X, "y_reference": OLD.y, "X_batch": NEW.X, "reference_groups": OLD.groups}
    return Recalibration(**{**given, "groups": LOT, **changes})


def rows_of(lot):
    return np.flatnonzero(lot == LOT).tolist()


@pytest.mark.parametrize(
    "groups",
    [
        NAMES,
        (LOT * -7).tolist(),
        LOT.astype(float),
        LOT.astype("M8[D]"),
        pd.Series(NAMES, index=range(90, 0, -1), dtype="category"),
        pd.Series(LOT, dtype="Int64"),
        pd.DataFrame({"lot": NAMES}),
        pd.MultiIndex.from_arrays([LOT // 4, LOT % 4]),
        pl.Series(NAMES, dtype=pl.Categorical),
        pl.DataFrame({"lot": LOT}),
    ],
    ids=lambda groups: type(groups).__name__,
)
def test_groups_may_be_any_column_and_their_names_do_not_matter(groups):
    run = start(groups=groups)
    assert_array_equal(run.samples[:, None] == run.samples, LOT[:, None] == LOT)
    assert_array_equal(run.ask(5), start().ask(5))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"groups": "lot"}, "sample of each of the 90 rows"),
        ({"groups": LOT[1:]}, "sample of each of the 90 rows"),
        ({"groups": set(range(90))}, "no order"),
        ({"groups": [[1, 2], *LOT[1:]]}, "one string or integer for each row"),
        ({"groups": np.ma.masked_array(LOT, np.arange(90) == 4)}, "no sample for row 4"),
        *(({"groups": [*NAMES[1:], gap]}, "no sample for row 89") for gap in (None, np.nan, " ", pd.NA)),
        ({"groups": pl.Series([None, *LOT[1:].tolist()])}, "no sample for row 0"),
        ({"reference_groups": ["jar"] * 120}, "both of the sample jar, but have different labels"),
    ],
)
def test_bad_groups_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        start(**changes)


def test_groups_may_come_from_a_generator():
    assert_array_equal(start(groups=iter(NAMES), reference_groups=iter(OLD.groups)).ask(3), start().ask(3))
    with pytest.raises(InputError, match="both of the sample jar"):
        start(reference_groups=iter(["jar"] * 120))


@pytest.mark.parametrize("method", METHODS)
def test_each_sample_is_asked_once_until_none_remain(method):
    run, asked = start(method=method), []
    while len(rows := run.ask(12)):
        asked += LOT[rows].tolist()
        run.tell(rows, NEW.y[rows])
    assert sorted(asked) == list(range(30))
    assert run.stop_reason == "no rows left"


@pytest.mark.parametrize("method", METHODS)
def test_among_limits_the_rows_and_pending_holds_back_whole_samples(method):
    among = [*rows_of(0), *rows_of(1), rows_of(2)[1]]
    run = start(method=method)
    rows = run.ask(9, among=among, pending=rows_of(0)[:1])
    assert sorted(LOT[rows]) == [1, 2]
    assert set(rows) <= set(among)
    assert len(run.gains(9, among=among, pending=rows_of(0)[:1])) == 2


def test_any_row_of_a_sample_tells_corrects_and_forgets_it():
    first, second, third = rows_of(4)
    run, other = start(), start()
    run.tell(first, "ozone")
    run.tell(second, NEW.y[second])
    other.tell(rows_of(4), NEW.y[rows_of(4)])
    assert run.answers == {second: NEW.y[second]}
    assert_array_equal(run.predict_proba(NEW.X), other.predict_proba(NEW.X))
    assert run.expected_accuracy == other.expected_accuracy
    with pytest.raises(InputError, match=f"Rows {first} and {third} are of one sample"):
        run.tell([first, third], ["a", "b"])
    run.forget(third)
    assert not run.answers


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_does_not_matter(method):
    old, new = np.random.default_rng(0).permutation(120), np.random.default_rng(1).permutation(90)
    run = start(method=method)
    mixed = Recalibration(
        OLD.X[old], OLD.y[old], NEW.X[new], method, reference_groups=OLD.groups[old], groups=np.array(NAMES)[new]
    )
    rows, mixed_rows = run.ask(6), mixed.ask(6)
    assert_array_equal(new[mixed_rows], rows)
    run.tell(rows, NEW.y[rows])
    mixed.tell(mixed_rows, NEW.y[rows])
    assert_allclose(mixed.predict_proba(NEW.X), run.predict_proba(NEW.X), atol=1e-6)
    assert_array_equal(new[mixed.audit_rows(5)], run.audit_rows(5))


def test_an_audit_counts_samples():
    run = start()
    assert sorted(LOT[run.audit_rows(99)]) == list(range(30))
    rows = [*rows_of(0), *rows_of(1), *rows_of(2), *rows_of(3)]
    assert run.audit(rows, NEW.y[rows]).total == 4
    run.tell(rows_of(0)[0], NEW.y[rows_of(0)[0]])
    with pytest.raises(InputError, match="have not been told"):
        run.audit(rows_of(0)[1], NEW.y[rows_of(0)[1]])


def test_an_audit_counts_plain_repeats_once_without_groups():
    lots = NOSE.measure(18, seed=1)
    X, y = np.random.default_rng(0).normal(1, 1e-4, (90, 12)) * lots.X.repeat(5, axis=0), lots.y.repeat(5)
    run = start(X_batch=X, groups=None)
    assert sorted(run.audit_rows(50) // 5) == list(range(18))
    assert run.audit(range(20), y[:20]).total == 4


def test_a_batch_of_few_samples_runs_out_however_many_rows_they_have():
    lots = NOSE.measure(3, age=12)
    X = np.random.default_rng(0).normal(1, 0.01, (6000, 12)) * lots.X.repeat(2000, axis=0)
    run = start(X_batch=X, groups=np.arange(6000) // 2000, target_accuracy=0.999)
    rows = run.ask(10)
    run.tell(rows, lots.y[rows // 2000])
    assert (len(rows), run.stop_reason, run.shortfall) == (3, "no rows left", "more samples")


def test_next_takes_the_new_batchs_groups_and_a_run_survives_pickling():
    run = start()
    rows = run.ask(6)
    run.tell(rows, NEW.y[rows])
    later = NOSE.measure(12, age=13, replicates=3)
    assert len(run.next(later.X, groups=later.groups).ask(12)) == 4
    assert len(run.next(later.X).ask(12)) == 12
    again = pickle.loads(pickle.dumps(run))
    assert_array_equal(again.ask(3), run.ask(3))
    assert (again.answers, again.accuracy_interval) == (run.answers, run.accuracy_interval)
