"""What an auditor asks for: audits, who answered, and the results that were issued."""

import polars as pl
import pytest

from driftnose import InputError
from driftnose.project import Analysis, Project, accuracy_text


def fail_audit(project, right=7, total=15):
    predicted = dict(project.predict().table["id", "label"].rows())
    ids = [question.id for question in project.ask_audit(total + 2).questions][:total]
    wrong = {id: next(label for label in project.classes if label != predicted[id]) for id in ids[right:]}
    project.tell({id: predicted[id] for id in ids} | wrong)


@pytest.fixture
def trusted(lab, project):
    project.tell(dict(list(lab.truth["march"].items())[:25]))
    project.set_target_accuracy(0.85)
    assert project.status().stop_reason == "target reached"
    return project


def test_a_failed_audit_withdraws_the_verdict_until_it_is_closed(trusted, run):
    fail_audit(trusted)
    status = trusted.status()
    assert (status.enough, status.overruled, status.warning, status.next_step.command) == (
        False,
        True,
        True,
        "close-audit",
    )
    assert status.accuracy_interval == (status.audit.low, status.audit.high)
    assert status.accuracy_interval[1] < 0.85
    assert status == Project(trusted.path).status()
    assert "driftnose audit nose.db --close" in run("status nose.db --check", status=3).text
    assert "overrules" in run("predict nose.db --check", status=3).text
    assert "7 of 15" in run("audit nose.db --close").text
    status = trusted.status()
    assert (status.answers, status.open_questions, status.audit, status.closed_audits[0].correct) == (40, 0, None, 7)
    assert status == Project(trusted.path).status()
    assert "no audit in progress" in run("audit nose.db --close", status=1).text


def test_a_cancelled_audit_leaves_the_model_as_it_was(trusted):
    before = trusted.status()
    trusted.ask_audit(10)
    assert "finish the audit" in trusted.status().next_step.text
    assert trusted.cancel_audit().dropped == 10
    assert trusted.status() == before


def test_a_lost_sample_of_an_audit_is_replaced_at_random(trusted):
    drawn = [question.id for question in trusted.ask_audit(5).questions]
    others = trusted.skip(drawn[0]).replacements.questions
    assert ([question.audit for question in others], [q.id for q in others[:4]]) == ([True] * 5, drawn[1:])


def test_a_wide_range_is_shown_instead_of_a_figure(project):
    status = project.status()
    low, high = status.accuracy_interval
    assert f"expected accuracy is {int(low * 100)}% to {int(high * 100)}%," in status.verdict
    assert accuracy_text(0.98999, (0.98, 1)) == "98.9%"


def test_the_next_step_leads_with_a_failed_sensor(lab, project):
    pl.read_csv(lab.measure("june", age=24)).with_columns(pl.col("^s2_.*$") * 0 + 1).write_csv("june.csv")
    project.add("june.csv")
    assert project.status().next_step.text.startswith("Check the sensor s2 (stuck).")


def test_a_few_rows_are_not_called_free_of_drift(lab):
    project = lab.project()
    project.add(lab.measure("today", 2))
    assert "too few samples to tell" in project.status().verdict


def test_who_answered_and_further_columns_are_kept(lab, project, run):
    run("ask nose.db -n 2 -o todo.csv")
    lines = [line | {"analyst": "Bo"} for line in lab.filled("todo.csv")]
    run("tell nose.db --by Ada", lab.write("todo.csv", lines))
    assert (
        "Recorded 2 notes"
        in run("tell nose.db", lab.write("todo.csv", [x | {"certificate": "C-17"} for x in lines])).text
    )
    assert "Nothing was changed" in run("tell nose.db todo.csv").text
    events = project.explain(lines[0]["id"]).events
    assert [(e.by, e.details) for e in events[1:]] == [
        ("Ada", {"analyst": "Bo"}),
        ("", {"analyst": "Bo", "certificate": "C-17"}),
    ]
    run("dump nose.db -o dump")
    assert all(word in (lab.folder / "dump/history.csv").read_text() for word in ("Ada", "analyst", "C-17"))


