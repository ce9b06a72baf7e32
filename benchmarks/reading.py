"""Time reading a large CSV into a matrix, against polars reading the same file.

python benchmarks/reading.py [FILE.csv]

Without a file, a million rows of 128 random features are written to a temporary folder (1.3 GB), and so are BME688 logs
of one and of ten million lines.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from driftnose.readers import UCI_FEATURES, assign_roles, read_table


def write(path):
    generator = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, 1_000_000, 100_000):
            frame = pl.DataFrame(generator.normal(0, 30, (100_000, 128)), list(UCI_FEATURES))
            frame.with_row_index("sample", start).write_csv(file, include_header=not start, float_precision=6)
    return path


def write_log(path, lines):
    line = pl.int_range(lines)
    pl.select(chip=line % 8, step=line // 8 % 10, temp=31.2, ohms=line.hash() % 100_000 + 1000).write_csv(path)
    return path


def read(path):
    table = read_table(path)
    roles = assign_roles(table)
    return table.extract(roles.features, [roles.id])


def timed(function, path):
    wall, cpu = time.perf_counter(), time.process_time()
    function(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def compare(path):
    polars, ours = np.min([[timed(pl.read_csv, path), timed(read, path)] for _ in range(2)], axis=0)
    for clock, theirs, mine in zip(("wall", "CPU"), polars, ours, strict=True):
        print(f"{path.name}, {clock}: polars {theirs:.2f} s, driftnose {mine:.2f} s, ratio {mine / theirs:.2f}")


def main():
    if sys.argv[1:]:
        compare(Path(sys.argv[1]))
        return
    with TemporaryDirectory() as folder:
        compare(write(Path(folder, "million.csv")))
        for lines in (1_000_000, 10_000_000):
            compare(write_log(Path(folder, f"log-{lines}.csv"), lines))


if __name__ == "__main__":
    main()
