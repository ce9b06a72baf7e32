"""Any scikit-learn classifier as a source of probabilities whose largest is its prediction."""

import warnings
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from driftnose.arrays import Floats, Ints
from driftnose.methods.threads import one_thread


def logistic_regression(C: float) -> Any:
    """scikit-learn's, with a penalty of 1 / C, as the literature gives it."""
    return LogisticRegression(alpha=1 / C, max_iter=1000)


def fit_quietly(estimator: Any, X: Floats, y: Ints, **arguments: Any) -> Any:
    """Fit one of our own estimators, whose cap on iterations is meant and whose labels are known to be classes."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return estimator.fit(X, y, **arguments)


def rank_first(P: Floats, winners: Ints) -> Floats:
    """Give each row's winner the row's largest probability, by a swap, and let it win a tie."""
    rows, leaders = np.arange(len(P)), P.argmax(axis=1)
    P[rows, leaders], P[rows, winners] = P[rows, winners], P[rows, leaders]
    P[rows, winners] += 1e-9
    return P / P.sum(axis=1, keepdims=True)


class Probabilities:
    """A fitted copy of a classifier, which gives a column for every class code.

    Probabilities are the classifier's own, or else the softmax of its decision function, or else 1 for its
    prediction. Any ``random_state`` that it leaves open is set to ``seed``.
    """

    def __init__(self, estimator: Any, X: Floats, y: Ints, n_classes: int, seed: int, **arguments: Any) -> None:
        self.n_classes = n_classes
        self.codes, y = np.unique(y, return_inverse=True)
        estimator = clone(estimator) if len(self.codes) > 1 else DummyClassifier()
        parameters = estimator.get_params().items()
        unseeded = [name for name, value in parameters if name.endswith("random_state") and value is None]
        estimator.set_params(**dict.fromkeys(unseeded, seed % 2**32))
        with one_thread:  # L-BFGS makes many small products, which threads only slow
            self.estimator = fit_quietly(estimator, X, y, **arguments)

    def __call__(self, X: Floats) -> Floats:
        P = np.zeros((len(X), self.n_classes))
        winners = np.ravel(self.estimator.predict(X)).astype(np.intp)
        P[:, self.codes] = rank_first(np.array(self._graded(X, winners), float), winners)
        return P

    def _graded(self, X: Floats, winners: Ints) -> Floats:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(X)
        if hasattr(self.estimator, "decision_function"):
            scores = self.estimator.decision_function(X)
            scores = np.c_[-scores, scores] if scores.ndim == 1 else scores
            if scores.shape[1] == len(self.codes):  # not one column for each pair of classes
                return softmax(scores, axis=1)
        return np.equal.outer(winners, np.arange(len(self.codes))).astype(float)
