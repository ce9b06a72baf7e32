"""All that the default method can work out about a batch before any answer."""

from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.default import metric
from driftnose.methods.default.alignment import Alignment
from driftnose.methods.default.overlap import confusion
from driftnose.methods.default.pool import Pool, SampledBatch
from driftnose.methods.default.process import doubting_root, kernel, left_out, noisy_root, surprise
from driftnose.methods.default.scarcity import scarcity
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import class_means, one_hot, scatter, squared_distances, whitener
from driftnose.methods.pattern import PatternView
from driftnose.methods.samples import numbered, sample_means

POOL = 320
POOL_PER_CLASS = 20
ODD_SAMPLES = 48
RECENT_ROWS = 480  # fresh rows of the memory that join the batch's own in the metric and the process
PRIOR_WEIGHT = 0.35  # of the memory's classifier against an answer, until the answers show what it is worth
# With few samples the learnt distance is less sure, so the prior counts more and an answer reaches less far.
SCARCE_PRIOR, SCARCE_ZOOM, SCARCE_RIDGE = 0.5, 3.5, 5.0
TYPICAL_ROWS = 600
UNIT_ROWS = 100  # rows whose median distance is the unit of length


class Preparation:
    """A batch under one belief: that the instrument has drifted since the memory's fresh rows, or that it has not.

    Without drift, the fresh rows are as good as the batch's own, and their labels as good as answers: the known ones
    are the ``anchors``. With drift, the memory is moved onto the batch, and lends only a prior and its classes' shape.

    Parameters
    ----------
    scanned : ndarray of int
        The leads of random samples of the batch, in random order.
    """

    def __init__(self, memory: Memory, batch: SampledBatch, scanned: Ints, drifted: bool) -> None:
        self.memory, self.batch, self.drifted = memory, batch, drifted
        self.drawn = scanned[: max(POOL, POOL_PER_CLASS * memory.n_classes)]
        self.fresh = memory.fresh & (not drifted)
        self.samples = len(self.drawn) + len(np.unique(memory.sample[self.fresh]))  # met since the last drift
        self.scarcity = scarcity(self.samples)
        self.prior_weight = PRIOR_WEIGHT + SCARCE_PRIOR * self.scarcity * drifted
        recent = memory.first(RECENT_ROWS, self.fresh)
        self.anchors = recent[memory.known[recent]]
        rows, owners = batch.replicates(self.drawn)
        self.alignment = Alignment(memory, X := batch.X[rows], owners)
        self.drift = self.alignment.drift_without_answers() if drifted else None
        remembered = memory.X if self.drift is None else self.alignment.moved_memory(self.drift)

        # Rows that are not fresh weigh as much, all together, as a small batch.
        self.memory_weights = np.where(self.fresh, memory.shares, metric.FEW_SAMPLES / len(memory.y)).astype(np.float32)
        self.view, V = PatternView.fit_transform(
            np.vstack([X, remembered]),
            np.concatenate([1 / np.bincount(owners)[owners], self.memory_weights], dtype=np.float32),
            memory.scale_of(np.vstack([X, remembered[recent], remembered[: metric.FEW_SAMPLES]])),
        )
        own, self.remembered = sample_means(V[: len(X)], owners), V[len(X) :]
        recent_samples, firsts = numbered(memory.sample[recent])
        current = np.vstack([own, sample_means(self.remembered[recent], recent_samples)])
        labels = np.concatenate([np.full(len(own), -1), np.where(memory.known, memory.y, -1)[recent[firsts]]])
        means = class_means(self.remembered, memory.y, memory.weight, memory.n_classes)
        within_classes = scatter(self.remembered - means[memory.y], memory.weight)
        self.nuisance = metric.nuisance_scatter(current, labels, within_classes, memory.n_classes)
        # A small batch is made up with remembered rows, so that distances have the scale of all the gases.
        typical = np.vstack([current, self.remembered[~self.fresh][: max(0, TYPICAL_ROWS - len(current))]])
        self.unit_rows = typical[:: 1 + len(typical) // UNIT_ROWS]
        W = whitener(self.nuisance, metric.RIDGE + SCARCE_RIDGE * self.scarcity / max(len(current), 10))
        self.W = metric.to_unit(metric.denoised(W, typical), self.unit_rows) * (1 + SCARCE_ZOOM * self.scarcity)

        # The samples least like those drawn join them: a rare gas is among those, if anywhere.
        others = scanned[len(own) :]
        gaps = squared_distances(self.view(batch.X[others]) @ self.W, own @ self.W).min(axis=1)
        odd = others[np.argsort(-gaps, kind="stable")[:ODD_SAMPLES]]
        mass = np.repeat([1 / len(own), 1 / len(scanned)], [len(own), len(odd)])
        self.pool = self._pool(self.drawn, rows, owners, V[: len(X)], odd, (mass / mass.sum()).astype(np.float32))

    def extended(self, pool: Pool, leads: Ints) -> Pool:
        """A pool that also has these samples, which stand for nothing but themselves."""
        leads = leads[pool.places(leads) < 0]
        if not len(leads):
            return pool
        mass = np.concatenate([pool.mass, np.full(len(leads), 1 / len(self.batch.samples), np.float32)])
        return self._pool(pool.leads, pool.rows, pool.owners, pool.row_patterns, leads, mass)

    @cached_property
    def confusion(self) -> Floats:
        """How far the memory's classes overlap: see ``overlap.confusion``."""
        return confusion(*self.known_samples, self._nearest_classes, self.memory.n_classes)

    @cached_property
    def overlapping(self) -> bool:
        return bool(self.confusion.trace() < len(self.confusion))

    @cached_property
    def mixed_up(self) -> float:
        """The share of the memory's samples that lie nearest to one of another class."""
        return float(np.mean(self._nearest_classes != self.known_samples[1]))

    @cached_property
    def _nearest_classes(self) -> Ints:
        V, y = self.known_samples
        Z = V @ self.W
        D = squared_distances(Z, Z)
        np.fill_diagonal(D, np.inf)
        return y[D.argmin(axis=1)]

    @cached_property
    def known_samples(self) -> tuple[Floats, Ints]:
        """The pattern and the class of samples of the memory that a laboratory labelled."""
        memory = self.memory
        known = memory.first(max(POOL, len(self.drawn)), memory.known)
        samples, firsts = numbered(memory.sample[known])
        return sample_means(self.remembered[known], samples), memory.y[known[firsts]]

    @cached_property
    def anchor_surprises(self) -> Floats:
        """How surprising each anchor's label is, given the others, the latest first."""
        if not len(self.anchors):
            return np.empty(0)
        _, _, root, residuals = self._anchor_process
        return surprise(*left_out(root, residuals))

    def _pool(self, leads: Ints, rows: Ints, owners: Ints, V: Floats, more: Ints, mass: Floats) -> Pool:
        new_rows, new_owners = self.batch.replicates(more)
        rows, owners = np.append(rows, new_rows), np.append(owners, len(leads) + new_owners)
        V = np.vstack([V, self.view(self.batch.X[new_rows])])
        patterns = sample_means(V, owners)
        Z, prior = patterns @ self.W, sample_means(self.alignment.probabilities(self.batch.X[rows], self.drift), owners)
        mean, covariance = self.prior_weight * prior, kernel(Z, Z)
        if len(self.anchors):
            anchors, root, residuals = self._anchoring
            explained = root @ kernel(anchors, Z)
            mean += explained.T @ residuals
            covariance -= explained.T @ explained
        return Pool(np.append(leads, more), mass, patterns, rows, owners, V, mean, covariance)

    @cached_property
    def _anchoring(self) -> tuple[Floats, Floats, Floats]:
        Z, covariance, root, residuals = self._anchor_process
        root = doubting_root(root, covariance, residuals)
        return Z, root, root @ residuals

    @cached_property
    def _anchor_process(self) -> tuple[Floats, Floats, Floats, Floats]:
        memory, anchors = self.memory, self.anchors
        samples, _ = numbered(memory.sample[anchors])
        Z = sample_means(self.remembered[anchors], samples) @ self.W
        prior = PRIOR_WEIGHT * self.alignment.probabilities(memory.X[anchors], None)
        residuals = sample_means(one_hot(memory.y[anchors], memory.n_classes) - prior, samples)
        covariance = kernel(Z, Z)
        return Z, covariance, noisy_root(covariance), residuals
