"""Instruments whose samples are measured several times, as situations that are scored on new samples."""

from itertools import permutations

import numpy as np
import polars as pl
from situations import Situation

from driftnose.datasets import Labelled

NAMES = ("beef", "home", "qcm", "bme690")
NOT_SENSORS = "domain", "group", "label", "T", "H", "RH", "AH", "Temperature", "Humidity"


def load_domains(folder, name):
    """Each period or chip of DIR/field/NAME.csv.gz, with its sensors alone."""
    table = pl.read_csv(folder / "field" / f"{name}.csv.gz", schema_overrides={"group": pl.String})
    sensors = [column for column in table.columns if column not in NOT_SENSORS and not column.startswith("amount")]
    return [
        Labelled(part[sensors].to_numpy(), part["label"].to_numpy(), groups=part["group"].to_numpy())
        for part in table.partition_by("domain")
    ]


def load_levels(folder, name, analyte):
    """Each month or box of an air-quality table, with an analyte cut into three levels as the classes."""
    table = pl.read_csv(folder / "field" / f"{name}.csv.gz").drop_nulls(analyte)
    sensors = [column for column in table.columns if column not in NOT_SENSORS and not column.startswith("amount")]
    cuts = np.quantile(table[analyte], [1 / 3, 2 / 3])
    return [
        Labelled(part[sensors].to_numpy(), np.digitize(part[analyte], cuts)) for part in table.partition_by("domain")
    ]


def halves(rows, rng):
    """Two halves that share no sample, with each class divided evenly."""
    groups = np.arange(len(rows)) if rows.groups is None else rows.groups
    names, firsts = np.unique(groups, return_index=True)
    order = np.lexsort((rng.random(len(names)), rows.y[firsts]))
    first = np.isin(groups, names[order[::2]])
    return rows.take(rng.permutation(np.flatnonzero(first))), rows.take(~first)


def new_samples(old, new, rng):
    """Half of the samples are the batch, and the others are scored. The reference keeps none of those."""
    batch, later = halves(new, rng)
    return Situation(old if old.groups is None else old.take(~np.isin(old.groups, later.groups)), batch, later=later)


def domain_pairs(domains, most=None):
    """The first domain with each later one, and then the other pairs."""
    return list(permutations(domains, 2))[:most]
