import numpy as np
import pandas as pd
import pytest

from driftnose import DriftCheck, InputError, check_drift
from driftnose.datasets import Simulator, load_uci
from driftnose.drift import group_sensors
from driftnose.methods.drift import decide_drift, saturated_features

NOSE = Simulator(sensors=8, features=3, noise=0.02)
OLD, SAME = NOSE.measure(400), NOSE.measure(400, seed=1)


@pytest.mark.parametrize(
    "rows",
    [slice(None), slice(20), slice(1), SAME.y == "acetone", SAME.concentration > 150, np.arange(400) % 10],
    ids=["all", "twenty rows", "one row", "one gas", "high concentrations", "repeated rows"],
)
def test_another_mix_is_not_drift(rows):
    check = check_drift(OLD.X, SAME.X[rows])
    assert not check.drifted
    assert check.features == check.stuck == check.saturated == ()


def test_copies_in_the_reference_do_not_hide_its_noise():
    assert not check_drift(OLD.X[:100].repeat(5, axis=0), SAME.X).drifted


def test_distance_grows_with_age():
    distances = [check_drift(OLD.X, NOSE.measure(200, age, seed=1).X).distance for age in (0, 3, 24)]
    assert distances[0] < 1 < distances[1] < distances[2]


@pytest.mark.parametrize("gain", [0.7, 1.4])
def test_a_weak_or_strong_sensor_is_named_with_its_change(gain):
    batch = pd.DataFrame(SAME.X, columns=OLD.feature_names)
    sensor = ["s3_response", "s3_rise1", "s3_fall1"]  # the last is negative
    batch[sensor] *= gain
    check = check_drift(pd.DataFrame(OLD.X, columns=OLD.feature_names), batch[batch.columns[::-1]])
    assert set(check.features) == set(sensor)
    assert check.shifts[6:9] == pytest.approx(gain - 1, abs=0.06)


def test_a_sensor_that_responds_with_both_signs_is_given_its_true_change():
    old, new = (
        rows.X * np.where(np.arange(24) == 0, np.where(rows.y < "b", -1, 1)[:, None], 1) for rows in (OLD, SAME)
    )
    new[:, 0] *= 0.6
    assert check_drift(old, new).shifts[0] == pytest.approx(-0.4, abs=0.06)


@pytest.mark.parametrize("rows", [3, 5, 10])
def test_a_few_rows_seldom_raise_a_false_alarm(rows):
    nose = Simulator(sensors=6, features=1, noise=0.04)
    old, same = nose.measure(200).X, nose.measure(200 * rows, seed=1).X
    assert np.mean([decide_drift(old, part, np.zeros(6)).drifted for part in np.split(same, 200)]) <= 0.02


def test_more_features_than_samples_raise_no_false_alarm():
    nose = Simulator(sensors=75, features=8)
    assert [check_drift(nose.measure(40).X, nose.measure(30, age, seed=1).X).drifted for age in (0, 6)] == [False, True]


def test_a_check_is_true_when_there_is_drift():
    assert check_drift(OLD.X, NOSE.measure(200, 24).X)
    assert not check_drift(OLD.X, SAME.X)


def test_stuck_and_saturated_features_are_told_apart_from_ones_that_were_always_so():
    old, new = (np.c_[rows.X, np.ones(400), rows.concentration > 50] for rows in (OLD, SAME))
    new[:, 1] = 3
    new[:, 3] = np.minimum(new[:, 3], np.quantile(new[:, 3], 0.8))
    check = check_drift(old, new)
    assert (check.drifted, check.stuck, check.saturated) == (True, (1,), (3,))


def test_the_order_of_rows_does_not_matter():
    new = NOSE.measure(900, age=2).X
    assert check_drift(OLD.X, new).distance == check_drift(OLD.X[::-1], new[::-1]).distance


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="3 columns, but the reference has 24"):
        check_drift(OLD.X, SAME.X[:, :3])
    with pytest.raises(InputError, match="beside reference_labels"):
        check_drift(OLD.X, SAME.X, answers={0: "acetone"})
    with pytest.raises(InputError, match="each of the 24 columns"):
        check_drift(OLD.X, SAME.X, feature_names=["a", "b"])


def test_real_batches_differ_from_the_first_and_not_from_themselves(real_data):
    first, *later = load_uci(real_data)
    for batch in later:
        X = np.random.default_rng(0).permutation(batch.X)
        assert check_drift(first.X, X).drifted
        assert not check_drift(X[::2], X[1::2]).drifted


def test_real_sensors_are_diagnosed_on_bare_arrays(real_data):
    batches = load_uci(real_data)
    check = check_drift(batches[0].X, batches[7].X)
    assert check.sensors[0].features == tuple(range(8))
    assert check.sensors[0].shift < -0.9
    assert 2 <= sum(sensor.drifted for sensor in check.sensors) <= 6


