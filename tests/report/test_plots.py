import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from rich.cells import cell_len

from driftnose import InputError, Recalibration
from driftnose.datasets import Simulator
from driftnose.report import plot_accuracy, plot_amounts, plot_drift, plot_life, plot_map, plot_recalibration
from driftnose.report.example import example_project
from driftnose.report.palette import make_palette
from driftnose.report.projection import project_rows
from driftnose.report.svg import Axis
from driftnose.report.templating import templates
from driftnose.report.text import abbreviations, shorten


def parse(plot):
    return ElementTree.fromstring(plot.svg)


def of_class(element, name):
    return element.findall(f".//*[@class='{name}']")


def texts(element):
    return ["".join(text.itertext()) for text in element.findall(".//{*}text")]


def points(path):
    return np.array(re.findall(r"M([\d.]+) ([\d.]+)", path.get("d")), float).reshape(-1, 2)


def rows_by_class(panel):
    return {path.findtext("{*}title"): points(path) for path in of_class(panel, "rows")}


def columns(rows, labelled=False):
    return dict(zip(rows.feature_names, rows.X.T, strict=True)) | ({"gas": rows.y} if labelled else {})


def test_the_map_draws_each_row_in_its_class_and_marks_the_labelled_and_the_unfamiliar(project, truth, monkeypatch):
    strange = project.rows().X[5:10, 0]
    monkeypatch.setattr(Recalibration, "unfamiliar", lambda _, X: np.isin(X[:, 0], strange))
    project.tell({id: truth[id] for id in list(truth)[:7]})
    predictions = project.predict()

    reference, batch = of_class(parse(plot_map(project)), "panel")

    assert {c: len(rows) for c, rows in rows_by_class(reference).items()} == dict(
        project.reference().labels.value_counts().rows()
    )
    assert {c: len(rows) for c, rows in rows_by_class(batch).items()} == predictions.counts
    assert len(of_class(batch, "labelled")) == 7
    assert len(points(of_class(batch, "unfamiliar")[0])) == predictions.unfamiliar == 3


def test_the_panels_share_their_axes_so_the_same_rows_lie_in_the_same_places():
    rows = Simulator().measure(150)
    run = Recalibration(rows.X, rows.y, rows.X)
    run.tell(range(150), rows.y)
    reference, batch = of_class(parse(plot_recalibration(run, rows.X, rows.y, rows.X)), "panel")
    for gas, places in rows_by_class(reference).items():
        assert sorted(places.tolist()) == sorted(rows_by_class(batch)[gas].tolist())
    assert not of_class(batch, "arrows")[0].get("d")


def test_a_large_map_stays_light_and_keeps_a_rare_class():
    nose = Simulator(sensors=8, features=1)
    old, new = nose.measure(6000), nose.measure(40_000, age=6)
    y = np.where(np.arange(6000) < 2, "rare", old.y)
    plot = plot_recalibration(Recalibration(old.X, y, new.X), old.X, y, new.X)
    assert len(plot.svg) < 150_000
    assert len(rows_by_class(of_class(parse(plot), "panel")[0])["rare"]) == 2
    assert "of 40,000 rows" in plot.svg


def test_other_data_than_the_recalibrations_are_refused():
    rows = Simulator().measure(60)
    with pytest.raises(InputError, match="was made from"):
        plot_recalibration(Recalibration(rows.X, rows.y, rows.X), rows.X, rows.y[:10], rows.X)


def test_the_first_axis_is_the_one_that_separates_and_not_the_one_that_varies_most():
    rng, classes = np.random.default_rng(0), np.arange(400) % 2
    concentration = rng.normal(0, 1, 400)
    X = np.exp(np.c_[concentration, concentration + 0.5 * classes, concentration] + rng.normal(0, 0.02, (400, 3)))
    first = project_rows(100 * X, classes, np.arange(400) >= 200)[:, 0]
    assert abs(np.corrcoef(first, classes)[0, 1]) > 0.9


