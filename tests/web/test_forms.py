import re
from html import unescape

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from driftnose.project import Project
from driftnose.report import Plot
from driftnose.web import Workspace
from driftnose.web.app import FORMS, VIEWS
from driftnose.web.views.keys import class_keys


def upload(client, files):
    key = client.post("/upload").text
    for name, content in files.items():
        client.put("/upload", params={"upload": key, "name": name}, content=content).raise_for_status()
    return key


def cause(response):
    assert response.status_code in (400, 409, 413)
    return unescape(re.search(r'role="alert">\s*(?:<p>)?(.*?)</p>', response.text, re.DOTALL)[1])


def test_looking_changes_nothing(demo, connect):
    client = connect(demo)
    demo.project.ask(2)
    demo.project.predict(record=True)
    history = demo.project.history()
    fields = {"token": demo.token, "id": "M001", "number": 1}
    assert {client.get(path, params=fields).status_code for path in VIEWS} == {200}
    assert demo.project.history() == history


@pytest.mark.parametrize("stage", ["no project", "no batch", "batch"])
def test_no_address_crashes_on_an_empty_request(demo, connect, stage):
    client = connect(demo)
    if stage == "no project":
        demo.path.unlink()
    elif stage == "no batch":
        demo.project.remove("march")
    codes = {client.get(path).status_code for path in VIEWS} | {client.post(path).status_code for path in FORMS}
    assert codes == {200, 400}


def test_the_next_question_needs_no_plot(demo, connect, monkeypatch):
    monkeypatch.delattr(Plot, "drawn")
    response = connect(demo).post("/answer", data={"sample": "M001", "label": "acetone"})
    (row,) = demo.project.ledger().open
    assert re.search(r'id="sample".*?<bdi>(\w+)', response.text)[1] == demo.project.rows().ids[row]


def test_undo_leaves_another_programs_answer_alone(demo, connect):
    client = connect(demo)
    client.post("/answer", data={"sample": "M001", "label": "acetone"})
    seen = demo.revision
    Project(demo.path).tell({"M002": "ethanol"})
    assert "M002 has become ethanol" in cause(client.post("/undo", data={"seen": seen}))
    assert demo.project.ledger().labels == {0: "acetone", 1: "ethanol"}


def test_an_answer_goes_to_the_batch_that_was_shown_though_a_newer_one_has_come(demo, connect, tmp_path):
    client = connect(demo)
    demo.project.ask(1)
    action = unescape(re.search(r'action="(/answer[^"]*)"', client.get("/label").text)[1])
    Project(demo.path).add(tmp_path / "june.csv")
    client.post("/answer", params=type(client.params)(action.partition("?")[2]), data={"label": "acetone"})
    assert [batch.answers for batch in demo.project.batches()] == [1, 0]


