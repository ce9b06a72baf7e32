"""What driftnose says of itself, where samples are few, measured several times, or never labelled."""

import weakref
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_t
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import MinMaxScaler

from driftnose import Recalibration
from driftnose.datasets import Simulator
from driftnose.methods import numerics
from driftnose.methods.default import Default, gaussian

NOSE = Simulator(noise=0.02, seed=7)
OLD, NEW = NOSE.measure(360), NOSE.measure(360, age=18)


def answer(run, y, n):
    for _ in range(n):
        rows = run.ask()
        run.tell(rows, y[rows])
    return run


def lots(rng, centres, count, gains=1):
    """Ten near copies of each of some samples, which vary so much that their classes overlap."""
    y = np.arange(count) % len(centres)
    groups = np.arange(count).repeat(10)
    return gains * np.exp(rng.normal(rng.normal(centres[y], 0.2)[groups], 0.003)), y[groups], groups


@pytest.mark.parametrize("grouped", [True, False], ids=["groups", "plain repeats"])
def test_replicates_are_not_taken_for_proof(grouped):
    gaps, held = [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        centres, gains = rng.normal(0, 0.15, (3, 6)), rng.lognormal(0, 0.3, 6)
        (X, y, old), (batch, truth, new) = lots(rng, centres, 24), lots(rng, centres, 15, gains)
        run = answer(
            Recalibration(X, y, batch, **({"reference_groups": old, "groups": new} if grouped else {})), truth, 6
        )
        later, classes, _ = lots(rng, centres, 150, gains)
        accuracy, (low, high) = np.mean(run.predict(later) == classes), run.accuracy_interval
        assert run.stop_reason != "target reached"
        gaps.append(run.expected_accuracy - accuracy)
        held.append(low <= accuracy <= high)
    assert abs(np.mean(gaps)) < 0.12
    assert np.mean(held) >= 0.75


def test_the_interval_holds_the_estimate_and_narrows_with_answers():
    run, widths = Recalibration(OLD.X, OLD.y, NEW.X), []
    for n in (0, 6, 14):
        low, high = answer(run, NEW.y, n).accuracy_interval
        assert low <= run.expected_accuracy <= high
        widths.append(high - low)
    assert widths[0] > widths[1] > widths[2]


def test_without_answers_the_estimate_never_grows_surer():
    run = Recalibration(OLD.X, OLD.y, NEW.X[:30])
    for start in range(30, 360, 30):
        before, run = run.expected_accuracy, run.next(NEW.X[start : start + 30])
        assert run.expected_accuracy <= before + 1e-9
    assert answer(run, NEW.y[330:], 12).expected_accuracy > before


def test_new_samples_are_familiar_although_replicates_lie_closer():
    old, new = NOSE.measure(360, replicates=3), NOSE.measure(300, age=12, replicates=3)
    run = answer(Recalibration(old.X, old.y, new.X, reference_groups=old.groups, groups=new.groups), new.y, 15)
    assert run.unfamiliar(NOSE.measure(600, age=12, seed=5).X).mean() < 0.05


def test_the_reference_as_its_own_batch_leaves_new_rows_familiar():
    assert Recalibration(OLD.X[:60], OLD.y[:60], OLD.X[:60]).unfamiliar(OLD.X[60:]).mean() < 0.05


def test_an_unknown_gas_in_a_drifted_batch_is_flagged_until_it_is_named():
    known, strange = OLD.y != "toluene", NEW.y == "toluene"
    run = Recalibration(OLD.X[known], OLD.y[known], NEW.X)
    flags = run.unfamiliar(NEW.X)
    assert flags[strange].mean() > 0.8 > 0.35 > flags[~strange].mean()
    assert answer(run, NEW.y, 12).unfamiliar(NEW.X).mean() < 0.02


def test_columns_of_noise_do_not_drown_the_pattern():
    rng = np.random.default_rng(0)
    old, new = (np.c_[rows.X[:, ::4], rng.normal(size=(360, 300))] for rows in (OLD, NEW))
    assert np.mean(answer(Recalibration(old, OLD.y, new), NEW.y, 12).predict(new) == NEW.y) > 0.97


def test_features_scaled_to_the_unit_range_do_as_well_as_raw_ones():
    old, new = map(MinMaxScaler().fit(OLD.X).transform, (OLD.X, NEW.X))
    assert np.mean(answer(Recalibration(old, OLD.y, new), NEW.y, 10).predict(new) == NEW.y) > 0.99


def test_a_narrow_class_is_told_from_a_wide_one_around_it():
    rng = np.random.default_rng(0)

    def measure(n):
        y = np.arange(n) % 2
        return 10 + rng.normal(size=(n, 5)) * np.where(y, 1, 0.15)[:, None], y

    (X, y), (batch, truth), (later, classes) = measure(40), measure(20), measure(1000)
    ours = np.mean(answer(Recalibration(X, y, batch), truth, 4).predict(later) == classes)
    assert ours > 0.85 > LinearDiscriminantAnalysis().fit(X, y).score(later, classes) + 0.1


def test_a_subclass_of_the_default_method_is_started():
    started = []

    @dataclass(frozen=True)
    class Watched(Default):
        def start(self, task):
            started.append(task)
            return super().start(task)

    assert_array_equal(Recalibration(OLD.X, OLD.y, NEW.X, Watched()).ask(3), Recalibration(OLD.X, OLD.y, NEW.X).ask(3))
    assert len(started) == 1


def test_a_recalibration_is_freed_without_the_garbage_collector():
    run = answer(Recalibration(OLD.X, OLD.y, NEW.X), NEW.y, 2)
    assert run.expected_accuracy
    prepared = weakref.ref(run._state.model.posterior.prepared)
    del run
    assert prepared() is None


def test_class_densities_are_scipys_student_distributions():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(90, 4)) * np.arange(1, 91)[:, None] ** 0.3, np.arange(90) // 30
    densities = gaussian.ClassDensities.fit(X, y, np.ones(90), 3)
    expected = [
        multivariate_t(mean, np.linalg.inv(root @ root.T), gaussian.DEGREES).logpdf(X @ densities.axes)
        for mean, root in zip(densities.means, densities.roots, strict=True)
    ]
    assert np.ptp(densities(X) - np.transpose(expected)) < 1e-9


@pytest.mark.parametrize("size", [1, 7, 33, 130])
def test_the_inverse_root_is_triangular_and_inverts(size):
    A = np.random.default_rng(size).normal(size=(size, size))
    root = numerics.inverse_root(A @ A.T, 0.5)
    assert_allclose(root.T @ root, np.linalg.inv(A @ A.T + 0.5 * np.eye(size)), atol=1e-10)
    assert not np.triu(root, 1).any()
