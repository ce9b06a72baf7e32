"""The amounts' side of the ask and tell loop, for one batch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.amounts.analyte import AnalyteFit
from driftnose.methods.amounts.calibration import Calibration, sample_means
from driftnose.methods.amounts.constants import FITTED, Constants
from driftnose.methods.amounts.memory import AmountMemory
from driftnose.methods.amounts.prior import Prior
from driftnose.methods.amounts.regressor import AmountRegressor
from driftnose.methods.amounts.scales import AmountScale, amount_scales
from driftnose.methods.amounts.selection import most_informative
from driftnose.methods.numerics import rank_within
from driftnose.methods.ordering import shuffled_rows

POOL = 600  # rows that stand for the batch
MOST_PICKS = 100  # that are chosen for their gain in one round; the rest are drawn at random
MOST_ANSWERS = 1000  # for each analyte; the correction has too few weights to gain from more
FEWEST_ANSWERS = 3
LOOK_AHEAD, LEAST_GAIN = 5, 0.02  # answers are exhausted when so many more would remove less than this share of error


class AmountLearner:
    """Holds what the answers do not change. ``samples`` has a code for each row of the batch ``X``."""

    def __init__(
        self, memory: AmountMemory, X: Floats, samples: Ints, seed: int, constants: Constants = FITTED
    ) -> None:
        self.memory, self.X, self.samples, self.constants = memory, X, samples, constants
        order = shuffled_rows(X, seed)
        replicate = rank_within(samples[order])
        self.order = order[np.argsort(replicate, kind="stable")]
        self.leaders = self.order[: np.count_nonzero(replicate == 0)]  # one row of each sample, in random order
        self.places = np.zeros(samples.max() + 1, np.intp)  # of each sample among the leaders
        self.places[samples[self.leaders]] = np.arange(len(self.leaders))
        self.pool = self.order[:POOL]
        self.pool_X = X[self.pool]
        self.calibrations: dict[tuple[int, tuple[AmountScale, ...]], Calibration] = {}
        self._priors: dict[int, tuple[object, Prior]] = {}

    def fit(self, rows: Ints, amounts: Floats, classify: Callable[[Ints], Floats]) -> AmountModel:
        """The model after these answers: one row of each sample, with a column of amounts for each analyte.

        ``classify`` gives the class probabilities of the batch's rows at some positions.
        """
        told = np.argsort(self.places[self.samples[rows]])
        known = np.isfinite(amounts[told])
        told = told[(known & (known.cumsum(axis=0) <= MOST_ANSWERS)).any(axis=1)]
        rows, P = rows[told], classify(np.concatenate([self.pool, rows[told]]))
        X = self.X[rows]
        if len(self.leaders) < len(self.X):
            answer = np.full(len(self.places), -1)
            answer[self.samples[rows]] = np.arange(len(rows))
            members = self.order[answer[self.samples[self.order]] >= 0]
            X = sample_means(self.X[members], answer[self.samples[members]])
        return AmountModel(self, X, P[len(self.pool) :].argmax(axis=1), amounts[told], P[: len(self.pool)], classify)

    def prior(self, analyte: int, answers: Floats, P: Floats) -> tuple[Calibration, Prior]:
        """An analyte's calibration and prior, which are kept while the scales and the pool's classes stand."""
        reference = self.memory.amounts[:, analyte]
        scales = amount_scales(reference[np.isfinite(reference)], answers[np.isfinite(answers)])
        if (analyte, scales) not in self.calibrations:
            self.calibrations[analyte, scales] = Calibration.of(self.memory, analyte, scales)
        calibration, classes = self.calibrations[analyte, scales], P.argmax(axis=1)
        key = scales, P.shape, classes.tobytes()
        if analyte not in self._priors or self._priors[analyte][0] != key:
            V = calibration.readings(self.pool_X)
            self._priors[analyte] = key, Prior.of(calibration, V, P, len(self.leaders), self.constants)
        return calibration, self._priors[analyte][1]


@dataclass(frozen=True)
class AmountModel:
    """The answered samples' mean rows, classes and amounts, and the pool's class probabilities. The rest is derived."""

    learner: AmountLearner
    X: Floats
    classes: Ints
    amounts: Floats
    P: Floats
    classify: Callable[[Ints], Floats]

    @cached_property
    def regressor(self) -> AmountRegressor:
        """The predictor, which stands alone."""
        return AmountRegressor(tuple(fit.regressor for fit in self._fits))

    @cached_property
    def expected_error(self) -> Floats:
        """Each analyte's mean absolute error on a sample without an answer, in the user's unit."""
        return np.array([fit.expected_error() for fit in self._fits])

    @property
    def checked(self) -> Bools:
        """Whether each analyte has a few answers that still hold. Only they show a drift that all sensors share."""
        return np.array([np.exp(-fit.posterior.staleness).sum() > FEWEST_ANSWERS - 0.5 for fit in self._fits])

    def pick(self, n: int, candidates: Bools, pending: Ints) -> tuple[Ints, Floats]:
        """Rows of ``n`` candidate samples, best first, and the share of the expected error that each removes."""
        learner = self.learner
        waiting = np.zeros(len(learner.leaders), bool)
        waiting[learner.places[learner.samples[pending]]] = True
        free = np.flatnonzero(candidates[learner.leaders] & ~waiting)
        if not (n := min(n, len(free))):
            return free[:0], np.zeros(0)
        tried = free[: max(np.count_nonzero(free < POOL), 2 * MOST_PICKS)]
        places = np.concatenate([tried, np.flatnonzero(waiting)[:MOST_PICKS]])
        more, classes = learner.leaders[places[places >= POOL]], self.P.argmax(axis=1)
        if len(more):
            places[places >= POOL] = POOL + np.arange(len(more))
            classes = np.concatenate([classes, self.classify(more).argmax(axis=1)])
        picks, gains = most_informative(
            self._fits, learner.X[more], classes, places[: len(tried)], places[len(tried) :], min(n, MOST_PICKS)
        )
        rest = np.delete(free[: n + len(tried)], picks)[: n - len(picks)]
        return learner.leaders[np.concatenate([free[picks], rest])], np.concatenate([gains, np.zeros(len(rest))])

    def exhausted(self) -> bool:
        """Whether a few more answers would hardly lower the error of any analyte."""
        classes, rows = self.P.argmax(axis=1), np.arange(len(self.P))
        n = min(LOOK_AHEAD, len(rows))
        gains = (most_informative([fit], self.X[:0], classes, rows, rows[:0], n)[1] for fit in self._fits)
        return bool(self.checked.all()) and all(LOOK_AHEAD * gain.mean() < LEAST_GAIN for gain in gains)

    def carry(self) -> AmountMemory:
        """What the next batch starts from."""
        return self._known.aged(self.learner.pool_X, self.P.argmax(axis=1))

    @cached_property
    def _known(self) -> AmountMemory:
        return self.learner.memory.with_answers(self.X, self.classes, self.amounts)

    @cached_property
    def _fits(self) -> list[AnalyteFit]:
        learner, known = self.learner, self._known
        return [
            AnalyteFit(
                analyte, known, learner.pool_X, self.P, *learner.prior(analyte, answers, self.P), learner.constants
            )
            for analyte, answers in enumerate(known.told_amounts.T)
        ]
