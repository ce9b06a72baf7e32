"""The whole job, in headless Chromium."""

import numpy as np
import polars as pl
import pytest

from driftnose.datasets import Simulator
from driftnose.project import Project
from driftnose.web import Workspace

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_an_empty_folder_to_predictions_and_report(page, fresh, start_server, tmp_path, answers):
    truth = dict(pl.read_csv(tmp_path / "march-lab.csv").rows())
    page.goto(start_server(fresh))
    page.choose(tmp_path / "reference.csv")
    page.click("Continue")
    expect(page.get_by_label("gas", exact=True).locator("option:checked")).to_have_text("the class")
    page.click("Start the project")
    expect(page.locator("h1")).to_contain_text("360 rows of 6 classes")
    page.choose(tmp_path / "march.csv")
    page.click("Add and check for drift")
    expect(page.locator("h1")).to_contain_text("Batch march has drifted")
    expect(page.locator("svg.plot")).to_have_count(2)

    page.click("Label samples")
    expect(page.locator("#accuracy")).to_have_text(fresh.project.status().accuracy_text)
    page.get_by_text("Change the target").click()
    page.get_by_label("Target, %").fill("95")
    page.click("Set")
    page.get_by_label("Samples", exact=True).fill("2")
    page.click("Choose samples")
    sheet = pl.read_csv(page.download("Worksheet (CSV)"))
    sheet.with_columns(label=pl.col("id").replace_strict(truth)).write_csv(tmp_path / "filled.csv")
    page.get_by_text("Bring back a filled worksheet").click()
    page.choose(tmp_path / "filled.csv")
    page.click("Record the answers")
    expect(page.get_by_text("Recorded 2 answers").first).to_be_visible()

    page.click("Get the next sample")
    while page.locator("#sample").count():
        page.click(truth[page.sample])
    expect(page.locator("h1")).to_have_text("That is enough")
    expect(page.locator("#appraisal svg")).to_be_visible()
    expect(page.locator("#accuracy")).to_have_text(fresh.project.status().accuracy_text)
    assert answers(fresh).items() <= truth.items()

    page.click("See the results")
    predicted = pl.read_csv(page.download("Predictions (CSV)"))
    assert np.mean([truth[id] == label for id, label in predicted["id", "label"].rows()]) > 0.9
    assert pl.read_excel(page.download("Predictions (Excel)"))["label"].equals(predicted["label"])
    report = page.download("Report").rename(tmp_path / "report.html")
    page.goto(report.as_uri())
    expect(page.locator("h1")).to_contain_text("meets the target of 95%")
    expect(page.locator("#history tbody tr")).to_have_count(2 + 1 + len(answers(fresh)))


def test_a_bad_upload_shows_its_cause_and_loses_nothing(page, demo, start_server, tmp_path):
    june = pl.read_csv(tmp_path / "june.csv")
    june.drop("s2_response").write_csv(tmp_path / "short.csv")
    (tmp_path / "chinese.csv").write_bytes(june.with_columns(site=pl.lit("仓库")).write_csv().encode("gb18030"))
    history = demo.project.history()
    page.goto(start_server(demo).replace("/?", "/add?"))
    page.get_by_label("Name of the batch").fill("summer")
    for name, limit, cause in [("june", 10, "up to"), ("short", 1e9, "s2_response"), ("chinese", 1e9, "ncoding")]:
        demo.uploads.limit = limit
        page.choose(tmp_path / f"{name}.csv")
        page.click("Add and check for drift")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    assert demo.project.history() == history
    page.click("Encoding: gb18030")
    expect(page.locator("h1")).to_contain_text("Batch summer")
    assert demo.project.rows().notes["site"][0] == "仓库"

    page.get_by_label("Batch", exact=True).select_option("march")
    expect(page.locator("h1")).to_contain_text("Batch march")
    page.click("Record")
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("Remove this batch")
    assert [batch.name for batch in demo.project.batches()] == ["summer"]


def test_folders_of_recordings_start_a_project_and_add_a_batch(page, start_server, tmp_path):
    rng, rise = np.random.default_rng(0), 1 - np.exp(-np.arange(-10, 50).clip(0) / 10)
    for place, gains in [("old/咖啡", [1, 3]), ("old/tea", [3, 1]), ("new", [2, 1])]:
        (tmp_path / place).mkdir(parents=True)
        for number in range(4):
            readings = 10 + rise[:, None] * gains + rng.normal(0, 0.05, (60, 2))
            pl.DataFrame(readings, ["MQ3", "MQ5"]).write_csv(tmp_path / place / f"{number}.csv")
    page.goto(start_server(Workspace(tmp_path / "nose.db")))
    page.choose(tmp_path / "old")
    page.click("Continue")
    page.click("Start the project")
    page.choose(tmp_path / "new")
    page.click("Add and check for drift")
    project = Project(tmp_path / "nose.db")
    assert (project.classes, project.batches()[0].name, project.batches()[0].rows) == (["tea", "咖啡"], "new", 4)


