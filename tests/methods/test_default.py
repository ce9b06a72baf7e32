"""What the default method does for its users, on simulated instruments and on real data."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from driftnose import Recalibration, check_drift
from driftnose.datasets import Labelled, Simulator, load_uci
from driftnose.evaluation import Trial, pairs, shuffled
from driftnose.methods import make_method
from driftnose.methods.comparison.classifiers import logistic_regression
from driftnose.methods.memory import CAPACITY

NOSE = Simulator(noise=0.02, seed=7)
OLD, SAME, NEW = NOSE.measure(360), NOSE.measure(360, seed=1), NOSE.measure(360, age=18)


def labelled(old, new, n, run=None):
    run = run or Recalibration(old.X, old.y, new.X)
    for _ in range(n):
        rows = run.ask()
        run.tell(rows, new.y[rows])
    return run


def until_enough(old, new, **options):
    run = Recalibration(old.X, old.y, new.X, **options)
    while not run.enough:
        labelled(old, new, 1, run)
    return run


def accuracy(model, rows):
    return np.mean(model.predict(rows.X) == rows.y)


def plain(rows):
    return make_pipeline(StandardScaler(), logistic_regression(C=10)).fit(rows.X, rows.y)


def test_ten_labels_mend_what_drift_broke():
    assert accuracy(plain(OLD), NEW) < 0.8
    assert accuracy(labelled(OLD, NEW, 10), NOSE.measure(360, age=18, seed=1)) > 0.99


@pytest.mark.parametrize("n", [0, 5])
@pytest.mark.parametrize("rows", [slice(None), slice(20), SAME.y == "acetone"], ids=["all", "few rows", "one gas"])
def test_an_undrifted_batch_does_no_harm(rows, n):
    later = NOSE.measure(600, seed=2)
    assert accuracy(labelled(OLD, SAME.take(rows), n), later) >= accuracy(plain(OLD), later) - 0.005


def test_standardised_features_do_as_well_as_raw_ones():
    scaler = StandardScaler().fit(OLD.X)
    old, new = (Labelled(scaler.transform(rows.X), rows.y) for rows in (OLD, NEW))
    run = labelled(old, new, 10)
    assert accuracy(run, new) > 0.99
    assert accuracy(run.next(new.X[:20]), new) > 0.99


def test_absent_gases_follow_the_drift_of_those_present():
    gains = np.random.default_rng(0).lognormal(0, 0.4, 64)
    drifted = Labelled(SAME.X * gains, SAME.y)
    assert accuracy(plain(OLD), drifted) < 0.6
    assert accuracy(labelled(OLD, drifted.take(np.isin(SAME.y, ["acetone", "ethanol"])), 6), drifted) > 0.97


def test_answers_overturn_a_reference_that_looks_undrifted():
    names = np.unique(SAME.y)
    swapped = Labelled(SAME.X, np.roll(names, 1)[np.searchsorted(names, SAME.y)])
    assert accuracy(labelled(OLD, swapped, 25), swapped) > 0.95


def test_a_rare_gas_is_found_in_a_large_batch():
    batch = NOSE.measure(30_000, age=18)
    batch = batch.take((batch.y != "ammonia") | (np.arange(30_000) % 50 == 0))
    run = labelled(OLD.take(OLD.y != "ammonia"), batch, 20)
    assert accuracy(run, batch.take(batch.y == "ammonia")) > 0.9


def test_a_large_batch_of_few_distinct_rows_is_seen_whole():
    batch = NEW.take(np.arange(60).repeat(400))
    assert accuracy(labelled(OLD, batch, 12), NEW.take(slice(60))) == 1


@pytest.mark.parametrize(
    ("design", "n"), [({"sensors": 250, "features": 8}, 10), ({"gases": 50, "noise": 0.02}, 80)], ids=["wide", "many"]
)
def test_two_thousand_features_and_fifty_classes(design, n):
    nose = Simulator(**design)
    old, new = nose.measure(20 * nose.gases), nose.measure(20 * nose.gases, age=12)
    assert accuracy(labelled(old, new, n), new) > 0.98


def test_a_wrong_answer_is_doubted_and_outvoted():
    run = labelled(OLD, NEW, 24)
    assert run.doubtful == []
    row = min(set(range(360)) - set(run.answers))
    run.tell([row], [next(gas for gas in run.classes_ if gas != NEW.y[row])])
    assert (run.doubtful[0].row, run.doubtful[0].suggested) == (row, NEW.y[row])
    assert accuracy(run, NEW) > 0.99


def test_labelling_stops_at_the_target_and_a_higher_one_costs_more():
    modest, strict = (until_enough(OLD, NEW, target_accuracy=target) for target in (0.95, 0.998))
    assert modest.stop_reason == strict.stop_reason == "target reached"
    assert len(modest.answers) < len(strict.answers) < 40
    assert accuracy(strict, NEW) > 0.995
    assert len(until_enough(OLD, SAME).answers) == 0


def test_inseparable_classes_keep_the_estimate_low_and_end_the_labelling():
    old, new = (Labelled(r.X, np.where((r.y == "ethanol") & (np.arange(360) % 2), "spirit", r.y)) for r in (OLD, NEW))
    run = until_enough(old, new)
    assert run.stop_reason == "no gain left"
    assert len(run.answers) < 45
    assert run.expected_accuracy == pytest.approx(11 / 12, abs=0.03)
    assert run.predict_proba(NEW.X[NEW.y == "ethanol"]).max() < 0.75


def test_overlap_in_the_reference_is_not_taken_for_granted_after_drift():
    old = Labelled(OLD.X, np.where((OLD.y == "ethanol") & (np.arange(360) % 2), "toluene", OLD.y))
    assert not Recalibration(old.X, old.y, NEW.X).enough
    run = until_enough(old, NEW)
    assert (run.stop_reason, accuracy(run, NEW)) == ("target reached", 1)


def test_answers_that_teach_nothing_end_the_labelling():
    noise = Labelled(NEW.X, np.random.default_rng(0).permutation(NEW.y))
    run = until_enough(OLD, noise)
    assert run.stop_reason == "no gain left"
    assert len(run.answers) < 100
    assert run.expected_accuracy < 0.5


def test_mean_confidence_is_the_expected_accuracy():
    run = Recalibration(OLD.X, OLD.y, NEW.X[:300])
    assert run.predict_proba(NEW.X[:300]).max(axis=1).mean() == pytest.approx(run.expected_accuracy, abs=0.005)


def test_another_method_is_appraised_by_its_own_predictions():
    run, rows = Recalibration(OLD.X, OLD.y, NEW.X, "svm"), np.arange(30)
    run.tell(rows, NEW.y[rows])
    assert run.expected_accuracy == pytest.approx(accuracy(run, NEW.take(slice(30, None))), abs=0.03)


def test_gains_are_a_prefix_and_small_without_drift():
    drifted, same = (Recalibration(OLD.X, OLD.y, batch.X) for batch in (NEW, SAME))
    assert_array_equal(drifted.ask(8)[:3], drifted.ask(3))
    assert 10 * same.gains(8).sum() < drifted.gains(8).sum() < 1 - drifted.expected_accuracy


def test_a_strange_gas_is_unfamiliar_in_later_rows():
    run = labelled(OLD.take(OLD.y != "toluene"), NEW.take(NEW.y != "toluene"), 12)
    later = NOSE.measure(600, age=18, seed=1)
    flags = run.unfamiliar(later.X)
    assert flags[later.y == "toluene"].mean() > 0.95
    assert flags[later.y != "toluene"].mean() < 0.02


def test_a_strange_gas_in_an_undrifted_batch_is_unfamiliar_until_it_is_named():
    strange = SAME.X[SAME.y == "toluene"] * np.random.default_rng(0).lognormal(0, 0.2, 64)
    batch = np.vstack([strange[:25], SAME.X])
    run = Recalibration(OLD.X, OLD.y, batch)
    assert run.unfamiliar(batch)[:25].all()
    assert not run.enough
    assert run.ask()[0] < 25
    run.tell(range(3), ["ozone"] * 3)
    assert run.unfamiliar(batch)[:25].mean() < 0.2


def test_daily_batches_stay_accurate_in_bounded_memory():
    run, scores = None, []
    for day in range(90):
        today = NOSE.measure(20, age=day / 5)
        run = labelled(OLD, today, 1, run and run.next(today.X))
        scores.append(accuracy(run, today))
    assert np.mean(scores) > 0.98
    assert len(run.experience().memory.y) == CAPACITY


@pytest.mark.parametrize("n", [0, 3, 20])
def test_a_second_batch_like_the_first_is_trusted_as_far_as_the_first(n):
    first, second = NOSE.measure(360, age=40), NOSE.measure(360, age=40, seed=1)
    run = labelled(OLD, first, n)
    later = run.next(second.X)
    assert later.expected_accuracy == pytest.approx(run.expected_accuracy, abs=0.01 if n == 20 else 0.08)
    assert later.enough == run.enough == (n == 20)


def test_unlabelled_days_of_one_gas_do_not_drag_the_other_gases_along():
    gains, run = np.random.default_rng(0).lognormal(0, 0.02, 64), None
    for day in range(12):
        today = NOSE.measure(120, seed=10 + day)
        X = today.X[today.y == "acetone"] * gains**day
        run = run.next(X) if run else Recalibration(OLD.X, OLD.y, X)
    assert accuracy(run, Labelled(SAME.X * gains**day, SAME.y)) > 0.99


def test_a_rare_class_that_overlaps_a_common_one_stays_rare():
    rng = np.random.default_rng(0)

    def measure(n, gains):
        faulty = rng.random(n) < 0.05
        shift = 0.15 * np.outer(faulty, [1, -1, 1, -1, 0, 0]) / 2  # three standard deviations
        return Labelled(gains * np.exp(rng.uniform(-0.5, 0.5, (n, 1)) + rng.normal(shift, 0.05)), faulty * 1)

    gains = rng.lognormal(0, 0.15, 6)
    run, later = labelled(measure(600, 1), measure(400, gains), 6), measure(3000, gains)
    assert accuracy(run, later) > 0.95
    assert run.predict(later.X)[later.y == 1].mean() > 0.3


def test_overlap_that_came_with_the_drift_ends_the_labelling():
    rng = np.random.default_rng(0)

    def measure(n, noise, gains):
        y = rng.integers(3, size=n)
        return Labelled(gains * np.exp(rng.normal(np.array([[0, 0], [1, 0], [0, 1]])[y], noise)), y)

    new = measure(2000, 0.3, [2, 0.5])
    run = until_enough(measure(300, 0.05, 1), new)
    assert run.stop_reason == "no gain left"
    assert len(run.answers) < 200
    assert labelled(None, new, 200, run).expected_accuracy < accuracy(run, new) + 0.03


def test_responses_on_a_vast_baseline_are_not_lost():
    old, new = (Labelled(4e8 - rows.X / np.abs(OLD.X).max(axis=0) * 100, rows.y) for rows in (OLD, NEW))
    assert check_drift(old.X, new.X).drifted
    assert accuracy(labelled(old, new, 15), new) > 0.98


def test_a_fully_labelled_batch_and_a_huge_request_are_handled():
    batch = NOSE.measure(5000, age=18)
    run = Recalibration(OLD.X, OLD.y, batch.X)
    assert len(set(run.ask(3000))) == 3000
    run.tell(range(5000), batch.y)
    assert accuracy(run, NEW) > 0.99


def test_memory_beyond_a_large_input_is_a_small_share_of_it():
    X = NEW.X[np.arange(400_000) % 360]
    tracemalloc.start()
    Recalibration(OLD.X, OLD.y, X).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_the_units_of_each_feature_do_not_matter(seed):
    units = 10.0 ** np.random.default_rng(seed).integers(-9, 9, 64)
    run, converted = (Recalibration(OLD.X * u, OLD.y, NEW.X[:200] * u) for u in (1, units))
    assert_allclose(
        converted.predict_proba(NEW.X * units), run.predict_proba(NEW.X), atol=0.03
    )  # other samples are drawn


@settings(max_examples=60)
@given(
    seed=st.integers(0, 1000),
    width=st.sampled_from([1, 3, 40, 250]),
    sizes=st.tuples(*[st.sampled_from([1, 2, 9, 150])] * 2),
    noise=st.sampled_from([0, 1e-9, 1e-3, 1]),
    spoil=st.sampled_from([np.asarray, np.round, lambda X: X + 1e6, lambda X: X * 1e-200, lambda X: X**9]),
)
def test_degenerate_data_gives_finite_results(seed, width, sizes, noise, spoil):
    rng = np.random.default_rng(seed)
    centres, (y, truth) = rng.normal(size=(4, width)), (rng.integers(4, size=size) for size in sizes)
    X, batch = (spoil(centres[codes] + noise * rng.standard_cauchy((len(codes), width))) for codes in (y, truth))
    assert np.isfinite(check_drift(X, batch).shifts).all()
    run = Recalibration(X, y, batch)
    for _ in range(2):
        rows = run.ask(12)
        run.tell(rows, truth[rows])
        assert_allclose(run.predict_proba(X).sum(axis=1), 1)
        assert 0 <= run.expected_accuracy <= 1
        assert run.unfamiliar(X).shape == y.shape
        assert {doubt.row for doubt in run.doubtful} <= set(rows)
        run = run.next(batch)


@pytest.mark.parametrize(("number", "gas"), [(8, "ammonia"), (9, "ethanol"), (9, "acetone"), (9, "toluene")])
def test_gases_that_return_after_a_one_gas_batch_are_learnt(real_data, number, gas):
    batches = load_uci(real_data)
    rows = shuffled(batches[number - 1], 0)
    first, second = rows.take(slice(0, None, 2)), rows.take(slice(1, None, 2))
    run = until_enough(batches[0], first.take(first.y == gas))
    assert run.unconfirmed == sorted(set(rows.y) - {gas})
    run = run.next(second.X)
    while not run.enough:
        labelled(None, second, 1, run)
    assert accuracy(run, second) > accuracy(until_enough(batches[0], second), second) - 0.04
    assert accuracy(run, second) >= run.accuracy_interval[0]
    assert run.unconfirmed == []


def test_labels_that_were_not_asked_for_beat_a_plain_classifier_too(real_data):
    ours, theirs = [], []
    for seed in range(3):
        for old, new in pairs(load_uci(real_data), 1):
            new = shuffled(new, seed)
            for method, scores in (("default", ours), ("random", theirs)):
                run = Recalibration(old.X, old.y, new.X, method)
                run.tell(range(10), new.y[:10])
                scores.append(accuracy(run, new.take(slice(10, None))))
    assert np.mean(ours) > np.mean(theirs) + 0.04


@pytest.mark.parametrize("setting", [1, 2])
@pytest.mark.parametrize(("n", "least"), [(0, 70), (10, 95), (30, 99.2)])
def test_accuracy_on_the_uci_batches(real_data, setting, n, least):
    trials = [Trial(make_method("default"), old, new, n) for old, new in pairs(load_uci(real_data), setting)]
    assert np.mean([trial.run().accuracy for trial in trials]) >= least
