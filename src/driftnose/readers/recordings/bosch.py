"""``.bmerawdata`` files of Bosch's BME688 and BME690 development kits."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from driftnose.errors import InputError
from driftnose.readers.acquisition import Acquisition
from driftnose.readers.columns.names import step_names
from driftnose.readers.limits import check_size
from driftnose.readers.recordings.cycles import CHIP, CYCLE, OHMS, STEP, Cycles
from driftnose.readers.tables.cells import read_cells

WARM_UP_RISE = 0.08  # of the resistance from one scan to the next; a warm chip's changes by a percent or two
_AMBIENT = {"temperature": "temperature", "pressure": "pressure", "humidity": "relative_humidity"}
_OPTIONAL = ("sensor_index", "sensor_id", "label_tag", "error_code", "real_time_clock", "scanning_cycle_index")
_DEFAULT_NAME = re.compile(r"initial|(button|specimen|label|tag)?[\W\d_]*", re.IGNORECASE)


def read_bosch(path: Path, name: str, version: int, remarks: list[str]) -> list[tuple[pl.DataFrame, Acquisition]]:
    """The complete cycles of a file called ``name``, apart for each heater profile and duty cycle.

    A frame has a row for each chip and cycle: ``id``, ``label`` (null unless the user has named the ``tag``),
    ``device``, ``time``, ``duty_position``, the ambient means and the logarithms of the resistances.
    """
    check_size(path, whole=True)
    try:
        content, cells, whole = _parse(path.read_bytes())
        readings = _readings(cells)
        configurations = _configurations(content, readings[CHIP].drop_nulls().unique().sort().to_list(), version)
        continued = content.get("rawDataHeader", {}).get("counterFileLimit", 0) > 1
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError, pl.exceptions.PolarsError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(f"{name} is not raw data from a BME688 kit: {cause}.") from error
    if not whole:
        remarks.append(f"{name} was cut short. Its complete cycles are kept.")
    tags, found, partial, warming = _tag_names(path, remarks), [], 0, 0
    tag = pl.col("tag").replace({"0": None} | tags)
    label = pl.col("tag").replace_strict(_substances(tags), default=None, return_dtype=pl.String)
    for acquisition, chips in configurations:
        cycles = Cycles(len(acquisition.features), ["tag"], [*_AMBIENT])
        frame = cycles.feed(readings.filter(pl.col(CHIP).is_in(chips)))
        partial, complete = partial + cycles.partial, len(frame)
        if version > 1 and not continued:
            frame = _without_warm_up(frame, acquisition.features)
        warming += complete - len(frame)
        id = pl.format("{}#{}-{}", pl.lit(name), "device", CYCLE).alias("id")
        time = pl.from_epoch(pl.when(pl.col("clock").is_between(1, 10**10)).then("clock")).dt.strftime("%FT%TZ")
        notes: tuple[pl.Expr | str, ...] = tag, "device", time.alias("time"), "duty_position", *_AMBIENT
        found.append((frame.select(id, label.alias("label"), *notes, *acquisition.features), acquisition))
    counts = [f"{partial:,} partial heater cycles"] * bool(partial) + [f"{warming:,} cycles of warm-up"] * bool(warming)
    if counts:
        remarks.append(f"{name}: {' and '.join(counts)} are left out.")
    return found


def _parse(data: bytes) -> tuple[Any, pl.DataFrame, bool]:
    """The JSON without its readings, the readings, and whether the file is whole.

    The readings are taken apart from the JSON, because a loss of power leaves their list open.
    """
    if not (opening := re.search(rb'"dataBlock"\s*:\s*\[', data)):
        raise ValueError("it ends before the readings" if data.strip(b"\0 \r\n") else "it is empty")
    head, rest = data[: opening.end()], data[opening.end() :]
    closing = re.match(rb"\s*\]", rest) or re.search(rb"\]\s*,?\s*\]", rest)
    try:
        content, whole = json.loads(head + rest[closing.end() - 1 :] if closing else b""), True
    except ValueError:
        content, whole = json.loads(head + b"]}}"), False
    keys = [column["key"] for column in content["rawDataBody"]["dataColumns"]]
    rows = re.findall(rb"\[([^\[\]]*)\]", rest[: closing.end() if closing else None].translate(None, b' \t\r\n"'))
    lines = b"\n".join(row for row in rows if row.count(b",") == len(keys) - 1 and row.isascii())
    return content, read_cells(lines, ",", dict.fromkeys(keys, pl.Float64())), whole


def _readings(cells: pl.DataFrame) -> pl.DataFrame:
    """In the columns that `Cycles` takes. A chip goes by its socket, as not every logger gives it an id of its own."""
    absent = [key for key in (*_OPTIONAL, *_AMBIENT.values()) if key not in cells.columns]
    cells = cells.with_columns(pl.lit(None, pl.Float64).alias(key) for key in absent)
    step, ohms = (cells.to_dict()[key] for key in ("heater_profile_step_index", "resistance_gassensor"))
    socket, id, tag, error, clock, position = (pl.col(key).cast(pl.Int64, strict=False) for key in _OPTIONAL)
    chip = pl.coalesce(socket, id, 0).cast(pl.String)
    own_ids = id.drop_nulls().n_unique() >= chip.n_unique()
    return cells.select(
        chip.alias(CHIP),
        step.alias(STEP),
        pl.when(error.fill_null(0) == 0).then(ohms).alias(OHMS),
        **_AMBIENT,
        device=pl.coalesce(pl.when(own_ids).then(id.cast(pl.String)), chip),
        tag=tag.cast(pl.String),
        clock=clock,
        duty_position=position,
    )


def _configurations(content: Any, chips: list[str], version: int) -> list[tuple[Acquisition, list[str]]]:
    """Each way in which chips were run, with those chips."""
    config, board = content["configBody"], content.get("configHeader", {}).get("boardType")
    heaters = {heater["id"]: heater for heater in config["heaterProfiles"]}
    duties = {duty["id"]: duty for duty in config.get("dutyCycleProfiles", [])}
    pairs = {
        str(chip["sensorIndex"]): (chip["heaterProfile"], chip.get("dutyCycleProfile"))
        for chip in config["sensorConfigurations"]
        if chip.get("heaterProfile") in heaters
    }
    users = defaultdict(list)
    for chip in chips:
        if chip in pairs or len({*pairs.values()}) == 1:
            users[pairs.get(chip) or next(iter(pairs.values()))].append(chip)
    found = []
    for (heater, duty), members in users.items():
        degrees, ticks = zip(*heaters[heater]["temperatureTimeVectors"], strict=True)
        settings = {
            "heater profile": " ".join(f"{value:g}" for value in degrees) + " °C",
            "heater timing": " ".join(f"{float(tick) * heaters[heater]['timeBase']:g}" for tick in ticks) + " ms",
        }
        if duty in duties:
            scans, sleeps = duties[duty]["numberScanningCycles"], duties[duty]["numberSleepingCycles"]
            settings["duty cycle"] = f"{scans} scans and {sleeps} asleep" if sleeps else "continuous"
        if board:
            settings["board type"] = str(board)
        name = f"{heater}/{duty}" if sum(other == heater for other, _ in users) > 1 else str(heater)
        found.append(
            (Acquisition(step_names(len(degrees)), "cycles", version, heater_profile=name, settings=settings), members)
        )
    return found


def _without_warm_up(frame: pl.DataFrame, features: tuple[str, ...]) -> pl.DataFrame:
    """Leave out each chip's first bursts of scans, for as long as the resistance still climbs from one to the next.

    A burst is what a chip scans between two sleeps, or one cycle if it never sleeps. Its first scans always read low,
    so scans are compared with those at the same position in the next burst.
    """
    position = pl.col("duty_position").fill_null(1)
    burst = (position <= position.shift()).fill_null(True).cum_sum().over(CHIP).alias("burst")
    level = pl.mean_horizontal(features)
    frame = frame.with_columns(burst, rise=(level.shift(-1) - level).over(CHIP, position))
    bursts = frame.group_by(CHIP, "burst", maintain_order=True).agg(pl.col("rise").mean())
    sleeps = (frame["duty_position"] > 1).any()  # then two bursts are minutes apart, and the second may be warm
    climbing = (pl.col("rise") > np.log1p(WARM_UP_RISE)).fill_null(pl.col("burst") > 1 + sleeps)
    warm = bursts.filter(((~climbing).cum_sum() > 0).over(CHIP))
    return frame.join(warm, [CHIP, "burst"], "semi", maintain_order="left")


def _tag_names(path: Path, remarks: list[str]) -> dict[str, str]:
    """From the label file of the same name, or else of the same seed: the time in its name can be a minute off."""
    file = path.with_suffix(".bmelabelinfo")
    if not file.exists() and (seed := re.search(r"_PowerOnOff_\d+_([a-z0-9]+)_File_\d+", path.stem, re.IGNORECASE)):
        files = sorted(path.parent.glob(f"[!.]*_{seed[1]}_*.bmelabelinfo"), key=lambda file: seed[0] not in file.name)
        file = files[0] if files else file
    if not file.exists():
        return {}
    check_size(file, whole=True)
    try:
        entries = json.loads(file.read_bytes())["labelInformation"]
        return {str(entry["labelTag"]): str(entry["labelName"]).strip() for entry in entries if entry["labelTag"]}
    except KeyError, TypeError, ValueError, RecursionError:
        remarks.append(f"{file.name} is damaged, so the names of its labels are not known.")
        return {}


def _substances(tags: dict[str, str]) -> dict[str, str]:
    """The names that a user has given. The kit's own recur in every recording, and editing one may leave its number."""
    names = {tag: name.removesuffix(tag).strip(" _-") if len(tag) > 3 else name for tag, name in tags.items()}
    return {tag: name for tag, name in names.items() if not _DEFAULT_NAME.fullmatch(name)}
