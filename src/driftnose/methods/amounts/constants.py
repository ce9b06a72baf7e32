"""The fitted constants. ``benchmarks/fit_amounts.py`` fits them, and scores each instrument left out of the fit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """What is believed of a batch before any answer.

    Variances of levels are shares of the reference's variance within a class. Drift is a variance too, as a share of
    a typical reading's.

    Attributes
    ----------
    population : float
        How far a batch's mean moves without drift, as a multiple of the reference's covariance.
    shared_drift : float
        The more the sensors have drifted apart, the more of what looks like other amounts is drift that they share.
    ridge, drift_ridge, scatter_ridge : float
        Penalties on the calibration's slopes: always, for drift, and for the batch's scatter that is not the amount.
    drift_change, discord_change : float
        The calibration's expected change is its own residual variance, plus these multiples of the drift and of the
        disagreement between sensors.
    visible, unseen : float
        With much less drift than ``visible``, only the share ``unseen`` of that change is expected.
    offset, slope, curve, gains, linear, local : float
        The variance of each term of the correction, for a change of 1.
    length : float
        The reach of the local term, in the rows' typical distance from their centre.
    shared : float
        The correlation of offsets, and of slopes, between classes.
    noise, change_noise, narrowest : float
        The noise is a multiple of the residual variance plus one of the change. Where a class's rows scatter less than
        in the reference it is less in proportion, down to the share ``narrowest``.
    spread : float
        The standard deviation of the logarithm of each of those variances.
    width, noise_width : float
        The scale of the errors' logistic distribution, over the standard deviations of the correction and the noise.
    """

    population: float = 0.5
    shared_drift: float = 1.8
    ridge: float = 0.0018
    drift_ridge: float = 0.0056
    scatter_ridge: float = 0.027
    drift_change: float = 0.23
    discord_change: float = 0.78
    visible: float = 0.007
    unseen: float = 0.035
    offset: float = 0.33
    slope: float = 0.24
    curve: float = 0.075
    gains: float = 0.73
    linear: float = 0.098
    local: float = 0.26
    length: float = 1.3
    shared: float = 0.35
    noise: float = 0.73
    change_noise: float = 0.026
    narrowest: float = 0.086
    spread: float = 0.79
    width: float = 0.32
    noise_width: float = 0.65


FITTED = Constants()
