import os
import socket
import sys
import threading
import time
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from driftnose import parallel
from driftnose.cli.app import app
from driftnose.datasets import Simulator
from driftnose.errors import DriftnoseError, InputError
from driftnose.evaluation import benchmark
from driftnose.parallel import run_jobs


@pytest.fixture(params=["here", "processes", "cluster"])
def route(request):
    if request.param == "cluster":
        return {"scheduler": request.getfixturevalue("cluster").address}
    return {"workers": 1 if request.param == "here" else 2}


def test_each_result_comes_with_its_position_even_for_equal_jobs(route):
    assert sorted(run_jobs(lambda n: n * n, [3, 1, 3, 4], **route)) == [(0, 9), (1, 1), (2, 9), (3, 16)]
    assert list(run_jobs(abs, [], **route)) == []


def test_an_error_in_a_job_reaches_the_caller_as_it_was(route):
    def refuse(job):
        raise InputError(f"no {job}")

    with pytest.raises(InputError, match="no thanks"):
        list(run_jobs(refuse, ["thanks"], **route))


def test_jobs_are_drawn_as_needed_and_the_caller_may_stop_early(route):
    jobs = iter(range(1000))
    results = run_jobs(lambda _: time.sleep(0.05), jobs, **route)
    next(results)
    results.close()
    assert next(jobs) < 100


def test_a_large_job_is_sent_without_a_warning(cluster):
    assert list(run_jobs(np.sum, [np.ones(2_000_000)], scheduler=cluster.address)) == [(0, 2e6)]


def test_jobs_of_a_killed_worker_are_done_by_the_other(cluster):
    def slow_sum(job):
        time.sleep(0.1)
        return job.sum(), os.getpid()

    results = {}
    for position, result in run_jobs(slow_sum, [np.full(9000, n) for n in range(16)], scheduler=cluster.address):
        results[position] = result
        if len(cluster.workers) == 2 and len({pid for _, pid in results.values()}) == 2:
            cluster.kill_worker()
    assert len(cluster.workers) == 1
    assert [results[n][0] for n in range(16)] == [9000 * n for n in range(16)]


def test_a_benchmark_equals_the_local_one_though_a_worker_is_killed(cluster):
    def kill_midway(done, total):
        if done == total // 3:
            cluster.kill_worker()

    batches = [Simulator(sensors=6).measure(90, age) for age in (0, 6, 12)]
    plan = {"methods": ["default"], "labels": [0, 6], "seeds": range(3)}
    local = benchmark(batches, **plan, workers=1)
    remote = benchmark(batches, **plan, scheduler=cluster.address, progress=kill_midway)
    assert len(cluster.workers) == 1
    assert remote.trials.drop("seconds").equals(local.trials.drop("seconds"))
    assert remote.picks().equals(local.picks())
    assert remote.predictions().equals(local.predictions())


def test_a_method_in_the_current_folder_reaches_workers_that_lack_the_file(route, tmp_path, monkeypatch):
    module = f"travelling_{next(iter(route))}_{route.get('workers')}"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    Path(f"{module}_base.py").write_text(
        "from driftnose.methods import make_method\ndef begin(task): return make_method('default').start(task)",
        encoding="utf-8",
    )
    Path(f"{module}.py").write_text(
        f"from {module}_base import begin\nclass Mine:\n    def start(self, task): return begin(task)", encoding="utf-8"
    )
    batches = [Simulator(sensors=4).measure(60, age) for age in (0, 9)]
    mine, builtin = benchmark(batches, [f"{module}:Mine", "default"], labels=[4], seeds=[0], **route).outcomes.values()
    assert mine.picked.tolist() == builtin.picked.tolist()


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(DriftnoseError, match=f"No Dask scheduler answers at {address}"):
            list(run_jobs(abs, [1], scheduler=address))


@pytest.mark.parametrize("form", ["tpc://127.0.0.1:{}", "http://127.0.0.1:{}", "tcp://127.0.0.1:{}x", "127.0.0.1:{}/"])
def test_a_mistyped_address_is_refused_before_a_client_is_made(form, monkeypatch):
    monkeypatch.delattr(pytest.importorskip("distributed"), "Client")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(DriftnoseError, match="No Dask scheduler answers"):
            list(run_jobs(abs, [1], scheduler=form.format(closed.getsockname()[1])))


def test_a_cluster_without_workers_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "WORKER_SECONDS", 0.3)
    cluster.kill_worker()
    cluster.kill_worker()
    with pytest.raises(DriftnoseError, match="has no workers"):
        list(run_jobs(abs, [1], scheduler=cluster.address))


def test_a_local_worker_that_dies_gives_a_message():
    with pytest.raises(DriftnoseError, match="worker process died"):
        list(run_jobs(os._exit, [1], workers=2))


def test_bench_takes_a_scheduler(cluster, tmp_path):
    def bench(name, *route):
        plan = ["--simulate", "--methods", "cdal,random", "--labels", "5", "--seeds", "1"]
        CliRunner().invoke(app, ["bench", *plan, "-o", str(tmp_path / name), *route], catch_exceptions=False)
        return pl.read_csv(tmp_path / name).drop("seconds")

    assert bench("there.csv", "--scheduler", cluster.address).equals(bench("here.csv", "--workers", "1"))
    assert not list(cluster.folder.rglob("*.csv"))


def test_a_class_sent_by_value_may_cache_properties(route):
    class Lazy:
        @cached_property
        def kind(self):
            return Lazy.__name__

    assert list(run_jobs(lambda job: job.kind, [Lazy()], **route)) == [(0, "Lazy")]


def test_a_job_that_cannot_travel_says_what_to_do():
    with pytest.raises(DriftnoseError, match=r"lock.*in this process"):
        list(run_jobs(id, [threading.Lock()], workers=2))
