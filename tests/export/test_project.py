import sys

import pandas as pd
import pytest

from driftnose import InputError, Project
from driftnose.cli.app import main
from driftnose.datasets import write_example
from driftnose.interop import to_onnx
from driftnose.interop.export import export_model


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example(tmp_path)
    project = Project.create("nose.db", "reference.csv", label="gas", id="sample")
    project.add("march.csv")
    project.ask(15)
    project.tell_sheet("march-lab.csv", only_open=True)
    return project


@pytest.fixture
def export(monkeypatch, capsys):
    def export(*words, refused=False):
        monkeypatch.setattr(sys, "argv", ["driftnose", "export", "nose.db", "-o", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        code = stop.value.code or 0
        assert bool(code) == refused, code
        return f"{capsys.readouterr().out}{code}"

    return export


def test_a_header_gives_the_labels_of_predict_and_names_its_model(project, export, workshop):
    said = export("nose.h")
    assert all(words in said for words in ("kB of flash", "kB of RAM", "% of labels"))
    header, predicted = (workshop.folder / "nose.h").read_text(), project.predict("june.csv").table
    assert predicted["model"][0] in said
    assert f'#define NOSE_MODEL_ID "{predicted["model"][0]}"' in header
    found = workshop.predict(header, pd.read_csv("june.csv")[list(project.settings.features)])
    assert (project.recalibration().classes_[found.codes.astype(int)] == predicted["label"].to_numpy()).mean() >= 0.98


def test_onnx_has_the_same_bytes_from_the_command_and_from_python(project, export, tmp_path):
    export("nose.onnx")
    assert (tmp_path / "nose.onnx").read_bytes() == to_onnx(project.recalibration())


def test_a_project_with_replicates_humidity_and_amounts_is_exported(tmp_path):
    write_example(tmp_path, amounts=True)
    roles = {"group": "sample", "amounts": ["ppm"], "ambient": ["humidity"]}
    project = Project.create(tmp_path / "lab.db", tmp_path / "reference.csv", "gas", "id", **roles)
    project.add(tmp_path / "march.csv")
    project.ask(15)
    project.tell_sheet(tmp_path / "march-lab.csv", only_open=True)
    export = export_model(project, "nose.h")
    assert export.agreement.differences[0] < project.recalibration().expected_error[0] / 4
    assert 'nose_analytes[1] = {\n    "ppm",' in export.content.decode()


def test_nothing_is_written_in_another_format_or_over_a_users_file(project, export, tmp_path):
    assert "must end in .h or .onnx" in export("model.tflite", refused=True)
    assert not (tmp_path / "model.tflite").exists()
    with pytest.raises(InputError, match=r"must end in \.h or \.onnx"):
        export_model(project, "nose")
    assert "not overwritten" in export("nose.db", "--force", refused=True)
    (mine := tmp_path / "pins.h").write_text("#define LED 13\n")
    assert "--force" in export("pins.h", refused=True)
    assert mine.read_text() == "#define LED 13\n"
    export("pins.h", "--force")
    first = mine.read_text()
    assert "pins_predict" in first
    export("pins.h")
    assert mine.read_text() == first
