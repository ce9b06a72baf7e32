import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from driftnose.errors import InputError
from driftnose.fleet import Fleet, asking, share_budget
from driftnose.project import Analysis, Project
from driftnose.readers import read_table


def ids(asked):
    return {device: [question.id for question in result.questions] for device, result in asked.devices.items()}


def answers(fleet):
    projects = {device: Project(path) for device, path in fleet.devices.items()}
    return {(d, p.rows().ids[row]): label for d, p in projects.items() for row, label in p.ledger().labels.items()}


def filled(truth, path="todo.csv"):
    sheet = pl.read_csv(path, infer_schema=False)
    gases = {(device, id): gas for device, id, gas in truth["device", "sample", "gas"].rows()}
    wanted = {pair: gases[pair] for pair in sheet["device", "id"].rows()}
    return sheet.with_columns(label=pl.Series(list(wanted.values()))), wanted


def test_a_device_is_the_project_that_its_own_files_would_make(fleet, field):
    truth = field()
    assert fleet.add("march.csv").created == ("A", "B", "C")
    asked = ids(fleet.ask(18))
    fleet.tell("lab.csv", only_open=True)
    status = fleet.status()
    for device, chosen in asked.items():
        own = truth.filter(device=device)
        own.drop("gas", "device").write_csv("own.csv")
        alone = Project.create(f"{device}.db", "reference.csv", "gas", "sample")
        alone.add("own.csv", "march")
        assert [question.id for question in alone.ask(len(chosen)).questions] == chosen
        alone.tell(dict(own.filter(pl.col("sample").is_in(chosen))["sample", "gas"].rows()))
        assert status.devices[device].answers == len(chosen)
        assert status.devices[device].expected_accuracy == pytest.approx(alone.status().expected_accuracy)
        assert Project(fleet.devices[device]).predict().table["label"].equals(alone.predict().table["label"])


def test_short_offers_end_in_the_split_that_full_ones_give(fleet, field, monkeypatch):
    monkeypatch.setattr(asking, "ROUND", 1)
    truth = field("ABCDEF")
    labelled = pl.when(pl.col("device") != "F", pl.col("sample") != "S0").then("gas")
    truth.with_columns(gas=labelled).write_csv("march.csv")
    fleet.add("march.csv")
    gains = {name: Analysis(Project(path).batch_history()).propose(30).gains for name, path in fleet.devices.items()}
    shares = {device: len(chosen) for device, chosen in ids(fleet.ask(30)).items()}
    assert shares == share_budget(gains, 30)
    assert shares["F"] >= 25


def test_open_questions_come_first_and_count_towards_the_budget(fleet, field):
    field()
    fleet.add("march.csv")
    first = ids(fleet.ask(9))
    assert ids(fleet.ask(9)) == first
    fewer, more = ids(fleet.ask(4)), ids(fleet.ask(15))
    assert [sum(map(len, asked.values())) for asked in (first, fewer, more)] == [9, 4, 15]
    assert all(more[device][: len(chosen)] == chosen for device, chosen in (*first.items(), *fewer.items()))
    assert not fleet.ask(0).devices
    assert sum(map(len, ids(fleet.ask(10**9)).values())) == 120


def test_status_puts_the_devices_in_need_first(fleet, field):
    field().with_columns(gas=pl.when(device="A").then("gas")).write_csv("march.csv")
    fleet.add("march.csv")
    shutil.copy(fleet.factory.path, "fleet/spare.db")
    table = fleet.status().table
    assert table["device", "priority"].rows()[2:] == [("A", None), ("spare", None)]
    assert table["enough"].to_list() == [False, False, True, None]
    assert table["stop_reason"].to_list() == [None, None, "no rows left", None]
    assert table["gain"][0] >= table["gain"][1] > 0
    assert ids(fleet.ask(1)).keys() == {table["device"][0]}
    assert ids(fleet.ask()).keys() == {"B", "C"}


def test_questions_keep_to_the_samples_that_exist(fleet, field):
    field()
    fleet.add("march.csv")
    fleet.ask(6)
    Path("kept.csv").write_text("device,id\nA,S3\nC,s4\nC,gone\nZ,S1\n", encoding="utf-8")
    assert ids(fleet.ask(10, among="kept.csv")) == {"A": ["S3"], "C": ["S4"]}


def test_adding_and_telling_again_change_nothing(fleet, field):
    field()
    fleet.add("march.csv")
    fleet.tell("lab.csv")
    before = [path.read_bytes() for path in fleet.devices.values()]
    assert "3 devices had been added before" in fleet.add("march.csv").verdict
    assert fleet.tell("lab.csv").verdict == "Nothing was changed."
    assert [path.read_bytes() for path in fleet.devices.values()] == before


