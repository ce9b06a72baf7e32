"""Which samples to ask about: those whose answers remove the most variance over the batch (Cohn, 1996)."""

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.analyte import AnalyteFit


def most_informative(fits: list[AnalyteFit], X: Floats, classes: Ints, pending: int, n: int) -> tuple[Ints, Floats]:
    """Pick ``n`` rows, one after another, to serve all analytes.

    The first ``pending`` rows will be answered anyway. The others are the candidates, and stand for the batch too.
    Returns positions in ``X``, and the share of the expected error that each one removes.
    """
    covariances, noises = [], []
    for fit in fits:
        points = fit.points(X, classes)
        covariances.append(fit.posterior.covariance(points, points))
        noises.append(fit.posterior.noise[classes])
    K, noise = np.array(covariances), np.array(noises)
    free, picks, gains = np.ones(len(X), bool), [], []
    for step in range(pending + n):
        variances = np.maximum(K.diagonal(0, 1, 2), 0) + noise
        removed = np.vecdot(K, K) / variances / variances.sum(axis=1, keepdims=True)
        gain = (1 - np.sqrt(np.maximum(1 - removed, 0))).mean(axis=0)
        row = step if step < pending else int(np.where(free, gain, -1).argmax())
        free[row] = False
        picks.append(row)
        gains.append(gain[row])
        if step + 1 < pending + n:
            K -= K[:, row, :, None] * (K[:, row] / variances[:, row, None])[:, None]
    return np.array(picks[pending:], np.intp), np.array(gains[pending:])
