"""Corrections that learn from the same samples measured twice, before drift and after it."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin

from driftnose.arrays import Floats
from driftnose.errors import InputError
from driftnose.methods.transformers.linear import LinearMap, principal_axes


class _Paired(OneToOneFeatureMixin, LinearMap, ABC):
    def fit(self, X: Any, y: Any = None, X_paired: Any = None) -> Self:
        """Learn from drifted rows ``X``, and ``X_paired``, the same samples in the reference. ``y`` is ignored.

        Without ``X_paired`` each row is its own pair, and the map changes nothing.
        """
        X = self._first_rows(X)
        partners = X if X_paired is None else self._like_fitted(X_paired)
        if len(partners) != len(X):
            raise InputError(f"X has {len(X)} rows, but X_paired has {len(partners)}: each row needs its pair.")
        self.mean_, self.matrix_ = np.zeros(X.shape[1]), np.eye(X.shape[1]) + self._change(X, partners - X)
        return self

    @abstractmethod
    def _change(self, X: Floats, differences: Floats) -> Floats:
        """What to add to the identity matrix."""


class DirectStandardization(_Paired):
    """Direct standardisation (DS): the linear map that takes drifted rows to their pairs in the reference.

    Apply it to drifted rows only, and classify them with the reference's model.

    Parameters
    ----------
    ridge : float
        The map F minimises ‖XF − X_paired‖² + ridge × ‖F − I‖², so it leaves alone what the pairs say nothing of.

    Examples
    --------
    >>> before = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
    >>> after = before * [0.5, 2.0]
    >>> DirectStandardization(1e-9).fit(after, X_paired=before).transform([[1.0, 6.0]]).round(3)
    array([[2., 3.]])
    """

    def __init__(self, ridge: float = 1.0) -> None:
        self.ridge = ridge

    def _change(self, X: Floats, differences: Floats) -> Floats:
        values, axes = principal_axes(X)
        return axes / (values**2 + self.ridge) @ (X @ axes).T @ differences


class LeastSquaresWeighting(_Paired):
    """Generalised least squares weighting (GLSW): Martens et al., 2003. Apply it to both domains, and retrain.

    Parameters
    ----------
    alpha : float
        A direction in which the pairs differ with mean square λ is multiplied by 1 / √(λ/α + 1). The differences
        are not centred, since their mean is drift too.

    Examples
    --------
    >>> weighting = LeastSquaresWeighting(alpha=3).fit([[4.0, 1.0]], X_paired=[[1.0, 1.0]])
    >>> weighting.transform([[8.0, 8.0]])
    array([[4., 8.]])
    """

    def __init__(self, alpha: float = 0.01) -> None:
        self.alpha = alpha

    def _change(self, X: Floats, differences: Floats) -> Floats:
        values, axes = principal_axes(differences)
        return axes * ((values**2 / len(X) / self.alpha + 1) ** -0.5 - 1) @ axes.T