def test_a_worksheet_comes_back_from_a_spreadsheet_reordered_and_partly_filled(fleet, field):
    rewritten = {"007": "7", "7": "7", "1E5": "1.00E+05", "3-1": "01-Mar", "a": "a", "A": "A", "=x/鼻": "=x/鼻"}
    truth = field(rewritten, rows=4)
    assert "only case tells them apart: A / a" in " ".join(fleet.add("march.csv").findings)
    fleet.write_worksheet(fleet.ask(28), "todo.csv")
    text = Path("todo.csv").read_text(encoding="utf-8-sig")
    assert "\n=" not in text
    sheet, wanted = filled(truth, text.replace("'=", "=").encode())
    sheet = sheet.with_columns(pl.col("device").replace(rewritten), label=pl.when(pl.col("id") != "S0").then("label"))
    sheet.reverse().write_csv("todo.csv", separator=";")
    assert not fleet.tell("todo.csv").failures
    assert answers(fleet) == {pair: gas for pair, gas in wanted.items() if pair[1] != "S0"}


def test_the_shared_worksheet_is_refused_by_a_single_project(fleet, field):
    truth = field()
    fleet.add("march.csv")
    fleet.write_worksheet(fleet.ask(12), "todo.csv")
    filled(truth)[0].write_csv("todo.csv")
    with pytest.raises(InputError):
        Project(fleet.devices["A"]).tell_sheet("todo.csv")
    assert not answers(fleet)


def test_no_output_replaces_untold_answers_an_input_or_a_project(fleet, field):
    truth = field()
    fleet.add("march.csv")
    asked = fleet.ask(6)
    fleet.write_worksheet(asked, "todo.csv")
    fleet.write_worksheet(asked, "todo.csv")
    filled(truth)[0].write_csv("todo.csv")
    Path("single.csv").write_text("batch,id,label\nmarch,S1,ethanol\n", encoding="utf-8")
    for path in ("todo.csv", "single.csv", "march.csv", "reference.csv", "fleet/A.db", "fleet/factory.reference"):
        before = Path(path).read_bytes()
        with pytest.raises(InputError, match="hoose another name"):
            fleet.write_worksheet(asked, path)
        assert Path(path).read_bytes() == before
    assert not answers(fleet)
    fleet.tell("todo.csv")
    fleet.write_worksheet(fleet.ask(3), "todo.csv")
    assert pl.read_csv("todo.csv")["label"].to_list() == [None] * 3


def test_a_damaged_project_does_not_stop_the_rest(fleet, field):
    field()
    fleet.add("march.csv")
    fleet.devices["B"].write_bytes(fleet.devices["B"].read_bytes()[:20_000])
    field(name="june", seed=1)
    results = [fleet.add("june.csv"), fleet.ask(70), fleet.tell("lab.csv", only_open=True), fleet.status("june")]
    for result in (*results, fleet.status(), fleet.remove("june")):
        assert list(result.devices) == ["A", "C"]
        assert list(result.failures) == ["B"]
        assert "damaged" in result.failures["B"]
    assert results[3].table["answers"].sum() == 70


def test_a_failure_in_the_mathematics_is_one_devices_too(fleet, field, monkeypatch):
    field()
    fleet.add("march.csv")
    doomed, status = Project(fleet.devices["A"]).rows().X, Analysis.status
    monkeypatch.setattr(Analysis, "status", lambda a: 1 / 0 if np.array_equal(a.history.rows.X, doomed) else status(a))
    result = fleet.status()
    assert list(result.devices) == ["B", "C"]
    assert result.failures == {"A": "Unexpected ZeroDivisionError: division by zero"}


def test_bad_rows_are_named_by_their_line_in_the_whole_file(fleet, field):
    frame = field(rows=5).drop("gas").sort("device", "sample")
    frame[7, "s1_response"], frame[0, "device"], frame[14, "sample"] = None, None, "S0"
    frame.write_csv("march.csv")
    added = fleet.add("march.csv")
    assert {name: result.rows for name, result in added.devices.items()} == {"A": 4, "B": 4}
    assert "B: Left out S2: march.csv, line 9: 's1_response' is empty." in added.findings
    assert added.failures[""].startswith("march.csv, line 2: the device is missing")
    assert added.failures["C"].startswith("march.csv, line 16: the id 'S0' was already used")
    assert sorted(path.name for path in fleet.folder.iterdir()) == ["A.db", "B.db", "factory.reference"]


