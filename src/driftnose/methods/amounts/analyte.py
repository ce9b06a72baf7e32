"""One analyte's fit to a batch's answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.calibration import Calibration
from driftnose.methods.amounts.constants import Constants
from driftnose.methods.amounts.memory import AmountMemory
from driftnose.methods.amounts.posterior import Points, Posterior
from driftnose.methods.amounts.prior import Prior
from driftnose.methods.amounts.regressor import AnalyteRegressor, by_class

AMBIENT_MARGIN = 0.25  # of the calibrated range of an ambient column, within which a row is not flagged
LEVEL_MARGIN = 0.02  # the same for amounts, beside two standard deviations of noise
_SHARES = (np.arange(32) + 0.5) / 32
LOGISTIC_QUANTILES = np.log(_SHARES / (1 - _SHARES))


@dataclass(frozen=True)
class AnalyteFit:
    """``known`` is a memory whose answers include this batch's, with an age of 0. ``centres`` are the batch's."""

    analyte: int
    known: AmountMemory
    centres: Floats
    calibration: Calibration
    prior: Prior
    constants: Constants

    @cached_property
    def posterior(self) -> Posterior:
        """The correction that the answers give."""
        known, rows = self.known, self._answered
        classes = known.told_classes[rows]
        levels, effects = self.prior.effects(self.prior.basis.standardise(known.told_X[rows]), classes)
        residuals = self.calibration.scale(known.told_amounts[rows, self.analyte]) - levels
        return Posterior(self.prior, Points(effects, classes, self._staleness()), residuals, self.constants)

    @cached_property
    def regressor(self) -> AnalyteRegressor:
        """The predictor."""
        known, basis, posterior, scale = self.known, self.prior.basis, self.posterior, self.calibration.scale
        amounts = np.r_[known.amounts, known.told_amounts][:, self.analyte]
        levels = scale(amounts[np.isfinite(amounts)])
        calibrated = np.tile([np.inf, -np.inf], (len(posterior.noise), 1))
        for code, rows in by_class(np.r_[known.classes, known.told_classes][np.isfinite(amounts)]):
            margin = LEVEL_MARGIN * np.ptp(levels[rows]) + 2 * np.sqrt(min(posterior.noise[code], 0.01))
            calibrated[code] = levels[rows].min() - margin, levels[rows].max() + margin
        calibrated[scale.amounts(calibrated[:, 0]) <= scale.least, 0] = -np.inf  # nothing lies below a blank

        V = np.r_[self.calibration.V, basis.readings(known.told_X[self._answered])]
        ambient, margins = known.ambient[basis.readings.columns], AMBIENT_MARGIN * np.maximum(np.ptp(V, axis=0), 1)
        low = np.where(ambient, np.maximum(V.min(axis=0) - margins, basis.low), basis.low)
        high = np.where(ambient, np.minimum(V.max(axis=0) + margins, basis.high), basis.high)
        width = self.constants.width
        roots, noise = width * posterior.roots, width**2 * posterior.noise
        return AnalyteRegressor(basis, scale, posterior.weights, roots, noise, calibrated, low, high)

    def expected_error(self, X: Floats, P: Floats) -> float:
        """The mean absolute error over these rows, in the user's unit."""
        levels, scales = self.regressor.distribution(self.prior.basis.standardise(X), P)
        amounts = self.calibration.scale.amounts
        possible = amounts(levels[:, None] + np.outer(scales, LOGISTIC_QUANTILES))
        return float(np.abs(possible - amounts(levels)[:, None]).mean())

    def points(self, X: Floats, classes: Ints) -> Points:
        """Rows of this batch, as the process sees them."""
        return Points(self.prior.effects(self.prior.basis.standardise(X), classes)[1], classes, np.zeros(len(X)))

    @cached_property
    def _answered(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.known.told_amounts[:, self.analyte]))

    def _staleness(self) -> Floats:
        """For each answer: the batches since, and the drift since then as a share of all the change expected."""
        known, readings, constants = self.known, self.calibration.readings, self.constants
        ages, classes = known.told_ages[self._answered], known.told_classes[self._answered]
        staleness = constants.ageing * ages.astype(float)
        for age, code in {(age, code) for age, code in zip(ages.tolist(), classes.tolist(), strict=True) if age}:
            rows = (ages == age) & (classes == code)
            then, now = readings(np.array([known.told_centres[self._answered[rows][0]], self.centres[code]]))
            one = self.calibration.classes.get(code, self.calibration.other)
            variance = one.drift(now - then, constants.population)[1]
            effect = variance * np.square(self.prior.basis.slopes[code][~one.ambient]).sum()
            staleness[rows] += constants.drift_ageing * effect / self.prior.change[code]
        return staleness
