"""The standard features of a sensor's response curve.

They follow Vergara, Vembu, Ayhan, Ryan, Homer and Huerta (2012), "Chemical gas sensor drift compensation using
classifier ensembles".
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from driftnose.arrays import Floats
from driftnose.readers.acquisition import FEATURE_VERSION
from driftnose.readers.columns.names import EMA_ALPHAS

MIN_READINGS = 5
UNDER_WAY = 0.02  # a glitch in the first reading is followed by steps far smaller than its own


def curve_features(curves: Floats, version: int = FEATURE_VERSION) -> Floats:
    """Eight features of each sensor, in the order of `driftnose.readers.columns.names.FEATURE_KINDS`.

    The baseline is the median of the first three readings, or the first alone if the response is already under way:
    the third goes on the way that the second went, by over a fiftieth as much. The peak is the point furthest from
    the baseline, after a running median of five, so a recording may or may not include the recovery. The change is the
    peak less the baseline, and the relative response the peak over it. For a baseline of zero, the curve's smallest
    step stands in.
    The transients are the maximum (rise) and minimum (fall) of ``y[k] = (1 - α) y[k-1] + α (r[k] - r[k-1])``.

    Parameters
    ----------
    curves : finite array of shape (readings, sensors)
        At least `MIN_READINGS` readings, evenly spaced in time, from the baseline on.
    version : {1, 2}
        In version 1, the baseline is always the median, and the relative response is the change over its size.

    Returns
    -------
    array of shape (sensors, 8)

    Examples
    --------
    >>> step = np.array([[2.0], [2], [2], [12], [12], [12]])
    >>> curve_features(step).round(3).tolist()
    [[10.0, 6.0, 0.01, 0.1, 1.0, 0.0, 0.0, 0.0]]
    """
    baseline = np.median(curves[:3], axis=0)
    if version > 1:
        first, second = np.diff(curves[:3], axis=0)
        baseline = np.where(first * second > UNDER_WAY * first**2, curves[0], baseline)
    offsets = np.sort(sliding_window_view(curves, MIN_READINGS, axis=0))[..., MIN_READINGS // 2] - baseline
    change = np.take_along_axis(offsets, np.abs(offsets).argmax(axis=0)[None], axis=0)[0]
    steps = np.diff(curves, axis=0, prepend=curves[:1])
    resolution = np.abs(steps).min(axis=0, where=steps != 0, initial=np.inf)
    size = np.where(baseline == 0, resolution, baseline)
    relative = 1 + change / size if version > 1 else change / np.abs(size)
    averages = [_moving_average(steps, alpha) for alpha in EMA_ALPHAS]
    return np.column_stack([change, relative, *(y.max(axis=0) for y in averages), *(y.min(axis=0) for y in averages)])


def _moving_average(steps: Floats, alpha: float) -> Floats:
    """The recursion by doubling: after each pass, every entry sums twice as many of the steps before it."""
    # scipy.signal.lfilter would do, but takes longer to import than a folder of recordings takes to read.
    average, decay, span = alpha * steps, 1 - alpha, 1
    while span < len(average) and decay > 1e-18:
        average[span:] += decay * average[:-span]
        decay, span = decay * decay, 2 * span
    return average
