"""The standard features of a sensor's response curve.

They follow Vergara, Vembu, Ayhan, Ryan, Homer and Huerta (2012), "Chemical gas sensor drift compensation using
classifier ensembles".
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from driftnose.arrays import Floats
from driftnose.readers.columns.names import EMA_ALPHAS

MIN_READINGS = 5


def curve_features(curves: Floats) -> Floats:
    """Eight features of each sensor, in the order of `driftnose.readers.columns.names.FEATURE_KINDS`.

    The baseline is the median of the first three readings. The change is the signed distance from it to the
    furthest point of the curve, after a running median of five, so a recording may or may not include the recovery.
    The relative change is that over the baseline's size; for a baseline of zero, over the curve's smallest step.
    The transients are the maximum (rise) and minimum (fall) of ``y[k] = (1 - α) y[k-1] + α (r[k] - r[k-1])``.

    Parameters
    ----------
    curves : finite array of shape (readings, sensors)
        At least `MIN_READINGS` readings, evenly spaced in time, from the baseline on.

    Returns
    -------
    array of shape (sensors, 8)

    Examples
    --------
    >>> step = np.array([[2.0], [2], [2], [12], [12], [12]])
    >>> curve_features(step).round(3).tolist()
    [[10.0, 5.0, 0.01, 0.1, 1.0, 0.0, 0.0, 0.0]]
    """
    baseline = np.median(curves[:3], axis=0)
    offsets = np.sort(sliding_window_view(curves, MIN_READINGS, axis=0))[..., MIN_READINGS // 2] - baseline
    change = np.take_along_axis(offsets, np.abs(offsets).argmax(axis=0)[None], axis=0)[0]
    steps = np.diff(curves, axis=0, prepend=curves[:1])
    resolution = np.abs(steps).min(axis=0, where=steps != 0, initial=np.inf)
    relative = change / np.where(baseline == 0, resolution, np.abs(baseline))
    averages = [_moving_average(steps, alpha) for alpha in EMA_ALPHAS]
    return np.column_stack([change, relative, *(y.max(axis=0) for y in averages), *(y.min(axis=0) for y in averages)])


def _moving_average(steps: Floats, alpha: float) -> Floats:
    """The recursion by doubling: after each pass, every entry sums twice as many of the steps before it."""
    average, decay, span = alpha * steps, 1 - alpha, 1
    while span < len(average) and decay > 1e-18:
        average[span:] += decay * average[:-span]
        decay, span = decay * decay, 2 * span
    return average
