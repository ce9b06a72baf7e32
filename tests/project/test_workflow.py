import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from driftnose import InputError, Recalibration
from driftnose.project import Analysis, Project, UnknownLabelError


def ids(questions):
    return [question.id for question in questions.questions]


def other_than(label, project):
    return next(other for other in project.classes if other != label)


@pytest.mark.parametrize("method", ["default", "random"])
def test_the_project_gives_what_the_plain_loop_gives(lab, method):
    project = lab.project(method=method, seed=3)
    project.add(lab.measure("march", age=24))
    run = Recalibration(lab.X["reference"], list(lab.truth["reference"].values()), lab.X["march"], method, 3)
    for name in ("march", "june"):
        if name == "june":
            project.add(lab.measure("june", age=30))
            run = run.next(lab.X["june"])
        questions, rows = project.ask(6), run.ask(6)
        assert [question.row for question in questions.questions] == rows.tolist()
        project.tell(answers := lab.answers(questions))
        run.tell(rows, list(answers.values()))
        table = Project(project.path).predict().table
        assert table["id"].to_list() == list(lab.truth[name])
        assert dict(table.filter(source="answer")["id", "label"].rows()) == answers
        rest = np.delete(lab.X[name], rows, axis=0)
        assert table.filter(source="model")["label"].to_list() == run.predict(rest).tolist()
        assert np.allclose(table.filter(source="model")["confidence"], run.predict_proba(rest).max(axis=1), atol=1e-4)
        assert project.status().expected_accuracy == pytest.approx(run.expected_accuracy)


def test_open_questions_come_first_and_a_lost_sample_is_replaced(lab, project):
    first = ids(project.ask(4))
    assert ids(project.ask()) == first
    assert ids(project.ask(2)) == first[:2]
    project.tell({first[0]: lab.truth["march"][first[0]]})
    project.skip(first[1])
    again = project.ask(4)
    assert ids(again)[:2] == first[2:]
    assert [question.repeated for question in again.questions] == [True, True, True, False]
    assert set(ids(project.ask(100))) == lab.truth["march"].keys() - set(first[:2])


def test_questions_can_be_restricted_to_samples_that_exist(lab, project):
    project.ask(3)
    assert set(ids(project.ask(5, among=["Mx1", "Mx2"]))) == {"Mx1", "Mx2"}
    (lab.folder / "fridge.txt").write_text("Mx7\nMx8\nanother instrument's\n", encoding="utf-8")
    assert set(ids(project.ask(5, among="fridge.txt"))) == {"Mx7", "Mx8"}
    with pytest.raises(InputError, match="names no sample of batch march"):
        project.ask(5, among=lab.write("wrong.csv", [{"sample": "Q1"}]))


def test_no_sample_is_kept_when_the_labels_are_enough(project):
    project.set_target_accuracy(0.01)
    assert project.status().stop_reason == "target reached"
    assert ids(project.ask()) == []
    assert project.standards().counts == {}
    assert len(ids(project.ask(3))) == 3


def test_no_sample_is_kept_on_a_quiet_day_for_a_negligible_gain(lab):
    lab.nose = replace(lab.nose, noise=0.01)
    project = lab.project(rows=240, target_accuracy=1)
    project.add(lab.measure("today", 20))
    assert (project.status().stop_reason, ids(project.ask())) == ("no gain left", [])


def test_a_batch_whose_samples_are_all_lost_needs_nothing(lab, project):
    project.set_target_accuracy(1)
    project.skip(lab.truth["march"])
    assert project.status().enough
    assert ids(project.ask(3)) == []


def test_corrections_and_withdrawals_are_kept_in_the_history(project):
    first, second = project.classes[:2]
    before = project.status().expected_accuracy
    for label in (first, first, second):
        project.tell({"Mx3": label}, source="bench")
    project.withdraw("Mx3")
    events = [(event.action, event.id, event.label) for event in project.history("march")[1:]]
    assert events == [("answered", "Mx3", first), ("corrected", "Mx3", second), ("withdrawn", "Mx3", None)]
    assert project.status().expected_accuracy == before


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=10)
@given(st.lists(st.tuples(st.sampled_from(["tell", "skip", "withdraw", "undo"]), st.integers(0, 2), st.integers(0, 1))))
def test_any_sequence_of_steps_matches_a_stack_of_snapshots(project, steps):
    while project.undo().changes:
        pass
    stack = [{}]
    for step, row, code in steps:
        if step == "undo":
            project.undo()
            stack = stack[:-1] or stack
            continue
        state = {"tell": project.classes[code], "skip": "skipped", "withdraw": None}[step]
        getattr(project, step)({f"Mx{row}": state})
        if stack[-1].get(row) != state:
            stack.append(stack[-1] | {row: state})
    ledger = project.ledger()
    assert ledger.labels | dict.fromkeys(ledger.skipped, "skipped") == {k: v for k, v in stack[-1].items() if v}


