"""The fitted predictor: a Bayesian linear model on a small basis, as plain arrays that hold none of the user's rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.amounts.scales import AmountScale, ReadingScale
from driftnose.methods.numerics import squared_distances

KNOTS = np.linspace(-3, 3, 9)
CLASS_DOUBT = 0.08  # of the variance of a row's level over its possible classes, which widens its interval
BLOCK = 2048


def matern(distances: Floats) -> Floats:
    """The Matérn 3/2 correlation, for distances that are already multiplied by √3 over the length scale."""
    return (1 + distances) * np.exp(-distances)


@dataclass(frozen=True)
class Basis:
    """The functions of a row, given its class, of which its level is a weighted sum.

    They are 1, the calibration's ``trend``, a triangle at each of ``KNOTS`` along the trend, the row's position on
    the ``axes``, and a Matérn function of its distance from each of the class's landmarks.

    Attributes
    ----------
    low, high : ndarray of shape (n_columns,)
        Standardised readings are clipped to these.
    slopes, intercepts : ndarray of shape (n_classes, n_columns) and (n_classes,)
        They give the trend, which is 0 at the class's centre in the batch.
    axes : ndarray of shape (n_columns, n_axes)
    centres, zooms : ndarray of shape (n_classes, n_axes) and (n_classes,)
        The position is ``(V @ axes - centre) × zoom``.
    landmarks : ndarray of shape (n_classes, n_landmarks, n_axes)
        Each is the mean position of several rows.
    """

    readings: ReadingScale
    low: Floats
    high: Floats
    slopes: Floats
    intercepts: Floats
    axes: Floats
    centres: Floats
    zooms: Floats
    landmarks: Floats

    def standardise(self, X: Floats) -> Floats:
        """Readings on their scale, clipped."""
        return np.clip(self.readings(X), self.low, self.high)

    def trends(self, V: Floats) -> Floats:
        """Each row's trend as a member of each class."""
        return V @ self.slopes.T + self.intercepts

    def __call__(self, V: Floats, classes: Ints) -> Floats:
        """Values of shape (n_rows, 2 + n_knots + n_axes + n_landmarks), from standardised readings."""
        trend = self.trends(V)[np.arange(len(V)), classes][:, None]
        triangles = np.maximum(1 - np.abs(np.clip(trend, KNOTS[0], KNOTS[-1]) - KNOTS) / (KNOTS[1] - KNOTS[0]), 0)
        position = (V @ self.axes - self.centres[classes]) * self.zooms[classes, None]
        distances = np.empty((len(V), self.landmarks.shape[1]))
        for code, rows in by_class(classes):
            distances[rows] = squared_distances(position[rows], self.landmarks[code])
        return np.hstack([np.ones_like(trend), trend, triangles, position, matern(np.sqrt(distances))])


def by_class(classes: Ints) -> list[tuple[int, Bools]]:
    """Each class that is present, with a mask of its rows."""
    return [(code, classes == code) for code in np.flatnonzero(np.bincount(classes)).tolist()]


@dataclass(frozen=True)
class AnalyteRegressor:
    """One analyte's amounts, for rows ``X`` with class probabilities ``P``. A row counts as its likeliest class.

    Attributes
    ----------
    weights : ndarray of shape (n_classes, n_functions)
        The level is ``basis @ weights``.
    roots, noise : ndarray of shape (n_classes, n_functions, n_functions) and (n_classes,)
        Its error is logistic, with a squared scale of ``|basis @ root|² + noise``, plus the doubt about the class.
        A root's columns are in falling order of size.
    calibrated : ndarray of shape (n_classes, 2)
        The least and the greatest level that is not flagged as outside the calibration.
    usual_low, usual_high : ndarray of shape (n_columns,)
        The same for standardised readings. For an ambient column, they are the conditions that were calibrated.
    """

    basis: Basis
    scale: AmountScale
    weights: Floats
    roots: Floats
    noise: Floats
    calibrated: Floats
    usual_low: Floats
    usual_high: Floats

    def levels(self, V: Floats, P: Floats) -> Floats:
        """Amounts on their scale, from standardised readings."""
        classes = P.argmax(axis=1)
        return np.einsum("ij,ij->i", self.basis(V, classes), self.weights[classes])

    def distribution(self, V: Floats, P: Floats) -> tuple[Floats, Floats]:
        """The levels, and the scales of their errors."""
        classes = P.argmax(axis=1)
        functions, squares = self.basis(V, classes), self.noise[classes]
        for code, rows in by_class(classes):
            squares[rows] += np.square(functions[rows] @ self.roots[code]).sum(axis=1)
        as_each = np.clip(self.weights[:, 0] + self.basis.trends(V), KNOTS[0], KNOTS[-1])
        squares += (P * (as_each - as_each[np.arange(len(V)), classes, None]) ** 2).sum(axis=1) * CLASS_DOUBT
        return np.einsum("ij,ij->i", functions, self.weights[classes]), np.sqrt(squares)

    def predict(self, X: Floats, P: Floats) -> Floats:
        """The median amounts."""
        return self.scale.amounts(self.levels(self.basis.standardise(X), P))

    def intervals(self, X: Floats, P: Floats, confidence: float) -> Floats:
        """Lower and upper ends, of shape (n_rows, 2)."""
        levels, scales = self.distribution(self.basis.standardise(X), P)
        reach = np.log((1 + confidence) / (1 - confidence))
        return self.scale.amounts(levels[:, None] + np.outer(scales, [-reach, reach]))

    def outside(self, X: Floats, P: Floats) -> Bools:
        """Whether the amount, the ambient conditions or a reading lies beyond what was calibrated."""
        V = self.basis.standardise(X)
        levels, (least, greatest) = self.levels(V, P), self.calibrated[P.argmax(axis=1)].T
        return (levels < least) | (levels > greatest) | ((V <= self.usual_low) | (V >= self.usual_high)).any(axis=1)


@dataclass(frozen=True)
class AmountRegressor:
    """All analytes. Each result has a row for each row of ``X`` and a column for each analyte."""

    analytes: tuple[AnalyteRegressor, ...]

    def predict(self, X: Floats, P: Floats) -> Floats:
        """The median amounts."""
        return self._each(AnalyteRegressor.predict, X, P)

    def intervals(self, X: Floats, P: Floats, confidence: float) -> tuple[Floats, Floats]:
        """The lower and the upper ends."""
        ends = self._each(AnalyteRegressor.intervals, X, P, confidence)
        return ends[..., 0], ends[..., 1]

    def outside(self, X: Floats, P: Floats) -> Bools:
        """Whether each amount lies outside what was calibrated."""
        return self._each(AnalyteRegressor.outside, X, P)

    def _each(self, method: Callable[..., NDArray[Any]], X: Floats, P: Floats, *more: float) -> NDArray[Any]:
        blocks = (slice(start, start + BLOCK) for start in range(0, len(X) or 1, BLOCK))
        return np.concatenate(
            [np.stack([method(one, X[rows], P[rows], *more) for one in self.analytes], axis=1) for rows in blocks]
        )
