"""What a batch's readings say before any answer: the calibration moved by the drift, and how far it may be wrong."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.calibration import Calibration, ClassCalibration
from driftnose.methods.amounts.constants import Constants
from driftnose.methods.amounts.regressor import KNOTS, Basis, by_class, matern
from driftnose.methods.numerics import TINY, squared_distances

AXES = 12
LANDMARKS = 72  # in all, with 8 to 24 for a class
NEIGHBOURS = 5  # rows that are averaged into a landmark
BORROWED = 2  # a class's shift and scatter count this many imaginary rows that are like the whole batch's
REACH = 2.0  # readings are clipped this many ranges beyond those seen
CURVE_ROOT = np.linalg.cholesky(matern(np.abs(KNOTS - KNOTS[:, None])))
TERMS = ("offset", "slope", "curve", "gains", "linear", "local")
SHARED_TERMS = 2  # the first terms are correlated between classes


@dataclass(frozen=True)
class Prior:
    """A Gaussian prior on the weights of the basis, for each class.

    Attributes
    ----------
    means : ndarray of shape (n_classes, n_functions)
    roots : ndarray of shape (n_classes, n_functions, n_effects)
        The weights differ from their means by ``root @ effects``, where the effects are independent standard normals.
    terms : ndarray of shape (n_effects,)
        Which of ``TERMS`` each effect belongs to.
    noise, change : ndarray of shape (n_classes,)
        The variance that no correction removes, and the one to which the terms are scaled.
    """

    basis: Basis
    means: Floats
    roots: Floats
    terms: Ints
    noise: Floats
    change: Floats

    @classmethod
    def of(cls, calibration: Calibration, V: Floats, classes: Ints, n_classes: int, constants: Constants) -> Prior:
        """From a pool of the batch's standardised readings, and their likeliest classes."""
        ends = np.sort(V, axis=0)[[len(V) // 100, -1 - len(V) // 100]]
        low, high = np.minimum(calibration.V.min(axis=0), ends[0]), np.maximum(calibration.V.max(axis=0), ends[1])
        margin = REACH * np.maximum(high - low, 1)
        low, high = low - margin, high + margin
        V = np.clip(V, low, high)

        known = [calibration.classes.get(code, calibration.other) for code in range(n_classes)]
        centres = np.array([one.centre for one in known])
        shifts = V - centres[classes]
        for code in range(n_classes):
            rows = shifts[classes == code]
            borrowed = BORROWED * (len(rows) < NEIGHBOURS)
            centres[code] += (rows.sum(axis=0) + borrowed * shifts.mean(axis=0)) / (len(rows) + borrowed)
        deviations = V - centres[classes]
        axes, spreads = _axes(deviations, np.mean([known[code].covariance for code in np.unique(classes)], axis=0))

        count = int(np.clip(LANDMARKS // n_classes, 8, 24))
        fits = [
            _ClassPrior.of(one, centres[code], deviations[classes == code], axes, spreads, count, constants)
            for code, one in enumerate(known)
        ]
        slopes = np.array([fit.slopes for fit in fits])
        basis = Basis(
            calibration.readings, low, high, slopes, -(slopes * centres).sum(axis=1), axes, centres @ axes,
            np.array([fit.zoom for fit in fits]), np.array([fit.landmarks for fit in fits]),
        )  # fmt: skip
        roots = np.array([fit.root for fit in fits])
        means = np.zeros(roots.shape[:2])
        means[:, 0], means[:, 1] = [fit.level for fit in fits], 1
        terms = np.repeat(np.arange(len(TERMS)), [1, 1, len(KNOTS), axes.shape[1], axes.shape[1], count])
        return cls(basis, means, roots, terms, *np.array([(fit.noise, fit.change) for fit in fits]).T)

    def effects(self, V: Floats, classes: Ints) -> tuple[Floats, Floats]:
        """Each row's prior level, and how much each effect adds to it."""
        functions, effects = self.basis(V, classes), np.empty((len(V), len(self.terms)))
        for code, rows in by_class(classes):
            effects[rows] = functions[rows] @ self.roots[code]
        return np.einsum("ij,ij->i", functions, self.means[classes]), effects


def _axes(deviations: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The leading axes of the scatter within classes, and the columns' spreads, by which they are divided."""
    scatter = (deviations.T @ deviations / len(deviations) + reference) / 2
    spreads = np.sqrt(scatter.diagonal() + 1e-4)
    return np.linalg.eigh(scatter / np.outer(spreads, spreads))[1][:, ::-1][:, :AXES] / spreads[:, None], spreads


@dataclass(frozen=True)
class _ClassPrior:
    slopes: Floats
    level: float
    zoom: float
    landmarks: Floats
    root: Floats
    noise: float
    change: float

    @classmethod
    def of(
        cls, known: ClassCalibration, centre: Floats, deviations: Floats, axes: Floats, spreads: Floats, count: int,
        constants: Constants,
    ) -> _ClassPrior:  # fmt: skip
        shift, sensors = centre - known.centre, ~known.ambient
        drift, variance, drift_root = known.drift(shift, constants.population + 1 / max(len(deviations), 1))
        slopes, leverage = _slopes(known, deviations, shift - drift, variance, constants)
        drift_effect = variance * np.square(slopes[sensors]).sum()
        change = known.residual + constants.least_change + constants.drift_change * drift_effect
        size = np.sqrt(change)
        offset = constants.offset * size + np.square(slopes @ drift_root).sum() + known.residual * leverage

        positions = deviations @ axes
        before = np.einsum("ij,ij->", axes, known.covariance @ axes)
        after = (np.square(positions).sum() + BORROWED * before) / (len(positions) + BORROWED)
        radius = np.sqrt((before + after) / 2) + 1e-3
        zoom = float(np.sqrt(3) / constants.length / radius)
        landmarks = _landmarks(positions * zoom, count)
        values, vectors = np.linalg.eigh(matern(np.sqrt(squared_distances(landmarks, landmarks))))
        # If sensor j's gain is off by e, the level is off by e × slope × deviation: here, in terms of the position.
        by_gain = axes * (slopes * sensors * spreads**2)[:, None] / zoom
        n_axes = axes.shape[1]
        position, local = slice(2 + len(KNOTS), 2 + len(KNOTS) + n_axes), slice(-count, None)
        root = np.zeros((position.stop + count, position.stop + n_axes + count))
        root[1, 1] = np.sqrt(constants.slope)
        root[2 : position.start, 2 : position.start] = np.sqrt(constants.curve) * CURVE_ROOT
        root[position, position] = np.sqrt(constants.gains) * np.linalg.qr(by_gain, mode="r").T
        root[position, position.stop : -count] = np.sqrt(constants.linear) / (zoom * radius) * np.eye(n_axes)
        root[local, local] = np.sqrt(constants.local / (np.abs(values) + 1e-3)) * vectors
        root *= np.sqrt(size)
        root[0, 0] = np.sqrt(offset)
        noise = constants.noise * known.residual + constants.least_noise * size
        return cls(slopes, float(known.level + slopes @ (shift - drift)), zoom, landmarks, root, noise, change)


def _slopes(
    known: ClassCalibration, deviations: Floats, shift: Floats, drift: float, constants: Constants
) -> tuple[Floats, float]:
    """Ridge weights that avoid the directions in which the batch scatters, and the leverage of the batch's centre."""
    sensors = ~known.ambient
    penalty = constants.drift_ridge * min(drift, known.variance) + constants.ridge * known.variance
    A = known.covariance + np.diag(known.penalty + sensors * penalty)
    slopes, moved = np.linalg.solve(A, np.c_[known.cross, shift]).T
    if len(deviations) > NEIGHBOURS:
        pattern = known.covariance @ slopes
        scatter = (deviations - np.outer(deviations @ slopes, pattern / (slopes @ pattern + TINY))) * sensors
        slopes = np.linalg.solve(A + constants.scatter_ridge / len(scatter) * (scatter.T @ scatter), known.cross)
    return slopes, float(shift @ moved) / max(known.count, 1)


def _landmarks(positions: Floats, count: int) -> Floats:
    """Means of the neighbours of rows that lie far apart."""
    landmarks = np.zeros((count, positions.shape[1]))
    if len(positions) > NEIGHBOURS:
        positions = positions[: 8 * count]
        D = squared_distances(positions, positions)
        seeds, gaps = [0], D[0]
        for _ in range(count - 1):
            seeds.append(int(gaps.argmax()))
            gaps = np.minimum(gaps, D[seeds[-1]])
        landmarks = positions[np.argsort(D[seeds], axis=1, kind="stable")[:, :NEIGHBOURS]].mean(axis=1)
    return landmarks
