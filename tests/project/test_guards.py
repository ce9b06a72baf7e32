"""An answer belongs to a measurement, and not to a name."""

import polars as pl
import pytest

from driftnose import InputError
from driftnose.project import ConflictError, Project, UnknownLabelError

NUMBERS = [str(n) for n in range(1, 41)]


def results(lab, name):
    return lab.write(f"{name}-lab.csv", [{"sample": id, "gas": gas} for id, gas in lab.truth[name].items()])


def other_than(label):
    return "ammonia" if label == "ethanol" else "ethanol"


@pytest.fixture
def twins(lab):
    """Two batches with the same ids, and open questions in each."""
    project = lab.project()
    for name in ("first", "second"):
        project.add(lab.measure(name, 40, age=24, ids=NUMBERS))
        project.ask(5)
    return project


@pytest.mark.parametrize("option", ["--only-open", ""])
def test_ids_that_two_batches_share_get_the_question_which_batch(lab, twins, run, option):
    assert "(--batch first or second)" in run(f"tell nose.db {option}", results(lab, "first"), status=1).text
    assert [batch.answers for batch in twins.batches()] == [0, 0]
    run(f"tell nose.db --batch first {option}", "first-lab.csv")
    assert [batch.answers for batch in twins.batches()] == [5 if option else 40, 0]


def test_one_answer_or_skip_gets_that_question_too(twins):
    late = twins.ask(batch="first").questions[0].id
    twins.ask(1, among=[late])
    for step in (lambda: twins.tell({late: "ethanol"}), lambda: twins.skip(late)):
        with pytest.raises(InputError, match="open question of batch first") as refusal:
            step()
        assert refusal.value.remedies[0].choices == ("first", "second")


def test_a_file_that_was_told_to_one_batch_does_not_slip_into_the_next(lab, twins):
    twins.tell_sheet(results(lab, "first"), "first", only_open=True)
    with pytest.raises(InputError, match="was told to batch first"):
        twins.tell_sheet("first-lab.csv", only_open=True)
    assert len(twins.tell_sheet(results(lab, "second"), only_open=True).changes) == 5


def test_worksheets_need_no_such_question(lab, twins):
    twins.write_worksheet(twins.ask(batch="first"), "todo.csv")
    assert twins.tell_sheet(lab.write("todo.csv", lab.filled("todo.csv"))).batches == ("first",)


def test_open_questions_of_other_batches_are_mentioned(twins):
    for result in (twins.ask(), twins.status()):
        assert "Still open: 5 questions in batch first." in result.findings


@pytest.mark.parametrize("dropped", [[], ["row key"]])
def test_a_sheet_for_removed_measurements_is_refused(lab, dropped):
    project = lab.project()
    project.add(lab.measure("today", 40))
    project.write_worksheet(project.ask(5), "old.csv")
    pl.DataFrame(lab.filled("old.csv")).drop(dropped).write_csv("old.csv")
    project.remove("today")
    project.add(lab.measure("today", 40, age=1))
    with pytest.raises(InputError, match=r"made for other measurements.*removed since"):
        project.tell_sheet("old.csv")


@pytest.mark.parametrize(
    "reshape",
    [
        lambda table: table,
        lambda table: table.select("id", "label", "confidence"),
        lambda table: table.select(sample="id", gas="label", Confidence="confidence"),
    ],
)
def test_of_predictions_only_the_changed_rows_are_answers(lab, project, reshape):
    table = project.predict().table
    reshape(table).write_csv("out.csv")
    with pytest.raises(InputError, match=r"own predictions.*none of them has been changed"):
        project.tell_sheet("out.csv")
    label = other_than(table["label"][7])
    reshape(table.with_columns(table["label"].clone().scatter(7, label))).write_csv("out.csv")
    assert [(change.id, change.label) for change in project.tell_sheet("out.csv").changes] == [("Mx7", label)]
    with pytest.raises(InputError, match="own predictions"):  # they are an earlier model's by now
        project.tell_sheet("out.csv")
    assert project.status().answers == 1


def test_predictions_for_other_rows_with_the_same_ids_are_not_changes(lab, project):
    project.predict(lab.measure("more", age=24)).table.write_csv("out.csv")
    with pytest.raises(InputError, match="not clear which were changed"):
        project.tell_sheet("out.csv")


def test_a_page_left_open_overwrites_and_erases_nothing(project):
    project.tell({"Mx0": "ethanol"})
    seen = project.revision
    Project(project.path).tell({"Mx0": "ammonia"}, by="Ada")
    for step in (
        lambda: project.tell({"Mx0": "ethylene"}, seen=seen),
        lambda: project.skip("Mx0", seen=seen),
        lambda: project.withdraw("Mx0", seen=seen),
        lambda: project.undo(seen=seen),
    ):
        with pytest.raises(ConflictError, match=r"Mx0 has become ammonia.*Ada"):
            step()
    project.tell({"Mx0": "ammonia", "Mx1": "ethanol"}, seen=seen)
    assert project.ledger().labels == {0: "ammonia", 1: "ethanol"}


def test_a_page_left_open_does_not_answer_a_batch_that_took_the_name(lab, project):
    seen = project.revision
    project.remove("march")
    project.add(lab.measure("march", age=25))
    with pytest.raises(ConflictError, match="added after"):
        project.tell({"Mx0": "ethanol"}, "march", seen=seen)


def test_a_mistyped_class_comes_with_the_nearest(project):
    with pytest.raises(UnknownLabelError) as refusal:
        project.tell({"Mx0": "eth"})
    assert (refusal.value.label, set(refusal.value.nearest)) == ("eth", {"ethanol", "ethylene"})
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize("classes", [("-", "+", "++"), ("Na", "K", "Ca")])
def test_classes_that_look_like_blanks_are_classes(lab, classes):
    rename = dict(zip(("ethanol", "ethylene", "ammonia"), classes, strict=True))
    project = lab.project(rename=rename)
    project.add(lab.measure("march", rename=rename))
    told = project.tell_sheet(lab.write("lab.csv", [{"id": "Mx0", "gas": classes[0]}, {"id": "Mx1", "gas": "NA"}]))
    assert (project.classes, project.ledger().labels, told.blank) == (sorted(classes), {0: classes[0]}, 1)


@pytest.mark.parametrize("sign", ["source", "model"])
def test_predictions_are_known_without_their_confidence(lab, project, sign):
    table = project.predict().table
    table.select("id", "label", sign).write_csv("out.csv")
    with pytest.raises(InputError, match="own predictions"):
        project.tell_sheet("out.csv")
    assert project.add(pl.read_csv("march.csv").with_columns(table[sign], gas=table["label"])).answers == 0


def test_a_laboratorys_own_source_column_is_no_sign_of_predictions(project):
    sheet = pl.DataFrame({"sample": ["Mx0", "Mx1"], "gas": "ethanol", "source": ["model", "field"]})
    assert len(project.tell_sheet(sheet).changes) == 2


@pytest.mark.parametrize("name", ["march", "april"])
def test_a_labs_late_answers_for_a_removed_batch_do_not_reach_its_successor(lab, project, name):
    answers = lab.answers(project.ask(5))
    project.remove("march")
    project.add(lab.measure(name, age=24, ids=list(lab.truth["march"])))
    sheet = pl.DataFrame({"sample": list(answers), "gas": list(answers.values())})
    with pytest.raises(InputError, match="asked in a batch that has been removed"):
        project.tell_sheet(sheet)
    assert len(project.tell_sheet(sheet, name).changes) == 5
