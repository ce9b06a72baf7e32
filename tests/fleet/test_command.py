import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.errors import InputError
from driftnose.project import Project


def run(line, status=0):
    here = ["--workers", "1"] * (line.split()[0] not in ("init", "remove"))
    result = CliRunner().invoke(app, ["fleet", *line.split(), *here], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_the_whole_job(reference, field):
    field()
    assert "driftnose fleet add fleet FILE" in run("init fleet reference.csv").stdout
    assert "no batch" in run("status fleet --check").stdout
    assert "Added 120 rows to 3 devices." in run("add fleet march.csv").stdout
    assert "driftnose fleet ask fleet -o todo.csv" in run("status fleet --check -o status.csv", 3).stdout
    assert pl.read_csv("status.csv")["priority"].to_list() == [1, 2, 3]
    assert "driftnose fleet tell fleet todo.xlsx" in run("ask fleet -n 12 -o todo.xlsx").stdout
    sheet = pl.read_excel("todo.xlsx")
    assert (sheet.columns[:4], len(sheet)) == (["device", "batch", "id", "label"], 12)
    assert "Recorded 12 answers" in run("tell fleet lab.csv --only-open").stdout
    told = json.loads(run("tell fleet lab.csv --json").stdout)
    assert [device["answers"] for device in told["status"]["devices"].values()] == [40] * 3
    assert "No more labels are needed" in run("status fleet --check").stdout
    assert "No sample has to be kept" in run("ask fleet").stdout
    assert "Removed 120 rows and 120 answers from 3 devices." in run("remove fleet march").stdout


def test_a_broken_device_is_named_and_sets_the_exit_status(fleet, field):
    field()
    fleet.add("march.csv")
    Path("fleet/B.db").write_text("lost in the post", encoding="utf-8")
    result = run("status fleet", 4)
    assert result.stderr.startswith("Error: B: ")
    assert ["B", "failed"] in [line.split() for line in result.stdout.splitlines()]
    found = json.loads(run("ask fleet -n 70 --json", 4).stdout)
    assert (list(found["devices"]), list(found["failures"])) == (["A", "C"], ["B"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("status nowhere", "There is no folder"),
        ("status .", "holds no fleet"),
        ("add fleet reference.csv", "no column 'device'.*--device"),
        ("add fleet lab.csv", "no column 's1_response'"),
        ("tell fleet march.csv", "no column 'label'"),
        ("status fleet -o fleet/new.db", "must end in"),
        ("export fleet -o march.csv", "is not a folder"),
    ],
)
def test_a_mistake_that_concerns_all_devices_is_one_refusal(fleet, field, line, cause):
    field()
    with pytest.raises(InputError, match=cause):
        run(line)


def test_each_exported_model_labels_like_its_device(fleet, field):
    runtime = pytest.importorskip("onnxruntime")
    field(["A", "hall/2"])
    fleet.add("march.csv")
    fleet.ask(16)
    fleet.tell("lab.csv", only_open=True)
    Path("fleet/other.db").write_bytes(b"damaged")
    assert "Error: other: " in run("export fleet -o models", 4).stderr
    assert sorted(path.name for path in Path("models").iterdir()) == ["A.onnx", "hall%2F2.onnx"]
    for stem in ("A", "hall%2F2"):
        project, model = Project(f"fleet/{stem}.db"), runtime.InferenceSession(f"models/{stem}.onnx")
        X = project.rows().X
        labels = model.run(None, {model.get_inputs()[0].name: X.astype(np.float32)})[0]
        assert (labels == project.recalibration().predict(X)).mean() > 0.95
