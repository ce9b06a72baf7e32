"""The whole job, in headless Chromium."""

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.project import Project
from driftnose.web import PageServer, Workspace

expect = pytest.importorskip("playwright.sync_api").expect


def settle(page):
    page.wait_for_selector("body:not([aria-busy=true])")


def click(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name, exact=True)).first.click()
    page.wait_for_load_state()
    settle(page)


def press(page, key):
    page.keyboard.press(key)
    settle(page)


def choose(page, path):
    page.get_by_label("Choose a folder" if path.is_dir() else "Choose a file").set_input_files(path)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    return started.value.path()


def sample(page):
    return page.inner_text("#sample")


def answers(workspace):
    project = Project(workspace.path)
    return {project.rows().ids[row]: label for row, label in project.ledger().labels.items()}


@pytest.fixture
def tab(page, demo, start_server):
    """The demo, at its first question."""
    page.goto(start_server(demo).replace("/?", "/label?"))
    press(page, "n")
    return page


def test_from_an_empty_folder_to_predictions_and_report(page, fresh, start_server, tmp_path):
    truth = dict(pl.read_csv(tmp_path / "march-lab.csv").rows())
    page.goto(start_server(fresh))
    choose(page, tmp_path / "reference.csv")
    click(page, "Continue")
    expect(page.get_by_label("Column of labels")).to_have_value("gas")
    click(page, "Start the project")
    expect(page.locator("h1")).to_contain_text("360 rows of 6 classes")
    choose(page, tmp_path / "march.csv")
    click(page, "Add and check for drift")
    expect(page.locator("h1")).to_contain_text("Batch march has drifted")
    expect(page.locator("svg.plot")).to_have_count(3)

    click(page, "Label samples")
    at_first = float(page.inner_text("#accuracy").rstrip("%"))
    page.get_by_text("Change the target").click()
    page.get_by_label("Target, %").fill("98")
    click(page, "Set")
    page.get_by_label("Samples", exact=True).fill("2")
    click(page, "Choose samples")
    sheet = pl.read_csv(download(page, "Worksheet (CSV)"))
    sheet.with_columns(label=pl.col("id").replace_strict(truth)).write_csv(tmp_path / "filled.csv")
    page.get_by_text("Bring back a filled worksheet").click()
    choose(page, tmp_path / "filled.csv")
    click(page, "Record the answers")
    expect(page.get_by_text("Recorded 2 answers").first).to_be_visible()

    click(page, "Get the next sample")
    while page.locator("#sample").count():
        click(page, truth[sample(page)])
    expect(page.locator("h1")).to_have_text("That is enough")
    expect(page.locator("#curve svg")).to_be_visible()
    assert at_first < 98 <= float(page.inner_text("#accuracy").rstrip("%"))
    assert answers(fresh).items() <= truth.items()

    click(page, "See the results")
    predicted = pl.read_csv(download(page, "Predictions (CSV)"))
    assert np.mean([truth[id] == label for id, label in predicted["id", "label"].rows()]) > 0.9
    assert pl.read_excel(download(page, "Predictions (Excel)"))["label"].equals(predicted["label"])
    report = download(page, "Report").rename(tmp_path / "report.html")
    page.goto(report.as_uri())
    expect(page.locator("h1")).to_contain_text("meets the target of 98%")
    expect(page.locator("#history tbody tr")).to_have_count(2 + 1 + len(answers(fresh)))


def test_the_keyboard_answers_skips_undoes_and_adds_a_class(tab, demo):
    first = sample(tab)
    press(tab, "2")
    second = sample(tab)
    assert answers(demo) == {first: demo.project.classes[1]}
    press(tab, "s")
    assert sample(tab) not in (first, second)
    press(tab, "u")
    assert sample(tab) == second
    press(tab, "u")
    assert (sample(tab), answers(demo)) == (first, {})

    keys = tab.locator(".classes .named").all_inner_texts()
    press(tab, "t")
    tab.keyboard.type("1-butanol")
    press(tab, "Enter")
    expect(tab.get_by_role("alert")).to_contain_text("not a known class")
    assert answers(demo) == {}
    press(tab, "Tab")
    press(tab, "Tab")
    press(tab, "Enter")
    assert answers(demo) == {first: "1-butanol"}
    assert tab.locator(".classes .named").all_inner_texts() == [*keys, "1-butanol"]


def test_a_held_key_or_a_double_click_answers_once(tab, demo):
    for _ in range(3):
        tab.keyboard.down("1")
        settle(tab)
    tab.keyboard.up("1")
    assert len(answers(demo)) == 1
    tab.hover("#class-2")
    for clicks in (1, 2):
        tab.mouse.down(click_count=clicks)
        tab.mouse.up(click_count=clicks)
        settle(tab)
    assert len(answers(demo)) == 2


def test_the_guess_and_the_laboratory_are_hidden_until_asked_for_and_an_answer_can_be_corrected(tab, demo):
    first = sample(tab)
    expect(tab.locator("#revealed")).to_have_count(0)
    press(tab, "g")
    expect(tab.locator("#revealed tr").first).to_contain_text(next(iter(demo.project.guess(first))))
    press(tab, "l")
    expect(tab.locator("#revealed strong")).to_have_text(demo.laboratory[first])
    click(tab, "acetone")
    expect(tab.locator("#revealed")).to_have_count(0)
    tab.get_by_role("link", name=first).first.click()
    expect(tab.get_by_text("Correct this sample")).to_be_visible()
    tab.wait_for_load_state()
    click(tab, "toluene")
    expect(tab.locator("#saved")).to_contain_text(f"{first} corrected")
    assert answers(demo) == {first: "toluene"}


