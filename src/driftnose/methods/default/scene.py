"""All that the default method can work out about a batch before any answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Floats, Ints
from driftnose.methods.default import metric
from driftnose.methods.default.alignment import Alignment
from driftnose.methods.default.overlap import confusion, precision
from driftnose.methods.default.process import doubting_root, kernel, left_out, noisy_root, surprise
from driftnose.methods.memory import Memory
from driftnose.methods.numerics import class_means, one_hot, scatter, squared_distances, whitener
from driftnose.methods.pattern import PatternView
from driftnose.methods.scale import Scale

POOL = 320
POOL_PER_CLASS = 20
ODD_ROWS = 48
RECENT_ROWS = 480  # fresh rows of the memory that join the batch's own in the metric and the process
RECENT_ANSWERS = 30  # from earlier batches, that count beside those of this one in how much answers surprise
PRIOR_WEIGHT = 0.35  # of the memory's opinion against an answer, until the answers show what it is worth
TYPICAL_ROWS = 600
YARDSTICK_ROWS = 100


@dataclass(frozen=True)
class Field:
    """The process on some rows of the batch, given the memory but no answers.

    Attributes
    ----------
    rows : ndarray of shape (n,)
        Positions in the batch.
    mass : ndarray of shape (n,)
        The share of the batch that each row stands for.
    patterns : ndarray of shape (n, n_dimensions)
    mean : ndarray of shape (n, n_classes)
    covariance : ndarray of shape (n, n)
    """

    rows: Ints
    mass: Floats
    patterns: Floats
    mean: Floats
    covariance: Floats

    @cached_property
    def squared_covariance(self) -> Floats:
        return np.square(self.covariance)

    @cached_property
    def _places(self) -> dict[int, int]:
        return {row: place for place, row in enumerate(self.rows.tolist())}

    def places(self, rows: Ints) -> Ints:
        """Where rows of the batch are in this field, or -1."""
        return np.array([self._places.get(row, -1) for row in rows.tolist()], np.intp)


class Scene:
    """A batch under one belief: that the instrument has drifted since the memory's fresh rows, or that it has not.

    Without drift, the fresh rows are as good as the batch's own, and their labels as good as answers. With drift,
    the memory is moved onto the batch, and only lends its opinion and its shape.

    Parameters
    ----------
    scanned : ndarray of int
        A random sample of the batch's rows, in random order.
    """

    def __init__(self, memory: Memory, X: Floats, scanned: Ints, drifted: bool) -> None:
        self.memory, self.X, self.drifted = memory, X, drifted
        self.drawn = scanned[: max(POOL, POOL_PER_CLASS * memory.n_classes)]
        self.fresh = memory.fresh & (not drifted)
        self.tested = bool(self.fresh[memory.known].all())  # whether the known rows are a test set for the batch
        recent = memory.first(RECENT_ROWS, self.fresh)
        self.anchors = recent[memory.known[recent]]
        self.alignment = Alignment(memory, batch := X[self.drawn])
        self._drift = self.alignment.drift_without_answers() if drifted else None
        remembered = memory.X if self._drift is None else self.alignment.moved_memory(self._drift)

        # Rows that are not fresh weigh as much, all together, as a small batch.
        self.memory_weights = np.where(self.fresh, 1, metric.FEW_ROWS / len(memory.y)).astype(np.float32)
        self.view, V = PatternView.fit_transform(
            np.vstack([batch, remembered]),
            np.concatenate([np.ones(len(batch), np.float32), self.memory_weights]),
            Scale.of(np.vstack([batch, remembered[recent], remembered[: metric.FEW_ROWS]]), memory.origin),
        )
        own, self.remembered = V[: len(batch)], V[len(batch) :]
        current = np.vstack([own, self.remembered[recent]])
        labels = np.concatenate([np.full(len(own), -1), np.where(memory.known, memory.y, -1)[recent]])
        means = class_means(self.remembered, memory.y, memory.weight, memory.n_classes)
        within_classes = scatter(self.remembered - means[memory.y], memory.weight)
        self.nuisance = metric.nuisance_scatter(current, labels, within_classes, memory.n_classes)
        # A small batch is made up with remembered rows, so that distances have the scale of all the gases.
        typical = np.vstack([current, self.remembered[~self.fresh][: max(0, TYPICAL_ROWS - len(current))]])
        self.yardstick = typical[:: 1 + len(typical) // YARDSTICK_ROWS]
        self.W = metric.to_unit(metric.denoised(whitener(self.nuisance, metric.RIDGE), typical), self.yardstick)
        self.pool = self._pool(own, scanned[len(own) :])

    def extended(self, field: Field, rows: Ints) -> Field:
        """A field that also has these rows, which stand for nothing but themselves."""
        rows = rows[field.places(rows) < 0]
        if not len(rows):
            return field
        mass = np.concatenate([field.mass, np.full(len(rows), 1 / len(self.X), np.float32)])
        return self._field(np.append(field.rows, rows), mass, np.vstack([field.patterns, self.view(self.X[rows])]))

    @cached_property
    def confusion(self) -> Floats:
        """How far the memory's classes overlap: see ``overlap.confusion``."""
        known = self.memory.first(max(RECENT_ROWS, len(self.drawn)), self.memory.known)
        return confusion(self.remembered[known], self.memory.y[known], self.W, self.memory.n_classes)

    @cached_property
    def precision(self) -> Floats:
        """How often each class is right when predicted for held-out rows of the memory."""
        known = self.memory.known
        return precision(self.remembered[known], self.memory.y[known], self.memory.n_classes)

    @cached_property
    def surprises(self) -> Floats:
        """How surprising the latest answers since the drift are, given each other. A test set needs no such account."""
        if self.tested:
            return np.empty(0)
        _, _, root, residuals = self._anchor_process
        return surprise(*left_out(root, residuals))[:RECENT_ANSWERS]

    def _pool(self, drawn: Floats, others: Ints) -> Field:
        """The rows drawn at random, and the others least like them: a rare gas is among those, if anywhere."""
        patterns = self.view(self.X[others])
        gaps = squared_distances(patterns @ self.W, drawn @ self.W).min(axis=1)
        odd = np.argsort(-gaps, kind="stable")[:ODD_ROWS]
        mass = np.repeat([1 / len(drawn), 1 / (len(drawn) + len(others))], [len(drawn), len(odd)])
        mass = (mass / mass.sum()).astype(np.float32)
        return self._field(np.append(self.drawn, others[odd]), mass, np.vstack([drawn, patterns[odd]]))

    def _field(self, rows: Ints, mass: Floats, patterns: Floats) -> Field:
        Z = patterns @ self.W
        mean, covariance = PRIOR_WEIGHT * self.alignment.probabilities(self.X[rows], self._drift), kernel(Z, Z)
        if len(self.anchors):
            anchors, root, residuals = self._anchoring
            explained = root @ kernel(anchors, Z)
            mean += explained.T @ residuals
            covariance -= explained.T @ explained
        return Field(rows, mass, patterns, mean, covariance)

    @cached_property
    def _anchoring(self) -> tuple[Floats, Floats, Floats]:
        Z, covariance, root, residuals = self._anchor_process
        root = doubting_root(root, covariance, residuals)
        return Z, root, root @ residuals

    @cached_property
    def _anchor_process(self) -> tuple[Floats, Floats, Floats, Floats]:
        Z = self.remembered[self.anchors] @ self.W
        opinion = self.alignment.probabilities(self.memory.X[self.anchors], None)
        residuals = one_hot(self.memory.y[self.anchors], self.memory.n_classes) - PRIOR_WEIGHT * opinion
        covariance = kernel(Z, Z)
        return Z, covariance, noisy_root(covariance), residuals
