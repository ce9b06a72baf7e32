"""Amounts in the shapes that users have them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from driftnose import InputError
from driftnose.recalibration.analytes import Analytes

GASES = Analytes(("CO", "NO2"), vector=False)
NAN = np.nan


@pytest.mark.parametrize(
    ("amounts", "names", "shape"),
    [
        ([1, None, 3], (0,), (3,)),
        (iter([1, NAN, 3]), (0,), (3,)),
        (pd.Series([1, None, 3], dtype="Int64", name="ppm"), ("ppm",), (3,)),
        (pl.Series("ppm", [1, None, 3]), ("ppm",), (3,)),
        ([[1], [NAN], [3]], (0,), (3, 1)),
        ({"CO": [1, NAN, 3], "NO2": [4, 5, 6]}, ("CO", "NO2"), (3, 2)),
        ({0: [1, NAN, 3], 1: [4, 5, 6]}, (0, 1), (3, 2)),
        (pd.DataFrame({"CO": [1, None, 3], "NO2": [4, 5, 6]}, dtype="Float64"), ("CO", "NO2"), (3, 2)),
        (pl.DataFrame({"CO": [1, None, 3], "NO2": [4, 5, 6]}), ("CO", "NO2"), (3, 2)),
    ],
)
def test_results_are_shaped_like_the_references_amounts(amounts, names, shape):
    analytes, matrix = Analytes.of_reference(amounts, 3)
    assert (analytes.names, analytes.shaped(matrix).shape) == (names, shape)
    assert_array_equal(matrix[:, 0], [1, NAN, 3])


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [
        ([1, 2], [[1, 2]]),
        ({"NO2": 2}, [[NAN, 2]]),
        (pd.Series({"NO2": 2, "CO": 1}), [[1, 2]]),
        (pd.Series([1, 2]), [[1, 2]]),
        (pd.DataFrame({"NO2": [2, 4], "CO": [1, 3]}), [[1, 2], [3, 4]]),
        (pd.Series([2, 4], name="NO2"), [[NAN, 2], [NAN, 4]]),
        (pl.Series("NO2", [2, 4]), [[NAN, 2], [NAN, 4]]),
    ],
)
def test_named_amounts_go_to_their_analytes(amounts, expected):
    assert_array_equal(GASES.matrix(amounts, len(expected)), expected)


@pytest.mark.parametrize(
    ("target", "expected"), [(2, [2, 2]), ([1, 2], [1, 2]), ({"NO2": 2}, [NAN, 2]), (pd.Series({"NO2": 2}), [NAN, 2])]
)
def test_a_target_is_for_all_for_each_or_for_some(target, expected):
    assert_array_equal(GASES.targets(target), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Analytes.of_reference([[1, 2], 3], 2), "differ in length"),
        (lambda: Analytes.of_reference([1, 2], 3), r"shape \(3,\)"),
        (lambda: Analytes.of_reference({"CO": [1], "NO2": [NAN]}, 1), "no amount of 'NO2'"),
        (lambda: Analytes.of_reference(np.ones((2, 51)), 2), "1 to 50"),
        (lambda: GASES.matrix({"O3": 1}, 1), "has 'O3', but the reference's analytes are 'CO' and 'NO2'"),
        (lambda: GASES.matrix([1, 2], 2), r"shape \(2, 2\)"),
        (lambda: GASES.matrix([[1, "<0.5"]], 1), "'<0.5' at row 0, column 1"),
        (lambda: GASES.matrix([1, np.inf], 1), "give NaN"),
        (lambda: GASES.targets(0), "above 0"),
        (lambda: GASES.targets([1, 2, 3]), "one for each analyte"),
    ],
)
def test_bad_amounts_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
