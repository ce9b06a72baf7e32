"""Replicates and amounts, from the worksheet to the predictions."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator
from driftnose.project import Answer, Project
from driftnose.project.labelling.amounts import amount_values, read_amounts

NOSE = Simulator(sensors=5, features=2, gases=3)
OLD, NEW = NOSE.measure(180, replicates=3), NOSE.measure(90, 24, seed=1, replicates=3)


def frame(measured, prefix):
    columns = {"id": [f"{prefix}{n}" for n in range(len(measured))], "lot": [f"L{g}" for g in measured.groups]}
    columns |= {"gas": measured.y, "ppm": measured.concentration}
    return pl.DataFrame(columns | dict(zip(measured.feature_names, measured.X.T, strict=True)))


MARCH = frame(NEW, "m")
TRUTH = {lot: (gas, ppm) for lot, gas, ppm in MARCH["lot", "gas", "ppm"].rows()}


@pytest.fixture
def start(lab, run):
    def start(options, without=(), march=MARCH):
        frame(OLD, "r").drop(without).write_csv("reference.csv")
        march.drop("gas", "ppm").write_csv("march.csv")
        run(f"init nose.db reference.csv --id id --group lot {options}")
        run("add nose.db march.csv")
        return Project("nose.db")

    return start


@pytest.fixture
def grouped(start):
    return start("--label gas", ["ppm"])


@pytest.fixture
def both(start):
    return start("--label gas --amount ppm")


def test_a_question_and_a_worksheet_line_are_a_sample(lab, grouped, run):
    run("ask nose.db -n 100 -o todo.csv")
    lines = lab.read("todo.csv")
    assert sorted(line["id"] for line in lines) == sorted(TRUTH)
    assert {line["replicates"] for line in lines} == {"3"}
    lab.write("todo.csv", [line | {"label": TRUTH[line["id"]][0]} for line in lines[:4]])
    status = run("tell nose.db todo.csv --json").json["status"]
    assert (status["answers"], status["samples"], status["rows"], status["open_questions"]) == (4, 30, 90, 26)
    answered = grouped.predict().table.filter(source="answer")
    assert Counter(answered["sample"]) == {line["id"]: 3 for line in lines[:4]}


def test_a_row_names_its_sample_and_its_rows_must_agree(lab, grouped):
    first, second, _ = MARCH.filter(lot=MARCH["lot"][0])["id"]
    assert grouped.tell({second: "ethanol"}).changes[0].id == MARCH["lot"][0]
    with pytest.raises(InputError, match=r"line 3: .* 'ammonia' here, but 'ethylene' further up"):
        grouped.tell_sheet(lab.write("lab.csv", [{"id": first, "gas": "ethylene"}, {"id": second, "gas": "ammonia"}]))
    with pytest.raises(InputError, match="share one answer"):
        grouped.tell({first: "ethylene", second: "ammonia"})
    MARCH["id", "gas"].write_csv("lab.csv")
    grouped.tell_sheet("lab.csv")
    assert grouped.status().answers == 30


def test_numbered_lots_are_never_taken_for_numbered_rows(lab, start):
    march = MARCH.with_columns(id=pl.int_range(1, 91), lot=pl.col("lot").rank("dense"))
    project = start("--label gas", ["ppm"], march)
    assert project.tell({"7": "ethanol"}).changes[0].id == "7"
    with pytest.raises(InputError, match="no sample '70'"):
        project.tell({"70": "ethanol"})
    told = project.tell_sheet(lab.write("rows.csv", [{"id": 70, "gas": "ammonia"}]))
    assert told.changes[0].id == str(march["lot"][69])


def test_predictions_by_sample_pool_the_replicates(grouped):
    lots, run = MARCH["lot"].unique(maintain_order=True), grouped.recalibration()
    table = grouped.predict(by="sample").table
    assert table.columns == ["sample", "label", "confidence", "replicates", "agree", "source", "unfamiliar", "model"]
    assert table["sample"].to_list() == lots.to_list()
    for line in table.to_dicts():
        X = NEW.X[(MARCH["lot"] == line["sample"]).to_numpy()]
        mean = run.predict_proba(X).mean(axis=0)
        assert (line["label"], line["replicates"]) == (run.classes_[mean.argmax()], 3)
        assert (line["confidence"], line["agree"]) == (round(mean.max(), 4), sum(run.predict(X) == line["label"]))
    only = np.flatnonzero(MARCH["lot"].is_in(lots[3:5].to_list()))
    assert grouped.predict(by="sample", only=only).table.equals(table[3:5])


def test_the_project_gives_the_amounts_that_the_plain_loop_gives(both):
    run = Recalibration(OLD.X, OLD.y, NEW.X, reference_groups=OLD.groups, groups=NEW.groups, amounts=OLD.concentration)
    rows, ids = run.ask(6), [question.id for question in both.ask(6).questions]
    assert ids == MARCH["lot"][rows].to_list()
    run.tell(rows, NEW.y[rows], amounts=NEW.concentration[rows])
    both.tell({id: TRUTH[id][0] for id in ids}, amounts={id: TRUTH[id][1] for id in ids})
    table, told = Project(both.path).predict().table, MARCH["lot"].is_in(ids).to_numpy()
    expected = (run.predict_amounts(NEW.X), *run.amount_intervals(NEW.X))
    for column, values in zip(("ppm", "ppm_low", "ppm_high"), expected, strict=True):
        assert table[column].to_numpy() == pytest.approx(np.where(told, NEW.concentration, values), rel=1e-3)
    assert both.status().amounts[0].expected_error == pytest.approx(run.expected_error)
    fits = both.amount_fits()
    assert fits["measured"].to_list() == pytest.approx([TRUTH[id][1] for id in ids])
    assert not np.allclose(fits["before"], fits["after"])


def test_a_worksheet_takes_amounts_as_laboratories_write_them(lab, both, run):
    run("ask nose.db -n 6 -o todo.csv")
    written = ["12,5", "12.5 ppm", "<0.5", "", "> 900", "lost"]
    lines = [line | {"ppm": cell} for line, cell in zip(lab.read("todo.csv"), written, strict=True)]
    for cell, message in (("12 ppb", "is in ppb, but 'ppm' is in ppm"), ("trace", "is not an amount")):
        lab.write("wrong.csv", [*lines[:3], lines[3] | {"ppm": cell}])
        assert f"line 5: {cell!r} {message}" in run("tell nose.db wrong.csv", status=1).text
    assert not both.ledger().known
    run("tell nose.db", lab.write("todo.csv", lines))
    assert [answer.amounts for answer in both.ledger().known.values()] == [("12.5",), ("12.5",), ("<0.5",), (">900",)]
    assert (both.status().skipped, both.status().open_questions) == (1, 1)
    by_lot = {line["sample"]: line for line in both.predict(by="sample").table.to_dicts()}
    assert by_lot[lines[2]["id"]]["ppm_high"] <= 0.5 < 900 <= by_lot[lines[4]["id"]]["ppm_low"]


def test_the_parts_of_an_answer_can_come_one_by_one(lab, both, run):
    lot = MARCH["lot"][0]
    sheet = lab.write("lab.csv", [{"lot": lot, "ppm": "20"}])
    run("tell nose.db", sheet)
    assert "Recorded 1 answer" in run(f"tell nose.db --id {lot} --label ethanol").text
    assert "was ethanol, 20 ppm, and is now ethanol, 25 ppm" in run(f"tell nose.db --id {lot} --amount ppm=25").text
    assert both.tell_sheet(sheet).outdated == (lot,)
    assert both.status() == Project(both.path).status()
    both.undo()
    assert both.ledger().known == {0: Answer("ethanol", ("20",))}
    assert both.status() == Project(both.path).status()


def test_amounts_alone_go_through_every_step(lab, start, run):
    project = start("--amount ppm", ["gas"])
    assert "which meets the target of 9000 ppm" in run("target nose.db --error 9000").text
    assert "A few answers must confirm that" in run("status nose.db").text
    assert not project.status().enough
    assert "above the target" in run("target nose.db --error ppm=0,001").text
    run("ask nose.db -n 5 -o todo.csv")
    assert "label" not in lab.read("todo.csv")[0]
    run("tell nose.db", lab.write("todo.csv", [x | {"ppm": TRUTH[x["id"]][1]} for x in lab.read("todo.csv")]))
    run("ask nose.db --audit -n 10 -o todo.csv")
    lab.write("todo.csv", [line | {"ppm": 5000 + TRUTH[line["id"]][1]} for line in lab.read("todo.csv")])
    status = run("tell nose.db todo.csv --json").json["status"]
    assert (status["answers"], status["expected_accuracy"], status["overruled"]) == (5, None, True)
    run("predict nose.db --by sample --record -o out.csv")
    assert list(lab.read("out.csv")[0])[:5] == ["sample", "replicates", "source", "unfamiliar", "ppm"]
    assert "own predictions" in run("tell nose.db out.csv", status=1).text
    assert " ppm (" in run("explain nose.db m0").text
    for command in ("target nose.db 0.9", "target nose.db --error -1", "tell nose.db --id m0 --label ethanol"):
        run(command, status=1)
    run("target nose.db --error none")
    assert project.settings.target_error == (None,)


def test_a_standard_is_a_gas_and_a_level(lab, both, run):
    run("ask nose.db --standards -n 9 -o standards.csv")
    for gas in both.classes:
        levels = [float(line["ppm"]) for line in lab.read("standards.csv") if line["substance"] == gas]
        known = OLD.concentration[OLD.y == gas]
        assert 0.9 * known.min() < levels[0] < np.median(known) < levels[2] < 1.1 * known.max()


@given(
    st.floats(1e-9, 1e9), st.sampled_from(".,"), st.sampled_from(["", " µg/m³", "ug/m3"]), st.sampled_from(["", "< "])
)
def test_any_amount_is_read_back(value, mark, unit, sign):
    cell = sign + f"{value:.6e}".replace(".", mark) + unit
    (read,) = amount_values(read_amounts(pl.Series([cell]), "NO2", "µg/m3", str))
    assert read == pytest.approx(value / 2 if sign else value, rel=1e-6)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,250", "0,5"], "1.25"),
        (["1.250", "0.5"], "1.25"),
        (["1.250,5"], "1250.5"),
        (["1,250.5"], "1250.5"),
        (["1 250"], "1250"),
        (["1,250,000"], "1250000"),
        (["≤ ,5"], "<0.5"),
        (["1,250", "3"], None),
        (["1.250", "0,5"], None),
        (["10-20"], None),
        (["1.2.3"], None),
        (["inf"], None),
    ],
)
def test_marks_in_an_amount_are_read_or_refused_but_never_guessed(cells, expected):
    if expected is None:
        with pytest.raises(InputError, match=r"^0: "):
            read_amounts(pl.Series(cells), "CO", "ppm", str)
    else:
        assert read_amounts(pl.Series(cells), "CO", "ppm", str)[0] == expected


def test_an_amount_is_that_of_the_substance_which_the_laboratory_found(both):
    (question,) = both.ask_audit(1).questions
    before = both.predict().table.row(question.row, named=True)
    both.tell({question.id: next(label for label in both.classes if label != before["label"])})
    after = both.predict().table.row(question.row, named=True)
    assert (after["model"], after["source"]) == (before["model"], "answer")
    assert after["ppm"] != pytest.approx(before["ppm"], rel=0.01)


def test_several_analytes_go_by_their_names_and_an_answer_may_give_only_some(lab, run):
    table = frame(OLD, "r").drop("gas").rename({"ppm": "CO (mg/m³)"})
    table.with_columns(no2_ppb=500 - pl.col("CO (mg/m³)")).write_csv("reference.csv")
    project = Project.create("nose.db", "reference.csv", id="id", group="lot", amounts=["CO (mg/m³)", "no2_ppb"])
    project.add(MARCH.drop("gas", "ppm"), "march")
    run("tell nose.db --id m0 --amount CO=<0,5")
    assert "Say which of" in run("tell nose.db --id m0 --amount 3", status=1).text
    project.tell({}, amounts={"m0": {"NO2": "12 ppb", "CO": float("nan")}})
    assert project.ledger().known == {0: Answer(None, ("<0.5", "12"))}
    assert "the expected error of no2 is" in run("target nose.db --error NO2=4").text
    assert project.settings.target_error == (None, 4)
    levels = np.array([list(standard.amounts.values()) for standard in project.standards(5).standards])
    assert abs(np.corrcoef(levels.argsort(axis=0).argsort(axis=0).T)[0, 1]) < 0.6
