"""Projections that maximise a ratio of two quadratic forms."""

from typing import Any, Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from driftnose.arrays import Floats, Ints
from driftnose.methods.transformers.linear import LinearMap, NeedsLabels, class_means


class _Projection(ClassNamePrefixFeaturesOutMixin, LinearMap):
    def _project(self, X: Floats, gain: Floats, cost: Floats, ridge: float, n_components: int) -> Self:
        """Keep the leading solutions of gain · p = ρ (cost + ridge · I) p. Without any cost, this is PCA of gain."""
        features = X.shape[1]
        ridge = max(ridge, 1e-12 * float(np.trace(cost))) or 1
        kept = (features - min(n_components, features), features - 1)
        vectors = eigh(gain, cost + ridge * np.eye(features), subset_by_index=kept)[1][:, ::-1]
        largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
        self.mean_, self.matrix_ = X.mean(axis=0), vectors * np.sign(largest)
        self._n_features_out = vectors.shape[1]
        return self

    def _batch_terms(self, X: Floats, X_batch: Any) -> tuple[Floats, Floats]:
        """The batch's covariance, and δδᵀ for the gap δ between the means."""
        batch = X if X_batch is None else self._like_fitted(X_batch)
        gap = X.mean(axis=0) - batch.mean(axis=0)
        if np.linalg.norm(gap) <= 1e-10 * np.abs(X).max():  # rounding error has no direction
            gap[:] = 0
        return _covariance(batch), np.outer(gap, gap)


def _mean_square(X: Floats) -> Floats:
    return X.T @ X / len(X)


def _mean_variance(covariance: Floats) -> float:
    return float(covariance.diagonal().mean())


def _covariance(X: Floats) -> Floats:
    return _mean_square(X - X.mean(axis=0))


def _scatters(X: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The covariance between the classes, and within them."""
    means = class_means(X, y)[y]
    return _covariance(means), _mean_square(X - means)


class DiscriminantProjection(NeedsLabels, _Projection):
    """Fisher's linear discriminant analysis (LDA), onto one direction fewer than there are classes.

    Parameters
    ----------
    ridge : float
        Added to the covariance within the classes, as a share of its mean variance.

    Examples
    --------
    >>> X = [[0.0, 0.0], [0.2, 9.0], [1.0, 9.0], [1.2, 0.0]]
    >>> DiscriminantProjection(1e-9).fit_transform(X, [0, 0, 1, 1]).ravel().round(2)
    array([-6., -4.,  4.,  6.])
    """

    def __init__(self, ridge: float = 0.001) -> None:
        self.ridge = ridge

    def fit(self, X: Any, y: Any) -> Self:
        """Find the directions that separate the classes."""
        X, y = self._first_labelled_rows(X, y)
        between, within = _scatters(X, y)
        return self._project(X, between, within, self.ridge * _mean_variance(within), max(1, y.max()))


class DomainRegularizedProjection(_Projection):
    """Domain regularised component analysis (DRCA): Zhang et al., 2017.

    It maximises the variance of both domains over the squared gap between their means. That gap has rank one, so
    a ridge makes the ratio well defined; as the ridge vanishes, this is PCA at right angles to the gap.

    Parameters
    ----------
    n_components : int
        Directions to keep, each of unit length. At most the number of features is kept.
    batch_weight : float
        λ, the weight of the batch's covariance beside the reference's.
    ridge : float
        As a share of the squared gap.

    Examples
    --------
    >>> reference = np.array([[-9.0, -1.0], [-9.0, 1.0], [9.0, -1.0], [9.0, 1.0]])
    >>> DomainRegularizedProjection(1).fit(reference, X_batch=reference + [5, 0]).matrix_.ravel().round(3)
    array([0., 1.])
    """

    def __init__(self, n_components: int = 32, batch_weight: float = 1.0, ridge: float = 1e-4) -> None:
        self.n_components = n_components
        self.batch_weight = batch_weight
        self.ridge = ridge

    def fit(self, X: Any, y: Any = None, X_batch: Any = None) -> Self:
        """Learn from the reference ``X`` and the unlabelled ``X_batch``, without which it is PCA. ``y`` is ignored."""
        X = self._first_rows(X)
        spread, gap = self._batch_terms(X, X_batch)
        gain = _covariance(X) + self.batch_weight * spread
        self._project(X, gain, gap, self.ridge * float(np.trace(gap)), self.n_components)
        self.matrix_ /= np.linalg.norm(self.matrix_, axis=0)
        return self


class CrossDomainProjection(NeedsLabels, _Projection):
    """Cross-domain discriminative subspace learning (CDSL) with a single patch, after Zhang, Liu and Deng, 2017.

    It maximises (covariance between classes + λ₀ × the batch's covariance) over (covariance within classes + λ₁ ×
    the squared gap between the domains' means). With both weights 0 it is ``DiscriminantProjection``.

    Parameters
    ----------
    n_components : int, optional
        Directions to keep. By default, one fewer than there are classes.
    batch_weight, gap_weight : float
        λ₀ and λ₁.
    ridge : float
        As in ``DiscriminantProjection``.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> gases = np.repeat([0, 1], 50)
    >>> reference = rng.normal(gases[:, None], 0.1, (100, 2))
    >>> fitted = CrossDomainProjection().fit(reference, gases, X_batch=reference + [3, 0])
    >>> fitted.matrix_.ravel().round().astype(int)
    array([ 0, 11])
    """

    def __init__(
        self, n_components: int | None = None, batch_weight: float = 0.01, gap_weight: float = 1.0, ridge: float = 0.001
    ) -> None:
        self.n_components = n_components
        self.batch_weight = batch_weight
        self.gap_weight = gap_weight
        self.ridge = ridge

    def fit(self, X: Any, y: Any, X_batch: Any = None) -> Self:
        """Learn from the labelled reference ``X`` and the unlabelled ``X_batch``, which is by default ``X`` again."""
        X, y = self._first_labelled_rows(X, y)
        (between, within), (spread, gap) = _scatters(X, y), self._batch_terms(X, X_batch)
        gain, cost = between + self.batch_weight * spread, within + self.gap_weight * gap
        return self._project(X, gain, cost, self.ridge * _mean_variance(within), self.n_components or max(1, y.max()))
