"""The paper command, on ten small simulated batches in the UCI form."""

import json
import shutil
import sys
from contextlib import chdir
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_rel
from typer.testing import CliRunner

from driftnose import InputError
from driftnose.cli.app import app
from driftnose.datasets import Simulator, load_uci
from driftnose.evaluation import Journal, Trial, journal
from driftnose.evaluation.paper import layout, published, reproduce
from driftnose.evaluation.paper.plan import Entry, Plan
from driftnose.evaluation.paper.reproduce import OUTPUTS
from driftnose.evaluation.paper.tables import Tables, counts
from driftnose.methods import METHOD_NAMES, make_method

OWN = "paper_method:Mine"
SOURCE = """
import paper_helper
from driftnose.methods import make_method

class Mine:
    uses_labels = False

    def start(self, task):
        return make_method("svm", C=5).start(task)
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with the data, a user's method, and the output of one quick run."""
    home, nose = tmp_path_factory.mktemp("paper"), Simulator(sensors=1)
    for number in range(1, 11):
        batch = nose.measure(24, age=number)
        codes = np.unique(batch.y, return_inverse=True)[1] + 1
        lines = [
            f"{gas} " + " ".join(f"{j}:{x}" for j, x in enumerate(row, 1))
            for gas, row in zip(codes, batch.X, strict=True)
        ]
        (home / f"batch{number}.dat").write_text("\n".join(lines), encoding="utf-8")
    (home / "paper_method.py").write_text(SOURCE, encoding="utf-8")
    (home / "paper_helper.py").write_text("SIZE = 5", encoding="utf-8")
    with chdir(home), pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))
        result = CliRunner().invoke(app, f"paper --data . -o out --quick --workers 1 --methods {OWN}")
        assert result.exit_code == 0, result.exception
        (home / "stdout").write_text(result.stdout, encoding="utf-8")
    return home


def table(home, name):
    return pl.read_csv(home / "out" / f"{name}.csv", schema_overrides={"batch": pl.String}, infer_schema_length=None)


def test_everything_is_written_and_shown_on_one_page(home):
    assert {path.name for path in (home / "out").iterdir()} == {*OUTPUTS, "trials", ".driftnose"}
    page = (home / "out/index.html").read_text(encoding="utf-8")
    assert all(f"Table {number}." in page for number in range(1, 8))
    assert page.count("data:image/png") == 4
    for text in (page, (home / "stdout").read_text(encoding="utf-8")):
        assert all(word in text for word in ("77.43", "82.96", "optimistic", "default †", OWN))


def test_each_result_stands_beside_the_published_one(home):
    comparison, batches = table(home, "table4"), load_uci(home)
    assert set(comparison["method"]) == {*METHOD_NAMES, OWN}
    lda = comparison.filter(method="lda")
    direct = [
        Trial(make_method("lda", scaling="batch-norm", ridge=0.1), batches[k], batches[k + 1], 0).run().accuracy
        for k in range(9)
    ]
    assert lda["accuracy"].to_list() == pytest.approx([*direct, np.mean(direct)], abs=1e-3)
    assert lda.select("batch", "labels", "published").rows()[-2:] == [("10", 0, 16.67), ("average", 0, 64.26)]
    assert set(comparison.filter(method="ds")["labels"]) == {30}
    assert "optimistic" in comparison.filter(tuning="test")["note"][0]
    assert table(home, "table6").filter(method="cdal", labels=5, batch="5")["published"].item() == 43.23


def test_the_replay_uses_each_batchs_published_parameters():
    batches = [Simulator().measure(6, age) for age in range(10)]
    trials = [trial for cell, trial in Plan({}, 1, True).trials(batches) if cell.entry.tuning == "replay"]
    assert (trials[4].method, trials[4].reference) == (make_method("cdal", C=1e15, gamma=1e-8, omega=0.86), batches[0])
    assert (trials[13].method, trials[13].reference) == (make_method("cdal", C=100, gamma=0.01, omega=0.1), batches[4])


def test_the_full_plan_tunes_the_papers_methods_and_a_users():
    plan = Plan({"mine:Mine": make_method("random")}, 3, quick=False)
    assert {entry.method for entry in plan.comparison if entry.tuning == "test"} == {
        *published.ACCURACY[1],
        "mine:Mine",
    }
    assert [entry.labels for entry in plan.budgets if entry.tuning == "test"] == [5, 10, 20, 30, 40, 50]


@pytest.fixture
def resume(home, tmp_path, monkeypatch):
    """Runs the plan again on a copy of the journal, and gives the names of the methods that had to run."""
    shutil.copytree(home / "out/trials", tmp_path, dirs_exist_ok=True)
    plan = Plan({OWN: sys.modules["paper_method"].Mine()}, 1, True)

    def again(batches=None):
        ran = []
        outcome = Trial(make_method("svm"), *load_uci(home)[:2], 0).run()
        monkeypatch.setattr(journal, "run_named", lambda job: ran.append(job[0]) or outcome)
        plan.run(batches or load_uci(home), Journal(tmp_path), lambda done, total: None, workers=1)
        return ran

    return again


