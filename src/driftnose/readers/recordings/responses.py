"""Recordings of an exposure, one a file: brought to one sampling, their gaps filled, their features in a table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from statistics import median_high, mode

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.checks import MAX_MAGNITUDE
from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.readers.acquisition import FEATURE_VERSION, INTERVAL_TOLERANCE, Acquisition
from driftnose.readers.columns.names import FEATURE_KINDS, name_key
from driftnose.readers.columns.units import conversion, split_unit
from driftnose.readers.recordings.curves import MIN_READINGS, curve_features
from driftnose.readers.recordings.series import Series

OVERFLOW = 2**32 - 1  # what a microcontroller logs for a reading that is out of range
MAX_PLAIN_VALUES = 10  # so few in a sensor's line are its results, such as heater steps, and not a curve


@dataclass(frozen=True)
class Response:
    """One recording's features by sensor, or why it cannot be used. ``kinds`` end the features' names."""

    features: dict[str, Floats] = field(default_factory=dict)
    kinds: tuple[str, ...] = ()
    notes: dict[str, str] = field(default_factory=dict)
    troubles: dict[str, str] = field(default_factory=dict)
    acquisition: Acquisition = field(default_factory=Acquisition)
    error: str = ""


def read_responses(
    ids: Iterable[str], read: Callable[[str], Series], like: Acquisition | None, remarks: list[str]
) -> tuple[pl.DataFrame, Acquisition]:
    """A row for each recording: ``id``, notes, features. All that is amiss is added to ``remarks``.

    They are made comparable with ``like``, or else with most of the others. A bad file blocks no other.
    """
    responses = {id: _response(id, read, like) for id in ids}
    usual = _usual_acquisition([response.acquisition for response in responses.values() if not response.error])
    if like is None or (like.interval is None and like.readings is None):
        like = replace(usual, readings=None, units={**usual.units, **(like.units if like else {})})
        for id, response in responses.items():
            own = response.acquisition
            if own.differences(like) or not own.units.items() <= like.units.items():
                responses[id] = _response(id, read, like)
        usual = _usual_acquisition([response.acquisition for response in responses.values() if not response.error])
    return _tabulate(responses, remarks), usual


def _response(id: str, read: Callable[[str], Series], like: Acquisition | None) -> Response:
    try:
        series = read(id)
        series = _converted(series, like, id) if like else series
        length = max(map(len, series.curves.values()), default=0)
        version = (like and like.version) or FEATURE_VERSION
        own = Acquisition((), "curves", version, series.units, series.interval, (length, length), None, series.settings)
        if series.in_lines and 0 < length <= MAX_PLAIN_VALUES:
            kinds = ("",) if length == 1 else tuple(f"_{number}" for number in range(1, length + 1))
            return Response(
                series.curves, kinds, series.notes, series.troubles, replace(own, kind="table", readings=None)
            )
        if length < MIN_READINGS:
            raise InputError(f"{id} has fewer than {MIN_READINGS} readings of any sensor.")
        if like:
            own.check_against(like, id)
    except InputError as error:
        return Response(error=str(error))
    values, troubles = np.column_stack(list(series.curves.values())), dict(series.troubles)
    usable = np.ones(len(series.curves), bool)
    for index, (name, curve) in enumerate(zip(series.curves, values.T, strict=True)):
        overflowed = curve == OVERFLOW
        known = np.flatnonzero((np.abs(curve) < MAX_MAGNITUDE) & ~overflowed)
        if overflowed.mean() > 0.05 or len(known) < max(MIN_READINGS, len(curve) / 4):
            cause = "overflows" if overflowed.any() else "has too few readings"
            troubles[name], usable[index], curve[:] = f"{cause}, so its features are empty,", False, 0
        elif len(known) < len(curve):
            troubles[name] = "has gaps, which are filled from the readings on either side,"
            curve[:] = np.interp(np.arange(len(curve)), known, curve[known])
    features = dict(zip(series.curves, np.where(usable[:, None], curve_features(values, version), np.nan), strict=True))
    return Response(features, tuple(f"_{kind}" for kind in FEATURE_KINDS), series.notes, troubles, own)


def _converted(series: Series, like: Acquisition, id: str) -> Series:
    """The readings that a reference's settings would have given, where the recording holds them."""
    curves, units, troubles, interval = {}, {}, dict(series.troubles), series.interval
    every = round(like.interval / interval) if like.interval and interval else 1
    if every > 1 and interval and like.interval and abs(every * interval / like.interval - 1) < INTERVAL_TOLERANCE / 3:
        troubles["sampling"] = f"is brought from {interval:.3g} s to {like.interval:.3g} s, by one reading in {every},"
        interval = like.interval
    else:
        every = 1
    length, end = -(-max(map(len, series.curves.values()), default=0) // every), None
    if like.readings and like.interval and interval and length > 1.1 * like.readings[1]:
        troubles["duration"], end = f"is cut to the reference's {like.readings[1]:,} readings", like.readings[1]
    targets = {name_key(split_unit(name)[0]): (name, unit) for name, unit in like.units.items()}
    for name, curve in series.curves.items():
        curve = curve[::every][:end]
        if unit := series.units.get(name):
            renamed, target = targets.get(name_key(split_unit(name)[0]), (name, unit))
            renamed, target = (name, like.units.get(name, unit)) if renamed in series.curves else (renamed, target)
            if (change := conversion(unit, target)) is None:
                raise InputError(f"{id} has {name!r} in {unit}, and the reference in {target}.")
            if change != (1, 0):
                curve = np.where(curve == OVERFLOW, curve, curve * change[0] + change[1])
                troubles[name] = f"is converted from {unit} to {target}"
            units[name := renamed] = target
        curves[name] = curve
    return replace(series, curves=curves, units=units, troubles=troubles, interval=interval)


def _usual_acquisition(found: list[Acquisition]) -> Acquisition:
    if not found:
        return Acquisition()
    intervals = [one.interval for one in found if one.interval]
    lengths = sorted(one.readings[0] for one in found if one.readings)
    units = Counter((name, unit) for one in found for name, unit in one.units.items()).most_common()
    by_sensor = {name_key(split_unit(name)[0]): (name, unit) for (name, unit), _ in reversed(units)}
    return replace(
        found[0],
        interval=median_high(intervals) if intervals else None,
        readings=(lengths[len(lengths) // 10], lengths[-1]) if lengths else None,
        units=dict(reversed(by_sensor.values())),
        settings=dict(mode(tuple(one.settings.items()) for one in found)),
    )


def _tabulate(responses: dict[str, Response], remarks: list[str]) -> pl.DataFrame:
    read = [response for response in responses.values() if not response.error]
    if not read:
        raise InputError(next(iter(responses.values())).error)
    kinds = mode(response.kinds for response in read)
    sensors = _usual_names([list(response.features) for response in read])
    notes = _usual_names([list(response.notes) for response in read])
    notes = {key: f"recorded {name}" if key in ("id", "folder") else name for key, name in notes.items()}

    X = np.full((len(responses), len(sensors), len(kinds)), np.nan)
    troubled, texts = defaultdict(list), []
    for row, (id, response) in enumerate(responses.items()):
        if not response.error and response.kinds != kinds:
            response = Response(error="It has another number of readings for each sensor than the others.")
        if response.error:
            remarks.append(f"{id} cannot be used. {response.error}")
        features = {name_key(name): values for name, values in response.features.items()}
        troubles = dict(response.troubles)
        for index, (key, name) in enumerate(sensors.items()):
            if key in features:
                X[row, index] = features[key]
            elif not response.error:
                troubles[name] = "has no readings, so its features are empty,"
        rare = [name for name in response.features if name_key(name) not in sensors]
        troubles |= dict.fromkeys(rare, "is left out, as it is only")
        for trouble in troubles.items():
            troubled[trouble].append(id)
        texts.append({name_key(name): text for name, text in response.notes.items()})
    remarks += [
        f"{name!r} {trouble} in {len(ids):,} of {len(responses):,} recordings: {listing(ids, 3)}."
        for (name, trouble), ids in troubled.items()
    ]
    columns = {name: [text.get(key, "") for text in texts] for key, name in notes.items()}
    names = [sensor + kind for sensor in sensors.values() for kind in kinds]
    return pl.DataFrame({"id": list(responses), **columns, **dict(zip(names, X.reshape(len(X), -1).T, strict=True))})


def _usual_names(headers: list[list[str]]) -> dict[str, str]:
    """The names that at least a quarter of the headers have, by key, as first spelt."""
    spelling: dict[str, str] = {}
    counts = Counter(spelling.setdefault(name_key(name), name) for header in headers for name in header)
    return {key: name for key, name in spelling.items() if 4 * counts[name] >= len(headers)}
