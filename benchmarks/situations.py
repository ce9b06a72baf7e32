"""Everyday situations, each made from a labelled reference and batch, for default_method.py."""

from dataclasses import dataclass, replace

import numpy as np

from driftnose import Recalibration
from driftnose.datasets import Labelled

SENSOR = 8  # features of one sensor in the UCI data


@dataclass(frozen=True)
class Situation:
    """``reported`` is what the laboratory answers, if not the truth. ``later`` is scored in place of the batch."""

    reference: Labelled
    batch: Labelled
    reported: np.ndarray | None = None
    later: Labelled | None = None

    def start(self, seed):
        old, new = self.reference, self.batch
        return Recalibration(old.X, old.y, new.X, random_state=seed, reference_groups=old.groups, groups=new.groups)

    def label(self, run, total, per_round=1):
        """Answer the run's questions until it has ``total`` answers."""
        answers = self.batch.y if self.reported is None else self.reported
        samples = len(answers) if self.batch.groups is None else len(set(self.batch.groups))
        total = min(total, samples - (self.later is None))
        for spent in range(len(run.answers), total, per_round):
            rows = run.ask(min(per_round, total - spent))
            run.tell(rows, answers[rows])
        return run

    def unseen(self, told):
        return self.later or self.batch.take(np.setdiff1d(np.arange(len(self.batch)), list(told)))

    def accuracy(self, run):
        rows = self.unseen(run.answers)
        return 100 * np.mean(run.predict(rows.X) == rows.y)


def split(rows):
    return rows.take(slice(len(rows) // 2)), rows.take(slice(len(rows) // 2, None))


def of_gases(rows, count, rng):
    """The rows of ``count`` gases, chosen among those with five rows or more."""
    gases, sizes = np.unique(rows.y, return_counts=True)
    return rows.take(np.isin(rows.y, rng.choice(gases[sizes >= 5], count, replace=False)))


def plain(old, new, rng):
    return Situation(old, new)


def no_drift(situation):
    return lambda old, new, rng: situation(*split(new), rng)


def few_gases(count):
    return lambda old, new, rng: Situation(old, of_gases(new, count, rng))


def few_rows(count):
    return lambda old, new, rng: Situation(old, new.take(slice(count)))


def measured_later(old, new, rng):
    now, later = split(new)
    return Situation(old, now, later=later)


def gases_return(old, new, rng):
    now, later = split(new)
    return Situation(old, of_gases(now, 2, rng), later=later)


def unseen_concentrations(old, new, rng):
    """Every other concentration of each gas is kept out of the batch. None, where concentrations are unknown."""
    if new.concentration is None or np.isnan(new.concentration).any():
        return None
    level = np.empty(len(new), int)
    for gas in set(new.y):
        level[new.y == gas] = np.unique(new.concentration[new.y == gas], return_inverse=True)[1]
    return Situation(old, new.take(level % 2 == 0), later=new.take(level % 2 == 1))


def unknown_gas(old, new, rng):
    return Situation(old.take(old.y != of_gases(new, 1, rng).y[0]), new)


def careless_laboratory(old, new, rng):
    gases, codes = np.unique(new.y, return_inverse=True)
    slips = (rng.random(len(new)) < 0.1) * rng.integers(1, len(gases), len(new))
    return Situation(old, new, reported=gases[(codes + slips) % len(gases)])


def sensor_gains(*gains):
    def situation(old, new, rng):
        factors = rng.permutation([*gains, *np.ones(new.X.shape[1] // SENSOR - len(gains))])
        return Situation(old, replace(new, X=new.X * factors.repeat(SENSOR)))

    return situation


def standards(old, new, rng):
    """Two known samples of each gas are all that is measured."""
    known = np.concatenate([np.flatnonzero(new.y == gas)[:2] for gas in np.unique(new.y)])
    return Situation(old, new.take(known), later=new.take(np.setdiff1d(np.arange(len(new)), known)))


def two_features(old, new, rng):
    return Situation(*(Labelled(rows.X[:, [0, 2 * SENSOR]], rows.y) for rows in (old, new)))
