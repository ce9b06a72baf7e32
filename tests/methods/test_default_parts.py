"""The default method's mathematics, against naive versions and other libraries."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from driftnose import Recalibration
from driftnose.datasets import Simulator
from driftnose.methods import numerics
from driftnose.methods.comparison.classifiers import logistic_regression
from driftnose.methods.default import logistic, metric, process
from driftnose.methods.default.alignment import Alignment
from driftnose.methods.default.overlap import confusion
from driftnose.methods.default.pool import SampledBatch
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.preparation import Preparation
from driftnose.methods.memory import Memory
from driftnose.methods.ordering import row_keys, shuffled_rows
from driftnose.methods.samples import Samples
from driftnose.methods.scale import Scale

seeds = st.integers(0, 1000)
NOSE = Simulator(sensors=8, features=2, gases=4, noise=0.02)
OLD, NEW = NOSE.measure(160), NOSE.measure(80, age=12)
OLD_CODES, NEW_CODES = (np.unique(rows.y, return_inverse=True)[1] for rows in (OLD, NEW))


@given(seeds)
def test_nearest_rows_are_scipys(seed):
    A, B = np.random.default_rng(seed).normal(size=(2, 30, 4))
    expected = cdist(A, B, "sqeuclidean")
    columns, squares = numerics.nearest(numerics.squared_distances(A, B), 3)
    assert_array_equal(columns, expected.argsort(axis=1)[:, :3])
    assert_allclose(squares, np.sort(expected, axis=1)[:, :3])


@given(seeds)
def test_whitening_makes_a_scatter_round(seed):
    V = np.random.default_rng(seed).normal(size=(40, 5)) * [1, 2, 3, 4, 5]
    C = V.T @ V / np.square(V).sum()
    W = numerics.whitener(7 * C, 0.5)
    assert_allclose(W.T @ (C + 0.1 * np.eye(5)) @ W, np.eye(5), atol=1e-6)


def test_usual_sizes_pass_over_zeros():
    assert_array_equal(Scale.of(np.array([[0, 0, -5.0], [0, 2, 1], [0, 0, 3]]), np.zeros(3)).sizes, [1, 2, 3])


def test_an_even_sample_takes_the_first_of_each_group():
    assert_array_equal(numerics.even_sample(np.array([0, 0, 0, 0, 1, 2, 2, 2]), 5), [0, 1, 4, 5, 6])


def test_rows_that_differ_in_sign_or_by_whole_numbers_get_their_own_keys():
    X = np.array(np.meshgrid(*[np.arange(-4.0, 5)] * 4)).reshape(4, -1).T
    order = np.random.default_rng(0).permutation(len(X))
    assert_array_equal(row_keys(X, 0)[order], row_keys(X[order], 0))


def test_copies_of_a_row_are_not_drawn_together():
    X = np.arange(20.0).repeat(500)[:, None]
    assert len(np.unique(X[shuffled_rows(X, 0, 200)])) == 20


def test_logistic_regression_converges_to_scikit_learns():
    X = ((OLD.X - OLD.X.mean(axis=0)) / OLD.X.std(axis=0)).astype(np.float32)
    ours = logistic.Logistic.fit(X, numerics.one_hot(OLD_CODES, 4), np.ones(160, np.float32), 0.015, steps=500)
    theirs = logistic_regression(C=1 / (160 * 0.015)).set_params(fit_intercept=False, tol=1e-9)
    theirs.fit(np.c_[X, np.full(160, logistic.INTERCEPT)], OLD_CODES)
    assert_allclose(ours.coefficients, theirs.coef_[:, :-1].T, atol=2e-3)


def test_known_gains_are_recovered_from_another_mix_of_gases():
    gains, rows = np.random.default_rng(0).lognormal(0, 0.5, 16), np.flatnonzero(OLD_CODES < 2)
    alignment = Alignment(Memory.of_reference(OLD.X, OLD_CODES), OLD.X[rows] * gains, np.arange(len(rows)))
    moved = alignment.moved_memory(alignment.drift_given(numerics.one_hot(OLD_CODES[rows], 4)))
    assert np.abs(np.median(moved / (OLD.X * gains), axis=0) - 1).max() < 0.03


def test_the_metric_shrinks_the_direction_along_which_neighbours_lie():
    rng = np.random.default_rng(0)
    V = np.c_[rng.uniform(-20, 20, 600), rng.choice([-1, 1], 600) + rng.normal(0, 0.01, 600)].astype(np.float32)
    C = metric.nuisance_scatter(V, np.full(600, -1), np.eye(2, dtype=np.float32) / 2, 2)
    assert C[0, 0] > 5 * C[1, 1]


@given(seeds)
def test_left_out_residuals_equal_refitting_without_each_row(seed):
    rng = np.random.default_rng(seed)
    Z, Y = rng.normal(0, 0.4, (8, 3)), rng.normal(size=(8, 2))
    K = process.kernel(Z, Z) + process.NOISE * np.eye(8)
    misses, variances = process.left_out(process.noisy_root(process.kernel(Z, Z)), Y)
    for i in range(8):
        rest = np.arange(8) != i
        weights = np.linalg.solve(K[np.ix_(rest, rest)], K[rest, i])
        assert_allclose([*misses[i], variances[i]], [*(Y[i] - weights @ Y[rest]), K[i, i] - weights @ K[rest, i]])


@pytest.mark.parametrize("n_pending", [0, 2])
def test_the_plan_equals_rewriting_the_whole_covariance_at_each_step(n_pending):
    prepared = Preparation(
        Memory.of_reference(OLD.X, OLD_CODES), SampledBatch(NEW.X, Samples(80), 0), np.arange(80), drifted=True
    )
    told, pending, free = np.arange(3), np.arange(3, 3 + n_pending), np.arange(80) >= 3 + n_pending
    posterior = Posterior(prepared, prepared.pool, told, NEW_CODES[told], 4)
    places, gains = posterior.plan(6, free, pending, posterior.chance_of_error())

    def given_row(C, j):
        return C - np.outer(C[j], C[j]) / (C[j, j] + process.NOISE)

    C, wrong = prepared.pool.covariance.astype(float), posterior.chance_of_error()
    for j in told:
        C = given_row(C, j)
    weights = wrong / wrong.sum() / (C.diagonal() + process.NOISE)
    for j in pending:
        C = given_row(C, j)
    for place, gain in zip(places, gains, strict=True):
        naive = np.where(free, weights @ C**2 / (C.diagonal() + process.NOISE), 0)
        assert (place, gain) == (naive.argmax(), pytest.approx(naive.max(), rel=1e-3))
        C, free[place] = given_row(C, place), False


def test_classes_with_one_distribution_are_confused_half_the_time():
    y = np.arange(600) % 3
    V = np.random.default_rng(0).normal(10 * (y == 2)[:, None], 1, (600, 4)).astype(np.float32)
    expected = [[0.5, 0.5, 0], [0.5, 0.5, 0], [0, 0, 1]]
    neighbours = y[cdist(V, V).argsort(axis=1)[:, 1]]
    assert_allclose(confusion(V, y, neighbours, 3), expected, atol=0.07)


def test_thread_settings_are_restored_even_when_runs_overlap():
    with threadpool_limits(2):
        before = threadpool_info()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda seed: Recalibration(OLD.X, OLD.y, NEW.X, random_state=seed).enough, range(12)))
        assert threadpool_info() == before


@given(st.floats(-1e15, 1e15))
def test_asinh_and_sinh_agree_with_numpys(value):
    x = np.float32([value])
    assert_allclose(numerics.asinh(x), np.arcsinh(x), rtol=1e-6, atol=1e-6)
    assert_allclose(numerics.sinh(np.arcsinh(x)), np.sinh(np.arcsinh(x)), rtol=1e-5, atol=1e-6)
