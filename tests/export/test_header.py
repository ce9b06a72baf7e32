import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driftnose import Recalibration
from driftnose.interop import to_header
from driftnose.interop.export.header import Header
from driftnose.readers.columns.names import feature_names
from driftnose.readers.recordings.curves import curve_features

NAMES = ['say "hi"', "*/ x /* 丁", "乙醇", "what??/", "a\\", "two\nlines", "%s\t\u202e1", "{{ x }}"]
ENTRY = """#include "nose.h"
nose_result answer(const float *readings) { return nose_predict(readings); }
#if NOSE_CLASSES
const char *name(int label) { return nose_classes[label]; }
#endif
"""


def assert_as_described(found, expected):
    assert found.failures == 0
    assert np.mean(found.unfamiliar == expected.unfamiliar) > 0.995
    assert_array_equal(found.codes, expected.codes)
    assert_allclose(found.confidence, expected.probabilities.max(axis=1), atol=2e-3)
    if expected.amounts:
        assert_allclose(found.amounts, np.array(expected.amounts, float), rtol=2e-3, atol=2e-3)


def test_the_header_computes_the_compact_model_under_the_sanitizers(case, workshop):
    X = np.vstack([case.X, case.wild])
    assert_as_described(workshop.predict(Header(case.model, "nose").text(), X), case.model(X))


@pytest.mark.parametrize("target", ["c++", "m4"])
@pytest.mark.parametrize("kind", ["wide", "amounts + humidity"])
def test_it_does_so_as_cpp_and_on_a_cortex_m(fitted, workshop, kind, target):
    case = fitted(kind)
    assert_as_described(workshop.predict(Header(case.model, "nose").text(), case.X, target), case.model(case.X))


@pytest.mark.parametrize("kind", ["wide", "amounts + humidity"])
def test_an_absurd_reading_is_unfamiliar_and_has_no_amount(fitted, workshop, kind):
    case = fitted(kind)
    found = workshop.predict(Header(case.model, "nose").text(), case.broken)
    assert found.unfamiliar.all()
    assert not found.confidence.any()
    assert set(found.codes) <= set(range(len(case.model.classes)))
    assert np.isnan(found.amounts[:3]).all()
    assert found.amounts[3].all()


def test_the_printed_flash_and_ram_are_the_compilers(case, workshop):
    header = Header(case.model, "nose")
    workshop.build(ENTRY, "m4 object", nose=header.text())
    flash, data, bss = map(int, workshop.call("arm-none-eabi-size", "program").splitlines()[1].split()[:3])
    frames = dict(re.findall(r":(\w+)\S*\t(\d+)\tstatic", next(workshop.folder.glob("*.su")).read_text()))
    stack = sum(map(int, frames.values()))
    assert data == bss == 0
    assert header.flash - 400 < flash <= header.flash
    assert header.ram - 200 < stack <= header.ram
    needed = set(workshop.call("arm-none-eabi-nm", "-uj", "program").split())
    assert needed <= {"logf", "expf", "sqrtf", "sinhf", "memcpy"}


def test_the_self_test_notices_a_wrong_weight(fitted, workshop):
    case = fitted("centred")
    text = Header(case.model, "nose").text()
    spoilt = re.sub(
        r"(nose_classifier_output\[\d+\]\[\d+\] = \{\s+\{)(-?\d+)", lambda m: f"{m[1]}{int(m[2]) ^ 64}", text
    )
    assert workshop.predict(spoilt, case.X[:1]).failures > 0


@pytest.mark.parametrize("target", ["c", "c++"])
def test_any_name_is_safe_and_two_models_share_a_program(fitted, workshop, target):
    model = fitted("centred").model
    odd = replace(model, features=(*NAMES, *model.features[8:]), classes=tuple(NAMES[: len(model.classes)]), id="odd")
    source = """#include <stdio.h>
        #include "a.h"
        #include "b.h"
        #include "a.h"
        int main(void) {
            float readings[LINE_2_FEATURES] = {0};
            for (int i = 0; i < 8; i++) printf("%s|", line_2_features[i]);
            printf("%s|%s|%s", line_2_classes[1], line_2_predict(readings).model, u9f3b_predict(readings).model);
            return 0;
        }
    """
    workshop.build(
        source, target, a=Header(odd, "line-2").text(NAMES), b=Header(fitted("amounts alone").model, "鼻").text()
    )
    assert workshop.run().split("|") == [*NAMES, NAMES[1], "odd", "0a1b2c3d"]


