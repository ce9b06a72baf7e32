import numpy as np
import polars as pl
import pytest

from driftnose import InputError
from driftnose.project import Project


def checked(labels, X):
    pl.DataFrame({"gas": labels, **{f"s{j}": column for j, column in enumerate(X.T)}}).write_csv("reference.csv")
    return Project.create("nose.db", "reference.csv").check_reference()


def test_a_sound_reference_has_no_findings(lab):
    X = np.random.default_rng(0).normal(np.repeat(2 + 7 * np.eye(3), 30, axis=0), 0.2)
    check = checked(np.repeat(["ammonia", "ethanol", "ethylene"], 30), X)
    assert check.findings == []
    assert [(c.label, c.rows) for c in check.classes] == [("ammonia", 30), ("ethanol", 30), ("ethylene", 30)]
    assert check.accuracy == pytest.approx(np.mean([c.accuracy for c in check.classes]))
    assert check.accuracy > 0.9


def test_small_and_alike_classes_and_faulty_channels(lab):
    rng, sizes = np.random.default_rng(0), [40, 40, 40, 4, 1]
    centres = np.array(
        [[9, 2, 2, 5, 5, 5, 5], [2, 9, 2, 5, 5, 5, 5], [2, 9, 2, 5, 5, 5, 5], [2, 2, 9, 5, 5, 5, 5], [9] * 7]
    )
    X = rng.normal(np.repeat(centres, sizes, axis=0), 0.2)
    X[:, 3], X[7, 4], X[:, 5], X[:, 6] = 3, 2**32 - 1, X[:, 5].clip(max=5.1), X[:, 6].round(1)
    check = checked(np.repeat(["clear", "twin a", "twin b", "few", "one"], sizes), X)
    assert (check.small, check.stuck, check.overflowed) == (("few", "one"), ("s3",), ("s4", "s5"))
    assert check.alike[-1:] == (("twin a", "twin b"),)
    scores = {c.label: c.accuracy for c in check.classes}
    assert scores["clear"] > 0.9
    assert scores["twin a"] + scores["twin b"] < 1.5  # they would score 2 if the rows were not held out
    assert scores["one"] is None


def test_spellings_are_merged_and_unlabelled_rows_are_named(lab):
    labels = ["ethanol", " Ethanol", "ethanol", "air", "air", "", "n/a"]
    check = checked(labels, np.random.default_rng(0).normal(size=(7, 2)))
    assert [(c.label, c.rows) for c in check.classes] == [("air", 2), ("ethanol", 3)]
    assert [row.cause for row in check.unreadable] == [f"reference.csv, line {n} has no label." for n in (7, 8)]


def test_one_class_is_refused(lab):
    with pytest.raises(InputError, match="only one class"):
        checked(["air", "Air"], np.array([[1.5], [2.5]]))


def test_a_whole_number_is_one_class_with_or_without_a_decimal_point(lab):
    lines = lab.read(lab.measure("reference", 60, labelled=True, rename={"ethanol": "1", "ethylene": "1.5"}))
    lines = [line | {"gas": "1.0"} if line["gas"] == "1" and i % 5 == 0 else line for i, line in enumerate(lines)]
    assert "1.0" in {line["gas"] for line in lines}
    assert Project.create("nose.db", lab.write("reference.csv", lines)).classes == ["1", "1.5", "ammonia"]


def test_an_unknown_column_among_the_sensors_is_pointed_out(lab, run):
    lines = lab.read(lab.measure("reference", 60, labelled=True))
    lab.write("reference.csv", [line | {"level": 50 * (i % 4)} for i, line in enumerate(lines)])
    assert "level: it is not named like the sensors" in run("init nose.db reference.csv").text


def lots(n_lots, spread, replicates=6, seed=0):
    """Two classes that do not differ at all, in lots that do."""
    rng = np.random.default_rng(seed)
    lot = np.arange(n_lots).repeat(replicates)
    X = rng.normal(rng.uniform(5, 9, (n_lots, 6))[lot], spread)
    columns = {"id": [f"L{at}_{row}" for row, at in enumerate(lot)], "lot": [f"L{at}" for at in lot]}
    return pl.DataFrame(columns | {"gas": np.array(["a", "b"])[lot % 2], **{f"s{j}": X[:, j] for j in range(6)}})


