"""What the answers say of one analyte: the size of each term of the correction, and then the correction itself."""

from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.amounts.constants import Constants
from driftnose.methods.amounts.prior import SHARED_TERMS, TERMS, Prior

# How much has changed: factors on the offset, the other terms and the noise; the prior chance; the number of draws.
REGIMES = np.array([[1, 1, 1, 0.9, 40], [1, 0.02, 0.3, 0.08, 12], [30, 30, 1, 0.018, 8], [1e3, 1e3, 3, 0.002, 4]])
_REGIME = np.repeat(REGIMES, REGIMES[:, 4].astype(int), axis=0)
_FACTORS = np.repeat(_REGIME[:, :3], [1, len(TERMS) - 1, 1], axis=1)
DRAWS = len(_REGIME)  # of the terms' variances, which the answers weigh
EVIDENCE_ANSWERS = 48  # enough to weigh them
TAILS = 3  # degrees of freedom of the noise, so that one mistyped answer does little harm
WORST = 5  # no error counts as more than this many times that
SURPRISE = 2.5  # standard deviations
LENIENCE = 4.0  # a factor on every variance while gross outliers are sought
TRUST = 30  # answers whose errors count as much as the model's own idea of them
JITTER = 1e-8  # of an answer's prior variance, the least noise that keeps the kernel positive definite
MEAN_LOGISTIC = 2 * np.log(2)  # the mean size of a logistic error, over its scale
_NORMALS = np.random.default_rng(0).normal(size=(DRAWS // 2, len(TERMS) + 1))
_NORMALS = np.hstack([_NORMALS, -_NORMALS]).reshape(DRAWS, -1) / np.sqrt(np.mean(_NORMALS**2, axis=0))


class Posterior:
    """A Gaussian process on the differences between the answers' ``levels`` and the prior's.

    ``staleness`` is 0 for an answer of this batch. The correlation of two corrections falls as exp(-its difference).
    """

    def __init__(
        self, prior: Prior, X: Floats, classes: Ints, levels: Floats, staleness: Floats, constants: Constants
    ) -> None:
        self.prior, self.classes, self.staleness, self.constants = prior, classes, staleness, constants
        expected, self._effects = prior.effects(X, classes)
        self._residuals = levels - expected
        spread = np.vecdot(self._effects, self._effects)
        noise = prior.noise[classes] + JITTER * spread
        # An odd row is discounted only as far as its answer is a surprise: otherwise it shows the sensors' gains best.
        noise += np.clip(self._residuals**2 - SURPRISE**2 * (spread + noise), 0, prior.oddness(X, classes))
        # Gross outliers are found first, since terms that are large enough would explain them away.
        gross = self._outlying(self._kernel(np.full(len(prior.terms), LENIENCE)), LENIENCE * noise)
        sizes = self._sizes(noise * np.maximum(gross, 1))
        inflation = self._outlying(self._kernel(sizes[prior.terms]), sizes[-1] * noise)
        self.variances, self.noise = sizes[prior.terms], sizes[-1] * prior.noise
        self._answer_noise = sizes[-1] * noise * inflation
        self._precision = np.linalg.inv(self._kernel(self.variances) + np.diag(self._answer_noise))

    @cached_property
    def weights(self) -> Floats:
        """The mean weights of the basis, for each class."""
        return self.prior.means + np.matvec(self.prior.roots, self._cross @ (self._precision @ self._residuals))

    @cached_property
    def roots(self) -> Floats:
        """Square roots of their covariances, with the largest columns first."""
        effects = np.diag(self.variances) - self._cross @ self._precision @ self._cross.mT
        values, vectors = np.linalg.eigh(self.prior.roots @ effects @ self.prior.roots.mT)
        return (vectors * np.sqrt(np.maximum(values, 0))[:, None])[..., ::-1]

    @cached_property
    def left_out(self) -> Floats:
        """Each answer's level less its estimate from all the other answers."""
        return self._precision @ self._residuals / self._precision.diagonal()

    @property
    def stretch(self) -> float:
        """How much larger those errors are than the model expects, so that many answers calibrate the intervals."""
        constants, doubt = self.constants, np.maximum(1 / self._precision.diagonal() - self._answer_noise, 0)
        scales = np.sqrt(constants.width**2 * doubt + constants.noise_width**2 * self.noise[self.classes])
        ratios = np.minimum(np.abs(self.left_out) / scales / MEAN_LOGISTIC, WORST)
        few = np.sqrt(1 + 2 / max(len(ratios), 3))  # about the variance of Student's t, as the sizes are estimates
        return float(few * (TRUST + ratios.sum()) / (TRUST + len(ratios)))

    @cached_property
    def _cross(self) -> Floats:
        """The covariance of each class's effects with the answers."""
        same = np.arange(len(self.noise))[:, None, None] == self.classes
        others = self.constants.shared * (self.prior.terms < SHARED_TERMS)[:, None]
        return np.where(same, 1, others) * (self.variances * self._effects).T * np.exp(-self.staleness)

    def _kernel(self, variances: Floats | Bools, count: int | None = None) -> Floats:
        """The covariance of the first ``count`` answers, for effects with these variances."""
        effects, classes, staleness = self._effects[:count], self.classes[:count], self.staleness[:count]
        scaled = effects * variances
        K = scaled @ effects.T
        if len(self.prior.noise) > 1:
            shared = self.constants.shared * scaled[..., :SHARED_TERMS] @ effects[:, :SHARED_TERMS].T
            K = np.where(classes[:, None] == classes, K, shared)
        return K * np.exp(-np.abs(staleness[:, None] - staleness)) if staleness.any() else K

    def _sizes(self, noise: Floats) -> Floats:
        """The posterior mean of a factor on each term's variance, and last on the noise, by importance sampling."""
        draws, n = np.exp(self.constants.spread * _NORMALS), min(len(noise), EVIDENCE_ANSWERS)
        parts = self._kernel(np.arange(len(TERMS))[:, None, None] == self.prior.terms, n)
        # A Cholesky factor of the kernel bordered by the residuals has the whitened residuals as its last row.
        bordered = np.empty((DRAWS, n + 1, n + 1))
        bordered[:, :n, :n] = np.tensordot(draws * _FACTORS, [*parts, np.diag(noise[:n])], 1)
        bordered[:, n] = bordered[:, :, n] = np.append(self._residuals[:n], 1e300)
        roots = np.linalg.cholesky(bordered)
        evidence = -0.5 * np.square(roots[:, n, :n]).sum(axis=1) - np.log(roots.diagonal(0, 1, 2)[:, :n]).sum(axis=1)
        weights = np.exp(evidence - evidence.max()) * _REGIME[:, 3] / _REGIME[:, 4]
        weights /= weights.sum()
        return weights @ draws * np.exp(weights @ np.log(_FACTORS))

    def _outlying(self, K: Floats, noise: Floats) -> Floats:
        """A factor on each answer's noise, by a few steps of expectation-maximisation for Student's t."""
        inflation = np.ones(len(noise))
        for _ in range(3):
            inflated = noise * inflation
            precision = np.linalg.inv(K + np.diag(inflated))
            squares = inflated**2 * ((precision @ self._residuals) ** 2 - precision.diagonal()) + inflated
            inflation = (TAILS + squares / noise) / (TAILS + 1)
        return inflation
