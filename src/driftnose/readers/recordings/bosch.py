"""Bosch BME688 development kit ``.bmerawdata`` files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from driftnose.errors import InputError
from driftnose.readers.limits import check_size

_FIELDS = {
    "sensor_index": "socket",
    "sensor_id": "device",
    "heater_profile_step_index": "step",
    "resistance_gassensor": "ohms",
    "label_tag": "tag",
    "error_code": "error",
    "real_time_clock": "clock",
    "temperature": "temperature",
    "pressure": "pressure",
    "relative_humidity": "humidity",
}


@dataclass(frozen=True)
class Cycles:
    """The complete heater cycles of one file.

    Attributes
    ----------
    frame : polars frame
        A row for each chip and cycle: ``cycle`` (its number on that chip), ``label``, ``device``, ``time``, the
        ambient means, and ``step1_log_resistance`` onward (natural logarithms of ohms).
    profile : tuple
        Each heater step's temperature and duration. Only cycles of one profile can be compared.
    partial : int
        How many cycles are left out, because a step is missing or in error, or the label changed on the way.
    """

    frame: pl.DataFrame
    profile: tuple[tuple[int, int], ...]
    partial: int


def read_cycles(path: Path) -> Cycles:
    """Read a ``.bmerawdata`` file, with the names of its labels from the ``.bmelabelinfo`` beside it, if any."""
    labels = _labels(path.with_suffix(".bmelabelinfo"))
    content = _json(path)
    try:
        body = content["rawDataBody"]
        keys = [column["key"] for column in body["dataColumns"]]
        steps = pl.DataFrame(body["dataBlock"], dict.fromkeys(keys, pl.Float64), orient="row")
        steps = steps.select(**{name: key for key, name in _FIELDS.items()})
        steps = steps.with_columns(pl.col("socket", "device", "step", "tag", "clock").cast(pl.Int64))
        profiles = _profiles(content["configBody"], set(steps["socket"].drop_nulls()))
    except (KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(f"{path.name} is not raw data from a BME688 kit: {cause}") from error
    if not profiles:
        raise InputError(f"{path.name} has no readings.")
    if len(profiles) > 1:
        raise InputError(
            f"{path.name} mixes the heater profiles {' and '.join(profiles.values())}, whose readings cannot be "
            "compared. Record with one profile on all chips."
        )
    (profile,) = profiles
    cycles = _cycles(steps, len(profile))
    complete = cycles.filter("complete").select(
        "cycle",
        pl.col("tag").cast(pl.String).replace(labels).alias("label"),
        pl.col("device").cast(pl.String),
        pl.from_epoch(pl.col("clock").replace(0, None)).dt.strftime("%Y-%m-%dT%H:%M:%SZ").alias("time"),
        pl.col("temperature", "pressure", "humidity").round(2),
        *(pl.col("ohms").list.get(step).log().alias(f"step{step + 1}_log_resistance") for step in range(len(profile))),
    )
    return Cycles(complete, profile, len(cycles) - len(complete))


def _cycles(steps: pl.DataFrame, length: int) -> pl.DataFrame:
    step, counted = pl.col("step"), pl.int_range(pl.len())
    starts = (step <= step.shift()).fill_null(True)
    sound = ((step == counted) & (pl.col("ohms") > 0) & (pl.col("error") == 0)).fill_null(False)
    return (
        steps.with_columns(cycle=starts.cum_sum().over("device"))
        .group_by("device", "cycle", maintain_order=True)
        .agg(
            "ohms",
            pl.col("tag", "clock").first(),
            pl.col("temperature", "pressure", "humidity").mean(),
            complete=sound.all() & (pl.len() == length) & (pl.col("tag").n_unique() == 1),
        )
    )


def _profiles(config: Any, sockets: set[int]) -> dict[tuple[tuple[int, int], ...], str]:
    """The heater profiles of the chips that were read, and their names."""
    heaters = {heater["id"]: heater for heater in config["heaterProfiles"]}
    used = [heaters[chip["heaterProfile"]] for chip in config["sensorConfigurations"] if chip["sensorIndex"] in sockets]
    return {_steps(heater): str(heater["id"]) for heater in used}


def _steps(heater: Any) -> tuple[tuple[int, int], ...]:
    return tuple((degrees, ticks * heater["timeBase"]) for degrees, ticks in heater["temperatureTimeVectors"])


def _labels(path: Path) -> dict[str, str]:
    """Tags to names. Tag 0 means that no label was set."""
    try:
        entries = _json(path)["labelInformation"] if path.exists() else []
        return {str(entry["labelTag"]): str(entry["labelName"]) for entry in entries} | {"0": ""}
    except (KeyError, TypeError) as error:
        raise InputError(f"{path.name} is not a list of labels from a BME688 kit.") from error


def _json(path: Path) -> Any:
    check_size(path, whole=True)
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path.name} is damaged or was cut short: {error}.") from error
