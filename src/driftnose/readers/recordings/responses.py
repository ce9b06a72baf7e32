"""Recordings of an exposure, one a file: their channels told apart, their gaps filled, their features in a table."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from driftnose.arrays import Floats
from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.readers.columns.names import FEATURE_KINDS, feature_names, name_key
from driftnose.readers.columns.roles import COUNTER, column_roles
from driftnose.readers.columns.vocabulary import AMBIENT, CONCENTRATION
from driftnose.readers.recordings.curves import MIN_READINGS, curve_features
from driftnose.readers.recordings.pen3 import read_nos
from driftnose.readers.tables.delimited import DelimitedTable

OVERFLOW = 2**32 - 1  # what a microcontroller logs for a reading that is out of range


@dataclass
class Response:
    """One recording: each sensor's features, the notes, each channel's trouble, or why the file cannot be read."""

    features: dict[str, Floats] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    troubles: dict[str, str] = field(default_factory=dict)
    error: str = ""


def read_response(path: Path, decimal: str | None, encoding: str | None) -> Response:
    """Read a ``.nos`` or CSV recording. A bad file is no error yet, so that it does not block the others."""
    response = Response()
    try:
        if path.suffix.lower() == ".nos":
            curves, response.notes = read_nos(path)
        else:
            curves = _read_channels(DelimitedTable(path, decimal, encoding), response)
        if max(map(len, curves.values()), default=0) < MIN_READINGS:
            raise InputError(f"{path.name} has fewer than {MIN_READINGS} readings of any sensor.")
    except InputError as error:
        return Response(error=str(error))
    values = np.column_stack(list(curves.values()))
    usable = np.ones(len(curves), bool)
    for index, (name, curve) in enumerate(zip(curves, values.T, strict=True)):
        overflowed = curve == OVERFLOW
        known = np.flatnonzero(np.isfinite(curve) & ~overflowed)
        if overflowed.mean() > 0.05 or len(known) < max(MIN_READINGS, len(curve) / 4):
            cause = "overflows" if overflowed.any() else "has too few readings"
            response.troubles[name], usable[index], curve[:] = f"{cause}, so its features are empty,", False, 0
        elif len(known) < len(curve):
            response.troubles[name] = "has gaps, which are filled from the readings on either side,"
            curve[:] = np.interp(np.arange(len(curve)), known, curve[known])
    features = np.where(usable[:, None], curve_features(values), np.nan)
    response.features = dict(zip(curves, features, strict=True))
    return response


def _read_channels(table: DelimitedTable, response: Response) -> dict[str, Floats]:
    """The sensors' curves. An ambient channel becomes a note of its median, and any other of its first cell.

    A channel such as ``CO_ppm`` may be a sensor or a set point. It gets features, which are notes until overruled.
    """
    if table.sample.is_empty():
        return {}
    columns = column_roles(table.sample, least_readable=0.25)
    sensors = [column.name for column in columns if column.role == "feature" or column.reason == CONCENTRATION]
    ambient = [column.name for column in columns if column.reason == AMBIENT]
    values = dict(zip(sensors + ambient, table.extract(sensors + ambient).X.T, strict=True))
    for column, cells in zip(columns, table.sample, strict=True):
        if column.reason == AMBIENT:
            known = values[column.name][np.isfinite(values[column.name])]
            response.notes[column.name] = f"{np.median(known):.6g}" if len(known) else ""
        elif column.reason == COUNTER:
            response.troubles[column.name] = "counts the rows, and is left out,"
        elif column.role == "note" and cells.count():
            response.notes[column.name] = cells.drop_nulls()[0]
        elif column.doubtful:
            response.troubles[column.name] = f"{column.reason},"
    return {name: values[name] for name in sensors}


def tabulate(responses: dict[str, Response], remarks: list[str]) -> pl.DataFrame:
    """A row for each response: ``id``, notes, features. All that is amiss is added to ``remarks``."""
    read = [response for response in responses.values() if not response.error]
    errors = [f"{id} cannot be used. {response.error}" for id, response in responses.items() if response.error]
    if not read:
        raise InputError(errors[0])
    remarks += errors
    sensors = _usual([list(response.features) for response in read], share=0.25)
    notes = _usual([list(response.notes) for response in read], share=0.25)
    notes = {key: f"recorded {name}" if key in ("id", "folder") else name for key, name in notes.items()}

    X = np.full((len(responses), len(sensors), len(FEATURE_KINDS)), np.nan)
    troubled, texts = defaultdict(list), []
    for row, (id, response) in enumerate(responses.items()):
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
    numbers = dict(zip(feature_names(sensors.values()), X.reshape(len(X), -1).T, strict=True))
    return pl.DataFrame({"id": list(responses), **columns, **numbers})


def _usual(headers: list[list[str]], share: float) -> dict[str, str]:
    """The names that at least a share of the headers have, by key, as first spelt."""
    spelling: dict[str, str] = {}
    counts = Counter(spelling.setdefault(name_key(name), name) for header in headers for name in header)
    return {key: name for key, name in spelling.items() if counts[name] >= share * len(headers)}