def test_labels_are_matched_loosely_and_new_classes_need_a_word(project):
    assert project.tell({"Mx0": " Ethanol"}).changes[0].label == "ethanol"
    with pytest.raises(UnknownLabelError, match=r"'ethanal' is not a known class. Did you mean 'ethanol'"):
        project.tell({"Mx1": "ethanol", "Mx2": "ethanal"})
    with pytest.raises(InputError, match="the label is missing"):
        project.tell({"Mx1": " "})
    with pytest.raises(InputError, match="no row with the id 'Mx61'"):
        project.tell({"Mx1": "ethanol", "Mx61": "ethanol"})
    assert project.status().answers == 1
    project.tell({"Mx2": "ethanal"}, new_classes=["Ethanal"])
    assert "Ethanal" in project.recalibration().classes_
    project.withdraw("Mx2")
    assert "Ethanal" not in project.classes


def test_a_file_is_added_once_and_its_labels_count(lab):
    project = lab.project()
    path = lab.measure("march", 20, age=24)
    assert project.add(path).new
    revision = project.revision
    assert not project.add(path).new
    assert project.revision == revision

    labelled = [line | {"gas": lab.truth["march"][line["sample"]] * (i < 5)} for i, line in enumerate(lab.read(path))]
    assert project.add(lab.write("march with labels.csv", labelled)).answers == 5
    project.tell({"Mx0": (corrected := other_than(lab.truth["march"]["Mx0"], project))})
    assert project.add("march with labels.csv").answers == 0
    assert project.ledger().labels[0] == corrected
    assert [batch.name for batch in project.batches()] == ["march"]


def test_an_unknown_label_in_a_batch_refuses_the_batch(lab):
    project = lab.project()
    path = lab.measure("march", labelled=True, rename={"ethanol": "ethanal"})
    with pytest.raises(UnknownLabelError, match=r"march.csv, line \d+: 'ethanal'"):
        project.add(path)
    assert project.batches() == []
    assert project.add(path, labels=False).answers == 0


def test_batches_from_files_of_one_name_are_kept_apart(lab, project):
    assert project.add(lab.measure("march", 10, age=25).rename("MARCH.tsv")).batch == "MARCH_2"
    with pytest.raises(InputError, match="not free"):
        project.add(lab.measure("other", 10), "March")
    with pytest.raises(InputError, match=r"no batch 'marhc'. Did you mean 'march'"):
        project.status("marhc")


def test_removing_a_batch_leaves_the_model_as_if_it_had_never_come(lab, project):
    project.tell(lab.answers(project.ask(5)))
    twin = lab.folder / "twin.db"
    twin.write_bytes(project.path.read_bytes())
    project.add(lab.measure("wrong", 20, labelled=True, rename={"ethanol": "coffee"}), new_classes=["coffee"])
    project.add(june := lab.measure("june", age=30))
    project.status()
    project.remove("wrong")
    Project(twin).add(june)
    assert project.status() == Project(twin).status()
    assert project.predict().table.equals(Project(twin).predict().table)
    assert sum(event.batch == "wrong" and event.action == "answered" for event in project.history()) == 20


def test_an_unreadable_row_is_named_and_blocks_nothing(lab):
    project = lab.project()
    lines = lab.read(lab.measure("march", 20, age=24))
    lines[3][project.settings.features[1]], lines[9]["sample"] = "ERR", ""
    added = project.add(lab.write("march.csv", lines))
    assert (added.rows, [row.id for row in added.unreadable]) == (18, ["Mx3", ""])
    assert "line 5" in added.findings[0]
    table = project.predict().table
    assert table["id"].to_list() == [line["sample"] for line in lines]
    assert (
        table["label"].is_null().arg_true().to_list()
        == (table["source"] == "unreadable").arg_true().to_list()
        == [3, 9]
    )
    assert project.tell_sheet(lab.write("lab.csv", [{"sample": "Mx3", "gas": "ethanol"}])).passed_over == 1


def test_repeated_ids_are_refused_with_both_lines(lab):
    with pytest.raises(InputError, match=r"line 4: the id 'a' was already used \(march.csv, line 2\)"):
        lab.project().add(lab.measure("march", 3, ids=["a", "b", "a"]))