@pytest.mark.parametrize(
    ("path", "fields", "expected"),
    [
        ("/answer", {"sample": "M001", "label": "acetne"}, "Did you mean 'acetone'?"),
        ("/answer", {"sample": "M001", "typed": " "}, "label is missing"),
        ("/answer", {"sample": "X1", "label": "acetone"}, "no row with the id 'X1'"),
        ("/ask", {"n": "2.5"}, "not a whole number"),
        ("/ask", {"n": "inf"}, "not a whole number"),
        ("/ask", {"batch": "may"}, "no batch 'may'"),
        ("/audit", {}, "how many"),
        ("/target", {"target": "150"}, "at most 100%"),
        ("/add", {}, "Choose a file"),
        ("/add", {"upload": "old"}, "Choose the file again"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(demo, connect, path, fields, expected):
    revision = demo.revision
    assert expected in cause(connect(demo).post(path, data=fields))
    assert demo.revision == revision


def test_audit_target_and_withdrawal_reach_the_project(demo, connect):
    client = connect(demo)
    client.post("/target", data={"target": "97.3"})
    assert "drawn for an audit" in client.post("/audit", data={"n": "1"}).text
    (drawn,) = demo.project.rows().ids.gather(demo.project.ledger().open)
    assert "of 1 random sample" in client.post("/answer", data={"sample": drawn, "label": "acetone"}).text
    status = demo.project.status()
    assert (status.target_accuracy, status.audit.total, status.answers) == (0.973, 1, 0)
    client.post("/withdraw", data={"sample": drawn})
    assert not demo.project.ledger().labels


@pytest.mark.parametrize("name", ["../out.csv", "a/../../out.csv", "/out.csv", "", "a\0.csv"])
def test_an_upload_stays_in_its_folder(demo, connect, name):
    client = connect(demo)
    response = client.put("/upload", params={"upload": client.post("/upload").text, "name": name}, content=b"1")
    assert "cannot be the name" in cause(response)
    assert not list(demo.scratch.iterdir())


def test_the_size_limit_holds_for_a_whole_folder_whatever_size_was_announced(tmp_path, connect):
    workspace = Workspace(tmp_path / "nose.db", upload_limit=1000)
    client = connect(workspace)
    assert client.post("/upload", params={"size": 1001}).status_code == 413
    key = upload(client, {"folder/a.csv": b"1" * 600})
    response = client.put("/upload", params={"upload": key, "name": "folder/b.csv"}, content=iter([b"1" * 401]))
    assert "Use the command line" in cause(response)
    assert not list(workspace.scratch.iterdir())


def test_uploads_and_downloads_do_not_pile_up(demo, connect, tmp_path):
    client = connect(demo)
    client.get("/predictions.csv")
    for _ in range(6):
        upload(client, {"a.csv": b"1"})
    client.post("/add", data={"upload": upload(client, {"june.csv": (tmp_path / "june.csv").read_bytes()})})
    assert [path.name for path in demo.scratch.rglob("*.csv")] == ["a.csv"] * 2


def test_a_refusal_names_the_users_folder_and_not_the_temporary_one(fresh, connect):
    client = connect(fresh)
    response = client.post("/review", data={"upload": upload(client, {"photos/a.jpg": b"1"})})
    assert cause(response).startswith("photos has no recordings")


def test_the_chosen_roles_overrule_the_readers(fresh, connect, tmp_path):
    client = connect(fresh)
    table = pl.read_csv(tmp_path / "reference.csv").select(
        "sample", "gas", "s1_response", "s2_response", RH="s3_response"
    )
    key = upload(client, {"reference.csv": table.write_csv().encode()})
    client.post("/start", data={"upload": key, "role:s1_response": "note", "role:RH": "feature"})
    assert Project(fresh.path).settings.features == ("s2_response", "RH")


def test_an_existing_project_is_never_started_again(demo, connect, tmp_path):
    client, history = connect(demo), demo.project.history()
    key = upload(client, {"reference.csv": (tmp_path / "reference.csv").read_bytes()})
    fields = {"upload": key, "role:gas": "label"}
    assert "already exists" in cause(client.post("/start", data=fields))
    assert demo.project.history() == history


def test_a_batchs_name_stays_text_in_a_downloads_header(demo, connect, tmp_path):
    demo.project.add(tmp_path / "june.csv", 'a"; b=\r\n../六月')
    header = connect(demo).get("/predictions.csv").headers["content-disposition"]
    assert header == "attachment; filename*=utf-8''a_b_%E5%85%AD%E6%9C%88-predictions.csv"


def buttons(response):
    return [tuple(map(unescape, pair)) for pair in re.findall(r'<button name="(.*?)" value="(.*?)"', response.text)]


def test_a_workbook_with_two_likely_sheets_is_settled_by_a_button(demo, connect, tmp_path):
    client, june = connect(demo), pl.read_csv(tmp_path / "june.csv")
    with xlsxwriter.Workbook(tmp_path / "runs.xlsx") as book:
        june.head(20).write_excel(book, "monday")
        june.tail(30).write_excel(book, "friday")
    fields = {"upload": upload(client, {"runs.xlsx": (tmp_path / "runs.xlsx").read_bytes()})}
    assert buttons(client.post("/add", data=fields)) == [("sheet", "monday"), ("sheet", "friday")]
    client.post("/add", data=fields | {"sheet": "friday"})
    assert demo.project.batches()[-1].rows == 30


def test_a_sheet_that_fits_two_batches_asks_which_whatever_batch_is_on_screen(demo, connect, tmp_path):
    client, (question,) = connect(demo), demo.project.ask(1).questions
    pl.read_csv(tmp_path / "june.csv").with_columns(sample=demo.project.rows().ids).write_csv(tmp_path / "april.csv")
    demo.project.add(tmp_path / "april.csv")
    fields = {"batch": "april", "upload": upload(client, {"lab.csv": f"id,label\n{question.id},acetone\n".encode()})}
    assert buttons(client.post("/sheet", data=fields)) == [("meant", "march"), ("meant", "april")]
    client.post("/sheet", data=fields | {"meant": "march"})
    assert [batch.answers for batch in demo.project.batches()] == [1, 0]


def test_a_reference_without_a_likely_label_can_be_settled_among_its_columns(fresh, connect, tmp_path):
    client, table = connect(fresh), pl.read_csv(tmp_path / "reference.csv").rename({"gas": "Stoffname X"})
    fields = {"upload": upload(client, {"reference.csv": table.write_csv().encode()})}
    refused = client.post("/review", data=fields)
    assert ("role:Stoffname X", "label") in buttons(refused)
    assert "Start the project" not in refused.text
    assert "360 rows of 6 classes" in client.post("/review", data=fields | {"role:Stoffname X": "label"}).text


def test_a_single_recording_goes_by_its_own_name(fresh, connect):
    client, rng, rise = connect(fresh), np.random.default_rng(0), 1 - np.exp(-np.arange(-10, 50).clip(0) / 10)

    def recording(gains):
        readings = 10 + rise[:, None] * gains + rng.normal(0, 0.05, (60, 2))
        return pl.DataFrame(readings, ["MQ3", "MQ5"]).write_csv().encode()

    classes = {"tea": [1, 3], "coffee": [3, 1]}
    files = {f"old/{name}/{n}.csv": recording(gains) for name, gains in classes.items() for n in range(3)}
    client.post("/start", data={"upload": upload(client, files)})
    client.post("/add", data={"upload": upload(client, {"cup 7.csv": recording([1, 3])})})
    assert [id.removesuffix(".csv") for id in fresh.project.rows().ids] == ["cup 7"]


@given(st.lists(st.text("012ab酸", min_size=1, max_size=2), unique=True), st.integers(0, 12))
def test_later_classes_change_no_key_and_no_two_classes_share_one(classes, known):
    keys = class_keys(classes)
    assert class_keys(classes[:known]).items() <= keys.items()
    assert len(set(keys.values())) == len(keys)
    assert all(key == label for label, key in keys.items() if label.isdigit())
