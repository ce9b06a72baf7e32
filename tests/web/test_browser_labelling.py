"""Labelling, in headless Chromium."""

from contextlib import contextmanager

import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.datasets import write_example
from driftnose.project import Project
from driftnose.report.example import example_project
from driftnose.web import PageServer, Workspace

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def question(page, demo, visit):
    """The demo, at its first question."""
    visit(demo, "label")
    page.press("n")


@contextmanager
def held(page):
    """The next answer is not saved before the block ends."""
    routes = []
    page.route("**/answer?*", lambda route: routes.append(route), times=1)
    yield
    while not routes:
        page.wait_for_timeout(20)
    routes[0].continue_()
    page.settle()


def buttons(page):
    """Each class with its key and colour."""
    script = "all => all.map(b => [b.value, b.ariaKeyShortcuts, b.querySelector('path').getAttribute('fill')])"
    return page.locator(".classes button").evaluate_all(script)


@pytest.mark.usefixtures("question")
def test_the_keyboard_answers_skips_undoes_and_adds_a_class(page, demo, answers):
    first = page.sample
    page.press("2")
    second = page.sample
    assert answers(demo) == {first: demo.project.classes[1]}
    page.press("s")
    assert page.sample not in (first, second)
    page.press("u")
    assert page.sample == second
    page.press("u")
    assert (page.sample, answers(demo)) == (first, {})

    keys = page.locator(".classes .named").all_inner_texts()
    page.press("t")
    page.keyboard.type("1-butanol")
    page.press("Enter")
    expect(page.locator(".refusal")).to_contain_text("not a known class")
    assert answers(demo) == {}
    page.click("Add 1-butanol as a new class")
    assert answers(demo) == {first: "1-butanol"}
    assert page.locator(".classes .named").all_inner_texts() == [*keys, "1-butanol"]


@pytest.mark.usefixtures("question")
def test_a_held_key_or_a_double_click_answers_once(page, demo, answers):
    for _ in range(3):
        page.keyboard.down("1")
        page.settle()
    page.keyboard.up("1")
    assert len(answers(demo)) == 1
    page.hover("#class-2")
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        page.settle()
    assert len(answers(demo)) == 2


@pytest.mark.usefixtures("question")
def test_the_guess_and_the_laboratory_are_hidden_until_asked_for_and_an_answer_can_be_corrected(page, demo, answers):
    first = page.sample
    expect(page.locator("#revealed")).to_have_count(0)
    page.press("g")
    expect(page.locator("#revealed tr").first).to_contain_text(next(iter(demo.project.sample(first).probabilities)))
    page.press("l")
    expect(page.locator("#revealed strong")).to_have_text(demo.laboratory[first])
    page.click("acetone")
    expect(page.locator("#revealed")).to_have_count(0)
    page.get_by_role("link", name=first).first.click()
    expect(page.get_by_text("Correct this sample")).to_be_visible()
    page.wait_for_load_state()
    page.click("toluene")
    expect(page.locator("#saved")).to_contain_text(f"{first} corrected")
    assert answers(demo) == {first: "toluene"}


@pytest.mark.usefixtures("question")
def test_the_page_notices_the_command_line_and_keeps_what_is_being_typed(page, demo, answers, tmp_path):
    (tmp_path / "told.csv").write_text(f"id,label\n{page.sample},acetone\n", encoding="utf-8")
    assert CliRunner().invoke(app, ["tell", str(demo.path), str(tmp_path / "told.csv")]).exit_code == 0
    expect(page.locator("#spent")).to_contain_text("With 1 answer")
    expect(page.locator("#paused")).to_contain_text("changed elsewhere")
    page.get_by_label("Any sample").fill("M1")
    Project(demo.path).add(tmp_path / "june.csv")
    expect(page.get_by_role("status")).to_contain_text("Finish here")
    expect(page.get_by_label("Any sample")).to_have_value("M1")


def test_a_stopped_server_confirms_nothing(page, demo, answers):
    with demo, PageServer(demo).running() as url:
        page.goto(url.replace("/?", "/label?"))
        page.press("n")
    page.press("1")
    expect(page.locator(".refusal")).to_contain_text("not confirmed")
    assert answers(demo) == {}


