import json

import numpy as np
import onnx
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from driftnose import Recalibration
from driftnose.interop import to_onnx
from driftnose.interop.export.onnx import write_onnx

InferenceSession = pytest.importorskip("onnxruntime").InferenceSession


def on_device(model, X):
    session = InferenceSession(model)
    results = session.run(None, {"readings": np.asarray(X, np.float32)})
    return dict(zip((port.name for port in session.get_outputs()), results, strict=True))


def test_the_graph_computes_the_compact_model(case):
    X, content = np.vstack([case.X, case.wild, case.broken]), write_onnx(case.model)
    onnx.checker.check_model(onnx.load_from_string(content), full_check=True)
    found, expected = on_device(content, X), case.model(X)
    assert_array_equal(found.pop("unfamiliar"), expected.unfamiliar)
    assert expected.unfamiliar[-len(case.broken) :].all()
    if case.model.classes:
        assert_allclose(found.pop("probabilities"), expected.probabilities, atol=2e-3)
        assert_array_equal(found.pop("label")[: len(case.X)], case.run.classes_[expected.codes[: len(case.X)]])
    if case.model.analytes:
        amounts = [found.pop(name) for name in ("amounts", "low", "high", "outside")]
        assert_allclose(amounts, np.array(expected.amounts, float), rtol=2e-3, atol=2e-3)
    assert not found


def test_the_file_is_standard_and_names_its_features_and_classes():
    X = pd.DataFrame({"传感器": [1.0, 2, 9, 8], "b": [5.0, 6, 1, 2]})
    content = to_onnx(Recalibration(X, ["乙醇", "乙醇", "air", "air"], X))
    model = onnx.load_from_string(content)
    assert {node.domain for node in model.graph.node} == {""}
    assert [port.name for port in model.graph.output] == ["label", "probabilities", "unfamiliar"]
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert json.loads(metadata["features"]) == ["传感器", "b"]
    assert json.loads(metadata["classes"]) == ["air", "乙醇"]
    assert list(on_device(content, X)["label"]) == ["乙醇", "乙醇", "air", "air"]
    assert on_device(content, np.empty((0, 2)))["probabilities"].shape == (0, 2)


def test_integer_labels_and_a_new_class_keep_their_order():
    y = np.repeat([40, 33, 7], 30)
    X = np.random.default_rng(0).normal(np.repeat([[9, 3, 5], [4, 8, 5], [2, 2, 9]], 30, axis=0), 0.2)
    run = Recalibration(X[:60], y[:60], X)
    run.tell([0, 30, 60, 61], y[[0, 30, 60, 61]])
    found = on_device(to_onnx(run), X)
    assert found["label"].dtype == np.int64
    assert_array_equal(found["label"], y)
    assert_array_equal(run.classes_[found["probabilities"].argmax(axis=1)], y)
