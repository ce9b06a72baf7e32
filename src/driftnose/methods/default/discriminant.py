"""The default method's classifier: the nearest class mean, corrected near the labelled rows.

The process has put a class on every row of the pool. Those rows show the mean and the shape of each class far better
than the few answers do, so the classifier is a linear discriminant of them, which carries over to concentrations that
the batch lacks. A class that the batch lacks has the memory's mean, moved by the drift.
"""

from dataclasses import dataclass, replace

import numpy as np

from driftnose.arrays import Floats
from driftnose.methods.default.alignment import DriftMap
from driftnose.methods.default.metric import to_unit
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.default.process import doubting_root, kernel, noisy_root
from driftnose.methods.numerics import TINY, class_means, one_hot, scatter, softmax, squared_distances, whitener
from driftnose.methods.pattern import PatternView
from driftnose.methods.samples import sample_means

SHARPNESS = 4.0  # turns scores into probabilities while the classes are being refined
NEIGHBOUR_SHARE, SCARCE_SHARE = 0.5, 1.5  # of the scatter between neighbours, beside that within classes
SETTLED = 0.01  # a round that changes the class of fewer samples is the last
RIDGE = 0.005
TAIL, SCARCE_TAIL = 20.0, 10.0  # class densities fall as this power of the squared distance
FAR = 40.0  # the squared distance from every class, in spreads, at which a row's scores are halved
MEMORY_SAMPLES = 1.0  # how many samples of a large batch the moved memory counts for, in the mean of each class
SCARCE_DISCOUNT = 0.7  # from that, in a small one


@dataclass(frozen=True)
class Scorer:
    """Class scores for points in the classifier's space.

    Attributes
    ----------
    means : ndarray of shape (n_classes, n_dimensions)
    spread : float
        Half the mean squared distance from a row to the mean of its class.
    points : ndarray of shape (n_labelled, n_dimensions)
    weights : ndarray of shape (n_labelled, n_classes)
    priors : ndarray of shape (n_classes,)
        Logarithms of the classes' prior odds.
    tail : float
        The power of the squared distance by which a class's density falls.
    """

    means: Floats
    spread: float
    points: Floats
    weights: Floats
    priors: Floats
    tail: float

    def __call__(self, Z: Floats) -> Floats:
        squares = squared_distances(Z, self.means)
        scores = _nearest_mean(squares, self.spread, self.priors, self.tail) + kernel(Z, self.points) @ self.weights
        return scores / (1 + squares.min(axis=1, keepdims=True) / (FAR * self.spread))


@dataclass(frozen=True)
class Discriminant:
    """Raw rows to probabilities, through a ``projection`` of shape (n_features + 1, n_dimensions)."""

    view: PatternView
    projection: Floats
    scorer: Scorer

    def __call__(self, X: Floats) -> Floats:
        return softmax(SHARPNESS * self.scorer(self.view.columns(X) @ self.projection))


@dataclass(frozen=True)
class Refinement:
    """The classes as the pool shows them: a metric ``W``, a scorer in it, and its scores for the pool's rows.

    ``memory_X`` and ``remembered`` are the memory's raw rows and patterns, moved by the drift that the classes imply.
    """

    W: Floats
    scorer: Scorer
    scores: Floats
    drift: DriftMap | None
    memory_X: Floats
    remembered: Floats

    def discriminant(self, view: PatternView) -> Discriminant:
        exact = replace(self.scorer, means=self.scorer.means.astype(float), points=self.scorer.points.astype(float))
        return Discriminant(view, view.fold(self.W), exact)

    def discriminants(self) -> tuple[Floats, Floats]:
        """The projection of patterns on the space that the class means span, and the means in that space."""
        means = self.scorer.means
        span = np.linalg.qr((means[1:] - means[0]).T)[0]
        return self.W @ span, means @ span


def refine(posterior: Posterior) -> Refinement:
    """Fit the classes to the process's scores, and then to their own."""
    prepared, pool, scores = posterior.prepared, posterior.pool, posterior.scores
    memory, n_classes = prepared.memory, scores.shape[1]
    told = one_hot(posterior.y, n_classes)
    answered, labels = posterior.told_rows
    targets = one_hot(np.append(labels, memory.y[prepared.anchors]), n_classes)
    moved = memory.weight * ~prepared.fresh
    moved *= (
        MEMORY_SAMPLES * (1 - SCARCE_DISCOUNT * prepared.scarcity) / (np.bincount(memory.y, moved) + TINY)[memory.y]
    )
    say = memory.weight * memory.shares * prepared.fresh + moved

    priors = _log_priors(posterior)
    drift, memory_X, remembered = None, memory.X, prepared.remembered
    rounds, tail = (1, SCARCE_TAIL) if prepared.scarcity > 0.5 else (2, TAIL)  # few samples only confirm themselves
    for _ in range(rounds):
        P = softmax(SHARPNESS * scores)
        P[posterior.places] = told
        if prepared.drifted and drift is None:
            # Not by P, which leaves absent classes a share: their place in the mix would pass for a shift.
            shares = np.maximum(scores[: len(prepared.drawn)], 1e-4)
            drift = prepared.alignment.drift_given(shares / shares.sum(axis=1, keepdims=True))
            memory_X = prepared.alignment.moved_memory(drift)
            remembered = prepared.view(memory_X)
        belief = P.max(axis=1) ** 2
        belief[posterior.places] = 1
        belief = belief[pool.owners] * pool.row_shares
        V, y = np.vstack([pool.row_patterns, remembered]), np.append(P.argmax(axis=1)[pool.owners], memory.y)
        means = class_means(V, y, np.append(belief, say).astype(np.float32), n_classes)
        deviations, weights = V - means[y], np.append(belief, prepared.memory_weights)
        C = scatter(deviations, weights) + (NEIGHBOUR_SHARE + SCARCE_SHARE * prepared.scarcity) * prepared.nuisance
        W = to_unit(whitener(C, RIDGE), prepared.unit_rows)

        Z, means = V @ W, means @ W
        spread = float(weights @ np.square(Z - means[y]).sum(axis=1) / weights.sum()) / 2 + 1e-6
        points = Z[np.append(answered, len(pool.rows) + prepared.anchors)]
        covariance = kernel(points, points)
        residuals = targets - _nearest_mean(squared_distances(points, means), spread, priors, tail)
        root = doubting_root(noisy_root(covariance), covariance, residuals)
        scorer = Scorer(means, spread, points, root.T @ (root @ residuals), priors, tail)
        scores = sample_means(scorer(Z[: len(pool.rows)]), pool.owners)
        if np.mean(scores.argmax(axis=1) != P.argmax(axis=1)) < SETTLED:
            break
    return Refinement(W, scorer, scores, drift, memory_X, remembered)


def _log_priors(posterior: Posterior) -> Floats:
    """Each class's size in the memory against the largest that overlaps it. Elsewhere the old mix is an accident."""
    memory = posterior.prepared.memory
    sizes = np.bincount(memory.y, memory.weight, len(posterior.confusion)) + 1
    return np.log(sizes / ((posterior.confusion > 0) * sizes).max(axis=1)).astype(np.float32)


def _nearest_mean(squares: Floats, spread: float, priors: Floats, tail: float) -> Floats:
    return softmax(priors - tail * np.log(squares + spread))