def test_columns_are_matched_by_name(lab, project):
    frame = pl.read_csv(lab.measure("june", age=30))
    expected = project.predict("june.csv").table
    frame.select(reversed(frame.columns)).rename(lambda name: f" {name.upper()}").write_csv("shuffled.csv")
    assert project.predict("shuffled.csv").table.equals(expected)
    frame.drop(missing := project.settings.features[2]).write_csv("short.csv")
    with pytest.raises(InputError, match=missing):
        project.add("short.csv")


def test_later_rows_are_compared_with_the_batch_and_not_the_reference(lab):
    project = lab.project()
    assert not project.predict(lab.measure("early", 200)).drifted
    project.add(lab.measure("march", 200, age=48))
    assert project.status().drifted
    assert not project.predict(lab.measure("april", 200, age=48)).drifted
    again = project.predict("early.csv")
    assert again.drifted
    assert "drifted again since march" in again.verdict
    assert again.next_step.command == "add"


def test_standards_cover_every_class_and_join_their_batch(lab, project):
    project.set_target_accuracy(1)
    assert sum(project.standards(2).counts.values()) == 2
    plan = project.standards(7).counts
    assert (sorted(plan), sorted(plan.values())) == (project.classes, [2, 2, 3])
    added = project.add(lab.measure("mixtures", 6, age=24, labelled=True), into="march")
    assert (added.batch, added.answers, project.status().rows) == ("march", 6, 66)
    answered = project.predict().table.filter(source="answer")
    assert dict(answered["id", "label"].rows()) == {f"mixtures/{id}": gas for id, gas in lab.truth["mixtures"].items()}
    assert not project.add("mixtures.csv", into="march").new


def test_an_audit_scores_the_model_and_does_not_teach_it(lab, project):
    project.tell(lab.answers(project.ask(3)))
    before, predicted = project.status(), dict(project.predict().table["id", "label"].rows())
    answers = lab.answers(project.ask_audit(20))
    assert ids(project.ask_audit(20)) == list(answers)
    project.tell(answers)
    after = project.status()
    assert (after.answers, after.expected_accuracy) == (3, before.expected_accuracy)
    assert (after.audit.correct, after.audit.total) == (sum(predicted[id] == gas for id, gas in answers.items()), 20)
    assert not answers.keys() & set(ids(project.ask(60)))


def test_a_wrong_answer_is_called_doubtful(lab, project):
    answers = dict(list(lab.truth["march"].items())[:45])
    project.tell(answers | {"Mx5": other_than(answers["Mx5"], project)})
    doubts = {doubt.id: doubt.suggested for doubt in project.status().doubtful}
    assert doubts["Mx5"] == answers["Mx5"]


def test_the_learning_curve_is_what_status_said_along_the_way(lab, project):
    seen = [(0, project.status().expected_accuracy)]
    for spent in range(1, 4):
        project.tell(lab.answers(project.ask(1)))
        seen.append((spent, project.status().expected_accuracy))
    assert [point[:2] for point in project.learning()] == seen
    assert [point[:2] for point in Project(project.path).learning(points=3)] == [seen[0], seen[2], seen[3]]
    project.recalibration().forget(list(project.ledger().answers))
    assert project.status().expected_accuracy == seen[-1][1]


def test_a_long_lived_project_notices_another(lab, project):
    question, revision = project.ask(1).questions[0], project.revision
    other = Project(project.path)
    other.tell({question.id: "ethanol"})
    assert project.revision > revision
    assert project.status() == other.status()
    assert (
        next(iter(project.sample(question.id).probabilities))
        == other.recalibration().predict(lab.X["march"][question.row])[0]
    )
    other.add(lab.measure("june", age=30))
    assert project.status().batch == "june"


def test_threads_can_share_a_project(lab, project):
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda item: (project.tell(dict([item])), project.status()), list(lab.truth["march"].items())[:8])
        )
    assert project.status() == Project(project.path).status()
    assert project.status().answers == 8


def test_facts_can_be_analysed_elsewhere(lab, project):
    project.tell(lab.answers(project.ask(4)))
    project.add(lab.measure("june", age=30))
    analysis = Analysis(pickle.loads(pickle.dumps(project.batch_history())))
    status, proposal, derived = pickle.loads(pickle.dumps((analysis.status(), analysis.propose(3), analysis.derived)))
    project.keep(derived)
    assert project.batch_history().earlier == ()
    assert status == project.status()
    assert len(proposal.gains) == 3
    assert ids(project.pose(proposal.rows)) == ids(project.ask())
