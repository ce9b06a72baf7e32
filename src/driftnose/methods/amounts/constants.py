"""The fitted constants. ``benchmarks/fit_amounts.py`` fits them, and scores each instrument left out of the fit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """What is believed of a batch before any answer. Variances are shares of the amounts' variance within a class.

    Attributes
    ----------
    population : float
        How far a batch's mean moves without drift, as a multiple of the reference's covariance.
    drift_ridge, ridge, scatter_ridge : float
        Penalties on the calibration's weights: for drift, always, and for the batch's scatter that is not the amount.
    least_change, drift_change : float
        The calibration's expected change is its own residual variance, plus a floor, plus this much of the drift's.
    offset, slope, curve, gains, linear, local : float
        The variance of each term of the correction, for a change of 1.
    length : float
        The reach of the local term, in the rows' typical distance from their centre.
    shared : float
        The correlation of offsets, and of slopes, between classes.
    noise, least_noise : float
        The noise is a multiple of the calibration's residual variance, plus a floor.
    each_spread, joint_spread : float
        Standard deviations of the logarithms of those variances, one by one and all together.
    width : float
        The scale of the errors' logistic distribution, over the posterior's standard deviation.
    ageing, drift_ageing : float
        How fast an earlier answer loses its correlation with the present: with each batch, and with drift.
    """

    population: float = 0.9
    drift_ridge: float = 0.006
    ridge: float = 0.001
    scatter_ridge: float = 0.2
    least_change: float = 0.03
    drift_change: float = 0.33
    offset: float = 3.0
    slope: float = 0.5
    curve: float = 0.25
    gains: float = 0.8
    linear: float = 0.2
    local: float = 0.15
    length: float = 1.2
    shared: float = 0.4
    noise: float = 1.0
    least_noise: float = 0.005
    each_spread: float = 1.0
    joint_spread: float = 0.8
    width: float = 0.56
    ageing: float = 0.05
    drift_ageing: float = 1.0


FITTED = Constants()
