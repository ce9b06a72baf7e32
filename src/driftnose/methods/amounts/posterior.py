"""What the answers say of one analyte: the size of each term of the correction, and then the correction itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.amounts.constants import Constants
from driftnose.methods.amounts.prior import SHARED_TERMS, TERMS, Prior

DRAWS = 64  # of the terms' variances, which the answers weigh
EVIDENCE_ANSWERS = 48  # enough to weigh them
_NORMALS = np.random.default_rng(0).normal(size=(DRAWS // 2, len(TERMS) + 2))
_NORMALS = np.r_[_NORMALS, -_NORMALS] / np.sqrt(np.mean(_NORMALS**2, axis=0))


@dataclass(frozen=True)
class Points:
    """Rows as the process sees them. ``staleness`` is 0 in this batch; correlation falls as exp(-its difference)."""

    effects: Floats
    classes: Ints
    staleness: Floats

    def __getitem__(self, rows: slice) -> Points:
        return Points(self.effects[rows], self.classes[rows], self.staleness[rows])


class Posterior:
    """A Gaussian process on the differences between the answers' levels and the prior's."""

    def __init__(self, prior: Prior, told: Points, residuals: Floats, constants: Constants) -> None:
        self.prior, self.told, self.constants = prior, told, constants
        sizes = self._sizes(told[:EVIDENCE_ANSWERS], residuals[:EVIDENCE_ANSWERS])
        self.variances, self.noise = sizes[prior.terms], sizes[-1] * prior.noise
        self._precision = np.linalg.inv(self._kernel(told, told, self.variances) + np.diag(self.noise[told.classes]))
        self._dual = self._precision @ residuals

    def covariance(self, A: Points, B: Points) -> Floats:
        """Of the corrections at two sets of rows, given the answers."""
        left, right = (self._kernel(points, self.told, self.variances) for points in (A, B))
        return self._kernel(A, B, self.variances) - left @ self._precision @ right.T

    @cached_property
    def weights(self) -> Floats:
        """The mean weights of the basis, for each class."""
        return self.prior.means + np.matvec(self.prior.roots, self._cross @ self._dual)

    @cached_property
    def roots(self) -> Floats:
        """Square roots of their covariances, with the largest columns first."""
        effects = np.diag(self.variances) - self._cross @ self._precision @ self._cross.mT
        values, vectors = np.linalg.eigh(self.prior.roots @ effects @ self.prior.roots.mT)
        return (vectors * np.sqrt(np.maximum(values, 0))[:, None])[..., ::-1]

    @cached_property
    def _cross(self) -> Floats:
        """The covariance of each class's effects with the answers."""
        same = np.arange(len(self.noise))[:, None, None] == self.told.classes
        others = self.constants.shared * (self.prior.terms < SHARED_TERMS)[:, None]
        return np.where(same, 1, others) * (self.variances * self.told.effects).T * np.exp(-self.told.staleness)

    def _kernel(self, A: Points, B: Points, variances: Floats) -> Floats:
        scaled = A.effects * variances
        K = scaled @ B.effects.T
        if len(self.prior.noise) > 1:
            shared = self.constants.shared * scaled[:, :SHARED_TERMS] @ B.effects[:, :SHARED_TERMS].T
            K = np.where(A.classes[:, None] == B.classes, K, shared)
        if A.staleness.any() or B.staleness.any():
            K *= np.exp(-np.abs(A.staleness[:, None] - B.staleness))
        return K

    def _sizes(self, told: Points, residuals: Floats) -> Floats:
        """The posterior mean of a factor on each term's variance, and last on the noise, by importance sampling."""
        draws = np.exp(self.constants.each_spread * _NORMALS[:, 1:] + self.constants.joint_spread * _NORMALS[:, :1])
        parts = [self._kernel(told, told, 1.0 * (self.prior.terms == term)) for term in range(len(TERMS))]
        n = len(residuals)
        # A Cholesky factor of the kernel bordered by the residuals has the whitened residuals as its last row.
        bordered = np.empty((DRAWS, n + 1, n + 1))
        bordered[:, :n, :n] = np.tensordot(draws, [*parts, np.diag(self.prior.noise[told.classes])], 1)
        bordered[:, n] = bordered[:, :, n] = np.r_[residuals, 1e300]
        roots = np.linalg.cholesky(bordered)
        evidence = -0.5 * np.square(roots[:, n, :n]).sum(axis=1) - np.log(roots.diagonal(0, 1, 2)[:, :n]).sum(axis=1)
        weights = np.exp(evidence - evidence.max())
        return weights @ draws / weights.sum()
