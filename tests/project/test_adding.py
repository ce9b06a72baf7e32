"""Each measurement is stored once, whatever file brings it again, and a file can be taken out."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftnose import InputError
from driftnose.project import Project
from driftnose.project.intake.pairing import ABSENT, pair_rows


def answers(project, batch=None):
    return {project.rows(batch).names[row]: label for row, label in project.ledger(batch).labels.items()}


def sizes(project):
    return [(batch.name, batch.rows) for batch in project.batches()]


def labelled(lab, name):
    return pl.read_csv(f"{name}.csv").with_columns(gas=pl.col("sample").replace_strict(lab.truth[name]))


def numbers(n):
    return pl.Series([str(number) for number in range(n)])


@pytest.mark.parametrize("name", ["again.csv", "again.xlsx", "again.parquet"])
def test_the_same_rows_in_another_order_and_format_are_no_new_batch(lab, project, name):
    frame = labelled(lab, "march").sample(fraction=1, shuffle=True, seed=0)
    frame = frame.with_columns(pl.col(pl.Float64).round_sig_figs(11)).drop("sample")
    {"csv": frame.write_csv, "xlsx": frame.write_excel, "parquet": frame.write_parquet}[name[6:]](name)
    assert not project.add(name).new
    assert answers(project) == lab.truth["march"]
    project.withdraw("Mx7")
    assert any("labels for Mx7 differ" in finding for finding in project.add(name).findings)


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("into", [None, "march"])
@pytest.mark.parametrize("cut", [0, 1, 59])
def test_of_a_log_that_has_grown_or_been_cut_only_the_new_rows_are_stored(lab, project, ids, into, cut):
    log = pl.concat([pl.read_csv("march.csv"), pl.read_csv(lab.measure("june", 9))])[cut:]
    (log if ids else log.drop("sample")).write_csv("log.csv")
    added = project.add("log.csv", into=into)
    assert (added.rows, added.known) == (9, 60 - cut)
    assert sizes(project) == ([("march", 69)] if into else [("march", 60), ("log", 9)])
    assert np.array_equal(project.rows().X[-9:], lab.X["june"])
    revision = project.revision
    assert not project.add("log.csv").new
    assert project.revision == revision


def test_unreadable_rows_keep_their_place_among_the_new_ones(lab, project):
    june = pl.read_csv(lab.measure("june", 3))
    march = pl.read_csv("march.csv")
    june[1, -1] = march[5, -1] = None
    project.add(pl.concat([march, june]), "june")
    assert project.predict().table["id", "source"].rows() == [("Jx0", "model"), ("Jx1", "unreadable"), ("Jx2", "model")]


@pytest.mark.parametrize(
    "saved", [lambda f: f, lambda f: f.drop("sample"), lambda f: f.with_columns(pl.col(pl.Float64).round(4))]
)
@pytest.mark.parametrize("into", [None, "march"])
def test_the_labels_of_a_subset_go_to_the_rows_that_are_there(lab, project, saved, into):
    saved(labelled(lab, "march")[[40, 7, 23]]).write_csv("some.csv")
    added = project.add("some.csv", into=into, by="Kim")
    assert (added.new, added.answers, sizes(project)) == (False, 3, [("march", 60)])
    assert answers(project) == {id: lab.truth["march"][id] for id in ("Mx40", "Mx7", "Mx23")}
    assert project.history()[-1].by == "Kim"
    assert project.remove_input("some.csv").answers == 3
    assert (answers(project), sizes(project)) == ({}, [("march", 60)])


def test_the_reference_is_no_batch(lab, project):
    reference = pl.read_csv("reference.csv")
    for rows in (
        "reference.csv",
        reference.drop("gas", "sample").reverse()[:20],
        reference.with_columns(pl.col(pl.Float64).round(4)),
    ):
        with pytest.raises(InputError, match="is the reference"):
            project.add(rows)
    added = project.add(pl.concat([reference.drop("gas"), pl.read_csv(lab.measure("june", 5))]), "all")
    assert (added.rows, "90 rows in the reference" in " ".join(added.findings)) == (5, True)


def test_a_dead_instrument_gives_a_new_batch_each_day(lab, project):
    for day in ("day", "night"):
        pl.read_csv(lab.measure(day, 5)).with_columns(pl.col(pl.Float64) * 0 + 1).write_csv(f"{day}.csv")
        assert project.add(f"{day}.csv").rows == 5
    assert not project.add("day.csv").new
    for hour in ("noon", "dusk"):
        assert project.add(pl.read_csv("day.csv").drop("sample").with_columns(site=pl.lit(hour)), hour).rows == 5


@pytest.mark.parametrize(("width", "noise"), [(1, 30), (2, 0.3), (3, 1), (3, 8), (8, 0.5)])
def test_a_coarse_instrument_loses_no_row_that_merely_equals_an_earlier_one(width, noise):
    rng = np.random.default_rng(0)
    for n, m in [(300, 300), (40, 2000), (2000, 40)] * 3:
        today, yesterday = (rng.normal(500, noise, (rows, width)).round() for rows in (n, m))
        assert (pair_rows(today, numbers(n), yesterday, numbers(m)) == ABSENT).all()
    log = rng.normal(500, noise, (400, width)).round()
    assert pair_rows(log[100:], numbers(300), log[:250], numbers(250)).tolist() == [*range(100, 250), *[ABSENT] * 150]


def test_a_quartz_sensors_days_differ_in_the_seventh_digit():
    today, yesterday = np.random.default_rng(0).normal(1e7, 50, (2, 300, 4)).round(2)
    assert (pair_rows(today, numbers(300), yesterday, numbers(300)) == ABSENT).all()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 59), min_size=1, unique=True), st.integers(2, 30))
def test_any_mixture_of_old_and_new_rows_is_told_apart(chosen, width):
    X = np.random.default_rng(width).lognormal(size=(60, width))
    positions = pair_rows(X[chosen], "x" + numbers(len(chosen)), X[:30], numbers(30))
    assert positions.tolist() == [row if row < 30 else ABSENT for row in chosen]


def test_one_file_is_taken_out_and_the_others_keep_their_answers(lab, project, run):
    project.tell(first := lab.answers(project.ask(3)))
    project.add(lab.measure("wrong", 5, labelled=True), into="march")
    project.add(lab.measure("late", 4, age=24), into="march")
    project.tell({"Lx2": "ethanol"})
    project.tell({"Wx1": "ammonia", "Lx3": "ethanol"})
    project.write_worksheet(project.ask(1, among=["Lx1"]), "todo.csv")
    assert "wrong.csv from batch march, with 5 rows and 5 answers" in run("remove nose.db --input wrong.csv").text
    project.undo()
    project.tell_sheet(lab.write("todo.csv", [lab.read("todo.csv")[0] | {"label": "ammonia"}]))
    assert answers(project) == first | {"Lx2": "ethanol", "Lx1": "ammonia"}
    assert [bool(input.removed) for input in project.inputs()] == [False, False, True, False]

    clean = Project.create("clean.db", "reference.csv", "gas", "sample")
    clean.add("march.csv")
    clean.add("late.csv", into="march")
    clean.tell(answers(project))
    assert clean.predict().table.equals(project.predict().table)
    assert "is the reference" in run("remove nose.db --input reference.csv", status=1).text
    assert "late.csv in batch march" in run("remove nose.db --input wrong.csv", status=1).text


def test_a_sample_that_lives_on_in_another_file_keeps_its_answer(lab):
    project = lab.project(group_from="^(R.*|.)")
    project.add(lab.measure("one", 3, ids=["Ax1", "Bx1", "Bx2"]))
    project.add(lab.measure("two", 2, ids=["Cx1", "Bx3"]), into="one")
    project.tell({"A": "ammonia", "B": "ethanol"})
    project.remove_input("one.csv")
    assert (answers(project), project.ledger().labels) == ({"B": "ethanol"}, {1: "ethanol"})


def test_a_heavy_loss_is_the_headline(lab, project, run):
    lines = lab.read(lab.measure("june"))
    last = list(lines[0])[-1]
    lab.write("broken.csv", [line | {last: "ERR"} if row >= 3 else line for row, line in enumerate(lines)])
    text = run("add nose.db broken.csv").text
    assert text.startswith("57 of the 60 rows of broken.csv are unreadable")
    assert "drift" not in text.replace("driftnose", "")
    assert project.add("june.csv", into="broken").rows == 57
    assert sorted(project.predict().table["id"]) == sorted(lab.truth["june"])


def test_labels_under_another_heading_are_pointed_out(lab, project, run):
    pl.read_csv(lab.measure("known", 6, labelled=True)).rename({"gas": "Bottle"}).write_csv("known.csv")
    assert "(--label Bottle)" in run("add nose.db known.csv --into march").text
    run("add nose.db known.csv --label Bottle")
    assert answers(project, "march") == lab.truth["known"]


def test_standards_in_subfolders_are_pointed_out(lab, run):
    rng = np.random.default_rng(0)
    for folder, n in (("old", 4), ("standards", 1)):
        for gas, gains in (("air", (1, 5)), ("smoke", (6, 2))):
            (lab.folder / folder / gas).mkdir(parents=True)
            for number in range(n):
                curves = rng.normal(10 + np.outer([0, 0, 0, 0, 1, 3, 4, 4, 4, 2, 1, 0], gains), 0.05)
                pl.DataFrame(curves, ["MQ2", "MQ3"]).write_csv(f"{folder}/{gas}/{number}.csv")
    run("init nose.db old")
    text = run("add nose.db standards").text
    assert "air and smoke, were not taken as answers" in text
    assert "(--folder-labels)" in text
    assert run("add nose.db standards --folder-labels --json").json["answers"] == 2


def test_predictions_beside_the_readings_are_no_answers(lab, project):
    predicted = project.predict(lab.measure("june")).table.drop("id")
    added = project.add(pl.concat([pl.read_csv("june.csv"), predicted], how="horizontal"), "june")
    assert (added.answers, any("own predictions" in finding for finding in added.findings)) == (0, True)


def test_frames_and_arrays_with_a_hole_lose_only_that_row(lab, project):
    frame = pl.read_csv(lab.measure("june", 20))
    frame[3, -1] = np.nan
    pandas = pd.DataFrame(frame.to_dict(as_series=False))
    for later in (frame, pandas, frame.drop("sample", "site").to_numpy()):
        assert project.predict(later).table["label"].is_null().arg_true().to_list() == [3]
    assert project.add(pandas, "june").rows == 19


def test_features_of_a_makers_log_start_a_project(lab, run):
    rng = np.random.default_rng(0)
    lines = [
        {"chip": 1, "smell": smell, "step": step, "ohms": round(rng.normal(ohms * (step + 1), 100))}
        for smell, ohms in [("tea", 150_000), ("coffee", 40_000)] * 2
        for _ in range(8)
        for step in range(4)
    ]
    assert set(run("features", lab.write("log.csv", lines), "-o", "table.csv", "--json").json["classes"]) == {
        "tea",
        "coffee",
    }
    assert run("init nose.db table.csv --json").json["samples"] == 4
    assert "is the reference" in run("add nose.db log.csv", status=1).text


def test_another_unit_is_converted_also_in_a_project_made_from_a_dump(lab):
    def in_unit(path, unit, factor):
        frame = pl.read_csv(path).with_columns(pl.col(pl.Float64) * factor)
        header, *lines = frame.write_csv().splitlines()
        units = ",".join(unit if dtype == pl.Float64 else "" for dtype in frame.dtypes)
        path.write_text("\n".join([header, units, *lines]), encoding="utf-8")
        return path

    first = Project.create("nose.db", in_unit(lab.measure("reference", labelled=True), "kΩ", 1))
    first.dump("dump")
    march = in_unit(lab.measure("march"), "Ω", 1000)
    for project in (first, Project.create("copy.db", "dump/reference.csv")):
        project.add(march)
        assert np.allclose(project.rows().X, lab.X["march"])