def test_a_wrong_line_holds_back_only_its_own_devices_answers(fleet, field):
    field()
    fleet.add("march.csv")
    lines = "device,id,label\nA,S1,ethanol\nB,S1,ethanol\nB,S2,ethanal\nAA,S1,ethanol\nC,S1,lost\nZ,S1,\n"
    Path("todo.csv").write_text(lines, encoding="utf-8")
    failures = fleet.tell("todo.csv").failures
    assert list(failures) == ["AA", "B"]
    assert "line 4: 'ethanal' is not a known class. Did you mean 'ethanol'?" in failures["B"]
    assert "line 5: there is no such device. Did you mean 'A'?" in failures["AA"]
    assert answers(fleet) == {("A", "S1"): "ethanol"}
    assert Project(fleet.devices["C"]).status().skipped == 1
    assert list(fleet.tell("todo.csv", new_classes=iter(["ethanal"])).failures) == ["AA"]


def test_without_ids_rows_go_by_their_number_in_the_whole_table(fleet, field):
    frame = field().drop("sample", "gas")
    frame.write_csv("march.csv")
    fleet.add("march.csv")
    rows = Project(fleet.devices["B"]).rows()
    assert np.array_equal(rows.X, frame.drop("device").to_numpy()[rows.ids.cast(int).to_numpy() - 1])


def test_a_named_batch_concerns_only_the_devices_that_have_it(fleet, field):
    field(["007", "B"])
    fleet.add("march.csv")
    field(["7", "new"], "june", seed=1)
    added = fleet.add("june.csv")
    assert (added.created, added.remarks) == (("new",), ("Read the device '7' as '007'.",))
    assert {name: status.batch for name, status in fleet.status("March").devices.items()} == dict.fromkeys(
        ["007", "B"], "march"
    )
    assert {q.batch for asked in fleet.ask(5, "march").devices.values() for q in asked.questions} == {"march"}
    with pytest.raises(InputError, match=r"No device has a batch 'marsh'\. Did you mean 'march'"):
        fleet.ask(5, "marsh")


def test_the_device_column_is_remembered_and_never_a_feature(reference, field):
    pl.read_csv(reference).with_columns(nose=pl.int_range(60) % 7 * 3).write_csv(reference)
    fleet = Fleet(Fleet.create("fleet", reference, device="Nose").folder, workers=1)
    assert "nose" not in fleet.factory.settings.features
    field(column="nose").with_columns(device=pl.lit("a note"), gas=None).write_csv("march.csv")
    assert fleet.add("march.csv").created == ("A", "B", "C")
    fleet.write_worksheet(fleet.ask(3), "todo.csv")
    assert pl.read_csv("todo.csv")["device (note)"].to_list() == ["a note"] * 3
    assert fleet.tell("lab.csv", only_open=True).verdict.startswith("Recorded 3 answers")


def test_a_folder_of_existing_projects_is_a_fleet(reference, field):
    Path("old").mkdir()
    Project.create("old/A.db", reference)
    Project.create("old/B.db", reference, notes=["s1_*"])
    Project.create("old/C.db", reference, notes=["s2_*"])
    truth = field("ABCD")
    added = Fleet("old").add("march.csv")
    assert list(added.devices) == ["A", "B", "C"]
    assert Project("old/B.db").rows().X.tolist() == truth.filter(device="B").select("^s[2-6]_.*$").to_numpy().tolist()
    assert "no factory reference" in added.failures["D"]


def test_init_overwrites_nothing_and_a_refusal_leaves_nothing(fleet):
    with pytest.raises(InputError, match="never overwrites"):
        Fleet.create("fleet", "reference.csv")
    with pytest.raises(InputError, match="no column"):
        Fleet.create("other", "reference.csv", label="smell")
    assert not Path("other").exists()


def test_two_writers_that_meet_the_same_new_devices_both_keep_their_batch(fleet, field):
    devices = [f"N{number}" for number in range(8)]
    field(devices, "march", 5), field(devices, "june", 5, seed=1)
    with ThreadPoolExecutor(2) as pool:
        assert not any(added.failures for added in pool.map(fleet.add, ["march.csv", "june.csv"]))
    assert [len(Project(path).batches()) for path in fleet.devices.values()] == [2] * 8


def test_the_chips_of_a_bosch_file_are_devices(real_data, tmp_path):
    path = real_data / "recordings" / "bme688" / "bme688_devkit.bmerawdata"
    chips = dict(read_table(path).frame["device"].value_counts().rows())
    tagged = read_table(path).frame.with_columns(label=pl.int_range(pl.len()) % 2)  # the recording has no labels
    tagged.with_columns(pl.col("^step.*$") + 0.1).write_csv(tmp_path / "reference.csv")
    fleet = Fleet(Fleet.create(tmp_path / "kit", tmp_path / "reference.csv").folder, workers=1)
    added = fleet.add(path)
    assert len(chips) == 8
    assert {device: result.rows for device, result in added.devices.items()} == chips
    assert fleet.status().devices.keys() == chips.keys()
    assert sum(map(len, ids(fleet.ask(6)).values())) == 6
