"""Airsense PEN3 ``.nos`` files."""

from pathlib import Path

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.errors import InputError
from driftnose.readers.limits import check_size
from driftnose.readers.tables.numbers import parse_numbers

SENSORS = 10  # the channels after these are flows and the autosampler


def read_nos(path: Path) -> tuple[dict[str, Floats], dict[str, str]]:
    """Each sensor's curve, as ratios to its baseline with NaN where unreadable, and the time of the measurement."""
    check_size(path, whole=True)
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, path.read_text("utf-8-sig", "replace").splitlines()):  # only comments are not ASCII
        if line.startswith("[") and line.endswith("]"):
            if line.lower() == "[data]" and "[data]" in sections:
                raise InputError(f"{path.name} holds more than one measurement.")
            lines = sections[line.lower()] = []
        elif line:
            lines.append(line)
    sensors = [line.split()[0] for line in sections.get("[channels]", [])[:SENSORS]]
    if len(set(sensors)) < SENSORS or "[data]" not in sections:
        raise InputError(f"{path.name} is not a PEN3 file: it needs ten sensors under [Channels], and [Data].")
    times = [line.lstrip("; ") for line in sections["[data]"] if line.startswith(";")]
    if len(times) > 1:
        raise InputError(f"{path.name} holds more than one measurement.")
    rows = [line.split("\t" if "\t" in line else None) for line in sections["[data]"] if line[0] not in ";#"]
    cells = [cell.replace(",", ".") for row in rows for cell in (row + [""] * SENSORS)[:SENSORS]]
    curves = parse_numbers(pl.Series(cells, dtype=pl.String), ".").to_numpy().reshape(-1, SENSORS)
    return dict(zip(sensors, np.transpose(curves), strict=True)), {"time": "".join(times)}
