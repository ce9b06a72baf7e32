import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.errors import InputError
from driftnose.fleet import Fleet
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


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """Two labelled devices whose gases lie far apart, which makes exports quick."""

    def measured(device, gain):
        gas = np.arange(40) % 2
        X = gain * np.array([[9, 1, 4], [1, 9, 4]])[gas] + np.random.default_rng(gain).normal(0, 0.1, (40, 3))
        return {
            "device": [device] * 40,
            "gas": np.array(["air", "tea"])[gas],
            "s1": X[:, 0],
            "s2": X[:, 1],
            "s3": X[:, 2],
        }

    monkeypatch.chdir(tmp_path)
    fleet = Fleet(Fleet.create("fleet", measured("factory", 10), "gas").folder, workers=1)
    fleet.add(pl.concat(map(pl.DataFrame, (measured("A", 9), measured("hall/2", 12)))), "march")
    return fleet


def test_each_exported_model_labels_like_its_device(shipped):
    runtime = pytest.importorskip("onnxruntime")
    Path("fleet/other.db").write_bytes(b"damaged")
    assert "Error: other: " in run("export fleet -o models", 4).stderr
    assert sorted(path.name for path in Path("models").iterdir()) == ["A.onnx", "hall%2F2.onnx"]
    for stem in ("A", "hall%2F2"):
        project, model = Project(f"fleet/{stem}.db"), runtime.InferenceSession(f"models/{stem}.onnx")
        labels = model.run(None, {"readings": project.rows().X.astype(np.float32)})[0]
        assert labels.tolist() == ["air", "tea"] * 20


def test_headers_carry_their_devices_model_ids_and_an_edited_one_is_kept(shipped):
    assert "bytes of flash" in run("export fleet -o models --format c").stdout
    for stem, status in zip(("A", "hall%2F2"), shipped.status().devices.values(), strict=True):
        assert status.model in Path(f"models/{stem}.h").read_text(encoding="utf-8")
    Path("models/A.h").write_text("/* edited */", encoding="utf-8")
    with pytest.raises(InputError, match=r"A\.h is not overwritten.*--force"):
        run("export fleet -o models --format c")
