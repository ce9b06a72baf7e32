"""Samples against plain loops, and the repeats that are found where no groups are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from driftnose.methods.samples import Samples, find_samples, numbered, sample_means


@given(names=st.lists(st.integers(0, 9), min_size=1, max_size=30), seed=st.integers(0, 99))
def test_samples_agree_with_plain_loops(names, seed):
    rng, everything = np.random.default_rng(seed), range(len(names))
    codes, firsts = numbered(np.array(names))
    order = list(dict.fromkeys(names))
    assert (codes.tolist(), firsts.tolist()) == ([*map(order.index, names)], [*map(names.index, order)])

    samples, members = Samples(len(names), codes), [[r for r in everything if names[r] == name] for name in order]
    rows, keys = rng.permutation(len(names))[:4], rng.permutation(len(names)).astype(np.uint64)
    touched = list(dict.fromkeys(codes[rows].tolist()))
    assert samples.rows_of(np.array(touched)).tolist() == [row for code in touched for row in members[code]]
    assert sorted(samples.whole(rows)) == [row for row in everything if codes[row] in touched]
    assert samples.distinct(rows).tolist() == [next(r for r in rows if codes[r] == code) for code in touched]
    assert samples.count(np.isin(everything, rows)) == len(touched)
    assert samples.leads(keys).tolist() == [min(own, key=keys.__getitem__) for own in members]
    V = rng.normal(size=(len(names), 2))
    assert_allclose(sample_means(V, codes), [V[own].mean(axis=0) for own in members])


@pytest.mark.parametrize("seed", range(3))
def test_plain_repeats_are_found_in_any_order_and_units(seed):
    rng = np.random.default_rng(seed)
    lot = rng.permutation(np.repeat(np.arange(12), rng.integers(3, 7, 12)))
    X = rng.normal(rng.uniform(1, 9, (12, 8))[lot], 0.01) * 10.0 ** rng.integers(-3, 7, 8)
    found = find_samples(X, lot % 3)
    assert_array_equal(found[:, None] == found, lot[:, None] == lot)


@pytest.mark.parametrize("width", [1, 2, 8, 100])
def test_independent_rows_are_not_repeats(width):
    X = np.random.default_rng(0).normal(size=(200, width))
    assert len(set(find_samples(X))) == 200


def test_tight_classes_are_not_samples():
    rng, y = np.random.default_rng(0), np.arange(120) % 6
    assert len(set(find_samples(rng.normal(rng.uniform(1, 9, (6, 8))[y], 0.01), y))) == 120
