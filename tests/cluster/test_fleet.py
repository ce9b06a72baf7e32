import shutil
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.fleet import Fleet


@pytest.fixture
def twins(tmp_path, monkeypatch):
    """Two equal fleets, one device broken, under relative paths that mean nothing in the workers' folder."""
    monkeypatch.chdir(tmp_path)
    nose = Simulator(sensors=6, features=2, gases=3)

    def table(device):
        rows = nose.measure(60, 3 * device, device=device)
        readings = pl.DataFrame(rows.X, rows.feature_names, orient="row").with_row_index("id")
        return readings.with_columns(gas=pl.Series(rows.y), device=pl.lit(f"N{device}"))

    table(0).write_csv("reference.csv")
    pl.concat(map(table, range(1, 13))).write_csv("field.csv")
    Fleet.create("here", "reference.csv").add("field.csv", labels=False)
    Path("here/N5.db").write_bytes(b"broken")
    shutil.copytree("here", "there")


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(cluster, twins):
    def kill_midway(done, total):
        if done == 3 and len(cluster.workers) == 2:
            cluster.kill_worker()

    def job(fleet):
        asked, told, status = fleet.ask(50), fleet.tell("field.csv", only_open=True), fleet.status()
        assert list(asked.failures) == list(status.failures) == ["N5"]
        return asked.devices, told.devices, status.devices, list(status.gains.items())

    there = job(Fleet("there", scheduler=cluster.address, progress=kill_midway))
    assert len(cluster.workers) == 1
    assert there == job(Fleet("here", workers=2))
    assert not list(cluster.folder.rglob("*.db"))


def test_the_commands_take_a_scheduler(cluster, twins):
    for fleet, route in (("here", "--workers 1"), ("there", f"--scheduler {cluster.address}")):
        for line in (f"ask {fleet} -n 30 -o {fleet}/todo.csv", f"status {fleet} -o {fleet}/status.csv"):
            assert CliRunner().invoke(app, f"fleet {line} {route}", catch_exceptions=False).exit_code == 4
    assert Path("here/todo.csv").read_bytes() == Path("there/todo.csv").read_bytes()
    assert pl.read_csv("here/status.csv").drop("error").equals(pl.read_csv("there/status.csv").drop("error"))