@pytest.mark.parametrize("order", [np.arange(24), np.arange(24).reshape(8, 3).T.ravel()], ids=["by sensor", "by kind"])
def test_weakened_sensors_are_named_alone_and_worst_first_in_another_mix(order):
    gains = np.repeat([1, 0.7, 1, 1, 0.1, 1, 0.4, 1], 3)
    check = check_drift(OLD.X[:, order], (SAME.X[SAME.y < "b"] * gains)[:, order])
    assert [order[feature] // 3 for feature in check.features] == [4] * 3 + [6] * 3 + [1] * 3
    assert check.shifts == pytest.approx(gains[order] - 1, abs=0.04)


def test_answers_tell_a_drifted_gas_from_the_gas_that_it_now_resembles():
    rng, patterns = np.random.default_rng(0), np.array([[1, 1, 1, 1, 1.0], [0.5, 1, 1, 1, 1], [1, 1, 2, 1, 3]])
    y = np.arange(150) % 3
    old, new = (rng.lognormal(0, 0.5, (150, 1)) * rng.normal(patterns[y], 0.01) for _ in range(2))
    new = new[y == 1] * [2, 1, 1, 1, 1]
    check = check_drift(old, new, reference_labels=y, answers=dict.fromkeys(range(5), 1))
    assert check.shifts == pytest.approx([1, 0, 0, 0, 0], abs=0.1)


def test_shifts_are_of_the_physical_reading():
    rng, losses = np.random.default_rng(0), np.linspace(0.2, 0.31, 10)
    names = [*(f"step{step}_log_resistance" for step in range(1, 11)), "temperature"]

    def cycles():
        ohms = np.linspace(9, 13, 10) + rng.normal(0, 0.2, (100, 1)) + rng.normal(0, 0.01, (100, 10))
        return np.c_[ohms, rng.normal(27, 0.3, 100)]

    old, new = cycles(), cycles() + np.r_[np.log(1 - losses), 0]
    assert check_drift(old, new, feature_names=names).shifts == pytest.approx([*-losses, 0], abs=0.05)


def test_replicates_count_as_one_sample():
    rng = np.random.default_rng(0)
    old, new = (rng.normal(X.repeat(10, axis=0), 1e-3 * np.abs(X).mean(axis=0)) for X in (OLD.X[:60], SAME.X[:3]))
    assert check_drift(old, new).drifted
    check = check_drift(old, new, reference_groups=np.arange(600) // 10, groups=np.arange(30) // 10)
    assert (check.verdict, check.drifted) == ("too few samples", False)


def test_no_drift_is_said_only_where_drift_would_show():
    noisy = Simulator(sensors=8, features=3, noise=0.5)
    assert check_drift(noisy.measure(40).X, noisy.measure(12, seed=1).X).verdict == "too few samples"
    assert check_drift(OLD.X, SAME.X[:12]).verdict == "no drift"


@pytest.mark.parametrize(("gain", "verdict", "named"), [(1, "ambient", []), (0.6, "drift", ["s1"])])
def test_a_change_of_humidity_is_reported_as_that_and_hides_no_drift(gain, verdict, named):
    nose = Simulator(noise=0.02, hygrometer=True)
    old, new = nose.measure(300, humidity=(35, 45)).X, nose.measure(200, humidity=(75, 85), seed=1).X
    new[:, :4] *= gain
    check = check_drift(old, new, ambient=["humidity"], feature_names=nose.feature_names)
    assert check.verdict == verdict
    assert [sensor.name for sensor in check.sensors if sensor.drifted] == named
    assert "humidity 75–85, reference 35–45" in check.findings[-1]
    assert DriftCheck.from_json(check.to_json()).ambient == check.ambient


def test_a_check_comes_back_from_json():
    check = check_drift(OLD.X, NOSE.measure(100, age=24).X)
    again = DriftCheck.from_json(check.to_json())
    assert (again.sensors, again.findings, again.shifts.tolist()) == (check.sensors, check.findings, [*check.shifts])


@pytest.mark.parametrize("form", ["{}_{}", "{1}_{0}", "{1}.{0}", "{} {}", "{1}-{0}"])
@pytest.mark.parametrize("sensors", [("MQ2", "MQ135"), ("s1", "s11"), ("W1C", "W5S"), ("NO2", "VOC"), ("MQ_2", "MQ_3")])
def test_features_are_grouped_whether_the_sensor_comes_first_or_last(form, sensors):
    wanted = {sensor: [form.format(sensor, kind) for kind in ("max", "slope", "t10")] for sensor in sensors}
    assert group_sensors([name for names in wanted.values() for name in names]) == wanted


@pytest.mark.parametrize("form", ["MQ_{}", "sensor {}", "f_{}", "TGS-260{}", "Gas {}", "step{}_log_resistance"])
def test_numbered_columns_are_not_taken_for_one_sensor(form):
    assert len(group_sensors([form.format(number) for number in (1, 2, 3)])) == 3


def test_replicates_of_one_sample_make_no_pile():
    X = np.r_[np.linspace(1, 2, 90), np.full(10, 3.0)][:, None]
    assert saturated_features(X).all()
    assert not saturated_features(X, np.arange(100) // 10).any()