def test_users_text_stays_text_and_every_view_fits_a_tablet_with_20_classes(page, start_server, tmp_path, answers):
    markup, nose = "<ruby>'\"&amp;{{1}}</ruby>", Simulator(sensors=4, gases=20)
    oil = "Extra virgin olive oil from the first cold pressing"
    names = np.array(
        [
            markup,
            "乙醇",
            "أمونيا",
            "W" * 80,
            *(f"{oil}, grove {number}, unfiltered" for number in range(16)),
        ]
    )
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
    page.choose(tmp_path / "old &amp;.csv")
    page.click("Continue")
    check()
    page.click("Start the project")
    check()
    page.choose(tmp_path / "new &amp;.csv")
    page.get_by_label("Name of the batch").fill(markup)
    page.click("Add and check for drift")
    check()
    page.click("Label")
    page.press("n")
    first = page.sample
    page.click(markup)
    page.press("g")
    check()
    assert answers(workspace) == {first: markup}
    assert page.locator(".classes bdi").evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth)")
    for view in ("Record", "Instrument", "Reference", "Results"):
        page.click(view)
        check()
    page.locator("#samples td a").first.click()
    page.wait_for_url("**/sample?*")
    check()
    page.click("Overview")
    legend = page.locator(".legend text").all_text_contents()
    assert len(set(legend)) == len(legend) == 20
    page.click("Results")
    page.goto(page.download("Report").rename(tmp_path / "report.html").as_uri())
    check()


def test_the_reference_is_shown_before_it_is_stored_and_can_be_replaced_and_seen_again(page, fresh, visit, tmp_path):
    reference = pl.read_csv(tmp_path / "reference.csv")
    wrong = reference.head(100).rename({"gas": "what", "site": "label", "timestamp": "时间"})
    (tmp_path / "wrong.csv").write_bytes(wrong.write_csv().encode("gb18030"))
    visit(fresh)
    page.choose(tmp_path / "wrong.csv")
    page.click("Continue")
    page.click("Encoding: gb18030")
    expect(page.locator("#classes")).to_contain_text("mixing room")
    page.get_by_label("what", exact=True).select_option(label="the class")
    counts = sorted(reference.head(100)["gas"].value_counts().rows())
    expect(page.locator("#classes li")).to_have_text([f"{gas} {rows}" for gas, rows in counts])
    assert [row[:2] for row in page.cells("first-rows")] == [list(row) for row in reference[:5, :2].rows()]
    assert not fresh.path.exists()

    page.click("Start the project")
    page.get_by_text("Replace a wrong reference").click()
    page.get_by_label("Choose a file").last.set_input_files(tmp_path / "reference.csv")
    page.click("Continue")
    page.click("Replace the reference")
    page.choose(tmp_path / "march.csv")
    page.click("Add and check for drift")
    page.click("Reference")
    expect(page.locator("h1")).to_have_text(Project(fresh.path).check_reference().verdict)
    expect(page.locator("h1")).to_contain_text("360 rows")


def test_one_refusal_after_another_is_settled_with_its_controls(page, demo, visit, tmp_path):
    june = pl.read_csv(tmp_path / "june.csv").with_columns(site=pl.lit("仓库"))
    labels = pl.Series("gas", ["radon", "xenon", *[None] * 298])
    (tmp_path / "later.csv").write_bytes(june.with_columns(labels).write_csv().encode("gb18030"))
    visit(demo, "add")
    page.choose(tmp_path / "later.csv")
    for button in ("Add and check for drift", "Encoding: gb18030", "Add radon as a new class"):
        page.click(button)
        assert "--" not in page.inner_text(".refusal")
    page.click("Add xenon as a new class")
    expect(page.locator("#outcome")).to_contain_text("2 answers")


def test_one_input_is_taken_out_and_stays_in_the_record_as_removed(page, demo, visit, tmp_path, answers):
    demo.project.tell({"M001": "acetone"})
    demo.project.add(tmp_path / "june.csv", into="march")
    visit(demo, "record")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("row", name="june.csv").get_by_role("button", name="Take out").click()
    expect(page.locator("#inputs .removed")).to_contain_text(["june.csv"])
    expect(page.locator("#inputs .removed .tag")).to_contain_text("removed")
    assert (demo.project.batches()[0].rows, answers(demo)) == (300, {"M001": "acetone"})


