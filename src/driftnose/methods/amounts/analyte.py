"""One analyte's fit to a batch's answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.calibration import Calibration
from driftnose.methods.amounts.constants import Constants
from driftnose.methods.amounts.memory import AmountMemory, class_centre
from driftnose.methods.amounts.posterior import Posterior
from driftnose.methods.amounts.prior import Prior
from driftnose.methods.amounts.regressor import AnalyteRegressor, by_class

AMBIENT_MARGIN = 0.25  # of the calibrated range of an ambient column, within which a row is not flagged
LEVEL_MARGIN = 0.02  # the same for amounts, beside two standard deviations of noise, up to MOST_NOISE
MOST_NOISE = 0.1
FURTHEST = 10  # no amount is given above this many times the largest known
AGEING = 0.01  # the staleness that an answer gains with each batch
DRIFT_AGEING = 2.0  # and with as much drift again as there has been since the reference
_SHARES = (np.arange(32) + 0.5) / 32
LOGISTIC_QUANTILES = np.log(_SHARES / (1 - _SHARES))


@dataclass(frozen=True)
class AnalyteFit:
    """``known`` includes this batch's answers. ``X`` is a pool of its rows, with class probabilities ``P``."""

    analyte: int
    known: AmountMemory
    X: Floats
    P: Floats
    calibration: Calibration
    prior: Prior
    constants: Constants

    @cached_property
    def posterior(self) -> Posterior:
        """The correction that the answers give."""
        known, rows = self.known, self._answered
        X, classes, amounts = known.told_X[rows], known.told_classes[rows], known.told_amounts[rows, self.analyte]
        return Posterior(self.prior, X, classes, self.calibration.scale(amounts), self._staleness(), self.constants)

    @cached_property
    def regressor(self) -> AnalyteRegressor:
        """The predictor."""
        known, basis, posterior = self.known, self.prior.basis, self.posterior
        amounts = np.append(known.amounts[:, self.analyte], known.told_amounts[:, self.analyte])
        scale = replace(self.calibration.scale, most=FURTHEST * float(np.nanmax(np.abs(amounts))) or np.inf)
        levels, calibrated = scale(amounts[np.isfinite(amounts)]), np.tile([np.inf, -np.inf], (self.P.shape[1], 1))
        for code, rows in by_class(np.append(known.classes, known.told_classes)[np.isfinite(amounts)]):
            margin = LEVEL_MARGIN * np.ptp(levels[rows]) + 2 * min(np.sqrt(posterior.noise[code]), MOST_NOISE)
            calibrated[code] = levels[rows].min() - margin, levels[rows].max() + margin
        calibrated[scale.amounts(calibrated[:, 0]) <= scale.least, 0] = -np.inf  # nothing lies below a blank

        V = np.vstack([self.calibration.V, basis.readings(known.told_X[self._answered])])
        margins = AMBIENT_MARGIN * np.maximum(np.ptp(V, axis=0), 1)
        # With one level the estimate hardly moves, so only the readings can show that a row is beyond it.
        narrow = known.ambient[basis.readings.columns] | (np.ptp(levels) == 0)
        low = np.where(narrow, np.maximum(V.min(axis=0) - margins, basis.low), basis.low)
        high = np.where(narrow, np.minimum(V.max(axis=0) + margins, basis.high), basis.high)
        width, noise_width = posterior.stretch * np.array([self.constants.width, self.constants.noise_width])
        roots, noise = width * posterior.roots, noise_width**2 * posterior.noise
        return AnalyteRegressor(basis, scale, posterior.weights, roots, noise, calibrated, low, high)

    def expected_error(self) -> float:
        """The mean absolute error over the pool, in the user's unit."""
        levels, scales = self.regressor.distribution(self.prior.basis.standardise(self.X), self.P)
        amounts = self.regressor.scale.amounts
        possible = amounts(levels[:, None] + np.outer(scales, LOGISTIC_QUANTILES))
        return float(np.abs(possible - amounts(levels)[:, None]).mean())

    @cached_property
    def _answered(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.known.told_amounts[:, self.analyte]))

    def _staleness(self) -> Floats:
        """For each answer: from the batches since, and the drift since as a share of all since the reference."""
        known, constants, answered = self.known, self.constants, self._answered
        ages, classes = known.told_ages[answered], known.told_classes[answered]
        staleness = AGEING * ages
        for code, members in by_class(classes) if ages.any() else ():
            one, earlier = self.calibration.of_class(code), np.unique(ages[members & (ages > 0)])
            centres = [known.told_centres[answered[members & (ages == age)][0]] for age in earlier]
            V = self.prior.basis.standardise(np.array([class_centre(self.X, self.P.argmax(axis=1), code), *centres]))
            now, *before = (one.drift(row - one.centre, constants.population).shift[~one.ambient] for row in V)
            whole = one.variance * (self.prior.drift[code] + constants.visible)
            for age, then in zip(earlier, before, strict=True):
                staleness[members & (ages == age)] += DRIFT_AGEING * np.mean((now - then) ** 2) / whole
        return staleness
