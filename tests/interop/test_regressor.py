import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator
from driftnose.interop import RecalibratedRegressor, as_regressor

NOSE = Simulator(4, 2, hygrometer=True)
OLD, NEW = (NOSE.measure(120, age, gases=["ethanol"], replicates=2) for age in (0, 12))


@parametrize_with_checks([RecalibratedRegressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_one_table_gives_what_the_loop_gives():
    run = Recalibration(
        OLD.X, None, NEW.X, amounts=OLD.concentration, ambient=[8], reference_groups=OLD.groups, groups=NEW.groups
    )
    run.tell([0, 2, 4], amounts=NEW.concentration[[0, 2, 4]])
    frame = pl.DataFrame(np.vstack([OLD.X, NEW.X]), NOSE.feature_names, orient="row")
    y = [*OLD.concentration, *NEW.concentration[:6], *[np.nan] * 114]
    model = RecalibratedRegressor(ambient=["humidity"])
    model.fit(frame, y, in_batch=np.arange(240) >= 120, groups=np.r_[OLD.groups, NEW.groups + 60])
    for fitted, rows in ((model, frame[120:]), (clone(as_regressor(run)), NEW.X)):
        np.testing.assert_allclose(fitted.predict(rows), run.predict_amounts(NEW.X))
        np.testing.assert_allclose(fitted.predict_interval(rows, 0.8), run.amount_intervals(NEW.X, 0.8))
        np.testing.assert_array_equal(fitted.outside_calibration(rows), run.outside_calibration(NEW.X))
        assert fitted.expected_error_ == pytest.approx(run.expected_error)


def test_refusals_name_their_cause():
    with pytest.raises(InputError, match="True or False in in_batch"):
        RecalibratedRegressor().fit(OLD.X, OLD.concentration, in_batch=[1, 2])
    with pytest.raises(InputError, match="no amounts"):
        as_regressor(Recalibration(OLD.X, ["a", "b"] * 60, NEW.X))
