"""What the answers say about the other rows, and which row to ask for next."""

from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.default.overlap import lasting, weighted
from driftnose.methods.default.pool import Pool
from driftnose.methods.default.preparation import Preparation
from driftnose.methods.default.process import NOISE, doubting_root, left_out, noisy_root, surprise
from driftnose.methods.numerics import expit, nearest, one_hot
from driftnose.methods.samples import numbered

PRIOR_FIRMNESS = 2.0  # how many answers' worth of evidence the prior's first weight counts for
DECISIVENESS = 2.8  # log-odds of being right, for each standard deviation of margin
DOUBT = 0.007  # the least chance that any row is wrong
PROVEN = 0.9  # the chance that an overlap has outlasted the drift, above which questions avoid it
ALIKE = 0.5  # a class confused with another this often, relative to being itself, is not worth telling from it


class Posterior:
    """The process on a pool, given answers for some of its rows.

    Attributes
    ----------
    places : ndarray of shape (n_answers,)
        Where the answered rows are in the pool.
    scores : ndarray of shape (n, n_classes)
        Near 1 for a row's class and near 0 for the others.
    variance : ndarray of shape (n,)
        Of an answer for each row: near 1 far from all labelled rows.
    """

    def __init__(self, prepared: Preparation, pool: Pool, places: Ints, y: Ints, n_classes: int) -> None:
        self.prepared, self.pool, self.y, self.places = prepared, pool, y, places
        mean, Y = pool.mean, one_hot(y, n_classes)
        if n_classes > mean.shape[1]:
            mean = np.pad(mean, ((0, 0), (0, n_classes - mean.shape[1])))
        cross = pool.covariance[self.places]
        covariance = cross[:, self.places]
        root = noisy_root(covariance)
        if prepared.drifted:
            mean = mean * _worth(root, mean[self.places], Y, prepared.prior_weight)
        self._residuals = Y - mean[self.places]
        self._trusting_root, root = root, doubting_root(root, covariance, self._residuals)
        self._explained = root @ cross
        self.scores: Floats = mean + self._explained.T @ (root @ self._residuals)
        self._mean, self._cross, self._doubting = mean, cross, root is not self._trusting_root
        self.variance = pool.covariance.diagonal() - np.square(self._explained).sum(axis=0) + NOISE

    @cached_property
    def told_rows(self) -> tuple[Ints, Ints]:
        """Which of the pool's rows are of answered samples, and their classes."""
        classes = np.full(len(self.scores), -1)
        classes[self.places] = self.y
        told = np.flatnonzero(classes[self.pool.owners] >= 0)
        return told, classes[self.pool.owners[told]]

    @property
    def named(self) -> Ints:
        """The class of each label that holds for the batch: the answers, and then the memory's since the last drift."""
        memory, anchors = self.prepared.memory, self.prepared.anchors
        return np.append(self.y, memory.y[anchors[numbered(memory.sample[anchors])[1]]])

    @property
    def confusion(self) -> Floats:
        """How far the classes are expected to overlap. A new class is taken to be like no other."""
        return self._overlaps[0]

    @property
    def proven_confusion(self) -> Floats:
        """The same, less the overlaps that drift may have undone and that no answers have shown since."""
        return self._overlaps[1]

    @cached_property
    def _overlaps(self) -> tuple[Floats, Floats]:
        full, known = np.eye(self.scores.shape[1], dtype=np.float32), self.prepared.confusion
        if not self.prepared.overlapping:
            return full, full
        full[: len(known), : len(known)] = known
        if not self.prepared.drifted:
            return full, full
        repeated = np.bincount(self.y, minlength=1)[self.y] > 1  # a class's only answer is bound to be mistaken
        chance = lasting(full, self.held_out[0].argmax(axis=1)[repeated], self.y[repeated])
        return weighted(full, chance), weighted(full, chance * (chance > PROVEN))

    def margins(self, chosen: Ints) -> Floats:
        """By how many standard deviations each row's chosen class beats every class that can be told from it."""
        if not self.prepared.overlapping:
            scores, samples = self.scores.T.copy(), np.arange(len(chosen))
            own = scores[chosen, samples]
            scores[chosen, samples] = 0
            return (own - scores.max(axis=0)) / np.sqrt(self.variance)
        alike = self.proven_confusion >= ALIKE * self.proven_confusion.diagonal()[:, None]
        alike_scores = self.scores * alike[chosen]
        rival = (self.scores - alike_scores).T.copy().max(axis=0)
        return (alike_scores.sum(axis=1) - rival) / np.sqrt(self.variance)

    def shared_variance(self, k: int) -> Floats:
        """Each row's covariance with its ``k`` neighbours: its variance, without the noise that is its alone."""
        unlike = -self.pool.covariance
        np.fill_diagonal(unlike, np.inf)
        neighbours, prior = nearest(unlike, min(k, len(unlike) - 1))
        shared = -prior - np.einsum("ti,tik->ik", self._explained, self._explained[:, neighbours])
        return np.maximum(shared.sum(axis=1) / k, 0)

    @cached_property
    def held_out(self) -> tuple[Floats, Floats]:
        """Each answered row's scores as the other answers give them, and how surprising its own answer is."""
        misses, variances = left_out(self._trusting_root, self._residuals)
        return one_hot(self.y, self.scores.shape[1]) - misses, surprise(misses, variances)

    def plan(self, n: int, free: Bools, pending: Ints, wrong: Floats) -> tuple[Ints, Floats]:
        """The places of ``n`` free rows to ask for, each given the ones before, and their worth.

        ``wrong`` is each sample's chance of being classified wrongly.

        A row is worth the share of the errors that its answer is expected to remove: the sum over all rows of their
        chance of being wrong, times the share of their variance that it explains. The odd rows count as much as the
        others, which is what finds a rare gas. Variances do not depend on the answers, so a round of several rows is
        the same step repeated.
        """
        pool, variance, free = self.pool, self.variance, free.copy()
        weights, E = wrong / variance, self._explained
        # Σᵢ weightᵢ (covariance − EᵀE)ᵢⱼ², expanded so that the square matrix is never rebuilt.
        weighted = E * weights
        removed = (2 * weighted) @ pool.covariance - (weighted @ E.T) @ E
        reach = weights @ pool.squared_covariance - np.einsum("ij,ij->j", E, removed)

        places, gains = [], []
        for step in range(-len(pending), n):
            gain = reach / variance
            place = pending[step] if step < 0 else np.where(free, gain, -np.inf).argmax()
            if step >= 0:
                places.append(place)
                gains.append(max(gain[place], 0))
                free[place] = False
            if step < n - 1:
                e = (pool.covariance[place] - E[:, place] @ E) / np.sqrt(variance[place])
                pull = weights * e
                reach = reach - e * (2 * (pool.covariance @ pull - (E @ pull) @ E) - (pull @ e) * e)
                E, variance = np.vstack([E, e]), np.maximum(variance - e * e, NOISE)
        return np.array(places, np.intp), np.array(gains, float) / float(wrong.sum())

    def chance_of_error(self) -> Floats:
        """A row whose class hangs on a doubted answer is a toss-up, so that the next question settles the doubt."""
        chosen = self.scores.argmax(axis=1)
        margins = self.margins(chosen)
        if self._doubting:
            root = self._trusting_root
            margins *= (self._mean + self._cross.T @ (root.T @ (root @ self._residuals))).argmax(axis=1) == chosen
        return DOUBT + expit(-DECISIVENESS * margins)


def _worth(root: Floats, prior: Floats, Y: Floats, weight: float) -> float:
    """The factor on the memory's prior that best explains the answers: generalised least squares, shrunk to 1."""
    n_classes = Y.shape[1]
    said, told = root @ (prior - weight / n_classes), root @ (Y - 1 / n_classes)
    firmness = PRIOR_FIRMNESS * weight**2
    return min(max(float((np.vdot(said, told) + firmness) / (np.vdot(said, said) + firmness)), 0.2), 1 / weight)
