"""Simulated files to practise on, as a laboratory might keep them."""

from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from driftnose.datasets.simulator import Simulator
from driftnose.errors import InputError

# Each file's name, the prefix of its ids, its first day, the instrument's age in months, and its rows.
PERIODS = (
    ("reference", "R", "2024-09-02", 0, 360),
    ("march", "M", "2025-03-03", 6, 300),
    ("june", "J", "2025-06-02", 14, 300),
)
SITES = ("inlet", "mixing room", "store", "vent")
REPLICATES = 3


def write_example(folder: str | PathLike[str], *, amounts: bool = False) -> list[Path]:
    """Write five CSV files from a simulated instrument, and return their paths. No file is ever replaced.

    ``reference.csv`` has the columns sample, gas, timestamp and site, then the features. ``march.csv`` and
    ``june.csv`` are drifted batches without gas. ``march-lab.csv`` and ``june-lab.csv`` stand in for the
    laboratory: they give the gas of every sample.

    With ``amounts``, the instrument has a hygrometer and measures each sample three times. The columns are then
    id, sample, gas, ppm, timestamp, the features and humidity, and the laboratory gives gas and ppm.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     print(*(path.name for path in write_example(folder)))
    reference.csv march.csv march-lab.csv june.csv june-lab.csv
    """
    tables = {Path(folder, f"{name}.csv"): table for name, table in _tables(amounts).items()}
    if present := [path for path in tables if path.exists()]:
        raise InputError(f"{present[0]} already exists, so nothing was written. Name another folder.")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, table in tables.items():
        with path.open("xb") as file:
            table.write_csv(file, datetime_format="%Y-%m-%d %H:%M")
    return list(tables)


def _tables(amounts: bool) -> dict[str, pl.DataFrame]:
    nose, rng = Simulator(hygrometer=amounts), np.random.default_rng(0)
    replicates, answers = (REPLICATES, ["gas", "ppm"]) if amounts else (1, ["gas"])
    tables: dict[str, pl.DataFrame] = {}
    for name, prefix, day, age, count in PERIODS:
        rows = nose.measure(count, age, replicates=replicates)
        samples = [f"{prefix}{row // replicates + 1:03}" for row in range(count)]
        table = pl.DataFrame(
            {
                "id": [f"{sample}-{row % replicates + 1}" for row, sample in enumerate(samples)],
                "sample": samples,
                "gas": rows.y,
                "ppm": rows.concentration,
                "timestamp": np.datetime64(f"{day}T08:00", "ms") + np.arange(count) * np.timedelta64(45, "m"),
                "site": rng.choice(SITES, count),
                **dict(zip(rows.feature_names, rows.X.round(5).T, strict=True)),
            }
        ).drop(["site"] if amounts else ["id", "ppm"])
        results = table.select("sample", *answers).unique(maintain_order=True)
        tables |= {name: table.drop(answers), f"{name}-lab": results} if age else {name: table}
    return tables