def test_it_compiles_by_itself_and_includes_only_math(fitted, workshop):
    text = Header(fitted("centred").model, "nose").text()
    workshop.build(text + "int main(void) { return 0; }\n")
    assert re.findall(r"#include (.*)", text) == ["<math.h>"]


@pytest.fixture(scope="module")
def cycles():
    """A BME688's header, and its rows in ohms: 60 of air, and 60 of tea."""
    rng = np.random.default_rng(0)
    y = np.repeat(["air", "tea"], 60)
    ohms = np.geomspace(2e4, 9e6, 10) * rng.lognormal(0, 0.05, (120, 10))
    ohms[y == "tea", :5] *= 0.6
    X = pd.DataFrame(np.log(ohms), columns=[f"step{step}_log_resistance" for step in range(1, 11)])
    return to_header(Recalibration(X, y, X)), ohms


def test_a_heater_cycle_is_taken_in_ohms(cycles, workshop):
    header, ohms = cycles
    assert '"step10_ohms"' in header
    found = workshop.predict(header, np.vstack([ohms, np.log(ohms[0]), np.zeros(10), -ohms[0], 1e20 * ohms[0]]))
    assert found.failures == 0
    assert_array_equal(found.codes[:120], np.repeat([0, 1], 60))
    assert found.unfamiliar[:120].mean() < 0.05
    assert found.unfamiliar[120:].all()


def test_the_docs_sketch_answers_each_complete_cycle(cycles, workshop):
    header, ohms = cycles
    sketch = re.search(r"```cpp\n(.*?)```", (Path(__file__).parents[2] / "docs/deployment.md").read_text(), re.S)[1]
    air, tea, other = (np.column_stack([range(10), [0xB0] * 10, row]) for row in (ohms[0], ohms[-1], ohms[0][::-1]))
    heating = [[3, 0xA0, 1]]
    fields = np.vstack([tea[4:], air[:3], heating, air[3:], np.delete(air, 5, axis=0), air[:9], tea, other])
    assert workshop.build(sketch, "c++", nose=header).run(fields).split() == ["air", "tea", "unfamiliar"]


@pytest.mark.parametrize("version", [1, 2])
def test_curves_give_the_readers_features(fitted, workshop, version):
    names = [*feature_names(["a", "b_change"])[::-1][:-1], "humidity"]
    model = replace(fitted("centred").model, features=tuple(names))
    workshop.build("curve.c", nose=Header(model, "nose", version).text())
    rng, time = np.random.default_rng(0), np.arange(400.0)[:, None]
    curves = [
        [5, -300] + 40 * np.sin(time / 150) + rng.normal(0, 0.5, (400, 2)),
        1 + 100 * (1 - np.exp(-time[:60] / [8, 3])),
        np.array([[0, 7], [0, 7], [0, 7], [2, 7], [9, 7], [9, 7], [9, 7]]),
        rng.integers(4, size=(5, 2)),
    ]
    for curve in curves:
        curve = curve.astype(np.float32).astype(float)
        by_name = dict(zip(feature_names(["a", "b_change"]), curve_features(curve, version).ravel(), strict=True))
        expected = [by_name.get(name, 0) for name in names]
        assert_allclose(np.array(workshop.run(curve[:, ::-1]).split(), float), expected, rtol=1e-4, atol=1e-6)
    for curve in (curves[0][:4], np.insert(curves[0], 9, np.nan, axis=0)):
        assert np.isnan(np.array(workshop.run(curve).split(), float)[:-1]).all()