def test_a_stuck_feature_does_not_take_over_the_map():
    rows, in_batch = Simulator().measure(200), np.arange(200) >= 100
    classes, stuck = np.unique(rows.y, return_inverse=True)[1], np.where(in_batch, 99, rows.X[:, 0])
    assert project_rows(np.c_[rows.X, stuck], classes, in_batch) == pytest.approx(
        project_rows(rows.X, classes, in_batch)
    )


@given(
    arrays(
        float,
        st.tuples(st.just(6), st.sampled_from([1, 2, 5, 140])),
        elements=st.floats(-1e100, 1e100) | st.just(1e-300),
    )
)
def test_any_readings_have_a_place_on_the_map(X):
    places = project_rows(X, np.arange(6) % 2, np.arange(6) == 5)
    assert places.shape == (6, 2)
    assert np.isfinite(places).all()


def test_each_sensor_has_a_panel_and_a_failing_one_is_called_out(project_of):
    nose = Simulator(sensors=6)
    weak, dead = nose.measure(400, seed=1), nose.measure(400, seed=2)
    weak.X[:, 4:8] *= 0.5
    dead.X[:, 8:12] = 1.0
    project = project_of(columns(nose.measure(400), labelled=True), columns(weak), columns(dead))

    newest = plot_drift(project)
    panels = dict(texts(panel) for panel in of_class(parse(newest), "sensor"))
    earlier = dict(texts(panel) for panel in of_class(parse(plot_drift(project, "day1")), "sensor"))

    assert list(panels) == ["s1", "s2", "s3", "s4", "s5", "s6"]
    assert [sensor for sensor, figure in panels.items() if "stuck" in figure] == ["s3"]
    assert newest.description == "Failing, of 6 sensors: s3 (stuck)."
    assert int(earlier["s2"].replace("−", "-").rstrip("%")) == pytest.approx(-50, abs=12)


def test_of_many_sensors_the_failing_one_is_among_those_shown(project_of):
    nose = Simulator(sensors=60, features=1)
    later = nose.measure(100, age=12)
    later.X[:, -1] = np.median(nose.measure(100).X[:, -1])
    plot = plot_drift(project_of(columns(nose.measure(100), labelled=True), columns(later)))
    panels = dict(texts(panel) for panel in of_class(parse(plot), "sensor"))
    assert (len(panels), panels["s60_response"]) == (32, "✕ stuck")
    assert "28 other sensors" in plot.svg


def test_the_curve_passes_through_the_accuracy_after_each_answer(project, truth):
    expected = [project.status().expected_accuracy]
    for question in project.ask(4).questions:
        project.tell({question.id: truth[question.id]})
        expected.append(project.status().expected_accuracy)

    picture = parse(plot_accuracy(project))

    ticks = [text for text in picture.findall(".//{*}text") if re.fullmatch(r"\d+%", text.text)]
    scale = np.polyfit([float(tick.get("y")) - 4 for tick in ticks], [int(tick.text[:-1]) for tick in ticks], 1)
    heights = [float(dot.get("cy")) for dot in picture.findall(".//{*}circle")]
    assert np.polyval(scale, heights) == pytest.approx(100 * np.array(expected), abs=0.1)


def test_the_life_shows_each_batchs_accuracy_inside_its_range(project, truth, tmp_path):
    project.tell({question.id: truth[question.id] for question in project.ask(6).questions})
    project.add(tmp_path / "june.csv")
    statuses, picture = [project.status(batch) for batch in ("march", "june")], parse(plot_life(project))

    ticks = [text for text in picture.findall(".//{*}text") if re.fullmatch(r"\d+%", text.text)]
    scale = np.polyfit([float(tick.get("y")) - 4 for tick in ticks], [int(tick.text[:-1]) / 100 for tick in ticks], 1)
    bars = [(float(bar.get("y")) + float(bar.get("height")), float(bar.get("y"))) for bar in of_class(picture, "range")]
    assert np.polyval(scale, bars) == pytest.approx(np.array([s.accuracy_interval for s in statuses]), abs=0.002)
    assert {"march", "june"} <= {*texts(picture)}


