"""A user's reference and batch in, a diagnosis out."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.checks import Columns, check_groups, check_labels, check_rows
from driftnose.drift.names import group_sensors, is_heater_step, logarithm_base
from driftnose.drift.result import AmbientChange, DriftCheck, SensorChange
from driftnose.errors import InputError
from driftnose.methods.drift import DriftDecision, decide_drift
from driftnose.methods.drift.conditions import changed_conditions, usual_ranges
from driftnose.methods.drift.gains import Gains, estimate_gains
from driftnose.methods.drift.sensors import diagnose, infer_sensors
from driftnose.methods.memory import Memory
from driftnose.methods.scale import Scale, origins
from driftnose.methods.threads import one_thread

GAIN_SAMPLES = 300  # of the batch, and at most as many answers
LARGEST_LOGARITHM = 50  # a column with larger readings is no logarithm, whatever its name


@one_thread
def check_drift(
    X_reference: Any,
    X_batch: Any,
    *,
    reference_labels: Any = None,
    answers: Mapping[int, Any] | None = None,
    reference_groups: Any = None,
    groups: Any = None,
    ambient: Any = (),
    feature_names: Sequence[Hashable] | None = None,
) -> DriftCheck:
    """Compare a batch with the reference, and say which sensors have changed.

    Each sample of the batch is compared with the reference's samples most like it, so a change in the mix of gases,
    or in their concentrations, is not drift. Neither is a loss of gain that all sensors share, which looks the same.

    Parameters
    ----------
    X_reference, X_batch : arrays or data frames with the same columns
        A row of the batch with NaN or infinity is left out.
    reference_labels : sequence, optional
    answers : mapping from rows of the batch to labels, optional
        With ``reference_labels``, they help to find like rows, and so the sensors' shifts. The verdict needs neither.
    reference_groups, groups : sequence of str or int, optional
        The sample of each row. Rows of one sample count once.
    ambient : sequence of column names or positions
        Conditions such as humidity. A difference that their change explains is not drift.
    feature_names : sequence, optional
        Names for the columns of arrays.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> nose = Simulator(sensors=8, features=1, noise=0.02)
    >>> reference, batch = nose.measure(300).X, nose.measure(200, seed=1).X
    >>> check_drift(reference, batch).verdict
    'no drift'
    >>> batch[:, 2] *= 0.7
    >>> check = check_drift(reference, batch)
    >>> check.drifted, check.features, round(float(check.shifts[2]), 1)
    (True, (2,), -0.3)
    """
    columns, old = Columns.of_reference(X_reference)
    new, readable = columns.readable_batch(X_batch)
    if feature_names is not None:
        if not len({*feature_names}) == len(feature_names) == columns.count:
            raise InputError(f"feature_names must give each of the {columns.count} columns a name of its own.")
        columns = replace(columns, names=tuple(feature_names))
    is_ambient, names = columns.ambient(ambient), tuple(map(columns.name, range(columns.count)))
    old_classes, new_classes = _class_codes(reference_labels, answers or {}, len(old), len(readable))
    old_samples, new_samples = (
        check_groups(reference_groups, len(old), "reference_groups"),
        check_groups(groups, len(readable)),
    )
    if not readable.all():
        new_classes = new_classes[readable]
        new_samples = check_groups(None if new_samples is None else new_samples[readable], len(new))
    decision = decide_drift(
        old, new, Memory.of_reference(old, old_classes).origin, old_samples, new_samples, is_ambient
    )

    measured = np.flatnonzero(~is_ambient)
    features = [names[column] for column in measured]
    old_rows = decision.old.positions()
    answered = np.flatnonzero(new_classes >= 0)[:GAIN_SAMPLES]
    new_rows = np.union1d(decision.new.positions(GAIN_SAMPLES), answered)
    before, after = _physical(old[old_rows][:, measured], new[new_rows][:, measured], features)
    codes = np.unique(old_classes[old_rows], return_inverse=True)
    known = np.where(np.isin(new_classes[new_rows], codes[0]), np.searchsorted(codes[0], new_classes[new_rows]), -1)
    gains = estimate_gains(before, after, origins(before), codes[1], known)
    if decision.drifted and decision.ambient_effect:
        gains = replace(gains, logs=decision.ambient_effect.removed_from(gains))

    sensors = _sensors(features, before, gains)
    logs, shared, drifted = diagnose(gains, [*sensors.values()], ~np.array([*map(is_heater_step, sensors)]))
    shifts = np.zeros(columns.count)
    shifts[measured] = np.expm1(logs)
    stuck, saturated = decision.faults
    changes = [
        SensorChange(
            name,
            tuple(features[column] for column in own),
            float(np.expm1(np.median(logs[own]))),
            bool(stuck[own].any() or saturated[own].any() or (moved and decision.drifted and decision.distance > 1)),
            "stuck" if stuck[own].any() else "saturated" if saturated[own].any() else None,
        )
        for (name, own), moved in zip(sensors.items(), drifted, strict=True)
    ]
    changes.sort(key=lambda sensor: (not sensor.fault, not sensor.drifted, -abs(np.log1p(sensor.shift))))
    return DriftCheck(
        verdict=decision.verdict,
        distance=decision.distance,
        sensors=tuple(changes),
        shifts=shifts,
        shared_shift=float(np.expm1(np.median(shared))),
        ambient=_ambient_changes(decision, [names[column] for column in np.flatnonzero(is_ambient)]),
        stuck=tuple(features[column] for column in np.flatnonzero(stuck)),
        saturated=tuple(features[column] for column in np.flatnonzero(saturated)),
        feature_names=names,
    )


def _class_codes(labels: Any, answers: Mapping[int, Any], n_old: int, n_new: int) -> tuple[Ints, Ints]:
    """A code for each row of both sides: -1 in the batch where there is no answer, or the reference lacks it."""
    new_codes = np.full(n_new, -1)
    if labels is None:
        if answers:
            raise InputError("Answers can be used only beside reference_labels.")
        return np.zeros(n_old, np.intp), new_codes
    clean = check_labels(labels, np.arange(n_old))
    codes = {label: code for code, label in enumerate(sorted({*clean}))}
    rows = check_rows(list(answers), n_new)
    new_codes[rows] = [codes.get(label, -1) for label in check_labels(list(answers.values()), rows, clean[0])]
    return np.array([codes[label] for label in clean]), new_codes


def _physical(old: Floats, new: Floats, features: Sequence[Hashable]) -> tuple[Floats, Floats]:
    """The readings, with logarithms undone."""
    bases = np.array([logarithm_base(str(name)) for name in features])
    logged = (bases > 0) & (np.abs(np.vstack([old, new])).max(axis=0) < LARGEST_LOGARITHM)
    for X in (old, new):
        X[:, logged] = np.exp(X[:, logged] * bases[logged])
    return old, new


def _sensors(features: Sequence[Hashable], old: Floats, gains: Gains) -> dict[str, Ints]:
    """The columns of each sensor: by their names if those tell, and otherwise by their layout."""
    places = {str(name): column for column, name in enumerate(features)}
    if all(isinstance(name, str) for name in features):
        return {name: np.array([places[each] for each in own]) for name, own in group_sensors([*places]).items()}
    layout = infer_sensors(Scale.of(old, np.zeros(len(features))).sizes, gains.logs)
    if len(layout) == len(features):
        return {f"column {features[own[0]]}": own for own in layout}
    return {f"sensor {number}": own for number, own in enumerate(layout, 1)}


def _ambient_changes(decision: DriftDecision, names: Sequence[Hashable]) -> tuple[AmbientChange, ...]:
    if decision.ambient_effect is None:
        return ()
    before, after = decision.old.conditions(), decision.new.conditions()
    ranges = (map(tuple, usual_ranges(side).T.tolist()) for side in (before, after))
    return tuple(compress(map(AmbientChange, names, *ranges, strict=True), changed_conditions(before, after)))
