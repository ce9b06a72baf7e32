"""A fleet has the whole workflow of a project: audits, standards, samples, amounts and the record."""

import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.errors import InputError
from driftnose.fleet import Fleet
from driftnose.project import Project


def run(line, status=0):
    here = ["--workers", "1"] * (line.split()[0] not in ("init", "remove", "withdraw", "predict"))
    result = CliRunner().invoke(app, ["fleet", *line.split(), *here], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def column(fleet, name):
    return fleet.status().table.sort("device")[name].to_list()


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def truth(fleet, field):
    frame = field("AB")
    fleet.add("march.csv")
    return frame


def test_an_audit_that_fails_overrules_its_device(fleet, truth):
    fleet.ask(20)
    fleet.tell("lab.csv", only_open=True)
    taught = column(fleet, "answers")
    fleet.predict(output="before.csv")
    assert "Drawn at random for an audit: 21." in run("ask fleet --audit -n 21 -o audit.csv")
    wrong = pl.col("label").replace(dict(zip(gases := sorted({*truth["gas"]}), gases[1:] + gases[:1], strict=True)))
    predicted = pl.read_csv("before.csv").select("device", "label", sample="id")
    truth = truth.join(predicted, ["device", "sample"])
    truth.select("device", "sample", gas=pl.when(device="B").then(wrong).otherwise("gas")).write_csv("lab.csv")
    said = run("tell fleet lab.csv --only-open")
    assert "failed its audit" in said
    assert "driftnose fleet audit fleet --close" in said
    assert (column(fleet, "audit_total"), column(fleet, "overruled")[1]) == ([11, 10], True)
    drawn = pl.read_csv("audit.csv")["device", "id"].join(
        pl.read_csv("lab.csv").rename({"sample": "id"}), ["device", "id"]
    )
    right = drawn.join(pl.read_csv("before.csv"), ["device", "id"]).filter(pl.col("label") == pl.col("gas"))["device"]
    assert column(fleet, "audit_correct") == [(right == device).sum() for device in "AB"]
    assert column(fleet, "answers") == taught
    assert "Closed the audit of 2 devices." in run("audit fleet --close")
    assert column(fleet, "answers") == [taught[0] + 11, taught[1] + 10]


def test_an_audit_can_be_cancelled_where_there_is_one(fleet, truth):
    Project(fleet.devices["A"]).ask_audit(5)
    assert "Cancelled the audit of 1 device." in run("audit fleet --cancel")
    assert column(fleet, "open_questions") == [0, 0]


def test_standards_are_each_devices_own_plan(fleet, truth):
    assert "Measure 9 standards on 2 devices." in run("ask fleet --standards -n 9 -o standards.csv")
    plan = pl.read_csv("standards.csv")
    for device, n in (("A", 5), ("B", 4)):
        own = plan.filter(device=device)["substance", "measurements"]
        assert dict(own.rows()) == Project(fleet.devices[device]).standards(n).counts


def test_who_answered_is_kept_and_an_answer_can_be_withdrawn(fleet, truth):
    truth.filter(sample="S1").select("device", "sample", "gas", certificate=pl.lit("C-7")).write_csv("one.csv")
    run("tell fleet one.csv --by Ada")
    assert "1 withdrawal" in run("withdraw fleet B S1 --by Grace")
    assert column(fleet, "answers") == [1, 0]
    told, withdrawn = Project(fleet.devices["B"]).explain("S1").events
    assert (told.by, told.details, withdrawn.by) == ("Ada", {"certificate": "C-7"}, "Grace")


def test_recorded_predictions_are_those_that_were_written(fleet, truth, field):
    field("AB", "june", seed=1)
    run("predict fleet june.csv --record -o out.csv")
    written = pl.read_csv("out.csv", schema_overrides={"model": pl.String})
    for device, path in fleet.devices.items():
        (issue,) = Project(path).issues()
        assert Project(path).issued(issue.number).equals(written.filter(device=device).drop("device"))
    assert written["model"].unique().sort().to_list() == sorted(column(fleet, "model"))


def test_predictions_are_not_answers(fleet, truth):
    run("predict fleet -o out.csv")
    fleet.tell("out.csv")
    assert column(fleet, "answers") == [0, 0]


@pytest.mark.parametrize("command", ["ask fleet -n 4", "ask fleet --audit -n 4", "predict fleet --record"])
def test_a_failed_output_changes_nothing(fleet, truth, monkeypatch, command):
    def full(*_):
        raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="must end in"):
        run(f"{command} -o t.xls")
    monkeypatch.setattr("driftnose.writing.sheets._write_csv", full)
    with pytest.raises(InputError, match="No space"):
        run(f"{command} -o t.csv")
    assert column(fleet, "open_questions") == [0, 0]
    assert not Project(fleet.devices["A"]).issues()


@pytest.mark.parametrize("command", ["status fleet", "ask fleet", "ask fleet --standards", "predict fleet"])
def test_measurements_are_replaced_only_by_force(fleet, truth, field, command):
    field("AB", "june", seed=1)
    before = files()
    with pytest.raises(InputError, match=r"not overwritten.*--force"):
        run(f"{command} -o june.csv")
    assert files() == before
    run(f"{command} -o june.csv --force")
    run(f"{command} -o june.csv")
    assert pl.read_csv("june.csv").columns[0] == "device"


