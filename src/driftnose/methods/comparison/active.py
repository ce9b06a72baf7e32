"""CDAL, and the three plain forms of query by committee that it is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.comparison.base import highest
from driftnose.methods.comparison.committee import Measure, disagreement, hellinger, jensen_shannon, kullback_leibler
from driftnose.methods.comparison.committee_methods import Grid, SVMMethod
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.comparison.kernels import mmd_to_reference


@dataclass(frozen=True, kw_only=True)
class CommitteeQuery(SVMMethod):
    """Ranks the batch once, by a committee's disagreement, and adds the top rows to the chair's training set.

    Parameters
    ----------
    committee : int, or list of scikit-learn classifiers
        The number of softmax classifiers, or the members themselves.
    """

    committee: int | Sequence[Any] = 5

    measure: ClassVar[Measure]

    def scores(self, domains: Domains) -> Floats:
        """What each row of the batch is worth. Answers do not change it."""
        committee = tuple(self.committee) if isinstance(self.committee, Sequence) else self.committee
        return domains.once(disagreement, committee, type(self).measure)

    def choose(self, domains: Domains, n: int, candidates: Bools, taken: Ints) -> Ints:
        return highest(self.scores(domains), n, candidates)


class KullbackLeiblerQuery(CommitteeQuery):
    """AL-KLD: query by committee, with the Kullback–Leibler divergence."""

    measure = kullback_leibler


class JensenShannonQuery(CommitteeQuery):
    """AL-JSD: query by committee, with the Jensen–Shannon divergence."""

    measure = jensen_shannon


class HellingerQuery(CommitteeQuery):
    """AL-HD: query by committee, with the Hellinger distance."""

    measure = hellinger


@dataclass(frozen=True, kw_only=True)
class CDAL(HellingerQuery):
    """Cross-domain active learning: Sun, Sun and Yan, Micromachines 13(8):1260, 2022, Algorithm 1.

    Parameters
    ----------
    omega : float
        Rows are ranked by ω × MMD to the reference + (1 − ω) × Hellinger disagreement: equation 9.
    bandwidth : float, optional
        δ of the MMD's Gaussian kernel. By default √(D/2), for D features.
    """

    omega: float = 0.5
    bandwidth: float | None = None

    grid: ClassVar[Grid] = {"omega": tuple(step / 100 for step in range(1, 100)), **SVMMethod.grid}

    def scores(self, domains: Domains) -> Floats:
        return self.omega * domains.once(_mmd, self.bandwidth) + (1 - self.omega) * super().scores(domains)


def _mmd(domains: Domains, bandwidth: float | None) -> Floats:
    return mmd_to_reference(domains.reference, domains.batch, bandwidth or np.sqrt(domains.batch.shape[1] / 2))
