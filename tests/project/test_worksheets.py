import openpyxl
import pytest

from driftnose import InputError

CHINESE = {"ethanol": "乙醇", "ethylene": "乙烯", "ammonia": "氨"}
# What a spreadsheet makes of an id when it opens a CSV and saves it again.
RESAVED = {
    "007": "7",
    "7": "7",
    "1E5": "1.00E+05",
    "100000": "100000",
    "3-4": "4-Mar",
    "MAR1": "1-Mar",
    "1234567890123456": "1.23457E+15",
    "1234567890123457": "1.23457E+15",
    "2025-03-01 08:00:30": "3/1/2025 8:00",
    "1.50": "1,5",
    "true": "TRUE",
}


def answers(project, batch=None):
    return {project.rows(batch).ids[row]: label for row, label in project.ledger(batch).labels.items()}


def test_a_sheet_comes_back_partly_filled_and_reordered(lab, project):
    project.write_worksheet(project.ask(6), "todo.csv")
    assert list(lab.read("todo.csv")[0]) == ["batch", "id", "label", "site", "row key"]
    lines = lab.filled("todo.csv")
    expected = {line["id"]: line["label"] for line in lines[2:]}
    lines[0]["label"], lines[1]["label"], lines[2]["label"] = "", "Lost", f" {lines[2]['label'].upper()} "
    told = project.tell_sheet(
        lab.write("todo.csv", [dict(reversed(line.items())) for line in lines[::-1]], delimiter=";")
    )
    assert (answers(project), told.blank, project.status().skipped) == (expected, 1, 1)
    assert [question.id for question in project.ask().questions] == [lines[0]["id"]]
    before = project.path.read_bytes()
    assert project.tell_sheet("todo.csv").verdict == "Nothing was changed."
    assert project.path.read_bytes() == before


def test_ids_and_batch_names_that_a_spreadsheet_rewrote_find_their_rows(lab):
    project = lab.project()
    project.add(lab.measure("2025-03-01", len(RESAVED), ids=list(RESAVED)))
    project.write_worksheet(project.ask(len(RESAVED)), "todo.csv")
    project.add(lab.measure("later", len(RESAVED), ids=list(RESAVED)))
    lines = [line | {"id": RESAVED[line["id"]], "batch": "3/1/2025"} for line in lab.filled("todo.csv")]
    project.tell_sheet(lab.write("todo.csv", lines))
    assert (answers(project, "2025-03-01"), answers(project)) == (lab.truth["2025-03-01"], {})


def test_without_the_key_a_number_finds_its_id_unless_it_could_be_two(lab):
    project = lab.project()
    project.add(lab.measure("march", 5, ids=["007", "1E5", "08", "8", "x"]))
    lines = [{"id": id, "label": "ethanol"} for id in ("7", "1.00E+05", "X")]
    project.tell_sheet(lab.write("typed.csv", lines))
    assert list(answers(project)) == ["007", "1E5", "x"]
    project.ask(1, among=["08"])
    with pytest.raises(InputError, match="line 2: the id '8' could be '08' or '8'"):
        project.tell_sheet(lab.write("typed.csv", [{"id": "8", "label": "ethanol"}]))


def test_a_sheet_for_a_removed_batch_does_not_land_on_other_rows(lab):
    project, numbers = lab.project(), [str(n) for n in range(1, 21)]
    project.add(lab.measure("today", 20, ids=numbers))
    project.write_worksheet(project.ask(3), "todo.csv")
    lab.write("todo.csv", lab.filled("todo.csv"))
    project.remove("today")
    project.add(lab.measure("today", 20, age=1, ids=numbers))
    with pytest.raises(InputError, match="made for other measurements"):
        project.tell_sheet("todo.csv")


def test_a_workbook_with_chinese_labels(lab):
    project = lab.project(rename=CHINESE)
    project.add(lab.measure("三月", 12, ids=[f"{n:03}" for n in range(12)], rename=CHINESE))
    project.write_worksheet(project.ask(12), "todo.xlsx")
    book = openpyxl.load_workbook("todo.xlsx")
    for _, id, label, *_ in book.active.iter_rows(min_row=2):
        label.value, id.value = lab.truth["三月"][id.value], int(id.value)
    book.save("todo.xlsx")
    project.tell_sheet("todo.xlsx")
    assert answers(project) == lab.truth["三月"]


def test_chinese_labels_in_a_csv(lab, run):
    project = lab.project(rename=CHINESE)
    project.add(lab.measure("june", rename=CHINESE))
    run("ask nose.db -n 3 -o todo.csv")
    assert (lab.folder / "todo.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    lab.write("todo.csv", lines := lab.filled("todo.csv"), encoding="gb18030")
    assert "--encoding" in run("tell nose.db todo.csv", status=1).text
    run("predict nose.db -o todo.csv", status=1)
    run("tell nose.db todo.csv --encoding gb18030")
    assert answers(project) == {line["id"]: line["label"] for line in lines}


def test_text_never_becomes_a_formula_and_still_finds_its_row(lab, run):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)"]
    project = lab.project()
    project.add(lab.measure("march", 4, ids=formulas), "=batch")
    run("ask nose.db -n 4 -o todo.csv")
    lab.write("filled.csv", [line | {"label": "=gas"} for line in lab.read("todo.csv")])
    run("tell nose.db filled.csv --new-class =gas")
    assert answers(project) == dict.fromkeys(formulas, "=gas")
    run("predict nose.db -o out.csv")
    for name in ("todo.csv", "out.csv", *project.dump("dump")):
        assert not {cell for line in lab.read(name) for cell in line.values()} & {*formulas, "=gas", "=batch"}


