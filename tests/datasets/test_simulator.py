import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from driftnose import InputError
from driftnose.datasets import Simulator, write_example
from driftnose.methods.comparison.classifiers import logistic_regression


@given(
    st.integers(1, 9), st.integers(1, 9), st.integers(2, 50), st.integers(0, 200), st.floats(0, 240), st.integers(0, 9)
)
def test_any_design_gives_finite_balanced_rows(sensors, features, gases, rows, age, device):
    nose = Simulator(sensors, features, gases)
    batch = nose.measure(rows, age, device=device)
    assert batch.X.shape == (rows, len(set(batch.feature_names))) == (rows, sensors * features)
    assert np.isfinite(batch.X).all()
    assert np.ptp([np.sum(batch.y == gas) for gas in nose.gas_names]) <= 1


def test_the_seeds_fix_everything():
    first = Simulator(seed=3).measure(50, 2, device=1).X
    assert np.array_equal(first, Simulator(seed=3).measure(50, 2, device=1).X)
    assert not np.isin(first, Simulator(seed=4).measure(50, 2, device=1).X).any()
    assert not np.isin(first, Simulator(seed=3).measure(50, 2, device=1, seed=1).X).any()


def test_response_follows_a_power_law_below_one():
    batch = Simulator(features=1, noise=0).measure(5000, gases=["acetone"])
    logs = np.log(batch.concentration), np.log(batch.X)
    exponents = np.polyfit(*logs, 1)[0]
    assert set(batch.y) == {"acetone"}
    assert ((exponents > 0.3) & (exponents < 0.85)).all()
    assert np.corrcoef(logs[0], logs[1].T)[0].min() > 0.9


def test_an_old_classifier_fails_with_age_and_on_other_devices_but_a_new_one_does_not():
    def accuracy(train, test):
        model = make_pipeline(StandardScaler(), logistic_regression(C=10))
        return model.fit(train.X, train.y).score(test.X, test.y)

    nose = Simulator()
    new, middle, old = (accuracy(nose.measure(), nose.measure(age=age, seed=1)) for age in (0, 6, 24))
    assert new > 0.95 > middle > 0.6 > old
    assert accuracy(nose.measure(), nose.measure(device=1)) < 0.9
    assert accuracy(nose.measure(), Simulator(variation=0).measure(device=1)) > 0.95
    assert accuracy(nose.measure(age=24), nose.measure(age=24, seed=1)) > 0.95


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Simulator(gases=51), "at most 50"),
        (lambda: Simulator(sensors=0), "sensors"),
        (lambda: Simulator(noise=-1), "noise"),
        (lambda: Simulator().measure(age=float("nan")), "age"),
        (lambda: Simulator().measure(age="old"), "age"),
        (lambda: Simulator().measure(gases=["argon"]), "argon"),
    ],
)
def test_bad_arguments_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_the_example_keeps_the_answers_apart(tmp_path):
    tables = {path.stem: pl.read_csv(path) for path in write_example(tmp_path / "new" / "folder")}
    for month in ("march", "june"):
        assert tables[month].columns == tables["reference"].drop("gas").columns
        assert tables[f"{month}-lab"]["sample"].equals(tables[month]["sample"])
        assert set(tables[f"{month}-lab"]["gas"]) == set(tables["reference"]["gas"])
    assert pl.concat(tables[name]["sample"] for name in ("reference", "march", "june")).is_unique().all()


def test_the_example_writes_nothing_where_one_file_exists(tmp_path):
    (tmp_path / "june.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"june\.csv already exists"):
        write_example(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


def test_a_hygrometer_adds_a_column_and_changes_no_reading():
    plain, nose = Simulator(4, 2).measure(50, 3), Simulator(4, 2, hygrometer=True)
    np.testing.assert_array_equal(nose.measure(50, 3).X[:, :-1], plain.X)
    dry, damp = (nose.measure(50, humidity=band) for band in ((35, 45), (75, 85)))
    assert damp.ambient == damp.feature_names[-1:] == ("humidity",)
    assert 75 <= damp.X[:, -1].min() < damp.X[:, -1].max() <= 85
    assert (np.abs(damp.X[:, :-1]) < np.abs(dry.X[:, :-1])).all()
    with pytest.raises(InputError, match="humidity must be a range"):
        nose.measure(humidity=(85, 75))


def test_replicates_share_their_sample_and_differ_a_little():
    rows = Simulator().measure(31, replicates=3)
    np.testing.assert_array_equal(rows.groups, np.arange(31) // 3)
    np.testing.assert_array_equal(rows.concentration[:30:3], rows.concentration[2::3])
    assert 0.005 < np.abs(rows.X[:30:3] / rows.X[2::3] - 1).mean() < 0.03


def test_the_example_with_amounts_has_one_answer_a_sample(tmp_path):
    tables = {path.stem: pl.read_csv(path) for path in write_example(tmp_path, amounts=True)}
    assert {"id", "sample", "gas", "ppm", "humidity"} <= set(tables["reference"].columns)
    assert not {"gas", "ppm"} & set(tables["march"].columns)
    assert tables["march-lab"]["sample"].to_list() == tables["march"]["sample"].to_list()[::3]
