import signal
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier
from typer.testing import CliRunner

from driftnose import DriftnoseError
from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.evaluation import Trial, benchmark
from driftnose.evaluation.batches import load_batches
from driftnose.methods import make_method

OWN = "old.csv mid.csv new.csv --label gas --id sample"
MINE = """
from dataclasses import dataclass
import numpy as np

@dataclass(frozen=True)
class Always:
    code: int = 0
    grid = {"code": [0, 1, 2]}
    uses_labels = False
    def start(self, task): return self
    def fit(self, answers): return self
    def predict_proba(self, X): return np.eye(3)[np.full(len(X), self.code)]

class Needy(Always):
    def __init__(self, size): ...

class Idle: ...

class Failing(Always):
    error = ValueError
    def start(self, task):
        if task.seed:
            raise self.error
        return self

class Interrupted(Failing):
    error = KeyboardInterrupt
"""


def table(age):
    rows = Simulator(sensors=4, gases=3).measure(46, age)
    return pl.DataFrame(rows.X, rows.feature_names).with_columns(gas=rows.y, sample=np.arange(46) + 100 * age)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    for name, age in (("old", 0), ("mid", 6), ("new", 12)):
        table(age).write_csv(f"{name}.csv")
    Path("own_methods.py").write_text(MINE, encoding="utf-8")


def bench(arguments):
    quick = ["--workers", "1", "--seeds", "1", "--methods", "default", "--labels", "4"]
    return CliRunner().invoke(app, ["bench", *quick, *arguments.split()], catch_exceptions=False, env={"COLUMNS": "30"})


def test_the_file_has_a_row_for_each_trial_and_the_table_their_mean():
    shown = bench(f"{OWN} --setting 1,2 --methods default,svm --labels 4,99 --seeds 2 --per-round 50")
    results = pl.read_csv("results.csv")
    assert ",".join(results.columns[:9]) == "setting,method,tuning,labels,reference,batch,seed,accuracy,seconds"
    assert results.select("setting", "reference", "batch").unique(maintain_order=True).rows() == [
        (1, "old", "mid"), (1, "old", "new"), (2, "old", "mid"), (2, "mid", "new"),
    ]  # fmt: skip
    assert results.group_by("method", "labels", maintain_order=True).len().rows() == [
        ("default", 4, 8), ("default", 45, 8), ("svm", 0, 8),
    ]  # fmt: skip
    assert f"{results.filter(setting=2, labels=4)['accuracy'].mean():.2f} +/- " in shown.stdout
    assert "fair tuning" in " ".join(shown.stdout.split())
    assert "24 of 24" in shown.stderr


def test_saved_picks_and_predictions_give_the_accuracy_again():
    bench(f"{OWN} --methods default,random --picks picks.csv --predictions all.csv --differences gaps.csv")
    results, picks, rows = (pl.read_csv(f"{name}.csv") for name in ("results", "picks", "all"))
    trial = {"method": "random", "batch": "new"}
    rows = rows.filter(**trial)
    assert rows["label"].to_list() == table(12)["gas"].to_list()
    assert sorted(picks.filter(**trial)["row"]) == rows.filter(scored=False)["row"].to_list()
    right = rows.filter("scored").select(pl.col("label") == pl.col("predicted")).mean().item()
    assert results.filter(**trial)["accuracy"].item() == pytest.approx(100 * right, abs=1e-3)
    assert pl.read_csv("gaps.csv")["against"].to_list() == ["random", "default"]


def test_files_as_users_save_them_give_the_same_results():
    bench(f"{OWN} -o clean.csv")
    table(6).select(reversed(table(6).columns)).write_csv(
        "mid.csv", separator=";", decimal_comma=True, include_bom=True
    )
    table(12).with_columns(pl.col("gas").str.to_titlecase()).rename(str.upper).write_parquet("new.parquet")
    bench(OWN.replace("new.csv", "new.parquet"))
    assert pl.read_csv("results.csv").drop("seconds").equals(pl.read_csv("clean.csv").drop("seconds"))


def test_files_of_the_same_name_are_told_apart():
    Path("later").mkdir()
    table(9).write_csv("later/old.csv")
    bench("old.csv later/old.csv --label gas --id sample")
    assert pl.read_csv("results.csv").select("reference", "batch").row(0) == ("old.csv", str(Path("later/old.csv")))


def test_test_tuning_searches_a_users_own_grid_and_says_so():
    shown = bench("old.csv new.csv --label gas --methods own_methods:Always --tuning test --search full")
    row = pl.read_csv("results.csv").row(0, named=True)
    assert (row["tuning"], row["labels"], row["tuned"]) == ("test", 0, "code=1")  # ethanol has 16 rows of the 46
    assert row["accuracy"] == pytest.approx(100 * 16 / 46, abs=1e-3)
    assert "optimistic" in shown.stdout