@pytest.mark.usefixtures("question")
def test_keys_that_come_too_fast_go_visibly_to_no_sample_and_so_do_those_after_them(page, demo, answers):
    first = page.sample
    with held(page):
        page.keyboard.type("12")
        expect(page.locator("#paused")).to_be_in_viewport()
    second = page.sample
    page.press("3")
    expect(page.locator("#paused")).to_contain_text("went to no sample: 2 3")
    assert answers(demo) == {first: demo.project.classes[0]}
    page.press("Escape")
    page.press("4")
    assert answers(demo) == {first: demo.project.classes[0], second: demo.project.classes[3]}


def test_new_classes_keep_their_keys_and_colours_after_a_withdrawal_and_a_restart(page, demo, visit):
    demo.project.ask(5)
    visit(demo, "label")
    first = page.sample
    for name in ("xenon", "argon"):
        page.get_by_label("Or type a class").fill(name)
        page.press("Enter")
        page.click(f"Add {name} as a new class")
    before = buttons(page)
    assert [line[:2] for line in before[-2:]] == [["xenon", "7"], ["argon", "8"]]
    visit(Workspace(demo.path), "label")
    assert buttons(page) == before
    demo.project.withdraw(first)
    visit(Workspace(demo.path), "label")
    assert buttons(page) == before[:6] + before[7:]


@pytest.mark.parametrize(("names", "key"), [(["0", "1", "2"], "1"), (["0", "1", "2"], "0"), (["M", "S", "XL"], "S")])
def test_a_class_named_like_a_key_has_that_key(page, workspace_of, visit, answers, names, key):
    visit(workspace := workspace_of(names), "label")
    page.press("n")
    first = page.sample
    page.press(key)
    assert answers(workspace) == {first: key}


@pytest.mark.usefixtures("question")
def test_a_mistyped_class_is_offered_the_nearest_first(page, demo, answers):
    first = page.sample
    page.get_by_label("Answers are given by").fill("QC lab")
    page.get_by_label("Or type a class").fill("tolune")
    page.press("Enter")
    nearest, *_, last = page.locator(".refusal button").all_inner_texts()
    assert (nearest, last) == ("Record toluene", "Add tolune as a new class")
    page.press("Enter")
    assert answers(demo) == {first: "toluene"}
    assert [event.by for event in demo.project.history() if event.label] == ["QC lab"]


@pytest.mark.usefixtures("question")
def test_a_chinese_name_is_composed_without_setting_off_the_keys(page, demo, answers):
    first, keyboard = page.sample, page.context.new_cdp_session(page._page)

    def taken_by_the_input_method(key):
        keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})

    taken_by_the_input_method("s")  # outside the field
    page.press("t")
    for typed in ("s", "su", "sua", "suan"):
        taken_by_the_input_method(typed[-1])
        keyboard.send("Input.imeSetComposition", {"text": typed, "selectionStart": 0, "selectionEnd": len(typed)})
    for key in ("Escape", "1", "Enter"):
        taken_by_the_input_method(key)
    keyboard.send("Input.insertText", {"text": "酸"})
    expect(page.locator("#typed")).to_be_focused()
    assert (page.sample, demo.project.ledger().changes) == (first, [])
    page.press("Enter")
    page.click("Add 酸 as a new class")
    assert answers(demo) == {first: "酸"}


@pytest.mark.parametrize("key", ["1", "s", "u"])
@pytest.mark.usefixtures("question")
def test_a_stale_page_shows_the_conflict_and_loses_nothing(page, demo, answers, key):
    page.press("2")
    page.route("**/revision?*", lambda route: route.abort())
    Project(demo.path).tell({(second := page.sample): "toluene"}, by="QC lab")
    before = answers(demo)
    page.press(key)
    expect(page.locator(".conflict")).to_contain_text(f"{second} has become toluene")
    expect(page.locator(".conflict")).to_be_in_viewport()
    page.press(key)
    assert answers(demo) == before


