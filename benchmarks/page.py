"""Time the page from an answer to the next question, and weigh its views and the report.

    python benchmarks/page.py [--rows 3600 1000000] [--answers 30]

The batches are simulated, with 128 features. Each answer is a real request to the server on the loopback address,
and its time includes the write to disk and the reply that holds the next question. The exit status is 1 if the
median is over its budget.
"""

import argparse
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import polars as pl

from driftnose.datasets import Simulator
from driftnose.project import Project
from driftnose.web import PageServer, Workspace

NOSE = Simulator(features=8)
BLOCK = 50_000
BUDGET = 100  # ms from an answer to the next question
VIEWS = ("/", "/appraisal", "/report.html", "/results", "/results/complete", "/results", "/instrument")


def make_project(folder: Path, rows: int) -> list[str]:
    """Write nose.db, and return the true label of each row of its batch."""
    reference = NOSE.measure(450)
    table = pl.DataFrame(reference.X, list(NOSE.feature_names)).with_columns(gas=reference.y)
    table.write_parquet(folder / "reference.parquet")
    # A target of 100% keeps the questions coming.
    project = Project.create(folder / "nose.db", folder / "reference.parquet", "gas", target_accuracy=1)
    truth: list[str] = []
    with (folder / "batch.csv").open("wb") as file:
        for start in range(0, rows, BLOCK):
            block = NOSE.measure(min(BLOCK, rows - start), age=12, seed=start + 1)
            frame = pl.DataFrame(block.X.astype(np.float32), list(NOSE.feature_names))
            frame.write_csv(file, include_header=not start)
            truth += block.y.tolist()
    project.add(folder / "batch.csv")
    return truth


def timed(client: httpx.Client, method: str, path: str, **fields: str) -> tuple[httpx.Response, float, float]:
    """A response, with its milliseconds on the clock and on the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    response = client.request(method, path, data=fields).raise_for_status()
    return response, 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - processor)


def measure(folder: Path, rows: int, answers: int) -> float:
    """Print the figures for one size of batch, and return the median time of an answer."""
    truth, times = make_project(folder, rows), []
    with Workspace(folder / "nose.db") as workspace, PageServer(workspace).running() as url:
        root, token = url.partition("?")[0], {"token": workspace.token}
        with httpx.Client(base_url=root, params=token, trust_env=False, timeout=None) as client:
            response, first, _ = timed(client, "POST", "/next")
            for _ in range(answers):
                while not (asked := re.search(r'id="sample".*?<bdi>(\d+)', response.text)):
                    response = timed(client, "POST", "/next")[0]
                response, *spent = timed(client, "POST", "/answer", sample=asked[1], label=truth[int(asked[1]) - 1])
                times.append(spent)
            median, processor = np.median(times, axis=0)
            print(f"\n{rows:,} rows\n  first question  {first:8,.0f} ms")
            print(f"  next question   {median:8,.0f} ms  (slowest {max(times)[0]:,.0f}, processor {processor:,.0f})")
            for path in VIEWS:
                response, clock, processor = timed(client, "GET", path)
                size = len(response.content) / 1000
                print(f"  {path:<17} {clock:8,.0f} ms  {size:4,.0f} kB  (processor {processor:,.0f})")
    return float(median)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[3600, 1_000_000])
    parser.add_argument("--answers", type=int, default=30)
    options, shares = parser.parse_args(), []
    for rows in options.rows:
        with TemporaryDirectory() as folder:
            shares.append(measure(Path(folder), rows, options.answers) / BUDGET)
            print(f"  The median answer takes {shares[-1]:.0%} of its budget of {BUDGET} ms.")
    sys.exit(int(max(shares) > 1))


if __name__ == "__main__":
    main()
