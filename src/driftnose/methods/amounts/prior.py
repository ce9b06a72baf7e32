"""What a batch's readings say before any answer: the calibration moved by the drift, and how far it may be wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.calibration import Calibration, ClassCalibration, Drift
from driftnose.methods.amounts.constants import Constants
from driftnose.methods.amounts.regressor import KNOTS, Basis, by_class, matern
from driftnose.methods.numerics import TINY, squared_distances

AXES = 12
LANDMARKS = 72  # in all, with 8 to 24 for a class
NEIGHBOURS = 5  # samples that are averaged into a landmark; a class with fewer rows is scarce
BORROWED = 2  # imaginary rows, which give a scarce class the whole batch's shift and the reference's scatter
REACH = 2.0  # readings are clipped this many ranges beyond those seen
WILDEST = 1e4  # and at this many of the reference's standard deviations, to keep the matrices well conditioned
STEEPEST = 0.3  # beyond this apparent change of slope, a narrow batch more likely holds few levels
ODD, ODD_NOISE = 3.0, 5.0  # disagreement beyond this multiple of the usual counts so many times as noise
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
    pool : ndarray of shape (n_rows, n_functions)
        The basis at the rows of the pool.
    noise, drift : ndarray of shape (n_classes,)
        The variance that no correction removes, and the size of the drift since the reference.
    parts : list
        Each class's own workings.
    """

    basis: Basis
    means: Floats
    roots: Floats
    terms: Ints
    pool: Floats
    noise: Floats
    drift: Floats
    parts: list[_ClassPrior]

    @classmethod
    def of(cls, calibration: Calibration, V: Floats, P: Floats, distinct: int, constants: Constants) -> Prior:
        """From a pool of the batch's standardised readings, whose first ``distinct`` are of different samples."""
        classes, n_classes = P.argmax(axis=1), P.shape[1]
        ends = np.sort(V, axis=0)[[len(V) // 100, -1 - len(V) // 100]]
        low, high = np.minimum(calibration.V.min(axis=0), ends[0]), np.maximum(calibration.V.max(axis=0), ends[1])
        margin = REACH * np.maximum(high - low, 1)
        low, high = np.clip([low - margin, high + margin], -WILDEST, WILDEST)
        V = np.clip(V, low, high)

        known = [calibration.of_class(code) for code in range(n_classes)]
        centres = np.array([one.centre for one in known])
        shifts = V - centres[classes]
        for code in range(n_classes):
            rows = shifts[classes == code]
            borrowed = BORROWED * (len(rows) < NEIGHBOURS)
            centres[code] += (rows.sum(axis=0) + borrowed * shifts.mean(axis=0)) / (len(rows) + borrowed)
        deviations = V - centres[classes]
        before = np.mean([known[code].covariance for code, _ in by_class(classes)], axis=0)
        scatter = (deviations.T @ deviations / len(V) + before) / 2
        spreads = np.sqrt(scatter.diagonal() + 1e-4)
        axes = np.linalg.eigh(scatter / np.outer(spreads, spreads))[1][:, ::-1][:, :AXES] / spreads[:, None]

        parts = [
            _ClassPrior(one, centres[code] - one.centre, deviations[classes == code], axes, spreads, constants)
            for code, one in enumerate(known)
        ]
        count, positions = int(np.clip(LANDMARKS // n_classes, 8, 24)), deviations[:distinct] @ axes
        slopes, zooms = np.array([part.slopes for part in parts]), np.array([part.zoom for part in parts])
        landmarks = np.array(
            [_landmarks(positions[classes[:distinct] == c] * zooms[c], count) for c in range(n_classes)]
        )
        intercepts = -np.vecdot(slopes, centres)
        basis = Basis(calibration.readings, low, high, slopes, intercepts, axes, centres @ axes, zooms, landmarks)
        roots = np.array([part.root(own) for part, own in zip(parts, landmarks, strict=True)])
        means = np.zeros(roots.shape[:2])
        means[:, 0], means[:, 1] = [part.level for part in parts], 1
        terms = np.repeat(np.arange(len(TERMS)), [1, 1, len(KNOTS), axes.shape[1], axes.shape[1], count])
        noise, drift = np.array([(part.noise, part.drift.size) for part in parts]).T
        return cls(basis, means, roots, terms, basis(V, classes), noise, drift, parts)

    def effects(self, X: Floats, classes: Ints) -> tuple[Floats, Floats]:
        """Each raw row's prior level, and how much each effect adds to it."""
        functions, effects = self.basis(self.basis.standardise(X), classes), np.empty((len(X), len(self.terms)))
        for code, rows in by_class(classes):
            effects[rows] = functions[rows] @ self.roots[code]
        return np.vecdot(functions, self.means[classes]), effects

    def oddness(self, X: Floats, classes: Ints) -> Floats:
        """More noise for each raw row whose sensors disagree far more than usual, as in a failed measurement."""
        V, noise = self.basis.standardise(X), np.zeros(len(X))
        for code, rows in by_class(classes):
            noise[rows] = self.parts[code].oddness(V[rows])
        return noise


@dataclass(frozen=True)
class _ClassPrior:
    """One class, whose mean has moved by ``shift`` and whose rows in the batch lie at ``deviations`` from it."""

    known: ClassCalibration
    shift: Floats
    deviations: Floats
    axes: Floats
    spreads: Floats
    constants: Constants

    @cached_property
    def drift(self) -> Drift:
        return self.known.drift(self.shift, self.constants.population + 1 / max(len(self.deviations), 1))

    @property
    def slopes(self) -> Floats:
        return self._ridge[0]

    @property
    def level(self) -> float:
        """At the class's centre in the batch."""
        odds = self.constants.shared_drift * self.drift.size
        return (
            self.known.level + float(self.slopes @ (self.shift - self.drift.shift)) - self._apparent * odds / (1 + odds)
        )

    @property
    def zoom(self) -> float:
        return float(np.sqrt(3) / self.constants.length / self._radius)

    @property
    def noise(self) -> float:
        constants, (before, after) = self.constants, self._scatters
        narrowing = min(after / (before + TINY) + constants.narrowest, 1)
        return narrowing * (constants.noise * self.known.residual + constants.change_noise * self._change)

    def oddness(self, V: Floats) -> Floats:
        if not (usual := self._ridge[2]):
            return np.zeros(len(V))
        discord = self._disagreement(V - self.known.centre - self.shift, self.slopes) ** 2 @ self.slopes**2
        return ODD_NOISE * np.maximum(discord - ODD * usual, 0)

    def _disagreement(self, deviations: Floats, slopes: Floats) -> Floats:
        """What is left of the sensors' deviations once the level that they agree on is taken off."""
        pattern = self.known.covariance @ slopes
        return (deviations - np.outer(deviations @ slopes, pattern / (slopes @ pattern + TINY))) * ~self.known.ambient

    def root(self, landmarks: Floats) -> Floats:
        """From the effects of ``TERMS`` to the weights of the basis."""
        constants, count, n_axes = self.constants, len(landmarks), self.axes.shape[1]
        position, local = slice(2 + len(KNOTS), 2 + len(KNOTS) + n_axes), slice(-count, None)
        root = np.zeros((position.stop + count, position.stop + n_axes + count))
        root[2 : position.start, 2 : position.start] = np.sqrt(constants.curve) * CURVE_ROOT
        # If a sensor's gain is off by e, the level is off by e × slope × deviation: here, in terms of the position.
        by_gain = self.axes * (self.slopes * ~self.known.ambient * self.spreads**2)[:, None] / self.zoom
        root[position, position] = np.sqrt(constants.gains) * np.linalg.qr(by_gain, mode="r").T
        root[position, position.stop : -count] = np.sqrt(constants.linear / 3) * constants.length * np.eye(n_axes)
        values, vectors = np.linalg.eigh(matern(np.sqrt(squared_distances(landmarks, landmarks))))
        root[local, local] = np.sqrt(constants.local / (np.abs(values) + 1e-3)) * vectors  # Nyström's approximation
        root *= np.sqrt(self._change)
        seen = self.drift.size / (self.drift.size + constants.visible)
        misjudged = np.square(self.slopes @ self.drift.root).sum() + seen * self._apparent**2
        root[1, 1] = np.sqrt(constants.slope * self._change + seen * self._apparent_slope**2)
        root[0, 0] = np.sqrt(constants.offset * self._change + misjudged + self.known.residual * self._ridge[1])
        return root

    @cached_property
    def _ridge(self) -> tuple[Floats, float, float]:
        """Slopes that avoid the batch's scatter, the leverage of its centre, and the sensors' disagreement."""
        known, constants, sensors = self.known, self.constants, ~self.known.ambient
        penalty = known.variance * (constants.ridge + constants.drift_ridge * min(self.drift.size, 1))
        A, moved = known.covariance + np.diag(known.penalty + sensors * penalty), self.shift - self.drift.shift
        slopes, whitened = np.linalg.solve(A, np.column_stack([known.cross, moved])).T
        leverage = float(moved @ whitened) / max(known.count, 1)
        if len(self.deviations) < NEIGHBOURS:
            return slopes, leverage, 0
        rest = self._disagreement(self.deviations, slopes)
        scatter = rest.T @ rest / len(rest)
        slopes = np.linalg.solve(A + constants.scatter_ridge * scatter, known.cross)
        return slopes, leverage, float(slopes**2 @ scatter.diagonal())

    @cached_property
    def _apparent(self) -> float:
        """The shift of the level that the sensors agree on. It is other amounts, or drift that they all share."""
        return float(self.slopes @ ((self.shift - self.drift.shift) * ~self.known.ambient))

    @cached_property
    def _apparent_slope(self) -> float:
        """The change of slope that would give the batch's levels the spread of the reference's."""
        before = self.slopes @ self.known.covariance @ self.slopes + TINY
        after = (np.square(self.deviations @ self.slopes).sum() + BORROWED * before) / (len(self.deviations) + BORROWED)
        return min(float(np.sqrt(before / after)) - 1, STEEPEST)

    @cached_property
    def _change(self) -> float:
        constants, drift = self.constants, self.drift.size
        change = constants.drift_change * drift / (1 + drift) + constants.discord_change * self._ridge[2]
        seen = (drift + constants.unseen * constants.visible) / (drift + constants.visible)
        return float(np.sqrt(self.known.residual + change)) * (seen if self.known.count else 1)

    @cached_property
    def _scatters(self) -> tuple[float, float]:
        """The mean squared position in the reference, and in the batch."""
        before = float(np.vdot(self.axes, self.known.covariance @ self.axes))
        after = np.square(self.deviations @ self.axes).sum() + BORROWED * before
        return before, float(after) / (len(self.deviations) + BORROWED)

    @property
    def _radius(self) -> float:
        return float(np.sqrt(sum(self._scatters) / 2)) + 1e-3


def _landmarks(positions: Floats, count: int) -> Floats:
    """Means of the neighbours of samples that lie far apart."""
    if len(positions) <= NEIGHBOURS:
        return np.zeros((count, positions.shape[1]))
    positions = positions[: 8 * count]
    D = squared_distances(positions, positions)
    seeds, gaps = [0], D[0]
    for _ in range(count - 1):
        seeds.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, D[seeds[-1]])
    return positions[np.argsort(D[seeds], axis=1, kind="stable")[:, :NEIGHBOURS]].mean(axis=1)