def test_results_are_searched_filtered_and_sorted_and_the_unfamiliar_stand_out(page, demo, visit, tmp_path):
    june, strange = pl.read_csv(tmp_path / "june.csv"), pl.int_range(pl.len()) % 10 == 6
    noise = np.random.default_rng(0).lognormal(0, 3, (64, 300))
    sensors = june.select(pl.col(float)).columns
    june = june.with_columns(pl.when(strange).then(pl.col(s) * noise[i]).otherwise(s) for i, s in enumerate(sensors))
    june.with_columns(s5_response=1.0).write_csv(tmp_path / "strange.csv")
    demo.project.add(tmp_path / "strange.csv")
    table = demo.project.predict().table
    visit(demo)
    expect(page.locator(".steps li").first).to_contain_text("s5 (stuck)")

    def listed():
        page.settle()
        return [row[0].split()[0] for row in page.cells("samples")]

    page.click("List them")
    assert listed() == table.filter("unfamiliar")["id"].to_list()[:50]
    page.click(first := listed()[0])
    expect(page.locator("main .warn")).to_contain_text("unfamiliar")
    page.click("Give its answer")
    expect(page.locator("#question .tag.warn")).to_have_text("unfamiliar")
    page.click("Results")
    page.click("Next")
    assert listed() == table["id"][50:100].to_list()
    page.get_by_label("Class", exact=True).select_option("acetone")
    page.settle()
    page.get_by_label("Confidence under").check()
    page.settle()
    page.get_by_role("link", name="Confidence").click()
    page.wait_for_url("**sort=confidence**")
    unsure = table.filter(pl.col("confidence") < 0.9, label="acetone").sort("confidence", maintain_order=True)
    assert listed() == unsure["id"].to_list()[:50]
    page.click("Results")
    page.get_by_label("Search by name").fill(first.lower())
    page.press("Enter")
    assert listed() == [first]


def test_a_large_batch_shows_a_draw_at_once_and_then_all(page, demo, visit, monkeypatch):
    monkeypatch.setattr("driftnose.report.results.AT_ONCE", 100)
    held = []
    page.route("**/results/complete?*", lambda route: held.append(route))
    visit(demo, "results")
    expect(page.locator("#partial")).to_contain_text("a random 100 of 300 samples")
    expect(page.locator("#counts")).to_contain_text("about")
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.locator("#matches")).to_contain_text("300 samples")
    assert {row[0]: int(row[3]) for row in page.cells("counts")} == demo.project.predict().counts


def test_issued_results_stay_as_they_were_and_each_sample_explains_its_own(page, demo, visit):
    visit(demo, "results")
    page.click("Issue these results")
    issued = pl.read_csv(page.download("Issue 1 (CSV)"))
    other = next(label for label in demo.project.classes if label != issued["label"][0])
    demo.project.tell({"M001": other}, by="QC lab")
    page.click("Record")
    assert pl.read_csv(page.download("CSV")).equals(issued)
    page.click("Results")
    page.click("M001")
    expect(page.locator("#issued")).to_contain_text(issued["label"][0])
    expect(page.locator("#issued")).to_contain_text(str(issued["model"][0]))
    expect(page.locator("#history")).to_contain_text("QC lab")


def test_labels_that_were_not_used_are_one_button_away(page, demo, visit, tmp_path, answers):
    june = pl.read_csv(tmp_path / "june.csv").head(20)
    june.with_columns(found=pl.col("sample").replace_strict(demo.laboratory)).write_csv(tmp_path / "standards.csv")
    visit(demo, "add")
    page.choose(tmp_path / "standards.csv")
    page.click("Add and check for drift")
    assert answers(demo) == {}
    page.click("Column of labels: found")
    assert answers(demo) == {id: demo.laboratory[id] for id in june["sample"]}


def test_the_accuracy_reads_the_same_in_every_view(page, demo, visit):
    demo.project.tell({question.id: demo.laboratory[question.id] for question in demo.project.ask(3).questions})
    text = demo.project.status().accuracy_text
    visit(demo)
    expect(page.locator(".figures")).to_contain_text(text)
    expect(page.get_by_role("img", name=f"Expected accuracy is {text}")).to_be_visible()
    for view, place in [("Label", "#accuracy"), ("Results", "main .notice"), ("Instrument", "#life")]:
        page.click(view)
        expect(page.locator(place).first).to_contain_text(text)