@pytest.mark.parametrize(
    ("dropped", "choices"),
    [
        ([], {"group": "lot"}),
        ([], {}),
        (["lot"], {"group_from": "(.*)_"}),
        (["lot"], {"group_from": "L.*(?=_)"}),
        (["lot"], {}),
    ],
)
def test_repeats_of_one_sample_prove_nothing(lab, dropped, choices):
    check = Project.create("nose.db", lots(30, 0.01).drop(dropped), **choices).check_reference()
    assert (check.rows, check.samples, [c.samples for c in check.classes]) == (180, 30, [15, 15])
    assert check.accuracy < 0.75  # by row it would be 1
    assert check.repeats == (bool(dropped) and not choices)


def test_a_sample_has_one_label_which_need_be_written_only_once(lab, run):
    frame = lots(6, 0.01)
    frame[[0, 2], "gas"] = ""
    assert Project.create("once.db", frame, group="lot").reference().labels[:6].to_list() == ["a"] * 6
    frame[3, "gas"] = "b"
    frame.write_csv("reference.csv")
    text = run("init nose.db reference.csv --group lot", status=1).text
    assert "line 5: the sample 'L0' is 'b' here, but 'a' further up" in text
    assert "matches no id" in run("init nose.db reference.csv --group-from ^Z", status=1).text
    assert "not a regular expression" in run("init nose.db reference.csv --group-from (", status=1).text
    assert "(--group lot)" in run("init nose.db reference.csv --id lot", status=1).text


def dosed(ppm):
    rng = np.random.default_rng(0)
    sensors = {f"s{j}": rng.normal(5 + gain * np.asarray(ppm), 0.05) for j, gain in enumerate([0.1, 0.3, 0.2])}
    return pl.DataFrame({"ppm": [str(level) for level in ppm], "RH": rng.uniform(30, 60, len(ppm)), **sensors})


def test_amounts_without_classes_are_checked_in_their_unit(lab, run):
    frame = dosed(np.linspace(1, 60, 60).round(1))
    frame[0, "ppm"], frame[1, "ppm"], frame[2, "ppm"] = "<2", "2,0 ppm", ""
    frame.write_csv("reference.csv")
    check = run("init nose.db reference.csv --amount ppm --ambient RH --target-error 2 --json").json
    (amount,) = check["amounts"]
    assert (check["accuracy"], amount["unit"], amount["rows"], amount["low"], amount["high"]) == (
        None,
        "ppm",
        59,
        1,
        60,
    )
    assert 0.03 < amount["error"] < 1  # the noise alone is worth 0.1
    settings = Project("nose.db").settings
    assert (settings.features, settings.ambient, settings.target_error) == (("s0", "s1", "s2", "RH"), ("RH",), (2,))
    frame[5, "ppm"] = "6 ppb"
    frame.write_csv("reference.csv")
    assert "line 7: '6 ppb' is in ppb" in run("init other.db reference.csv --amount ppm", status=1).text


@pytest.mark.parametrize("levels", [[10, 20, 50] * 5, np.arange(1, 300) / 4])
def test_labels_that_look_like_amounts_get_a_pointer(lab, run, levels):
    dosed(levels).write_csv("reference.csv")
    assert "(--amount ppm)" in run("init nose.db reference.csv --label ppm", status=int(len(levels) > 100)).text


def test_a_wrong_reference_is_replaced_and_the_batches_stay(lab, project, run):
    project.tell(lab.answers(project.ask(3)))
    before = project.check_reference()
    lab.measure("better", 120, labelled=True)
    run("init nose.db better.csv --replace")
    assert (before.rows, project.check_reference().rows, project.batches()[0].answers) == (90, 120, 3)
    fresh = Project.create("fresh.db", "better.csv")
    fresh.add("march.csv")
    fresh.tell({project.rows().ids[row]: label for row, label in project.ledger().labels.items()})
    assert fresh.predict().table.equals(project.predict().table)
    with pytest.raises(InputError, match="does not fit march: it has other features"):
        project.replace_reference(lots(6, 0.1))


@pytest.mark.parametrize("grades", [["-", "1+", "2+"], ["-", "+/-", "positive"]])
def test_a_dash_is_a_class_among_grades(lab, grades):
    names = dict(zip(np.unique(lab.nose.measure(90, 0).y).tolist(), grades, strict=True))
    assert lab.project(rename=names).classes == sorted(grades)