def test_one_sheet_can_answer_several_batches(lab, project):
    project.add(lab.measure("more", 10, age=25))
    lines = [
        {"batch": batch, "id": "Mx1", "label": label} for batch, label in [("more", "ammonia"), ("march", "ethanol")]
    ]
    assert project.tell_sheet(lab.write("both.csv", lines)).batches == ("march", "more")
    assert (answers(project, "march"), answers(project)) == ({"Mx1": "ethanol"}, {"Mx1": "ammonia"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"id": "nobody"}, "line 3: Batch march has no row with the id 'nobody'"),
        ({"id": ""}, "line 3: The id is missing"),
        ({"batch": "april"}, "line 3: There is no batch 'april'"),
        ({"id": "Mx2", "label": "ethanal"}, "line 3: 'ethanal' is not a known class. Did you mean 'ethanol'"),
        ({"label": "ammonia"}, "line 3: 'Mx1' is 'ammonia' here, but 'ethanol' further up"),
    ],
)
def test_one_bad_line_refuses_the_sheet(lab, project, line, message):
    good = {"batch": "march", "id": "Mx1", "label": "ethanol"}
    with pytest.raises(InputError, match=message):
        project.tell_sheet(lab.write("todo.csv", [good, good | line]))
    assert answers(project) == {}


def test_no_output_overwrites_what_would_be_lost(lab, project, run):
    run("ask nose.db -n 3 -o todo.csv")
    run("ask nose.db -n 4 -o todo.csv")
    lab.write("todo.csv", lines := lab.filled("todo.csv"))
    lab.write("typo.csv", [lines[0] | {"label": "ethanal"}])
    lab.measure("june")
    for name in ("nose.db", "reference.csv", "march.csv", "todo.csv", "typo.csv"):
        before = (lab.folder / name).read_bytes()
        for command in ("ask nose.db -n 9", "ask nose.db --standards", "skip nose.db Mx0", "predict nose.db"):
            run(f"{command} -o {name}", status=1)
        assert (lab.folder / name).read_bytes() == before
    run("predict nose.db june.csv -o june.csv", status=1)
    assert (project.status().open_questions, project.status().skipped) == (4, 0)

    run("tell nose.db todo.csv")
    project.withdraw(lines[0]["id"])
    run("ask nose.db -n 2 -o todo.csv")
    run("predict nose.db -o out.csv")
    run("predict nose.db june.csv -o out.csv")


def test_only_the_open_questions_can_be_taken_from_a_master_list(lab, project):
    expected = lab.answers(project.ask(3))
    lines = [{"Sample": id, "Gas": gas} for name in lab.truth for id, gas in lab.truth[name].items()]
    assert project.tell_sheet(lab.write("all.csv", lines), only_open=True).passed_over == len(lines) - 3
    assert answers(project) == expected


def test_a_master_list_that_answers_only_an_older_batch_wants_its_name(lab, project, run):
    expected = lab.answers(project.ask(3))
    project.add(lab.measure("june", age=24))
    lab.write("all.csv", [{"sample": id, "gas": gas} for name in lab.truth for id, gas in lab.truth[name].items()])
    assert "open question of batch march" in run("tell nose.db all.csv --only-open", status=1).text
    assert f"Recorded {len(expected)} answers" in run("tell nose.db all.csv --only-open --batch march").text


def test_predictions_are_not_taken_for_answers(project, run):
    run("predict nose.db -o out.csv")
    assert "own predictions" in run("tell nose.db out.csv", status=1).text


@pytest.mark.parametrize("name", ["todo.csv", "todo.xlsx"])
def test_a_worksheet_without_questions_can_be_told_and_replaced(project, run, name):
    run(f"ask nose.db -n 0 -o {name}")
    assert "Nothing was changed" in run(f"tell nose.db {name}").text
    run(f"ask nose.db -n 2 -o {name}")


def test_no_question_is_recorded_if_its_sheet_cannot_be_written(project, run):
    run("ask nose.db -n 3 -o todo.xls", status=1)
    assert project.status().open_questions == 0


def test_results_in_a_column_of_the_labs_own_are_pointed_out_and_not_overwritten(lab, project, run):
    run("ask nose.db -n 3 -o todo.csv")
    lab.write("todo.csv", [line | {"Result": "ethanol"} for line in lab.read("todo.csv")])
    assert "entries in 'Result', which are not kept. Answers go in 'label'" in run("tell nose.db todo.csv").text
    run("ask nose.db -o todo.csv", status=1)
