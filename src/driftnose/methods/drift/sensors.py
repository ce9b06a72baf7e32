"""From the gains of features to the sensors that have drifted."""

from collections.abc import Iterator, Sequence

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.drift.gains import MAD_TO_SD, Gains

FEWEST_SENSORS = 3  # for an array that one of them can be measured against
OUT_OF_RANGE = 2.5  # standard deviations of the reference's strength, beyond which a shared gain is not concentration
STANDS_OUT = 1.5  # standard deviations of the sensors' changes
LAYOUT_EVIDENCE = 4.5  # times the root of the number of columns, which is about what chance gives


def infer_sensors(sizes: Floats, logs: Floats) -> list[Ints]:
    """The columns of each sensor, where columns have no names. Without a plain layout, each column is a sensor.

    Sensors with several features make a table of sensors by kinds of feature. In the right one, the logarithm of a
    feature's usual size is its sensor's term plus its kind's, and a sensor's features have much the same gain.
    """
    n, sizes, logs = len(logs), np.log(sizes), np.arcsinh(2 * (logs - np.median(logs)))

    def by_gain(layout: Ints) -> float:
        return _odds(logs.var(ddof=1), logs[layout].var(axis=1, ddof=1).mean())

    def evidence(layout: Ints) -> float:
        freedom = (layout.shape[0] - 1) * (layout.shape[1] - 1)
        within = sizes[layout] - sizes[layout].mean(axis=1, keepdims=True)
        misfit = np.square(within - within.mean(axis=0)).sum() / freedom
        return freedom * (_odds(within.var(axis=1, ddof=1).mean(), misfit) + by_gain(layout))

    def preference(layout: Ints) -> float:
        """What repeats every eight columns also repeats every sixteen, so the shorter period is preferred."""
        return evidence(layout) - n * np.log(max(layout[0, 1], layout[1, 0])) / 2

    best = max(_layouts(n), key=preference, default=None)
    if best is None or evidence(best) < LAYOUT_EVIDENCE * np.sqrt(n):
        return list(np.arange(n)[:, None])
    # Sizes fit a table and its transpose alike.
    return list(best.T if by_gain(best.T) > by_gain(best) + 0.5 and len(best.T) >= FEWEST_SENSORS else best)


def diagnose(gains: Gains, sensors: Sequence[Ints], in_array: Bools) -> tuple[Floats, Floats, Bools]:
    """Measure each sensor against the array, since what all of them share may be concentration.

    Parameters
    ----------
    sensors : sequence of ndarray
        The columns of each sensor.
    in_array : ndarray of bool
        For each sensor, whether it may be measured against the others.

    Returns
    -------
    logs, shared : ndarray of shape (n_features,)
        Each feature's own change, and what was taken off as shared, as logarithms.
    drifted : ndarray of shape (n_sensors,)
        Whether a sensor's change is beyond chance, and stands out from the array's.
    """
    members = np.array([gains.follows[columns].mean() >= 0.5 for columns in sensors]) & in_array
    shared = _shared(gains, [columns for columns, member in zip(sensors, members, strict=True) if member])
    logs = gains.logs - shared
    changes, chance = (np.array([np.median(values[own]) for own in sensors]) for values in (logs, gains.chance))
    changes = np.abs(changes)
    drifted = changes > chance
    if shared.any() and (drifted & members).any():
        usual = STANDS_OUT * MAD_TO_SD * np.median(changes[members])
        drifted &= ~members | (changes >= min(usual, changes[drifted & members].max()))
    return logs, shared, drifted


def _shared(gains: Gains, sensors: Sequence[Ints]) -> Floats:
    """The middle sensor's change: for each kind of feature, if all sensors have the same kinds."""
    shared = np.zeros(len(gains.logs))
    if len(sensors) >= FEWEST_SENSORS:
        table = np.array(sensors) if len({*map(len, sensors)}) == 1 else np.concatenate(sensors)[:, None]
        middle = np.median(gains.logs[table], axis=0)
        if abs(np.median(middle)) < OUT_OF_RANGE * gains.strength_spread:
            shared[table] = middle
    return shared


def _odds(variance: np.floating, misfit: np.floating) -> float:
    return float(np.log((variance + 1e-3) / (misfit + 1e-3)))


def _layouts(n: int) -> Iterator[Ints]:
    """Tables of columns with a row a sensor: listed a sensor at a time, or a kind of feature at a time."""
    for n_sensors in range(FEWEST_SENSORS, n // 2 + 1):
        if n % n_sensors == 0:
            yield np.arange(n).reshape(n_sensors, -1)
            yield np.arange(n).reshape(-1, n_sensors).T