def test_only_lost_trials_run_again(resume, tmp_path):
    assert resume() == []
    (tmp_path / "elm.jsonl").unlink()
    (tmp_path / "lda.jsonl").write_bytes((tmp_path / "lda.jsonl").read_bytes()[:-9])
    assert resume() == ["elm"] * 17 + ["lda"]
    assert resume() == []


def test_changed_data_or_code_is_not_answered_from_the_journal(resume, home):
    batches = load_uci(home)
    assert resume([*batches[:9], replace(batches[9], X=batches[9].X + 1)]).count("svm") == 2
    for file in (home / "paper_method.py", home / "paper_helper.py"):
        before = file.read_bytes()
        file.write_bytes(before.replace(b"5", b"6"))
        try:
            assert resume() == [OWN] * 17
        finally:
            file.write_bytes(before)


def test_spreads_and_intervals():
    rng, plan = np.random.default_rng(0), Plan({}, 3, True)
    scores = {entry.omega: rng.uniform(50, 90, (9, 3)) for entry in plan.omegas}
    rows = [
        entry._asdict() | {"setting": setting, "reference": "1", "batch": str(k + 2), "seed": seed, "accuracy": score}
        for entry in plan.omegas
        for setting in (1, 2)
        for (k, seed), score in np.ndenumerate(scores[entry.omega])
    ]
    tables = Tables(plan, pl.DataFrame(rows))
    spreads = tables.row(Entry("cdal", "fair", 30, 0.5), 1)["spread"]
    assert spreads.to_list() == pytest.approx([*scores[0.5].std(axis=1, ddof=1), scores[0.5].mean(axis=0).std(ddof=1)])
    interval = ttest_rel(scores[0.5].mean(axis=1), scores[1].mean(axis=1)).confidence_interval()
    assert tables.mixing_gain(1, 1.0)[1:] == pytest.approx(interval)


def test_the_searchs_parameters_are_reported(home):
    found = table(home, "table3").filter(tuning="test").select("omega", "gamma", "C").to_dicts()
    assert found == [json.loads(text) for text in table(home, "trials").filter(tuning="test", setting=1)["tuned"]]


def test_the_published_rows_give_their_averages():
    for setting in (1, 2):
        assert published.BY_LABELS[setting][30] == published.ACCURACY[setting]["cdal"]
        for name, row in (published.ACCURACY[setting] | published.BY_LABELS[setting]).items():
            misprint = 0.1 * ((setting, name) == (2, "cdsl"))
            assert np.mean(row[:9]) == pytest.approx(row[9] + misprint, abs=0.03), (setting, name)


def test_table_1_differs_from_the_real_data_only_by_its_misprints(real_data):
    ours = counts(load_uci(real_data))
    wrong = ours.filter(pl.col("rows") != pl.col("published")).select("batch", "gas").rows()
    assert set(wrong) == {("3", "total"), *((str(number), "ammonia") for number in range(1, 10))}
    assert layout.counts_table("", ours).rows[2][-1] == "1586 (586)"


def test_bad_requests_are_refused_before_any_work(home, tmp_path):
    batches = load_uci(home)
    with pytest.raises(InputError, match="ten UCI batches"):
        reproduce(batches[:3], tmp_path, uci=True)
    with pytest.raises(InputError, match="is a file"):
        reproduce(batches, home / "stdout")
    with pytest.raises(InputError, match="no method 'nope'"):
        reproduce(batches, tmp_path, methods=["nope"])
    assert not list(tmp_path.iterdir())


def test_a_folder_of_the_users_own_files_is_left_alone(home, tmp_path):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    with pytest.raises(InputError, match=r"index\.html is not overwritten"):
        reproduce(load_uci(home), tmp_path)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_a_users_own_table_gets_the_tables_without_published_figures(tmp_path):
    nose = Simulator(sensors=3, features=1, gases=2)
    months = [(age, nose.measure(12, age)) for age in (9, 0, 10)]
    frames = (pl.DataFrame(rows.X).with_columns(gas=rows.y, month=age) for age, rows in months)
    pl.concat(frames).rename(lambda name: name.replace("column_", "s")).write_csv(tmp_path / "all.csv")
    with chdir(tmp_path):
        shown = CliRunner().invoke(
            app, "paper all.csv --batch-column month -o out --quick --workers 1", catch_exceptions=False
        )
    comparison = table(tmp_path, "table4")
    assert comparison.filter(method="default").select("labels", "batch").rows() == [(5, "9"), (5, "10"), (5, "average")]
    assert comparison["published"].is_null().all()
    assert table(tmp_path, "table1").rows()[:3] == [("0", "ethanol", 6), ("0", "ethylene", 6), ("0", "total", 12)]
    for text in (shown.stdout, (tmp_path / "out/index.html").read_text(encoding="utf-8")):
        assert not any(word in text for word in ("77.43", "†", "replay", "Vergara"))
