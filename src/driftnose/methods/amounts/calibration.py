"""What the reference says of one analyte: the scales that suit it, and a ridge regression for each class."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.amounts.memory import AmountMemory
from driftnose.methods.amounts.regressor import by_class
from driftnose.methods.amounts.scales import AmountScale, ReadingScale
from driftnose.methods.numerics import TINY

MAX_COLUMNS = 192
PENALTIES = np.logspace(-5, 1, 13)
FEWEST = 4  # samples that can calibrate a class
# By how much a pair of scales (logarithmic readings, power of the amounts) must win, in the logarithm of its error.
# A power law and a straight line are how sensors work, so they outlast drift better than a pair that merely fits.
HANDICAPS = {(True, 0): 0, (True, 0.5): 0.3, (True, 1): 0.1, (False, 0): 1, (False, 0.5): 0.15, (False, 1): 0}
NARROW_HANDICAP = 0.2  # for the logarithm of amounts that span less than a decade
PLAIN_SHARE = 0.35  # of the loss that is the error in the user's unit; the rest is the Box-Cox likelihood
DRIFTS = np.logspace(-4, 2, 25)[:, None]  # the variances of drift that are tried, over the readings' own


@dataclass(frozen=True)
class Drift:
    """The part of a ``shift`` that is drift, with errors of covariance ``root @ root.T``, and its relative variance."""

    shift: Floats
    root: Floats
    size: float


@dataclass(frozen=True)
class ClassCalibration:
    """One class's standardised readings and levels (amounts on their scale), as moments.

    Attributes
    ----------
    centre, covariance, level, cross
        The readings' mean and covariance, the mean level, and its covariance with the readings.
    penalty, residual : float
        The ridge penalty with the least leave-one-sample-out error, and that error's variance, robustly.
    count : int
        Samples. It is 0 for a class that borrows the other classes' calibration.
    """

    centre: Floats
    covariance: Floats
    level: float
    cross: Floats
    penalty: float
    residual: float
    count: int
    ambient: Bools

    @cached_property
    def variance(self) -> float:
        """Of a typical reading."""
        return float(self.covariance.diagonal().mean()) + 1e-6

    @cached_property
    def _conditional(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The ambient columns' precision, the sensors' slopes on them, and the spectrum of what is left."""
        ambient, C = self.ambient, self.covariance
        precision = np.linalg.inv(C[ambient][:, ambient] + 1e-3 * np.eye(ambient.sum()))
        slopes = precision @ C[ambient][:, ~ambient]
        values, axes = np.linalg.eigh(C[~ambient][:, ~ambient] - C[~ambient][:, ambient] @ slopes)
        return precision, slopes, np.maximum(values, 0), axes

    def drift(self, shift: Floats, population: float) -> Drift:
        """Split a shift of the mean readings into drift and a change of samples, by a Wiener filter.

        Other samples and ambient conditions move the mean along the reference's own covariance. Drift moves each
        sensor independently, with a variance that is estimated here.
        """
        precision, slopes, values, axes = self._conditional
        weather = shift[self.ambient]
        values = values * (population + weather @ precision @ weather / max(self.count, 1))
        parts, tried = (shift[~self.ambient] - weather @ slopes) @ axes, self.variance * DRIFTS
        evidence = -0.5 * (np.log(tried + values) + parts**2 / (tried + values)).sum(axis=1)
        weights = np.exp(evidence - evidence.max())
        weights /= weights.sum()
        shares = weights @ (tried / (tried + values))
        drift, root = np.zeros(len(shift)), np.zeros((len(shift), len(values)))
        drift[~self.ambient], root[~self.ambient] = axes @ (shares * parts), axes * np.sqrt(shares * values)
        return Drift(drift, root, float(np.exp(weights @ np.log(DRIFTS[:, 0]))))


@dataclass(frozen=True)
class Calibration:
    """The scales, the reference on them, and each class's calibration. ``other`` serves a class without amounts."""

    readings: ReadingScale
    scale: AmountScale
    V: Floats
    classes: dict[int, ClassCalibration]
    other: ClassCalibration

    @classmethod
    def of(cls, memory: AmountMemory, analyte: int, scales: tuple[AmountScale, ...]) -> Calibration:
        """Try linear and logarithmic readings with each of ``scales``, and keep the pair that predicts best."""
        known = np.isfinite(memory.amounts[:, analyte])
        X, amounts, codes = memory.X[known], memory.amounts[known, analyte], memory.classes[known]
        members = {code: np.flatnonzero(rows) for code, rows in by_class(codes)}
        samples = {c: np.unique(memory.samples[known][rows], return_inverse=True)[1] for c, rows in members.items()}
        varied = {c: rows for c, rows in members.items() if np.ptp(amounts[rows]) and samples[c].max() + 1 >= FEWEST}
        scales = tuple(_standardised(scale, amounts, list(varied.values())) for scale in scales)
        levels = np.column_stack([scale(amounts) for scale in scales])
        columns = _columns(X, levels[:, 0], memory.ambient)

        trials = []
        for logarithmic in (True, False):
            readings = ReadingScale.of(X, columns, logarithmic & ~memory.ambient)
            V = readings(X)
            fits = {code: _leave_one_out(V[rows], levels[rows], samples[code]) for code, rows in varied.items()}
            for index, scale in enumerate(scales):
                pairs = [np.stack([amounts[rows], fits[code][0][:, index]]) for code, rows in varied.items()]
                loss = _loss(scale, *np.hstack(pairs)) if varied else 0
                trials.append((loss + HANDICAPS[logarithmic, scale.power], readings, V, index, fits))
        _, readings, V, index, fits = min(trials, key=lambda trial: trial[0])

        level, ambient, classes = levels[:, index], memory.ambient[columns], {}
        for code, rows in varied.items():
            errors, penalties = fits[code]
            residual, count = np.pi / 2 * float(np.abs(errors[:, index]).mean()) ** 2, int(samples[code].max()) + 1
            classes[code] = _moments(V[rows], level[rows], penalties[index], residual, count, ambient)
        other = _pooled(list(classes.values()), _moments(V, level, 1, 1, 0, ambient))
        for code in members.keys() - classes.keys():
            rows = members[code]
            classes[code] = replace(other, centre=V[rows].mean(axis=0), level=float(level[rows].mean()))
            if not amounts[rows].any():  # blanks, such as clean air
                classes[code] = replace(classes[code], cross=0 * other.cross, residual=0, count=len(rows))
        return cls(readings, scales[index], V, classes, other)

    def of_class(self, code: int) -> ClassCalibration:
        """The calibration of any class, whether or not the reference has it."""
        return self.classes.get(code, self.other)


