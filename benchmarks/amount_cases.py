"""References and batches with known amounts, from four real instruments and the simulator.

The folder in ``DRIFTNOSE_DATA`` holds ``uci-drift`` and, in ``field``, the tables that docs/amounts.md describes.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from driftnose.datasets import Labelled, Simulator, load_uci

AMBIENT = ("T", "RH", "AH", "Temperature", "Humidity")


class Analyte(NamedTuple):
    """``domains`` are periods or devices. A split by ``groups`` keeps like rows together."""

    instrument: str
    name: str
    domains: list[Labelled]
    relative: bool = False  # errors are |log(estimate / truth)|, in percent
    replicates: bool = False  # a group is one sample with one answer

    @property
    def budgets(self):
        return (3, 6) if self.replicates else (6, 20)

    def scale(self, amounts):
        return 100 * np.log(np.maximum(amounts, 1e-3)) if self.relative else amounts


class Case(NamedTuple):
    reference: Labelled
    batch: Labelled
    later: Labelled


def split(reference, domain, seed):
    """Half of the domain's groups form the batch. The others are scored, and are kept out of the reference."""
    rng = np.random.default_rng(seed)
    domain = domain.take(rng.permutation(len(domain)))
    seen = np.isin(domain.groups, rng.permutation(np.unique(domain.groups))[::2])
    return Case(reference.take(~np.isin(reference.groups, domain.groups[~seen])), domain.take(seen), domain.take(~seen))


def real_analytes():
    folder = Path(os.environ["DRIFTNOSE_DATA"])
    uci = [
        Labelled(batch.X, batch.y, batch.concentration, groups=10_000 * number + np.arange(len(batch)))
        for number, batch in enumerate(load_uci(folder))
        if batch.concentration is not None and np.isfinite(batch.concentration).all()
    ]
    town, boxes, beef = (
        pl.read_csv(folder / "field" / f"{name}.csv.gz", infer_schema_length=None)
        for name in ("airquality", "airsenseur", "beef")
    )
    return [
        Analyte("UCI", "ppm, %", uci, relative=True),
        Analyte("town", "CO, mg/m³", _domains(town, "amount_co")),
        Analyte("town", "NO2, µg/m³", _domains(town, "amount_no2")),
        Analyte("boxes", "NO2, ppb", _domains(boxes, "amount_no2")),
        Analyte("boxes", "O3, ppb", _domains(boxes, "amount_o3")),
        Analyte("beef", "log count", _domains(beef, "amount_tvc"), replicates=True),
    ]


def simulated_analytes():
    def ages(nose, gases=None):
        measured = [nose.measure(400, age, gases=gases, seed=seed) for seed, age in enumerate((0, 1, 3, 6, 12, 24))]
        return [
            Labelled(
                rows.X, rows.y, rows.concentration, rows.feature_names, "", 1000 * k + np.arange(400), rows.ambient
            )
            for k, rows in enumerate(measured)
        ]

    return [
        Analyte("simulator", "five gases", ages(Simulator(8, 2, 5, hygrometer=True)), relative=True),
        Analyte("simulator", "one gas", ages(Simulator(3, 1, hygrometer=True), ["ethanol"]), relative=True),
    ]


def _domains(table, column):
    features = [name for name in table.columns if name not in ("domain", "group", "label") and "amount" not in name]
    ambient = tuple(name for name in features if name in AMBIENT)
    return [
        Labelled(
            part[features].to_numpy(order="c"), np.zeros(len(part), int), part[column].to_numpy(), tuple(features),
            groups=part["group"].to_numpy().astype(str), ambient=ambient,
        )
        for part in table.drop_nulls(column).partition_by("domain")
    ]  # fmt: skip
