"""Proof of accuracy from randomly drawn samples."""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Bools, Ints
from driftnose.methods.numerics import bisect
from driftnose.methods.ordering import shuffled_rows
from driftnose.methods.samples import find_samples
from driftnose.recalibration.answers import Told
from driftnose.recalibration.state import State

COMPARED = 1000  # rows among which plain repeats are looked for, where no groups are known


@dataclass(frozen=True)
class Audit:
    """The accuracy on random samples, with an exact (Clopper–Pearson) confidence interval.

    Examples
    --------
    >>> audit = Audit(correct=59, total=60, confidence=0.95)
    >>> [round(bound, 3) for bound in audit.interval]
    [0.911, 1.0]
    >>> Audit(7, 15, 0.95).contradicts(0.99), audit.contradicts(0.99)
    (True, False)
    """

    correct: int
    total: int
    confidence: float

    @property
    def accuracy(self) -> float:
        """The share of the audited samples that were predicted correctly."""
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Bounds that hold the true accuracy with at least the stated confidence."""
        tail = (1 - self.confidence) / 2
        return _least_rate(self.correct, self.total, tail), 1 - _least_rate(self.total - self.correct, self.total, tail)

    def contradicts(self, accuracy: float) -> bool:
        """Whether the audit shows that the true accuracy is lower."""
        return self.interval[1] < accuracy

    def proves(self, accuracy: float) -> bool:
        """Whether the audit shows that the true accuracy is at least this."""
        return self.interval[0] >= accuracy


def _least_rate(successes: int, trials: int, tail: float) -> float:
    """The rate at which so many successes or more have the chance ``tail``."""
    k = np.arange(trials + 1)
    ways = np.append(0, np.log(k[:0:-1] / k[1:]).cumsum())

    def chance(rate: float) -> float:
        return float(np.exp(ways + k * np.log(rate) + (trials - k) * np.log1p(-rate))[successes:].sum())

    return bisect(chance, tail, 0, 1, steps=44) if successes else 0.0


def draw_audit(state: State, k: int, candidates: Bools) -> Ints:
    """One random row of each of ``k`` samples, all of which are equally likely. Plain repeats are one sample."""
    start = state.start
    drawn = shuffled_rows(start.X, start.seed)
    drawn = start.samples.distinct(drawn[candidates[drawn]])
    drawn = drawn[np.random.default_rng([start.seed, len(state.told.rows)]).permutation(len(drawn))]
    if start.samples.groups is None and k:
        codes = _plain_samples(state, drawn[:k], drawn[k:COMPARED])
        if len(np.unique(codes)) < len(codes):
            drawn = drawn[np.sort(np.unique(codes, return_index=True)[1])]
    return drawn[:k]


def score_audit(state: State, held_out: Told, confidence: float) -> Audit:
    """Each sample is one trial, on the row that was drawn."""
    labels, start = held_out.by_row(held_out.labels), state.start
    rows = np.array(list(labels), np.intp)
    right = state.labeller.predict(start.X[rows]) == list(labels.values())
    if start.samples.groups is None:
        others = np.setdiff1d(shuffled_rows(start.X, start.seed, COMPARED), rows)
        codes = np.unique(_plain_samples(state, rows, others)[: len(rows)], return_inverse=True)[1]
        right = np.bincount(codes, right) > np.bincount(codes) / 2
    return Audit(int(right.sum()), len(right), confidence)


def _plain_samples(state: State, rows: Ints, others: Ints) -> Ints:
    """Sample codes for ``rows`` and then ``others``. So many rows that they cannot be compared count as distinct."""
    if len(rows) > 4 * COMPARED:
        return np.arange(len(rows))
    X = state.start.X[np.append(rows, others)]
    return find_samples(X, state.labeller.by_code(X).argmax(axis=1))