def test_a_remark_beside_an_open_question_keeps_a_told_worksheet_from_being_replaced(fleet, truth):
    fleet.ask(80, output="todo.csv")
    label, remark = pl.when(device="A").then(pl.lit("ethanol")), pl.when(device="B").then(pl.lit("rerun"))
    pl.read_csv("todo.csv").with_columns(label=label, remark=remark).write_csv("todo.csv")
    assert list(fleet.tell("todo.csv").devices) == ["A"]
    with pytest.raises(InputError, match="not overwritten"):
        fleet.ask(output="todo.csv")


def test_answers_that_could_be_for_either_batch_are_refused(fleet, truth, field):
    fleet.ask(80)
    shutil.copy("lab.csv", "march-lab.csv")
    field("AB", "june", seed=1)
    fleet.add("june.csv")
    assert "A and B: Still open: 40 questions in batch march." in run("ask fleet -n 80")
    assert "--batch" in run("tell fleet march-lab.csv --only-open", 4)
    assert column(fleet, "answers") == [0, 0]
    assert "Recorded 80 answers" in run("tell fleet march-lab.csv --only-open --batch march")


def test_a_grown_log_adds_its_new_rows_and_one_file_can_be_taken_out(fleet, truth, field):
    fleet.tell("lab.csv")
    more = field("AB", "more", rows=5, seed=1).with_columns(sample="T" + pl.col("sample"))
    pl.concat([truth, more]).drop("gas").write_csv("grown.csv")
    assert fleet.add("grown.csv", into="march").verdict == "Added 10 rows to 2 devices."
    assert "Removed 10 rows and 0 answers from 2 devices." in run("remove fleet --input grown.csv")
    assert (column(fleet, "rows"), column(fleet, "answers")) == ([40, 40], [40, 40])


def test_the_reference_is_no_batch_and_a_heavy_loss_is_the_headline(fleet, field):
    pl.read_csv("reference.csv").with_columns(device=pl.lit("A")).write_csv("again.csv")
    assert "is the reference" in run("add fleet again.csv", 4)
    broken = pl.when(pl.col("sample").is_in(["S0", "S1"])).then("s1_response")
    field("AB").drop("gas").with_columns(s1_response=broken).write_csv("march.csv")
    said = run("add fleet march.csv")
    assert said.startswith("76 of the 80 rows of march.csv are unreadable")
    assert "Drifted" not in said


def test_a_wide_range_is_shown_as_a_range(fleet, truth):
    status = fleet.status()
    assert (status.table["accuracy_low"] < status.table["accuracy_high"] - 0.05).all()
    assert re.search(r"accuracy is \d+% to \d+% on average", status.verdict)


def test_samples_amounts_and_ambient_conditions(tmp_path, monkeypatch):
    def measured(age, device):
        rows = Simulator(sensors=6, features=2, gases=3, hygrometer=True).measure(90, age, device=device, replicates=3)
        named = {"id": range(90), "lot": rows.groups, "gas": rows.y, "ppm": rows.concentration, "device": f"N{device}"}
        return pl.DataFrame(named).hstack(pl.DataFrame(rows.X, rows.feature_names, orient="row"))

    monkeypatch.chdir(tmp_path)
    measured(0, 0).write_csv("reference.csv")
    (field := pl.concat([measured(12, 1), measured(24, 2)])).drop("gas", "ppm").write_csv("march.csv")
    run("init fleet reference.csv --label gas --id id --group lot --amount ppm --ambient humidity")
    assert "error of ppm" in run("add fleet march.csv")
    fleet = Fleet("fleet", workers=1)
    before = column(fleet, "ppm_expected_error")
    run("ask fleet -n 20 -o todo.csv")
    sheet = pl.read_csv("todo.csv", infer_schema=False)
    assert (len(sheet), sheet["device", "id"].n_unique(), {*sheet["replicates"]}) == (20, 20, {"3"})
    lab = field.select("device", "ppm", id=pl.col("lot").cast(pl.String), label="gas").unique()
    sheet.drop("label", "ppm").join(lab, on=["device", "id"]).write_csv("todo.csv")
    assert "Recorded 20 answers on 2 devices." in run("tell fleet todo.csv")
    assert sum(column(fleet, "ppm_expected_error")) < sum(before)
    assert json.loads(run("predict fleet --by sample -o out.csv --json"))["failures"] == {}
    assert {"device", "sample", "replicates", "ppm_low"} <= {*pl.read_csv("out.csv").columns}
    assert len(pl.read_csv("out.csv")) == 60


def test_a_fleet_of_format_1_opens_whole_and_takes_its_old_worksheet(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parent / "fixtures" / "format-1.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    fleet = Fleet("fleet", workers=1)
    assert column(fleet, "device") == ["007", "hall/2"]
    assert (sum(column(fleet, "answers")), sum(column(fleet, "open_questions"))) == (6, 4)
    assert fleet.tell("todo.csv").verdict.startswith("Recorded 4 answers")
    old = pl.read_csv("march.csv", infer_schema=False)
    assert fleet.add("march.csv").verdict.endswith("2 devices had been added before.")
    old.filter(nose="007").with_columns(nose=pl.lit("new")).write_csv("june.csv")
    assert fleet.add("june.csv").created == ("new",)
    assert (column(fleet, "rows"), sum(column(fleet, "answers"))) == ([20, 20, 20], 10)
