"""The mathematics of amounts, against scikit-learn and naive versions."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from driftnose.datasets import Simulator
from driftnose.methods.amounts import AmountLearner, AmountMemory
from driftnose.methods.amounts.calibration import Calibration, _leave_one_out
from driftnose.methods.amounts.memory import EARLIER_ANSWERS, REFERENCE_ROWS
from driftnose.methods.amounts.scales import amount_scales

NOSE = Simulator(4, 1)
OLD, NEW = (NOSE.measure(150, age, gases=["ethanol"]) for age in (0, 12))


def memory_of(X, amounts):
    return AmountMemory.of_reference(X, np.zeros(len(X), int), amounts, np.arange(len(X)), np.zeros(X.shape[1], bool))


def fitted(rows, new=NEW):
    learner = AmountLearner(memory_of(OLD.X, OLD.amounts), new.X, np.arange(len(new)), 0)
    return learner.fit(np.array(rows, int), new.amounts[rows], lambda rows: np.ones((len(rows), 1)))


@pytest.mark.parametrize("width", [3, 40])
def test_leaving_one_out_agrees_with_refitting(width):
    rng = np.random.default_rng(0)
    V = rng.normal(size=(20, width))
    level = V[:, 0] + rng.normal(0, 0.3, 20)
    errors, (penalty,) = _leave_one_out(V, level[:, None], np.arange(20))
    refits = [Ridge(20 * penalty).fit(np.delete(V, row, 0), np.delete(level, row)) for row in range(20)]
    naive = [level[row] - refit.predict(V[[row]])[0] for row, refit in enumerate(refits)]
    np.testing.assert_allclose(errors[:, 0], naive, atol=1e-5)


@pytest.mark.parametrize(("response", "power", "logarithmic"), [(np.cbrt, 0, True), (lambda a: a - 80, 1, False)])
def test_the_scales_follow_the_sensors_law(response, power, logarithmic):
    rng = np.random.default_rng(0)
    X = response(OLD.amounts) * [1, 2] * rng.lognormal(0, 0.02, (150, 2))
    calibration = Calibration.of(memory_of(X, OLD.amounts), 0, amount_scales(OLD.concentration, np.zeros(0)))
    assert (calibration.scale.power, calibration.readings.knee.any()) == (power, logarithmic)


def test_drift_is_what_other_samples_could_not_do():
    calibration = Calibration.of(memory_of(OLD.X, OLD.amounts), 0, amount_scales(OLD.concentration, np.zeros(0)))
    known, across = calibration.of_class(0), np.array([0.5, -0.5, 0, 0])
    np.testing.assert_allclose(known.drift(known.cross, 1).shift, 0, atol=0.02)
    np.testing.assert_allclose(known.drift(known.cross + across, 1).shift, across, atol=0.2)


def test_the_posterior_agrees_with_bayesian_linear_regression():
    fit = fitted(list(range(12)))._fits[0]
    prior, posterior, X = fit.prior, fit.posterior, fit.known.told_X
    F, noise = prior.basis(prior.basis.standardise(X), posterior.classes), posterior._answer_noise
    E, root = F @ prior.roots[0], prior.roots[0]
    covariance = np.linalg.inv(np.diag(1 / posterior.variances) + E.T / noise @ E)
    residuals = fit.calibration.scale(fit.known.told_amounts[:, 0]) - F @ prior.means[0]
    mean = prior.means[0] + root @ covariance @ (E.T / noise) @ residuals
    np.testing.assert_allclose(posterior.weights[0], mean, atol=1e-7)
    np.testing.assert_allclose(posterior.roots[0] @ posterior.roots[0].T, root @ covariance @ root.T, atol=1e-7)


def test_pending_samples_count_as_answered_and_large_rounds_are_filled():
    model, everything = fitted([]), np.ones(150, bool)
    rows, gains = model.pick(130, everything, np.zeros(0, int))
    assert len(set(rows)) == 130
    assert 1 > gains[0] > gains[5] > gains[50] > 0
    np.testing.assert_array_equal(model.pick(3, everything, rows[:2])[0], rows[2:5])


def test_the_memory_is_bounded():
    many = NOSE.measure(2500, gases=["ethanol"])
    assert len(memory_of(many.X, many.amounts).X) == REFERENCE_ROWS
    assert len(fitted(list(range(150))).carry().told_X) == EARLIER_ANSWERS