def _loss(scale: AmountScale, amounts: Floats, errors: Floats) -> float:
    """The logarithm of a mean error, which can be compared between scales."""
    likelihood = np.log(np.abs(errors).mean() + TINY) - scale.log_slope(amounts).mean()
    plain = np.log(np.abs(scale.amounts(scale(amounts) - errors) - amounts).mean() + TINY * np.ptp(amounts))
    low, high = np.quantile(amounts, [0.05, 0.95])
    narrow = NARROW_HANDICAP * (scale.power == 0 and high < 10 * low)
    return float(PLAIN_SHARE * plain + (1 - PLAIN_SHARE) * likelihood + narrow)


def _standardised(scale: AmountScale, amounts: Floats, classes: list[Ints]) -> AmountScale:
    values = scale(amounts)
    unknown = float(np.abs(values).mean()) or 1.0 if scale.power else 1.0
    spread = float(np.sqrt(np.mean([values[rows].var() for rows in classes]))) if classes else 0
    return replace(scale, mean=float(values.mean()), spread=spread or unknown)


def _columns(X: Floats, level: Floats, ambient: Bools) -> Ints:
    """All columns or, of a very wide table, the ambient ones and those most correlated with the level."""
    if X.shape[1] <= MAX_COLUMNS:
        return np.arange(X.shape[1])
    V = ReadingScale.of(X, np.arange(X.shape[1]), ~ambient)(X)
    return np.sort(np.argsort(np.where(ambient, -np.inf, -np.abs(level @ V)), kind="stable")[:MAX_COLUMNS])


def sample_means(values: Floats, samples: Ints) -> Floats:
    """The mean of each sample's rows. The codes are 0, 1, 2 and so on, with none left out."""
    counts = np.bincount(samples)
    return np.add.reduceat(values[np.argsort(samples, kind="stable")], counts.cumsum() - counts) / counts[:, None]


def _leave_one_out(V: Floats, levels: Floats, samples: Ints) -> tuple[Floats, Floats]:
    """For each column of levels, each row's error with its sample left out, and the penalty that makes them least."""
    V, levels = V - V.mean(axis=0), levels - levels.mean(axis=0)
    A, B = sample_means(V, samples), sample_means(levels, samples)
    n, mean_A, mean_B = len(A), A.mean(axis=0), B.mean(axis=0)
    within_V, within_levels, A, B = V - A[samples], levels - B[samples], A - mean_A, B - mean_B
    if n < A.shape[1]:
        values, U = np.linalg.eigh(A @ A.T)
    else:
        values, axes = np.linalg.eigh(A.T @ A)
        U = A @ axes / np.sqrt(np.maximum(values, TINY))
    inverse = 1 / (np.maximum(values, 0)[:, None] + n * PENALTIES)
    kept, parts = values[:, None] * inverse, U.T @ B
    errors = (B.T[:, :, None] - U @ (parts.T[:, :, None] * kept)) / (1 - 1 / n - U**2 @ kept)
    best = (errors**2).mean(axis=1).argmin(axis=1)
    weights = A.T @ (U @ (parts * inverse[:, best]))
    return errors[np.arange(len(best)), :, best].T[samples] + within_levels - within_V @ weights, PENALTIES[best]


def _moments(V: Floats, level: Floats, penalty: float, residual: float, count: int, ambient: Bools) -> ClassCalibration:
    centre = V.mean(axis=0)
    D = V - centre
    return ClassCalibration(
        centre, D.T @ D / len(D), float(level.mean()), D.T @ level / len(D), penalty, residual, count, ambient
    )


def _pooled(classes: list[ClassCalibration], overall: ClassCalibration) -> ClassCalibration:
    """The classes' mean response, about the centre of all rows, with errors as large as the amounts' own spread."""
    if not classes:
        return overall
    covariance, cross = np.mean([c.covariance for c in classes], axis=0), np.mean([c.cross for c in classes], axis=0)
    return replace(overall, covariance=covariance, cross=cross, penalty=float(covariance.diagonal().mean()) + TINY)