def test_simulated_data_are_called_so_and_seeds_can_be_listed():
    assert "simulated" in bench("--simulate --methods svm --seeds 5,7").stdout
    assert set(pl.read_csv("results.csv")["seed"]) == {5, 7}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"{OWN} --methods best", "no method 'best'"),
        (f"{OWN} --methods absent:Method", "absent cannot be imported"),
        (f"{OWN} --methods own_methods:Absent", "no class 'Absent'"),
        (f"{OWN} --methods own_methods:Needy", "without arguments"),
        (f"{OWN} --methods own_methods:Idle", "lacks start"),
        (f"{OWN} --methods ../own:Idle", "module:Class"),
        (f"{OWN} --methods cdal(omega=open('made.txt','w'))", "omega must be a number, a word"),
        (f"{OWN} --methods zipfile:ZipFile(file='made.zip',mode=w)", "lacks start"),
        (f"{OWN} --methods cdal(0.8)", "Name each parameter"),
        (f"{OWN} --methods cdal(omega=0.8", "cannot be read"),
        (f"{OWN} --methods cdal(omega=8)", "from 0 to 1"),
        (f"{OWN} --methods sklearn.svm:SVR", "nor a scikit-learn classifier"),
        (f"{OWN} --tables tables.docx", r"\.tex or \.md"),
        (f"{OWN} --batch-column gas", "splits one table"),
        (f"{OWN} --labels ten", "--labels takes whole numbers"),
        (f"{OWN} --setting 3", "setting is 1"),
        (f"{OWN} --seeds 0", "nothing to run"),
        (f"{OWN} --simulate", "one source"),
        (f"{OWN} -o new.csv", r"new\.csv"),
        (f"{OWN} -o own_methods.py", r"own_methods\.py"),
        (f"{OWN} --picks results.csv", "same file"),
        (f"{OWN} -o absent/results.csv", "absent"),
        ("old.csv --label gas", "at least two"),
        (".", "go with --data"),
        ("old.csv old.csv --label gas", "More than one batch"),
        ("old.csv new.csv --label smell", "smell"),
        ("--data . --label gas", "your own files"),
        ("--data .", "has none of them"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(arguments, message):
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    with pytest.raises(DriftnoseError, match=message):
        bench(arguments)
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


@pytest.mark.parametrize("column", ["gas", "s2_rise1"])
def test_an_empty_cell_is_placed(column):
    faulty = table(12)
    faulty[3, column] = None
    faulty.write_csv("new.csv")
    with pytest.raises(DriftnoseError, match=rf"new\.csv.* 5\b.*{column}"):
        bench(OWN)


def test_the_default_method_on_the_real_data(real_data):
    bench(f"--data {real_data} --setting 1,2 --labels 30 --per-round 10")
    assert pl.read_csv("results.csv").group_by("setting").agg(pl.mean("accuracy"))["accuracy"].min() > 97


def test_a_failure_or_an_interruption_keeps_finished_trials_and_earlier_results():
    bench(f"{OWN} --seeds 2")
    whole = Path("results.csv").read_bytes()
    with pytest.raises(ValueError, match="own_methods:Failing, from old to mid, seed 1"):
        bench(f"{OWN} --seeds 2 --methods default,own_methods:Failing")
    stopped = bench(f"{OWN} --seeds 2 --methods own_methods:Interrupted")
    assert stopped.exit_code
    assert "results-partial-2.csv" in stopped.stderr
    first, second = (pl.read_csv(f"results-partial-{number}.csv") for number in (1, 2))
    assert first["accuracy"][:4].equals(pl.read_csv(whole)["accuracy"])
    assert (len(first), len(second), Path("results.csv").read_bytes()) == (5, 1, whole)


def test_trials_survive_an_output_that_cannot_be_written(monkeypatch):
    def replace(draft, target):
        if target.name == "results.csv":
            raise PermissionError
        draft.rename(target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(DriftnoseError, match="open in another program"):
        bench(OWN)
    assert len(pl.read_csv("results-partial-1.csv")) == 2


def test_a_results_file_of_the_users_own_is_replaced_only_by_force():
    Path("results.csv").write_text("sample,gas\n1,ethanol\n", encoding="utf-8")
    with pytest.raises(DriftnoseError, match="not overwritten"):
        bench(f"{OWN} -o results.csv")
    assert pl.read_csv("results.csv").columns == ["sample", "gas"]
    bench(f"{OWN} --force")
    assert "accuracy" in pl.read_csv("results.csv").columns


def test_a_run_that_is_terminated_resumes_with_the_same_results(monkeypatch):
    arguments, ran, run = f"{OWN} --seeds 3 --methods default,random --predictions all.csv", [], Trial.run

    def counted(trial):
        ran.append(trial)
        if len(ran) == 8:
            signal.raise_signal(signal.SIGTERM)
        return run(trial)

    bench(arguments)
    whole = pl.read_csv("results.csv").drop("seconds"), pl.read_csv("all.csv")
    monkeypatch.setattr(Trial, "run", counted)
    assert bench(arguments).exit_code == 143
    assert len(pl.read_csv("results-partial-1.csv")) == 7
    assert "Resumed: 7 of 12" in bench(arguments).stderr
    assert len(ran) == 8 + 5
    assert pl.read_csv("results.csv").drop("seconds").equals(whole[0])
    assert pl.read_csv("all.csv").equals(whole[1])
    assert not Path("results.csv.resume").exists()


def test_parameters_and_scikit_learn_classifiers_in_names_give_what_objects_give():
    names = ["cdal(omega=0.8,scaling=batch-range)", "sklearn.neighbors:KNeighborsClassifier(n_neighbors=1)"]
    bench(f"{OWN} --methods {','.join(names)}")
    objects = [make_method("cdal", omega=0.8, scaling="batch-range"), KNeighborsClassifier(1)]
    batches = load_batches(["old.csv", "mid.csv", "new.csv"], label="gas", id="sample")
    direct = benchmark(batches, dict(zip(names, objects, strict=True)), labels=[4], seeds=[0], workers=1).trials
    assert pl.read_csv("results.csv")["method"].equals(direct["method"])
    assert pl.read_csv("results.csv")["accuracy"].to_list() == pytest.approx(direct["accuracy"].to_list(), abs=1e-3)


def test_one_table_gives_what_its_batches_give_as_files():
    bench(f"{OWN} -o files.csv")
    pl.concat(table(age).with_columns(month=age) for age in (12, 0, 6)).write_csv("all.csv")
    assert "oldest first: 0, 6 and 12" in bench("all.csv --batch-column Month --label gas --id sample").stderr
    assert pl.read_csv("results.csv")["accuracy"].equals(pl.read_csv("files.csv")["accuracy"])


@pytest.mark.parametrize(
    "names",
    [
        *("2024-12 2025-01 2025-11", "b2 b9 b10", "12/2024 01/2025 02/2025", "12/31/2024 01/02/2025 02/01/2025"),
        *("0.5 2 10", "Nov-2024 Jan-2025 Mar-2025", "January March October"),
    ],
)
def test_batches_are_put_in_the_order_of_time(names):
    first, second, third = names.split()
    pl.concat([table(0)] * 3).with_columns(when=pl.Series([second, third, first] * 46)).write_csv("all.csv")
    assert [batch.name for batch in load_batches(["all.csv"], batch_column="when", label="gas")] == names.split()


@pytest.mark.parametrize("classes", [True, False])
def test_budgets_count_samples_and_amounts_are_scored_on_the_others(classes):
    nose = Simulator(sensors=4, gases=2, hygrometer=True)
    pl.concat(
        pl.DataFrame(rows.X, rows.feature_names).with_columns(
            gas=rows.y, ppm=rows.concentration, lot=rows.groups, month=age
        )
        for age, rows in ((age, nose.measure(60, age, replicates=3)) for age in (0, 6))
    ).drop([] if classes else "gas").write_csv("all.csv")
    options = (
        "--batch-column month --group lot --amount ppm --ambient humidity --predictions rows.csv --picks picks.csv"
    )
    shown = bench(f"all.csv {options} --methods default,random --curves curves.csv")
    assert "Mean absolute error of ppm" in shown.stdout
    assert ("Accuracy" in shown.stdout) == classes
    assert pl.read_csv("picks.csv").group_by("method").agg("row")["row"].n_unique() == 2
    rows, result = pl.read_csv("rows.csv").filter(method="random"), pl.read_csv("results.csv").row(1, named=True)
    assert (result["labels"], rows["scored"].sum()) == (4, 60 - 4 * 3)
    error = rows.filter("scored").select((pl.col("amount_ppm") - pl.col("estimate_ppm")).abs().mean()).item()
    assert result["error_ppm"] == pytest.approx(error, rel=1e-3)


def test_tables_and_figures_for_a_paper():
    bench(f"{OWN} --methods default,random,svm --labels 2,6 --tables t.tex --curves c.pdf --ranks r.svg")
    mean = pl.read_csv("results.csv").filter(method="svm")["accuracy"].mean()
    assert f"svm & 0 & {mean:.2f} &" in Path("t.tex").read_text(encoding="utf-8")
    assert Path("c.pdf").read_bytes().startswith(b"%PDF")
    assert "critical difference" in Path("r.svg").read_text(encoding="utf-8")


def test_figures_without_matplotlib_give_the_install_command_before_any_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(DriftnoseError, match=r"\[figures\]"):
        bench(f"{OWN} --curves c.png")
    assert not Path("results.csv").exists()
