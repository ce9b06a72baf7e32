import polars as pl
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.evaluation import journal
from driftnose.evaluation.paper import figures


def test_paper_on_a_cluster_gives_the_local_trials(cluster, tmp_path, monkeypatch):
    routes, run_jobs = [], journal.run_jobs
    batches = [Simulator(sensors=1, gases=3).measure(12, age) for age in range(10)]
    monkeypatch.setattr("driftnose.datasets.load_uci", lambda path: batches)
    monkeypatch.setattr(journal, "run_jobs", lambda *job, **route: routes.append(route) or run_jobs(*job, **route))
    for figure in ("drift_figure", "budget_figure", "omega_figure"):
        monkeypatch.setattr(figures, figure, lambda *_: b"")

    def paper(*route):
        arguments = ["paper", "--data", str(tmp_path), "--quick", "-o", str(tmp_path), *route]
        CliRunner().invoke(app, arguments, catch_exceptions=False)
        return pl.read_csv(tmp_path / "trials.csv", infer_schema=False).drop("seconds")

    remote = paper("--scheduler", cluster.address)
    for method in ("default", "ds", "al-hd"):
        (tmp_path / "trials" / f"{method}.jsonl").unlink()
    assert paper("--workers", "1").equals(remote)
    assert routes[0]["scheduler"] == cluster.address
    assert not list(cluster.folder.rglob("*.jsonl"))
