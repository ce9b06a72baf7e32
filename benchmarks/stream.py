"""A stream's delay from line to line, its speed beside predict on the same file, and its memory.

python benchmarks/stream.py [--rows N] [--endurance N]
"""

import argparse
import contextlib
import os
import subprocess
import sys
import time
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from tables import print_table

from driftnose.datasets import Simulator
from driftnose.project import Project

PREDICT = [sys.executable, "-c", "from driftnose.cli.app import main; main()", "predict", "nose.db"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def table_files(sensors, features, rows):
    nose = Simulator(sensors=sensors, features=features)

    def frame(count, age, seed):
        found = nose.measure(count, age, seed=seed)
        return pl.DataFrame(found.X, found.feature_names, orient="row").with_row_index("id").with_columns(gas=found.y)

    project = Project.create("nose.db", frame(600, 0, 0), "gas", "id")
    project.add((batch := frame(600, 12, 1)).drop("gas"), "march")
    project.tell({question.id: batch["gas"][question.row] for question in project.ask(30).questions})
    frame(rows, 12, 2).drop("gas").write_csv("later.csv", float_precision=4)
    return 1


def log_files(lines, steps=10):
    def write(name, cycles, seed):
        smell, step = np.repeat(np.arange(cycles) // 20 % 3, steps), np.tile(np.arange(steps), cycles)
        ohms = 2e5 * np.exp(0.2 * (smell - 1) * step + np.random.default_rng(seed).normal(0, 0.03, len(step)))
        columns = {"chip": 1, "smell": np.array(["tea", "air", "rum"])[smell], "step": step, "ohms": ohms.round()}
        pl.DataFrame(columns).write_csv(name)

    write("reference.csv", 600, 0)
    write("later.csv", lines // steps, 1)
    Project.create("nose.db", "reference.csv", "smell")
    return steps


def delays(lines_a_row, rows=1000):
    """Milliseconds from writing the line that completes a row to reading its result, with a pause between lines."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with Path("later.csv").open("rb") as file, subprocess.Popen([*PREDICT, "-"], **QUIET | pipes) as process:

        def send():
            os.write(process.stdin.fileno(), file.readline())

        send()
        process.stdout.readline()
        for _ in range(rows):
            for _ in range(lines_a_row):
                time.sleep(0.005)
                started = time.perf_counter()
                send()
            process.stdout.readline()
            yield 1000 * (time.perf_counter() - started)


def piped(repeats=1):
    """Seconds and peak megabytes for the file's lines, so many times over."""
    header, _, body = Path("later.csv").read_bytes().partition(b"\n")
    started = time.perf_counter()
    with subprocess.Popen([*PREDICT, "-"], stdin=subprocess.PIPE, **QUIET) as process:
        process.stdin.writelines([header + b"\n", *[body] * repeats])
        status = Path(f"/proc/{process.pid}/status").read_text()
    return time.perf_counter() - started, int(status.split("VmHWM:")[1].split()[0]) / 1000


def from_file():
    started = time.perf_counter()
    subprocess.run([*PREDICT, "later.csv", "-o", "out.csv"], check=True, **QUIET)
    return time.perf_counter() - started


def measure(rows, endurance):
    cases = {
        "8 features": lambda: table_files(8, 1, rows),
        "128 features": lambda: table_files(16, 8, rows),
        "BME688 log, 10 steps": lambda: log_files(rows),
    }
    for name, write in cases.items():
        with TemporaryDirectory() as folder, contextlib.chdir(folder):
            lines_a_row = write()
            median, slow = np.percentile([*delays(lines_a_row, 1000 // lines_a_row)], [50, 95])
            (seconds, memory), whole = piped(), from_file()
            later = f"{piped(endurance // rows)[1]:.0f}" if endurance else ""
            yield name, f"{median:.2f}", f"{slow:.2f}", f"{seconds / whole:.2f}", f"{memory:.0f}", later


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--endurance", type=int, default=10_000_000, help="lines for the second figure of memory")
    header = ["Input", "Median delay, ms", "95th percentile, ms", "Time against the file", "MB", "MB, long run"]
    print_table(chain([header], measure(**vars(parser.parse_args()))))
