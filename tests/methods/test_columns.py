"""Columns that are no sensor's signal: ambient conditions, and noise."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driftnose.methods.ambient import Compensation
from driftnose.methods.relevance import informative_columns

PATTERNS = np.array([[9.0, 3, 5, 2], [4, 8, 5, 6], [2, 2, 9, 7]])
GAINS = np.array([0.01, -0.02, 0.0, 0.015])
AMBIENT = np.arange(5) == 4
Y = np.arange(300) % 3


def humid(gains, humidity=None):
    rng = np.random.default_rng(0)
    humidity = rng.uniform(30, 70, 300) if humidity is None else humidity
    dry = PATTERNS[Y] * rng.lognormal(0, 0.1, (300, 1)) * rng.lognormal(0, 0.01, (300, 4))
    return np.c_[dry * np.exp(np.outer(humidity - humidity.mean(), gains)), humidity], dry


def test_known_gains_are_recovered_and_the_rows_restored():
    X, dry = humid(GAINS)
    compensation = Compensation.fit(X, Y, np.arange(300), AMBIENT)
    assert_allclose(compensation.gains[0], GAINS, atol=1.5e-3)
    assert_allclose(compensation(X), dry, rtol=0.03)
    assert_allclose(compensation.restored(compensation(X), X[:, AMBIENT]), X)


def test_a_feature_that_changes_sign_gets_an_offset():
    X, _ = humid(0 * GAINS)
    X[:, 0] = np.random.default_rng(1).normal(Y - 1, 0.05) + 0.1 * (X[:, 4] - 50)
    compensation = Compensation.fit(X, Y, np.arange(300), AMBIENT)
    assert compensation.gains[0, 0] == 0
    assert compensation.offsets[0, 0] == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("humidity", [None, np.full(300, 40.1), 30.0 + 10 * Y], ids=["varied", "constant", "by class"])
def test_no_effect_is_invented(humidity):
    X, dry = humid(0 * GAINS, humidity)
    assert_allclose(Compensation.fit(X, Y, np.arange(300), AMBIENT)(X), dry, rtol=0.01)


def test_replicates_are_no_evidence_of_an_effect():
    X, _ = humid(GAINS)
    lots = np.arange(4).repeat(50)
    assert not Compensation.fit(X[lots], Y[lots], lots, AMBIENT).gains.any()


def test_many_columns_of_noise_are_dropped_and_a_few_are_kept():
    X, noise = humid(GAINS)[1], np.random.default_rng(2).normal(size=(300, 40))
    assert_array_equal(informative_columns(np.c_[X, noise * 1e6], Y), np.arange(44) < 4)
    assert informative_columns(np.c_[X, noise[:, :3]], Y).all()
    assert informative_columns(np.c_[X, noise][:20], Y[:20]).all()
    assert informative_columns(noise, Y).all()


def test_a_column_that_only_goes_with_other_sensors_is_kept():
    rng = np.random.default_rng(0)
    strength = rng.normal(size=(300, 1))
    X = np.c_[PATTERNS[Y] + 2 * strength, strength, rng.normal(size=(300, 20))]
    assert_array_equal(informative_columns(X, Y), np.arange(25) < 5)
