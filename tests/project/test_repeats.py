"""What comes a second time, or late, changes nothing by accident."""

import numpy as np
import openpyxl
import polars as pl
import pytest

from driftnose import InputError
from driftnose.project import Project


def answers(project, batch=None):
    return {project.rows(batch).ids[row]: label for row, label in project.ledger(batch).labels.items()}


def sheet(lab, name="old.csv", **labels):
    return lab.write(name, [{"id": id, "label": label} for id, label in labels.items()])


def test_an_old_sheet_undoes_no_correction_withdrawal_or_skip(lab, project):
    old = {"Mx1": "ethanol", "Mx2": "ethanol", "Mx3": "lost", "Mx4": "ethanol"}
    project.tell_sheet(sheet(lab, **old))
    project.tell_sheet(sheet(lab, "new.csv", Mx1="ammonia", Mx3="ammonia"))
    project.withdraw("Mx2")
    project.skip("Mx4")
    told = project.tell_sheet(sheet(lab, **old, Mx5="ethylene"))
    assert told.outdated == tuple(old)
    assert "out of date for Mx1, Mx2, Mx3 and Mx4" in told.findings[0]
    assert answers(project) == {"Mx1": "ammonia", "Mx3": "ammonia", "Mx5": "ethylene"}
    project.tell({"Mx1": "ethanol"})
    assert answers(project)["Mx1"] == "ethanol"


@pytest.mark.parametrize("audit", [False, True])
def test_a_question_asked_again_can_get_its_withdrawn_answer(lab, project, audit):
    ask = project.ask_audit if audit else project.ask
    project.tell(first := lab.answers(ask(1)))
    project.withdraw(first)
    project.write_worksheet(project.ask(1), "todo.csv")
    lab.write("todo.csv", lab.filled("todo.csv"))
    project.tell_sheet("todo.csv")
    assert (answers(project), len(project.ledger().audit)) == (first, audit)


def test_a_late_answer_does_not_land_on_the_next_days_sample_of_that_id(lab, project):
    late = lab.answers(project.ask(2))
    project.add(lab.measure("more"))
    for tell in (lambda: project.tell(late), lambda: project.tell_sheet(sheet(lab, **late))):
        with pytest.raises(InputError, match="open question of batch march"):
            tell()
    project.tell_sheet("old.csv", "march")
    assert (answers(project, "march"), answers(project)) == (late, {})


@pytest.mark.parametrize(("ids", "typed"), [(["007", "008"], "8"), (["Ax", "Bx"], "bx")])
def test_a_sample_written_over_another_gets_the_answer(lab, ids, typed):
    project = lab.project()
    project.add(lab.measure("2025-03-01", 2, ids=ids))
    project.write_worksheet(project.ask(1, among=ids[:1]), "todo.csv")
    project.tell_sheet(lab.write("todo.csv", [lab.read("todo.csv")[0] | {"id": typed, "label": "ethanol"}]))
    assert answers(project) == {ids[1]: "ethanol"}


def test_a_batch_keeps_its_own_ids_where_the_reference_had_none(lab):
    pl.read_csv(lab.measure("reference", 90, labelled=True)).drop("sample").write_csv("reference.csv")
    project = Project.create("nose.db", "reference.csv")
    project.add(lab.measure("march", 3, ids=["3", "1", "2"]))
    project.tell_sheet(sheet(lab, **{"3": "ethanol"}))
    assert project.ledger().labels == {0: "ethanol"}


def test_no_output_replaces_measurements_or_answers_in_an_odd_place(lab, project, run):
    lab.measure("june")
    run("ask nose.db -n 3 -o todo.xlsx")
    book = openpyxl.load_workbook("todo.xlsx")
    book.active["C2"] = "ethanol"
    book.create_sheet("pasted").append(list("abcdefghij"))
    book.save("todo.xlsx")
    line = {"batch": "march", "id": "Mx1"}
    lab.write("renamed.csv", [line | {"result": "ethanol"}])
    lab.write("beside.csv", [line | {"label": "", "site": "vent", "result": "ethanol"}])
    lab.write("filled.csv", [line | {"label": "ethanol"}])
    (lab.folder / "in" / "air").mkdir(parents=True)
    lab.write("in/air/1.csv", [{"MQ3": reading} for reading in (3, 3, 3, 9, 8, 7, 9)])
    for name in ("june.csv", "todo.xlsx", "renamed.csv", "beside.csv", "filled.csv"):
        before = (lab.folder / name).read_bytes()
        for command in ("predict nose.db", "ask nose.db", "features in"):
            run(f"{command} -o {name}", status=1)
        assert (lab.folder / name).read_bytes() == before

    for _ in range(2):
        run("features in -o table.csv")
    lab.write("table.csv", [lab.read("table.csv")[0] | {"label": "smoke"}])
    assert "not overwritten" in run("features in -o table.csv", status=1).text


def test_rows_that_are_only_predicted_need_no_distinct_ids(lab, project):
    expected = project.predict(lab.measure("june", 3)).table.drop("id")
    lab.write(
        "june.csv", [line | {"sample": id} for line, id in zip(lab.read("june.csv"), ["a", "a", ""], strict=True)]
    )
    assert project.predict("june.csv").table.drop("id").equals(expected)


def test_a_file_that_holds_a_whole_batch_of_coarse_readings_in_any_order_adds_only_the_rest(lab):
    rng = np.random.default_rng(0)
    reference, log = (pl.DataFrame(rng.integers(300, 600, (90, 3)), ["MQ2", "MQ3", "MQ4"]) for _ in range(2))
    project = Project.create("nose.db", reference.with_columns(gas=pl.Series(["air", "smoke"] * 45)))
    project.add(log[:60], "march")
    added = project.add(log.sort("MQ2"), into="march")
    assert (added.rows, added.known) == (30, 60)
