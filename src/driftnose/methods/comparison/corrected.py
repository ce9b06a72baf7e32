"""Methods that correct or project the features, and then train the chair. The transformers hold the mathematics."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods import transformers
from driftnose.methods.comparison.base import joined
from driftnose.methods.comparison.committee_methods import Grid, SVMMethod, Training, decades
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.protocol import Answers
from driftnose.methods.transformers.linear import LinearMap, class_means

DIMENSIONS = tuple(2**power for power in range(8))
WEIGHTS = decades(-4, 4)[::2]


@dataclass(frozen=True)
class _Affine:
    matrix: Floats
    centre: Floats

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) @ self.matrix


@dataclass(frozen=True, kw_only=True)
class Corrected(SVMMethod):
    """Both domains pass through one linear map, stretched so that the reference keeps its total variance.

    The stretch lets one γ mean the same for every method. Where the answers serve to fit the map, the chair learns
    only from the reference, and from answers of a class that the reference lacks.
    """

    scaling: str = "reference"

    uses_labels: ClassVar[bool] = False

    @abstractmethod
    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        """The fitted map."""

    def training(self, domains: Domains, answers: Answers) -> Training:
        fitted = self.transformer(domains, answers)
        before, after = domains.reference.var(axis=0).sum(), (domains.reference @ fitted.matrix_).var(axis=0).sum()
        stretch = np.sqrt(before / after) if after > 1e-20 * before else 1
        project = _Affine(stretch * fitted.matrix_, fitted.mean_)
        X, y = joined(domains, _of_new_classes(domains, answers) if self.uses_labels else answers)
        return Training(project(X), y, project)


def _of_new_classes(domains: Domains, answers: Answers) -> Answers:
    new = answers.y > domains.y.max()
    return Answers(answers.rows[new], answers.y[new], answers.n_classes)


def _pairs(domains: Domains, answers: Answers) -> tuple[Floats, Floats]:
    """Told rows, and the reference's mean of each one's class. The batch holds no true repeats of the reference."""
    old = answers.y <= domains.y.max()
    return domains.batch[answers.rows[old]], class_means(domains.reference, domains.y)[answers.y[old]]


@dataclass(frozen=True, kw_only=True)
class CCPCA(Corrected):
    """Removes the directions in which one gas varies over the reference and the answers.

    The gas is the class of the reference that has most answers.
    """

    n_components: int = 1

    uses_labels: ClassVar[bool] = True
    grid: ClassVar[Grid] = {"n_components": (1, 2, 3), **SVMMethod.grid}

    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        gas = np.bincount(answers.y, minlength=answers.n_classes)[: domains.y.max() + 1].argmax()
        X, y = joined(domains, answers)
        return transformers.ComponentCorrection(self.n_components).fit(X[y == gas])


@dataclass(frozen=True, kw_only=True)
class OSC(Corrected):
    """Removes the reference's largest directions that have nothing to do with its labels."""

    n_components: int = 2

    grid: ClassVar[Grid] = {"n_components": (1, 2, 3, 4, 5), **SVMMethod.grid}

    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        return transformers.OrthogonalSignalCorrection(self.n_components).fit(*joined(domains, answers))


@dataclass(frozen=True, kw_only=True)
class LDA(Corrected):
    """Projects onto the directions that best separate the reference's classes."""

    ridge: float = 0.001

    grid: ClassVar[Grid] = {"ridge": decades(-6, -1), **SVMMethod.grid}

    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        return transformers.DiscriminantProjection(self.ridge).fit(*joined(domains, answers))


@dataclass(frozen=True, kw_only=True)
class GLSW(Corrected):
    """Shrinks the directions in which the told rows differ from their classes in the reference."""

    alpha: float = 0.01

    uses_labels: ClassVar[bool] = True
    grid: ClassVar[Grid] = {"alpha": decades(-4, 0), **SVMMethod.grid}

    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        told, partners = _pairs(domains, answers)
        if not len(told):
            told = partners = domains.reference[:1]
        return transformers.LeastSquaresWeighting(self.alpha).fit(told, X_paired=partners)


@dataclass(frozen=True, kw_only=True)
class DRCA(Corrected):
    """Projects onto directions of large variance along which the means of the two domains agree."""

    n_components: int = 32
    batch_weight: float = 1.0

    grid: ClassVar[Grid] = {"n_components": DIMENSIONS, "batch_weight": WEIGHTS, **SVMMethod.grid}

    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        projection = transformers.DomainRegularizedProjection(self.n_components, self.batch_weight)
        return projection.fit(domains.reference, X_batch=domains.batch)


@dataclass(frozen=True, kw_only=True)
class CDSL(Corrected):
    """Projects so as to separate the reference's classes, keep the batch's variance, and close the gap between."""

    n_components: int | None = None
    batch_weight: float = 0.01
    gap_weight: float = 1.0
    ridge: float = 0.001

    grid: ClassVar[Grid] = {
        "n_components": (None, 16, 64),
        "batch_weight": WEIGHTS,
        "gap_weight": WEIGHTS,
        **SVMMethod.grid,
    }

    def transformer(self, domains: Domains, answers: Answers) -> LinearMap:
        projection = transformers.CrossDomainProjection(
            self.n_components, self.batch_weight, self.gap_weight, self.ridge
        )
        return projection.fit(*joined(domains, answers), X_batch=domains.batch)


@dataclass(frozen=True, kw_only=True)
class DS(SVMMethod):
    """Maps the batch onto the reference, whose own rows stay as they are. A row of a new class is its own pair."""

    scaling: str = "reference"
    ridge: float = 1.0

    grid: ClassVar[Grid] = {"ridge": decades(-3, 2), **SVMMethod.grid}

    def training(self, domains: Domains, answers: Answers) -> Training:
        if not len(answers.rows):
            return super().training(domains, answers)
        new = _of_new_classes(domains, answers)
        told, partners = _pairs(domains, answers)
        unmoved = domains.batch[new.rows]
        fitted = transformers.DirectStandardization(self.ridge)
        fitted.fit(np.r_[told, unmoved], X_paired=np.r_[partners, unmoved])
        project = _Affine(fitted.matrix_, fitted.mean_)
        return Training(np.r_[domains.reference, project(unmoved)], np.r_[domains.y, new.y], project)
