"""Test tuning against trying every point the slow way."""

from dataclasses import dataclass, replace
from itertools import product
from typing import ClassVar

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from driftnose import InputError
from driftnose.datasets import Simulator
from driftnose.evaluation import Trial
from driftnose.evaluation.tuning import kernels, search, tune, with_parameters
from driftnose.methods import METHOD_NAMES, make_method
from driftnose.methods.comparison.active import CDAL
from driftnose.methods.comparison.committee_methods import SVMMethod

NOSE = Simulator(sensors=4, features=2)
OLD, NEW = NOSE.measure(80), NOSE.measure(90, age=18)
SHORT_OF_A_GAS = OLD.take(OLD.y != min(OLD.y))
SVM_METHODS = [name for name in METHOD_NAMES if isinstance(make_method(name), SVMMethod)]


def accuracy(method, reference=OLD, labels=8):
    return Trial(method, reference, NEW, labels, per_round=8).run().accuracy


class SmallCDAL(CDAL):
    grid: ClassVar = {"omega": (0.1, 0.11, 0.9), "gamma": (1e-5, 0.01, 0.1, 10), "C": (1, 100, 1e4, 1e7, 1e15)}


@pytest.mark.parametrize("reference", [OLD, SHORT_OF_A_GAS], ids=["same gases", "a new gas"])
@pytest.mark.parametrize("name", SVM_METHODS)
def test_shared_kernels_give_the_scores_of_whole_trials(name, reference):
    method = make_method(name)
    first = next(iter(method.grid))
    points = product({method.grid[first][0], method.grid[first][-1]}, [(0.1, 1), (0.1, 1e9), (0.001, 100)])
    variants = [replace(method, **{first: value} | {"gamma": gamma, "C": C}) for value, (gamma, C) in points]
    scorer = kernels.KernelScorer(method, reference, NEW, 8 * method.uses_labels, seed=0)
    assert 100 * np.array(scorer(variants)) == pytest.approx([accuracy(variant, reference) for variant in variants])


def test_the_full_search_finds_the_best_point_with_few_fits(monkeypatch):
    grid, fits, fit = SmallCDAL.grid, [], kernels.fit_quietly
    monkeypatch.setattr(kernels, "fit_quietly", lambda *arguments: fits.append(1) or fit(*arguments))
    best = max(accuracy(CDAL(**dict(zip(grid, point, strict=True)))) for point in product(*grid.values()))
    assert accuracy(tune(SmallCDAL(), OLD, NEW, 8, 0, search="full")) == best
    assert 0 < len(fits) < 40

    monkeypatch.setattr(kernels, "MOST_CELLS", 0)
    fits.clear()
    assert accuracy(tune(SmallCDAL(), OLD, NEW, 8, 0, search="full")) == best
    assert not fits


def test_cdals_grid_is_the_papers():
    ends = {name: (values[0], values[-1], len(values)) for name, values in CDAL.grid.items()}
    assert ends == {"omega": (0.01, 0.99, 99), "gamma": (1e-10, 1e5, 16), "C": (1, 1e15, 16)}


@pytest.mark.parametrize("name", ["cdal", "svm", "lda", "random"])
def test_tuning_is_never_worse_than_none(name):
    method = make_method(name)
    assert accuracy(tune(method, OLD, NEW, 8, 0)) >= accuracy(method)


def test_the_coarse_search_climbs_to_a_far_peak_and_tries_little(monkeypatch):
    tried = []

    def hill(methods):
        tried.extend(methods)
        return [-abs(m.omega - 0.83) - abs(np.log10(m.C) - 13) - abs(np.log10(m.gamma) + 9) for m in methods]

    monkeypatch.setattr(search, "_scorer", lambda *_: hill)
    assert tune(CDAL(), OLD, NEW, 8, 0) == CDAL(omega=0.83, C=1e13, gamma=1e-9)
    assert len(tried) < 25_344 / 40


def test_a_chair_of_ones_own_leaves_only_omega_to_tune():
    tuned = tune(SmallCDAL(chair=GaussianNB()), OLD, NEW, 8, 0)
    assert (tuned.C, tuned.gamma, type(tuned.chair)) == (1000, 0.001, GaussianNB)
    assert accuracy(tuned) == max(accuracy(CDAL(chair=GaussianNB(), omega=w)) for w in SmallCDAL.grid["omega"])


class Built:
    """A user's plain class, which uses its parameter up in its constructor."""

    grid: ClassVar = {"strength": np.array([1e-6, 1.0])}

    def __init__(self, strength=1e-6, scaling="batch"):
        self.scaling, self.start = scaling, make_method("random", C=strength, scaling=scaling).start


class Attributes:
    grid: ClassVar = {"strength": [1e-6, 1.0]}
    strength = 1e-6

    def start(self, task):
        return make_method("random", C=self.strength).start(task)


@pytest.mark.parametrize("kind", [Built, Attributes])
def test_a_users_own_class_is_tuned_and_left_unchanged(kind):
    method = kind()
    assert accuracy(tune(method, OLD, NEW, 8, 0)) == accuracy(make_method("random")) > accuracy(method)


def test_parameters_outside_the_grid_are_kept():
    assert with_parameters(Built(scaling="none"), strength=2).scaling == "none"


def test_a_method_without_a_grid_is_returned_as_it_is():
    method = make_method("default")
    assert tune(method, OLD, NEW, 8, 0) is method


@pytest.mark.parametrize("bad", [{"typo": [1]}, {"strength": []}, {"strength": 3}], ids=str)
def test_a_bad_grid_is_named(bad):
    @dataclass
    class Mine(Attributes):
        grid = bad

    with pytest.raises(InputError, match=f"grid of Mine.*{next(iter(bad))}"):
        tune(Mine(), OLD, NEW, 8, 0)
