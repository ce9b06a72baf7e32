"""Airsense PEN3 ``.nos`` files."""

from pathlib import Path

import numpy as np
import polars as pl

from driftnose.errors import InputError
from driftnose.readers.limits import check_size
from driftnose.readers.options import ReadingOptions
from driftnose.readers.recordings.series import Series
from driftnose.readers.tables.numbers import parse_numbers

SENSORS = 10  # the channels after these are flows and the autosampler
_SETTINGS = {"ChamberFlow": "chamber flow", "InjectionFlow": "injection flow", "Dilution": "dilution"}


def read_nos(path: Path, options: ReadingOptions) -> Series:
    """Each sensor's curve, as ratios to its baseline."""
    check_size(path, whole=True)
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, path.read_text(options.encoding or "utf-8-sig", "replace").splitlines()):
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
    curves = (
        _numbers([cell for row in rows for cell in (row + [""] * SENSORS)[:SENSORS]]).to_numpy().reshape(-1, SENSORS)
    )
    entries = [line.partition("=") for line in sections.get("[measurement-method]", [])]
    method = dict(zip((key.strip() for key, _, _ in entries), _numbers([text for *_, text in entries]), strict=True))
    return Series(
        dict(zip(sensors, np.transpose(curves), strict=True)),
        notes={"time": "".join(times)},
        interval=interval if (interval := method.get("SampleInterval") or 0) > 0 else None,
        settings={name: f"{method[key]:g}" for key, name in _SETTINGS.items() if method.get(key) is not None},
    )


def _numbers(cells: list[str]) -> pl.Series:
    return parse_numbers(pl.Series(cells, dtype=pl.String).str.replace(",", "."), ".")