def test_what_was_issued_stays_as_it_was(lab, project, run):
    early = lab.answers(project.ask(2))
    project.tell(early, by="Ada")
    id = next(id for id in lab.truth["march"] if id not in early)
    run("predict nose.db --record -o out.csv")
    issued, status = pl.read_csv("out.csv"), project.status()
    assert issued["model"].unique().to_list() == [status.model] == [project.recalibration().model_id]
    before = project.explain(id).issued
    project.tell(lab.truth["march"] | dict.fromkeys(early, "ammonia"))
    assert project.status().model != status.model
    assert project.issued(1).equals(issued)
    (then,) = after = project.explain(id).issued
    assert after == before
    assert (then.results[0], then.grounds) == (issued.filter(id=id).row(0, named=True), status.verdict)
    assert {(answer.id, answer.answer, answer.by) for answer in then.answers} == {
        (*pair, "Ada") for pair in early.items()
    }
    assert {alike.id for alike in then.alike if alike.batch == "march"} == early.keys()
    project.remove("march")
    assert status.model in run(f"explain nose.db {id}").text


def test_a_later_sample_is_explained_with_its_like(lab, project, run):
    project.tell(lab.truth["march"])
    lines = lab.read("march.csv")[:10]
    lines[2][project.settings.features[0]] = "ERR"
    run(
        "predict nose.db --record",
        lab.write("later.csv", [line | {"sample": f"new-{line['sample']}"} for line in lines]),
    )
    found = run("explain nose.db new-Mx5 --json").json
    assert (found["present"], found["issued"][0]["issue"]["source"]) == (None, "later.csv")
    assert found["issued"][0]["alike"][0] == {
        "id": "Mx5",
        "batch": "march",
        "answer": lab.truth["march"]["Mx5"],
        "distance": 0,
    }
    assert "unreadable" in run("explain nose.db new-Mx2").text
    with pytest.raises(InputError, match="no row with the id 'nobody'"):
        project.explain("nobody")


def test_nothing_is_issued_unless_it_is_written(project, run, monkeypatch):
    def full(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(pl.DataFrame, "write_csv", full)
    run("predict nose.db --record -o out.csv", status=1)
    assert project.issues() == []


def test_an_instruments_life_is_what_status_said_of_each_batch(lab, project):
    for name in ("april", "may"):
        project.tell(lab.answers(project.ask(3)))
        project.add(lab.measure(name, age=30))
    fail_audit(project)
    project.tell({"Mx0": lab.truth["march"]["Mx0"]}, "march")
    for life in (project.life(), project.life()):
        for stage in life:
            status = project.status(stage.batch)
            assert (stage.answers, stage.accuracy_interval, stage.drift) == (
                status.answers,
                status.accuracy_interval,
                status.drift,
            )


def test_the_loss_of_most_rows_is_the_headline(lab, project):
    lines = lab.read(lab.measure("june"))
    project.add(
        lab.write("june.csv", [line | {project.settings.features[0]: "ERR"} for line in lines[:50]] + lines[50:])
    )
    for result in (project.status(), project.predict()):
        assert (result.verdict[:17], result.warning) == ("50 of the 60 rows", True)


@pytest.mark.parametrize("end", [Project.close_audit, Project.cancel_audit, Project.remove])
def test_a_failed_audit_overrules_later_batches_until_it_is_ended(lab, trusted, run, end):
    trusted.set_target_accuracy(0.5)
    trusted.add(lab.measure("april", age=24))
    assert trusted.status().enough
    trusted.remove("april")
    fail_audit(trusted, right=2)
    trusted.add("april.csv")
    status = trusted.status()
    assert (status.enough, status.failed_audit, status.warning) == (False, "march", True)
    assert status.accuracy_text == "not known"
    assert status == Project(trusted.path).status() == Analysis(trusted.batch_history()).status()
    assert "failed the audit of batch march" in run("predict nose.db --check", status=3).text
    end(trusted, "march")
    assert trusted.status().failed_audit is None