@pytest.mark.usefixtures("question")
def test_a_worksheets_outcome_is_in_view_and_announced(page, tmp_path):
    page.set_viewport_size({"width": 768, "height": 500})
    (tmp_path / "filled.csv").write_text(f"id,label\n{page.sample},acetone\n", encoding="utf-8")
    page.get_by_text("Bring back a filled worksheet").click()
    page.choose(tmp_path / "filled.csv")
    page.click("Record the answers")
    expect(page.locator("#outcome")).to_be_in_viewport(ratio=1)
    expect(page.locator("#spoken")).to_contain_text("Recorded 1 answer")


def test_with_enough_labels_the_page_warns_as_status_does_and_says_why_it_chooses_none(page, demo, visit):
    demo.project.set_target_accuracy(0.3)
    demo.project.tell({"M001": demo.laboratory["M001"]})
    status = demo.project.status()
    assert status.enough
    assert status.unconfirmed
    visit(demo, "label")
    assert page.locator("#question .warn li").all_inner_texts() == status.findings
    page.click("Choose samples")
    expect(page.locator("#outcome")).to_contain_text("needs no more labels")
    page.get_by_label("Samples", exact=True).fill("2")
    page.click("Choose samples")
    assert demo.project.status().open_questions == 2


def test_an_audit_is_not_optional_can_be_cancelled_and_is_a_warning_when_it_fails(page, demo, visit):
    def draw():
        page.get_by_label("Samples", exact=True).fill("6")
        page.click("Draw for an audit")

    demo.project.tell(dict(list(demo.laboratory.items() & {*pl.read_csv(demo.path.with_name("march-lab.csv")).rows()})))
    demo.project.withdraw([f"M{number}" for number in range(200, 300)])
    demo.project.set_target_accuracy(0.9)
    visit(demo, "label")
    draw()
    assert "optional" not in page.inner_text("main")
    page.click("Cancel the audit")
    assert not demo.project.ledger().open
    draw()
    for _ in range(6):
        page.click("acetone" if demo.laboratory[page.sample] != "acetone" else "toluene")
    expect(page.locator("#audit.warn")).to_contain_text("0 of 6")
    expect(page.locator("#audit")).to_contain_text("Next: Close the audit")
    assert "That is enough" not in page.inner_text("main")
    page.click("Close the audit")
    expect(page.locator("#outcome.warn")).to_be_in_viewport()
    assert demo.project.status().answers == 206


def test_a_sample_gets_its_class_and_amount_and_a_bad_amount_loses_nothing(page, visit, tmp_path):
    project = example_project(tmp_path, amounts=True)
    visit(Workspace(project.path), "label")
    page.press("n")
    first = page.sample
    expect(page.locator("#question")).to_contain_text("3 rows")
    page.press("2")
    page.keyboard.type("high")
    page.press("Enter")
    expect(page.locator(".refusal")).to_contain_text("high")
    page.get_by_label("ppm", exact=True).fill("12,5 ppm")
    page.press("Enter")
    assert project.sample(first).answer[:2] == (project.classes[1], ("12.5",))
    page.click("Overview")
    expect(page.get_by_role("img", name="On 1 sample, the mean error of ppm")).to_be_visible()


def test_amounts_alone_that_are_typed_ahead_never_lose_their_first_digits(page, visit, tmp_path):
    write_example(tmp_path, amounts=True)
    pl.read_csv(tmp_path / "reference.csv").drop("gas").write_csv(tmp_path / "levels.csv")
    project = Project.create(tmp_path / "nose.db", tmp_path / "levels.csv", amounts=["ppm"])
    project.add(tmp_path / "march.csv")
    visit(Workspace(project.path), "label")
    page.press("n")
    with held(page):
        page.keyboard.type("12\n3")
    page.keyboard.type("4\n56\n")
    expect(page.locator("#paused")).to_contain_text("3 4 Enter 5 6 Enter")
    page.press("Escape")
    page.keyboard.type("34\n")
    page.settle()
    assert [answer.amounts for answer in project.ledger().known.values()] == [("12",), ("34",)]
    for view in ("Overview", "Instrument", "Reference", "Record", "Results"):
        page.click(view)
        expect(page.locator("main")).to_contain_text("ppm")