def test_the_page_notices_the_command_line_and_keeps_what_is_being_typed(tab, demo, tmp_path):
    (tmp_path / "told.csv").write_text(f"id,label\n{sample(tab)},acetone\n", encoding="utf-8")
    assert CliRunner().invoke(app, ["tell", str(demo.path), str(tmp_path / "told.csv")]).exit_code == 0
    expect(tab.locator(".gauge")).to_contain_text("with 1 label")
    tab.get_by_label("Any sample").fill("M1")
    Project(demo.path).add(tmp_path / "june.csv")
    expect(tab.get_by_role("status")).to_contain_text("Finish here")
    expect(tab.get_by_label("Any sample")).to_have_value("M1")


def test_a_stopped_server_confirms_nothing(page, demo):
    with demo, PageServer(demo).running() as url:
        page.goto(url.replace("/?", "/label?"))
        press(page, "n")
    press(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("not confirmed")
    assert answers(demo) == {}


def test_a_bad_upload_shows_its_cause_and_loses_nothing(page, demo, start_server, tmp_path):
    june = pl.read_csv(tmp_path / "june.csv")
    june.drop("s2_response").write_csv(tmp_path / "short.csv")
    (tmp_path / "chinese.csv").write_bytes(june.with_columns(site=pl.lit("仓库")).write_csv().encode("gb18030"))
    history = demo.project.history()
    page.goto(start_server(demo).replace("/?", "/add?"))
    page.get_by_label("Name of the batch").fill("summer")
    for name, limit, cause in [("june", 10, "up to"), ("short", 1e9, "s2_response"), ("chinese", 1e9, "--encoding")]:
        demo.uploads.limit = limit
        choose(page, tmp_path / f"{name}.csv")
        click(page, "Add and check for drift")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    assert demo.project.history() == history
    page.get_by_label("Encoding").fill("gb18030")
    click(page, "Add and check for drift")
    expect(page.locator("h1")).to_contain_text("Batch summer")
    assert demo.project.rows().notes["site"][0] == "仓库"

    page.get_by_label("Batch", exact=True).select_option("march")
    expect(page.locator("h1")).to_contain_text("Batch march")
    click(page, "Record")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Remove this batch")
    assert [batch.name for batch in demo.project.batches()] == ["summer"]


def test_folders_of_recordings_start_a_project_and_add_a_batch(page, start_server, tmp_path):
    rng, rise = np.random.default_rng(0), 1 - np.exp(-np.arange(-10, 50).clip(0) / 10)
    for place, gains in [("old/咖啡", [1, 3]), ("old/tea", [3, 1]), ("new", [2, 1])]:
        (tmp_path / place).mkdir(parents=True)
        for number in range(4):
            readings = 10 + rise[:, None] * gains + rng.normal(0, 0.05, (60, 2))
            pl.DataFrame(readings, ["MQ3", "MQ5"]).write_csv(tmp_path / place / f"{number}.csv")
    page.goto(start_server(Workspace(tmp_path / "nose.db")))
    choose(page, tmp_path / "old")
    click(page, "Continue")
    click(page, "Start the project")
    choose(page, tmp_path / "new")
    click(page, "Add and check for drift")
    project = Project(tmp_path / "nose.db")
    assert (project.classes, project.batches()[0].name, project.batches()[0].rows) == (["tea", "咖啡"], "new", 4)


def test_users_text_stays_text_and_every_view_fits_a_tablet_with_20_classes(page, start_server, tmp_path):
    markup, nose = "<ruby>'\"&amp;{{1}}</ruby>", Simulator(sensors=4, gases=20)
    names = np.array([markup, "乙醇", "أمونيا", "W" * 80, *(f"gas {number}" for number in range(16))])
    for name, rows in [("old", nose.measure(200)), ("new", nose.measure(60, age=6))]:
        table = pl.DataFrame(rows.X, [f"{markup}{feature}" for feature in rows.feature_names])
        labels = {"gas": names[np.unique(rows.y, return_inverse=True)[1]]} if name == "old" else {}
        ids = pl.format("{}#&{}", pl.lit(markup), pl.int_range(pl.len()))
        table.with_columns(pl.lit(markup).alias(markup), sample=ids, **labels).write_csv(tmp_path / f"{name} &amp;.csv")

    def check():
        assert page.locator("ruby").count() == 0
        assert markup in page.text_content("body")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.locator(".card").evaluate_all("cards => cards.every(c => c.scrollWidth <= c.clientWidth)")
        controls = page.locator("input:not([type=hidden]), select, textarea")
        assert controls.evaluate_all("all => all.every(control => control.labels.length)")

    page.set_viewport_size({"width": 768, "height": 1024})
    workspace = Workspace(tmp_path / "nose.db")
    page.goto(start_server(workspace))
    choose(page, tmp_path / "old &amp;.csv")
    click(page, "Continue")
    check()
    click(page, "Start the project")
    check()
    choose(page, tmp_path / "new &amp;.csv")
    page.get_by_label("Name of the batch").fill(markup)
    click(page, "Add and check for drift")
    check()
    click(page, "Label")
    press(page, "n")
    first = sample(page)
    click(page, markup)
    press(page, "g")
    check()
    assert answers(workspace) == {first: markup}
    for view in ("Record", "Results"):
        click(page, view)
        check()
    page.goto(download(page, "Report").rename(tmp_path / "report.html").as_uri())
    check()