def test_amounts_lie_at_their_measured_and_estimated_values_before_and_after(tmp_path):
    project = example_project(tmp_path, amounts=True)
    assert "No amount of ppm" in plot_amounts(project).description
    project.ask(8)
    project.tell_sheet(tmp_path / "march-lab.csv", only_open=True)
    fits = project.amount_fits()

    for stage, panel in zip(("before", "after"), of_class(parse(plot_amounts(project)), "panel"), strict=True):
        ticks = panel.findall(".//{*}text[@text-anchor='end']")
        values, heights = np.array([(float(tick.text), float(tick.get("y")) - 4) for tick in ticks]).T
        warp = np.log if values[0] > 0 and values[1] == 10 * values[0] else np.asarray
        scale = np.polyfit(warp(values), heights, 1)
        dots = np.array([(float(dot.get("cx")), float(dot.get("cy"))) for dot in panel.findall(".//{*}circle")])
        assert dots[:, 1] == pytest.approx(np.polyval(scale, warp(fits[stage].to_numpy())), abs=0.5)
        assert np.corrcoef(dots[:, 0], warp(fits["measured"].to_numpy()))[0, 1] > 0.9999


@pytest.mark.parametrize("plot", [plot_map, plot_drift, plot_accuracy])
def test_plots_show_in_a_notebook_and_are_saved(project, plot, tmp_path):
    drawn = plot(project)
    drawn.save(tmp_path / "plot.svg")
    assert ElementTree.fromstring(drawn._repr_svg_()).tag == "{http://www.w3.org/2000/svg}svg"
    assert (tmp_path / "plot.svg").read_text(encoding="utf-8") == drawn._repr_svg_() == plot(project).svg
    with pytest.raises(InputError, match=r"end in \.svg"):
        drawn.save(tmp_path / "plot.png")


@pytest.mark.parametrize("plot", [plot_map, plot_drift, plot_accuracy, plot_life])
def test_plots_need_a_batch(project, plot):
    project.remove("march")
    with pytest.raises(InputError, match="no batch yet"):
        plot(project)


def test_names_in_any_script_are_text_for_the_viewer_to_draw():
    names = np.array(["乙醇", "أمونيا", "एसीटोन", "$x^2$", "<b>&amp;"])
    rows = Simulator(gases=5).measure(100)
    y = names[np.unique(rows.y, return_inverse=True)[1]]
    assert {*names} <= {*texts(parse(plot_recalibration(Recalibration(rows.X, y, rows.X), rows.X, y, rows.X)))}


@given(st.text())
def test_any_text_makes_valid_svg(text):
    svg = templates.get_template("plots/plot.svg").render(description=text, width=1, height=1)
    assert ElementTree.fromstring(svg).get("aria-label") == shorten(text, 1000)


@given(st.text("ab 一", max_size=40), st.lists(st.text("ab 一1", max_size=30), unique=True), st.integers(14, 52))
def test_abbreviations_of_names_that_differ_only_late_keep_what_differs(stem, endings, cells):
    names = [f"{stem}{stem}{number}{ending}" for number, ending in enumerate(endings[:9])]
    short = abbreviations(names, cells)
    assert len(set(short.values())) == len(names)
    assert all(cell_len(text) <= cells for text in short.values())


def test_42_classes_all_look_different():
    assert len(set(make_palette(map(str, range(42))).values())) == 42


@given(st.integers(1, 10**7), st.integers(2, 12))
def test_ticks_are_few_and_inside_the_axis(high, most):
    ticks = Axis(0, high, 0, 100).ticks(most)
    assert 1 <= len(ticks) <= most + 1
    assert ticks[-1] <= high
