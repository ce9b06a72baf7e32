"""Amounts through the loop, against the simulator's truth and against straight lines worked by hand."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftnose import Recalibration
from driftnose.datasets import Simulator

NOSE = Simulator(8, 2, 3, hygrometer=True)
HUMIDITY = [16]


def measure(rows=200, age=0, gases=("ethanol",), **more):
    return NOSE.measure(rows, age, gases=gases, **more)


OLD, NEW, LATER = measure(), measure(age=12), measure(400, 12, seed=1)


def start(old=OLD, new=NEW, classes=False):
    return Recalibration(
        old.X, old.y if classes else None, new.X, amounts=old.concentration, ambient=HUMIDITY,
        reference_groups=old.groups, groups=new.groups,
    )  # fmt: skip


def answer(run, new, n):
    rows = run.ask(n)
    run.tell(rows, new.y[rows] if len(run.classes_) else None, amounts=new.concentration[rows])
    return run


def error(run, rows=LATER):
    return np.abs(np.log(run.predict_amounts(rows.X) / rows.concentration)).mean()


def coverage(run, X, truth, confidence=0.9):
    low, high = run.amount_intervals(X, confidence)
    return np.mean((low <= truth) & (truth <= high))


def lines(n, seed, gain=1.0, offset=0.0, low=0, high=50):
    """Three linear sensors that respond to two analytes."""
    rng = np.random.default_rng(seed)
    amounts = rng.uniform(low, high, (n, 2))
    return gain * amounts @ [[1, 0.2, 0.5], [0.1, 1, -0.5]] + offset + rng.normal(0, 1, (n, 3)), amounts


def test_a_few_answers_undo_a_year_of_drift():
    run = start()
    assert error(run) > 0.15
    assert error(answer(run, NEW, 6)) < 0.06


@pytest.mark.parametrize("answers", [6, 20, 150])
def test_intervals_and_the_expected_error_are_true(answers):
    run = answer(start(), NEW, answers)
    assert coverage(run, LATER.X, LATER.concentration) > 0.82
    assert 0.35 < coverage(run, LATER.X, LATER.concentration, 0.5) < (0.65 if answers > 100 else 0.9)
    assert 0.7 < run.expected_error / np.abs(run.predict_amounts(LATER.X) - LATER.concentration).mean() < 2


def test_before_any_answer_the_intervals_allow_for_the_drift():
    assert coverage(start(), LATER.X, LATER.concentration) > 0.85
    assert start().expected_error > 2 * start(new=measure(seed=1)).expected_error


def test_stronger_samples_are_not_taken_for_drift():
    same = measure(600, seed=1)
    strong = same.take(same.concentration > 120)
    assert error(start(new=strong), strong) < 0.05


def test_each_class_has_its_own_calibration():
    old, new, later = (measure(300, age, None, seed=seed) for age, seed in ((0, 0), (12, 0), (12, 1)))
    run = answer(start(old, new, classes=True), new, 12)
    assert error(run, later) < 0.08
    assert coverage(run, later.X, later.concentration) > 0.8


def test_a_new_class_is_learnt_and_then_carried():
    old, new = measure(200, gases=NOSE.gas_names[:2]), measure(300, 3, None)
    strange = new.y == NOSE.gas_names[2]
    run, rows = start(old, new, classes=True), np.flatnonzero(strange)[:8]
    run.tell(rows, new.y[rows])
    assert run.outside_calibration(new.X[rows]).all()
    run.tell(rows, amounts=new.concentration[rows])
    answer(run, new, 10)
    assert error(run, new.take(strange)) < 0.15
    assert error(run.next(measure(300, 3, None, seed=1).X), new.take(strange)) < 0.2


def test_humidity_is_compensated_and_flagged_beyond_what_was_calibrated():
    old, damp = measure(300, humidity=(30, 60)), measure(seed=1, humidity=(75, 85))
    run = start(old, damp)
    blind = Recalibration(old.X[:, :-1], None, damp.X[:, :-1], amounts=old.concentration)
    assert error(run, damp) < 0.08 < np.abs(np.log(blind.predict_amounts(damp.X[:, :-1]) / damp.concentration)).mean()
    assert run.outside_calibration(damp.X).all()
    assert answer(run, damp, 6).outside_calibration(damp.X).mean() < 0.05


def test_amounts_beyond_the_calibration_are_extrapolated_and_flagged():
    (X, amounts), (far, truth) = lines(200, 0), lines(50, 2, low=80, high=100)
    run = Recalibration(X, None, lines(100, 1)[0], amounts=amounts)
    np.testing.assert_allclose(run.predict_amounts(far), truth, rtol=0.08)
    assert run.outside_calibration(far).all()
    assert run.outside_calibration(X).mean() < 0.02


def test_a_reference_of_one_level_flags_other_levels():
    run = Recalibration(lines(50, 0, low=20, high=20)[0], None, lines(100, 1)[0], amounts=np.full(50, 20))
    assert run.outside_calibration(lines(50, 2, low=35)[0]).all()
    assert run.outside_calibration(lines(50, 2, low=20, high=20)[0]).mean() < 0.1


def test_analytes_learn_from_partial_answers():
    (X, amounts), (new, truth) = lines(200, 0), lines(200, 1, gain=0.7, offset=8)
    amounts[::2, 0] = amounts[1::2, 1] = np.nan
    run = Recalibration(X, None, new, amounts=amounts)
    before, rows = run.expected_error, run.ask(10)
    run.tell(rows, amounts=truth[rows] * [1, np.nan])
    assert run.expected_error[0] < before[0] / 2
    assert run.expected_error[1] == before[1]
    assert np.abs(run.predict_amounts(new) - truth)[:, 0].mean() < 1.6


def test_amounts_are_negative_only_where_the_known_ones_are():
    X, amounts = lines(200, 0)
    below = lines(50, 1, low=-40, high=-20)[0]
    run = Recalibration(X, None, X, amounts=amounts - [0, 25])
    for values in (run.predict_amounts(below), run.amount_intervals(below)[0]):
        assert (values[:, 0] == 0).all()
        assert (values[:, 1] < -25).all()


def test_blanks_stay_near_zero():
    air = np.random.default_rng(0).lognormal(0, 0.05, (80, 17)) * np.r_[0.02 * OLD.X[:, :-1].mean(axis=0), 45]
    X, y, ppm = np.vstack([OLD.X, air[:40]]), [*OLD.y, *["air"] * 40], np.r_[OLD.concentration, np.zeros(40)]
    run = Recalibration(X, y, np.vstack([measure(seed=1).X, air[40:]]), amounts=ppm, ambient=HUMIDITY)
    assert run.predict_amounts(air).max() < 1
    assert (run.amount_intervals(air)[0] == 0).all()
    assert not run.outside_calibration(air).any()


def test_one_mistyped_answer_does_little_harm():
    run = answer(start(), NEW, 15)
    right = error(run)
    for row in list(run.amount_answers)[:4]:
        run.tell([row], amounts=[10 * NEW.concentration[row]])
        assert error(run) < 2.5 * right
        run.tell([row], amounts=[NEW.concentration[row]])


def test_the_answer_for_a_failed_measurement_does_little_harm():
    same = measure(seed=1)
    same.X[0, :6] *= 0.1
    run = start(new=same)
    run.tell([0], amounts=same.concentration[:1])
    assert error(run, measure(seed=2)) < 0.06


def test_replicates_make_one_question_and_prove_no_more_than_one_sample():
    old, new = measure(150, replicates=5), measure(150, 12, replicates=5)
    run = answer(start(old, new), new, 8)
    assert len(set(new.groups[list(run.amount_answers)])) == 8
    assert coverage(run, LATER.X, LATER.concentration) > 0.82


def test_the_next_batch_keeps_the_answers_but_grows_no_surer():
    run = answer(start(), NEW, 12)
    errors, fresh = [run.expected_error], start().expected_error
    for _ in range(5):
        run = run.next(NEW.X)
        errors.append(run.expected_error)
    assert errors == sorted(errors)
    assert errors[1] < fresh / 2
    assert error(run) < 0.1
    aged = measure(age=36)
    assert coverage(run.next(aged.X), aged.X, aged.concentration) > 0.8


def test_answers_run_out_of_gain_and_a_target_stops_sooner():
    def answers_until_enough(run):
        while not run.enough:
            answer(run, NEW, 2)
        return len(run.amount_answers), run.stop_reason

    run = start()
    run.target_error = 8
    (few, reached), (many, exhausted) = answers_until_enough(run), answers_until_enough(start())
    assert (reached, exhausted) == ("target reached", "no gain left")
    assert 0 < few < many < 80
    assert np.abs(run.predict_amounts(LATER.X) - LATER.concentration).mean() < 8


def test_a_loss_that_all_sensors_share_is_found_before_the_target_counts_as_reached():
    (X, amounts), (new, truth) = lines(200, 0), lines(200, 1, gain=0.7)
    run = Recalibration(X, None, new, amounts=amounts, target_error=2)
    while not run.enough:
        rows = run.ask(1)
        run.tell(rows, amounts=truth[rows])
    assert (np.abs(run.predict_amounts(new) - truth).mean(axis=0) < 2).all()


def test_the_order_of_rows_and_the_units_change_nothing():
    old, new = measure(150, replicates=3), measure(150, 12, replicates=3)
    rng = np.random.default_rng(0)
    run, mixed = answer(start(old, new), new, 6), new.take(rng.permutation(150))
    other = answer(start(old.take(rng.permutation(150)), mixed), mixed, 6)
    np.testing.assert_allclose(other.amount_intervals(LATER.X), run.amount_intervals(LATER.X))
    tiny = Recalibration(old.X, None, new.X, amounts=old.concentration * 1e-9, ambient=HUMIDITY,
                         reference_groups=old.groups, groups=new.groups)  # fmt: skip
    tiny.tell(list(run.amount_answers), amounts=1e-9 * np.array(list(run.amount_answers.values())))
    np.testing.assert_allclose(tiny.predict_amounts(LATER.X), 1e-9 * run.predict_amounts(LATER.X), rtol=1e-5)


def test_the_predictor_is_small_and_stands_alone():
    run = answer(start(new=measure(5000, 12)), measure(5000, 12), 30)
    stored = pickle.dumps(run.predictor)
    assert len(stored) < 40_000
    np.testing.assert_array_equal(pickle.loads(stored).predict_amounts(LATER.X), run.predict_amounts(LATER.X))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from([2, 3, 8, 40]), st.sampled_from([1, 2, 30]), st.sampled_from([1, 3, 220]),
    st.sampled_from(["plain", "constant", "zero", "binary", "vast", "copies", "exact"]), st.integers(0, 99),
)  # fmt: skip
def test_any_small_table_gives_finite_ordered_results(n_old, n_new, width, kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(size=(n_old + n_new, width)) - seed % 2
    ppm = {"constant": np.full(len(X), 5.0), "zero": np.zeros(len(X)), "binary": np.arange(len(X)) % 2.0}.get(
        kind, np.abs(X[:, 0]) + (kind != "exact") * rng.random(len(X))
    )
    X[n_old:] *= 1e12 if kind == "vast" else 1
    X[n_old:] = X[0] if kind == "copies" else X[n_old:]
    run = Recalibration(X[:n_old], None, X[n_old:], amounts=ppm[:n_old])
    for told in (ppm[n_old:], 1e6 * (seed % 3) + 0 * ppm[n_old:]):
        rows = run.ask(3)
        run.tell(rows, amounts=told[rows])
        for model in (run, run.next(X[:2])):
            (low, high), middle = model.amount_intervals(X), model.predict_amounts(X)
            assert ((low >= 0) & (low <= middle) & (middle <= high) & np.isfinite(high)).all()
            assert np.isfinite(model.expected_error)
