"""Have the ambient conditions changed, and does that explain what the sensors read?"""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Bools, Floats
from driftnose.methods.drift.gains import Gains, log_magnitudes, negligible
from driftnose.methods.numerics import TINY

OUTSIDE = 0.25  # conditions have changed when this share of the batch lies outside the reference's usual range
BEND = 0.3  # by this share, the effect of conditions may be stronger or weaker outside the range that was seen


def usual_ranges(H: Floats) -> Floats:
    """The lows and the highs of each column, without a stray reading. The shape is (2, n_columns)."""
    return np.quantile(H, [0.005, 0.995], axis=0, method="nearest")


def changed_conditions(old: Floats, new: Floats) -> Bools:
    """Which ambient columns have left the reference's range, in more samples than chance explains."""
    low, high = usual_ranges(old)
    return ((new < low) | (new > high)).mean(axis=0) > OUTSIDE + 2 / len(old)


@dataclass(frozen=True)
class AmbientEffect:
    """What the change of conditions does to the logarithm of each feature, and the covariance of that estimate.

    The slopes come from the variation within the reference and within the batch. The step between the two plays no
    part, since drift is in it too.
    """

    logs: Floats
    covariance: Floats

    @classmethod
    def of(cls, old: Floats, new: Floats, old_ambient: Floats, new_ambient: Floats) -> AmbientEffect:
        A, B = log_magnitudes(old, new)
        Y, H = (np.vstack([X - X.mean(axis=0) for X in sides]) for sides in ((A, B), (old_ambient, new_ambient)))
        step = np.median(new_ambient, axis=0) - np.median(old_ambient, axis=0)
        units = np.hypot(step, H.std(axis=0)) + TINY
        H, step = H / units, step / units
        inverse = np.linalg.inv(H.T @ H + 1e-6 * np.eye(len(step)))
        slopes = inverse @ H.T @ Y
        residuals, logs = Y - H @ slopes, step @ slopes
        error = (step @ inverse @ step) * residuals.T @ residuals / max(len(Y) - len(step) - 2, 1)
        return cls(logs, error + np.diag(negligible(A) ** 2 / 2))

    def explains(self, gains: Gains) -> bool:
        """Whether the gains are this effect within its error, and nearer to it than to no effect."""
        # What all sensors share may be concentration, so it is left free.
        covariance = self.covariance + np.outer(gains.follows, gains.follows)

        def misfit(logs: Floats, covariance: Floats) -> float:
            return float(logs @ np.linalg.solve(covariance, logs))

        left, n = gains.logs - self.logs, len(self.logs)
        within_error = misfit(left, covariance + BEND**2 * np.outer(self.logs, self.logs)) < n + 3 * np.sqrt(2 * n)
        return bool(within_error) and misfit(left, covariance) < misfit(gains.logs, covariance)

    def removed_from(self, gains: Gains) -> Floats:
        """The log gains without as much of this effect as they show."""
        weights = np.linalg.solve(self.covariance + np.outer(gains.follows, gains.follows), self.logs)
        share = float(np.clip(weights @ gains.logs / (weights @ self.logs + TINY), 0, 1))
        return gains.logs - share * self.logs * (weights @ self.logs > 2 * len(self.logs))
