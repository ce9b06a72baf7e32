import hashlib
import re
from html import unescape

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import driftnose
from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.messages import percent
from driftnose.project import Project
from driftnose.report import document, render_report, write_report


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def table(html, id):
    rows = re.search(rf'<table id="{id}".*?</thead>(.*?)</table>', html, re.DOTALL)[1].split("</tr>")[:-1]
    return [[words(cell) for cell in row.split("</td>")[:-1]] for row in rows]


def test_the_command_writes_one_file_that_opens_with_the_verdict(project, tmp_path):
    result = CliRunner().invoke(app, ["report", str(project.path), "-o", str(tmp_path / "report.html")])
    html, status = (tmp_path / "report.html").read_text(encoding="utf-8"), project.status()
    assert result.exit_code == 0
    assert words(html.partition("<main>")[2]).startswith(status.verdict)
    assert all(step.text in unescape(html) for step in status.attention)
    assert status.model in html
    assert html.count('class="plot"') == 3
    assert re.findall(r'(?:src|href)="([^"]*)"|url\(|@import|<script', html) == ["data:,"]


def test_the_record_has_hashes_settings_and_every_change(project, tmp_path):
    project.ask(3)
    project.tell({"M001": "acetone", "M002": "ethanol"}, by="QC lab", source="bench 2")
    project.tell({"M001": "toluene"})
    project.skip("M003")
    project.withdraw("M002")
    project.undo()
    html = render_report(project)
    assert [line[2:] for line in table(html, "history")] == [
        ["added", "", "", "reference.csv"],
        ["added", "", "", "march.csv"],
        ["answered", "M001", "acetone", "QC lab, bench 2"],
        ["answered", "M002", "ethanol", "QC lab, bench 2"],
        ["corrected", "M001", "acetone toluene", ""],
        ["skipped", "M003", "", ""],
        ["withdrawn", "M002", "ethanol", ""],
        ["undone", "M002", "ethanol", ""],
    ]
    assert [line[0] for line in table(html, "inputs")] == [
        f"{name} {hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()}"
        for name in ("reference.csv", "march.csv")
    ]
    target = percent(project.settings.target_accuracy)
    assert f"Method default Seed 0 Target accuracy {target} Features 64 Version {driftnose.__version__}" in words(html)


def test_counts_and_least_certain_rows_agree_with_the_predictions_and_a_wrong_answer_is_doubted(project, truth):
    answers = dict(list(truth.items())[:90])
    answers["M001"] = "ammonia" if truth["M001"] != "ammonia" else "toluene"
    project.tell(answers)
    html, predicted = render_report(project), project.predict().table
    counts = table(html, "counts")
    assert {line[0]: int(line[3]) for line in counts} == dict(predicted["label"].value_counts().rows())
    assert [sum(int(line[column]) for line in counts) for column in (1, 2)] == [360, 90]
    unsure = sorted((not row[4], row[2], row[0]) for row in predicted.rows() if row[0] not in answers)[:10]
    assert [line[0].split()[0] for line in table(html, "uncertain")] == [id for *_, id in unsure]
    assert ["M001", answers["M001"], truth["M001"]] in table(html, "doubtful")


def test_a_files_own_labels_are_one_line_but_a_long_worksheet_is_listed_in_full(project, tmp_path):
    june = pl.read_csv(tmp_path / "june.csv").join(pl.read_csv(tmp_path / "june-lab.csv"), on="sample")
    june.write_csv(tmp_path / "known.csv")
    project.tell_sheet(tmp_path / "march-lab.csv")
    project.add(tmp_path / "known.csv")
    html = render_report(project)
    assert sum(line[1:3] == ["march", "answered"] for line in table(html, "history")) == 300
    assert table(html, "history")[-1][2:] == ["answered", "300 samples", "as in the file", "known.csv"]
    assert "Every row has a label" in html


def test_an_earlier_batch_or_none_can_be_reported(project, tmp_path):
    project.add(tmp_path / "june.csv")
    assert project.status("march").verdict in render_report(project, "march")
    project.remove("march")
    project.remove("june")
    assert "The reference has 360 rows of 6 classes" in render_report(project)


@pytest.mark.parametrize("rows", [1, 2])
def test_one_feature_and_a_tiny_batch_still_make_a_report(project_of, rows):
    project = project_of({"gas": ["a", "b"] * 5, "s1": np.tile([1.0, 5.0], 5)}, {"s1": [0.0] * rows})
    html = render_report(project)
    assert sum(int(line[3]) for line in table(html, "counts")) == rows
    assert not re.search(r"\b(nan|inf)\b", html)


@pytest.mark.parametrize("name", ["example.db", "march.csv"])
def test_the_report_replaces_no_project_or_input(project, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    with pytest.raises(driftnose.InputError):
        write_report(project, tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


def test_a_change_made_meanwhile_is_in_the_whole_report_and_not_half_of_it(project, monkeypatch):
    palette = document.project_palette

    def interrupted(project):
        Project(project.path).tell({"M001": "acetone"})
        return palette(project)

    monkeypatch.setattr(document, "project_palette", interrupted)
    html = render_report(project)
    assert "With 1 label," in html
    assert table(html, "history")[-1][3] == "M001"


def test_a_report_replaces_its_own_unchanged_output_and_another_file_only_by_force(project, tmp_path, monkeypatch):
    def report(*options):
        return CliRunner().invoke(app, ["report", str(project.path), *options]).exit_code

    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.html").write_text("mine", encoding="utf-8")
    assert 0 not in (report(), report("-o", "report.html"), report("-o", "june.parquet", "--force"))
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == "mine"
    assert (report("--force"), report()) == (0, 0)


def test_a_change_of_humidity_alone_is_reported_as_that(tmp_path):
    nose = Simulator(hygrometer=True)
    old, new = nose.measure(300, humidity=(30, 60)), nose.measure(200, humidity=(75, 85), seed=1)
    project = Project.create(
        tmp_path / "nose.db", pl.DataFrame(old.X, list(old.feature_names)).with_columns(gas=old.y), ambient=["humidity"]
    )
    project.add(pl.DataFrame(new.X, list(new.feature_names)), "humid")
    text = words(render_report(project))
    assert "Drift Conditions humidity 7" in text
    assert "has drifted" not in text.partition("The figures are for")[0]
