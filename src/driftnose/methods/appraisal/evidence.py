"""All that tells, without a test set, whether a row is classified rightly."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.default.model import DefaultModel
from driftnose.methods.default.overlap import held_out_guesses
from driftnose.methods.default.preparation import Preparation
from driftnose.methods.numerics import TINY, squared_distances
from driftnose.methods.samples import numbered

NEIGHBOURS = 3
RECENT_ANSWERS = 30  # from earlier batches, that count beside those of this one in how much answers surprise
OVERLAPPING = 0.15  # the share of confusion that makes contrary answers no surprise
SHRINKAGE = 10  # samples


@dataclass(frozen=True)
class Evidence:
    """Terms for the pool's rows, which the fitted ``coefficients`` turn into an accuracy and its interval.

    Attributes
    ----------
    terms : dict of ndarray of shape (n_rows,), or of float
        Of the log-odds that a row is right, were its class not confused with those that overlap it.
    spread_terms : dict of float
        Of the logarithm of the interval's width.
    ceilings : ndarray of shape (n_rows,)
        The most that each row's chance can be, given the classes that overlap its own.
    shares : ndarray of shape (n_rows,)
        The share of new samples that each row stands for. Answered rows count only where their class has no others.
    probabilities : ndarray of shape (n_rows, n_classes)
        The model's own.
    """

    terms: dict[str, Floats | float]
    spread_terms: dict[str, float]
    ceilings: Floats
    shares: Floats
    probabilities: Floats

    @classmethod
    def of(cls, model: DefaultModel, precision: Floats) -> Evidence:
        """``precision`` is the memory's, from ``cross_validated_precision``."""
        posterior, pool, prepared = model.posterior, model.posterior.pool, model.posterior.prepared
        P = model.predict_proba(prepared.batch.X[pool.rows])
        chosen, sample_chosen = P.argmax(axis=1), model.refinement.scores.argmax(axis=1)
        ceilings = posterior.confusion.diagonal()[chosen].astype(float)
        answered, mass = np.isin(pool.leads, model.answered)[pool.owners], pool.mass[pool.owners] * pool.row_shares
        shares = mass * np.where(answered, TINY, 1)
        shares *= np.bincount(chosen, mass)[chosen] / np.bincount(chosen, shares)[chosen]
        shares /= shares.sum()

        tested = bool(prepared.fresh[prepared.memory.known].all())  # the known rows are a test set for the batch
        scarce = prepared.scarcity
        surprises = posterior.held_out[1][posterior.proven_confusion.diagonal()[posterior.y] > 1 - OVERLAPPING]
        surprises = np.append(surprises, [] if tested else prepared.anchor_surprises[:RECENT_ANSWERS])
        reference = _logit(np.append(precision, precision.mean())[np.minimum(chosen, len(precision))] / ceilings)
        plentiful: dict[str, Floats | float] = {
            "margin": np.minimum(posterior.margins(sample_chosen), 10)[pool.owners],
            "separation": _separation(model),
            "variance": posterior.shared_variance(NEIGHBOURS)[pool.owners],
            "surprise": float(np.log((np.minimum(surprises, 6).sum() + 3) / (len(surprises) + 3))),
            "named": np.isin(chosen, posterior.named).astype(float),
        }
        labels = float(np.log1p(min(len(posterior.named) / P.shape[1], 4)))
        terms: dict[str, Floats | float] = {
            "constant": 1.0,
            **{name: (1 - scarce) * term for name, term in plentiful.items()},
            "reference": np.minimum(reference, 3) * (1 - scarce) * (not tested),
            "tested": float(tested),
            "tested reference": reference * tested,
            "answered": answered.astype(float),
            "scarce": scarce,
            "scarce confidence": scarce * _logit(P.max(axis=1) / ceilings),
            "scarce reference": scarce * reference * (not tested),
            "scarce labels": scarce * labels,
        }
        spread_terms = {"constant": 1.0, "scarce": scarce, "labels": labels, "tested": float(tested)}
        return cls(terms, spread_terms, ceilings, shares, P)


def cross_validated_precision(prepared: Preparation) -> Floats:
    """For each class, the share of held-out samples given that class which are of it, shrunk to the overall share."""
    memory = prepared.memory
    V, y, samples = prepared.remembered[memory.known], memory.y[memory.known], memory.sample[memory.known]
    samples, _ = numbered(samples)
    guesses, shares = held_out_guesses(V, y, samples, memory.n_classes), 1 / np.bincount(samples)[samples]
    right = shares * (guesses == y)
    overall = (right.sum() + 1) / (shares.sum() + 2)

    def by_class(weights: Floats | Ints) -> Floats:
        return np.bincount(guesses, weights, memory.n_classes)

    return (by_class(right) + SHRINKAGE * overall) / (by_class(shares) + SHRINKAGE)


def _separation(model: DefaultModel) -> Floats:
    """The log ratio of the squared distances to the two nearest class means, in the space that the means span."""
    pool, (projection, means) = model.posterior.pool, model.refinement.discriminants()
    squares = np.sort(squared_distances(pool.row_patterns @ projection, means), axis=1)
    squares += (pool.mass[pool.owners] * pool.row_shares) @ squares[:, 0] / 2 + TINY
    return np.log(squares[:, min(1, len(means) - 1)] / squares[:, 0])


def _logit(shares: Floats) -> Floats:
    shares = np.clip(shares, 0.05, 0.998)
    return np.log(shares / (1 - shares))
