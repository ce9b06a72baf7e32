"""Rows that are like nothing seen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints, in_blocks
from driftnose.methods.appraisal.suspects import suspects
from driftnose.methods.default.discriminant import Refinement
from driftnose.methods.default.posterior import Posterior
from driftnose.methods.numerics import nearest, squared_distances, whitener
from driftnose.methods.pattern import PatternView
from driftnose.methods.threads import one_thread

RIDGE, SPARSE_RIDGE = 0.02, 5.0
NEIGHBOURS = 3
CLOSEST = 2
LOCALITY = 0.5  # how far a gap is judged against the spacing around it (1) rather than the spacing everywhere (0)
CLASS_SHARE = 0.6  # of the gap to the nearest class, beside the gap to the nearest rows
CLASS_WIDTH = 5.0  # squared gaps to a class of up to this many times the median are all much alike
LIMIT_SPREADS, LIMIT_MARGIN = 1.25, 0.85  # above the median strangeness: times its way to the 90th percentile, plus
SCARCE_MARGIN = 0.7  # few samples show less than the whole range of a class
LIMIT_ROWS = 320
MEMORY_ROWS = 480
GROWTH_ROUNDS = 4


@dataclass(frozen=True)
class Familiarity:
    """Measures a row's gap to the rows seen, against the gaps between those, and its gap to the nearest class.

    Attributes
    ----------
    projection : ndarray of shape (n_features + 1, n_dimensions)
    points : ndarray of shape (n_seen, n_dimensions)
    class_projection : ndarray of shape (n_features + 1, n_discriminants)
    class_means : ndarray of shape (n_classes, n_discriminants)
    spacing : ndarray of shape (n_seen,)
        The logarithm of each point's mean squared distance to its neighbours.
    suspect : ndarray of bool, of shape (n_seen,)
        Points that may be of an unknown substance. A row that is nearest to one is unfamiliar too.
    floor, class_floor : float
        Added to squared distances, so that rows that repeat exactly do not make all others strange.
    limit : float
        The greatest strangeness of a familiar row.
    """

    view: PatternView
    projection: Floats
    points: Floats
    class_projection: Floats
    class_means: Floats
    spacing: Floats
    suspect: Bools
    floor: float
    class_floor: float
    limit: float

    @classmethod
    def of(cls, posterior: Posterior, refinement: Refinement) -> Familiarity:
        """Seen are the memory, the answered rows, and the batch's rows that lead back to those by ordinary gaps.

        After drift nothing leads back to the memory, so there every row counts that is not alone.
        """
        prepared, n = posterior.prepared, len(posterior.pool.rows)
        pool, remembered = posterior.pool, prepared.memory.first(MEMORY_ROWS, np.ones(len(prepared.fresh), bool))
        V = np.vstack([pool.row_patterns, refinement.remembered[remembered]]).astype(float)
        samples = np.append(pool.owners, n + prepared.memory.sample[remembered])
        # Few samples in many dimensions lie closer in a distance that was learnt from them than new ones will.
        ridge = max(RIDGE, SPARSE_RIDGE * min(V.shape[1] / len(np.unique(samples)), 1) ** 4)
        W, (discriminants, means) = whitener(prepared.nuisance, ridge), refinement.discriminants()
        Z = V @ W
        D, class_gaps = squared_distances(Z, Z), squared_distances(V @ discriminants, means).min(axis=1)
        floor = 1e-4 * float(D.mean()) + 1e-6
        # A new sample has no replicate or copy among the rows seen, so those are no measure of the usual gap.
        D[(samples[:, None] == samples) | (D < floor / 100)] = D.max() + floor
        neighbours, squares = nearest(D, min(NEIGHBOURS, len(Z) - 1))
        everything = cls(
            view=prepared.view,
            projection=prepared.view.fold(W),
            points=Z,
            class_projection=prepared.view.fold(discriminants),
            class_means=means.astype(float),
            spacing=np.log(squares.mean(axis=1) + floor),
            suspect=np.append(suspects(posterior)[pool.owners], np.zeros(len(remembered), bool)),
            floor=floor,
            class_floor=CLASS_WIDTH * ridge / RIDGE * float(np.median(class_gaps[:n])) + 1e-4,
            limit=0,
        )
        strangeness = everything._strangeness(neighbours, squares, class_gaps)
        drawn = pool.owners < len(prepared.drawn)
        usual, high = np.quantile(strangeness[: max(np.count_nonzero(drawn), LIMIT_ROWS)], [0.5, 0.9])
        limit = float(usual + LIMIT_SPREADS * (high - usual) + LIMIT_MARGIN + SCARCE_MARGIN * prepared.scarcity)

        seen = np.ones(len(Z), bool)
        seen[:n] = prepared.drifted & drawn & (strangeness[:n] <= limit)
        seen[posterior.told_rows[0]] = True
        for _ in range(GROWTH_ROUNDS):
            result = replace(
                everything,
                points=Z[seen],
                spacing=everything.spacing[seen],
                suspect=everything.suspect[seen],
                limit=limit,
            )
            seen[~seen] = ~result._beyond(Z[~seen], class_gaps[~seen])
        return result

    @one_thread
    def unfamiliar(self, X: Floats) -> Bools:
        """True for each raw row that is further from all seen rows than they are from each other."""
        return in_blocks(self._unfamiliar, X, 256)

    def _unfamiliar(self, X: Floats) -> Bools:
        columns = self.view.columns(X).astype(float)
        class_gaps = squared_distances(columns @ self.class_projection, self.class_means).min(axis=1)
        return self._beyond(columns @ self.projection, class_gaps)

    def _beyond(self, Z: Floats, class_gaps: Floats) -> Bools:
        weights, lengths = self._search
        neighbours, _ = nearest(Z.astype(np.float32) @ weights + lengths, min(NEIGHBOURS, len(self.points)))
        differences = self.points[neighbours] - Z[:, None]
        squares = np.sort(np.einsum("ijk,ijk->ij", differences, differences), axis=1)
        far = (self._strangeness(neighbours, squares, class_gaps) > self.limit) & (squares[:, 0] > self.floor)
        return far | self.suspect[neighbours[:, 0]]

    @cached_property
    def _search(self) -> tuple[Floats, Floats]:
        """Ranks the points by distance in float32, which is twice as quick. The nearest are then measured exactly."""
        return (-2 * self.points.T).astype(np.float32), np.square(self.points).sum(axis=1).astype(np.float32)

    def _strangeness(self, neighbours: Ints, squares: Floats, class_gaps: Floats) -> Floats:
        gaps = np.log(squares[:, :CLOSEST].mean(axis=1) + self.floor) - LOCALITY * self.spacing[neighbours].mean(axis=1)
        return gaps + CLASS_SHARE * np.log(class_gaps + self.class_floor)
