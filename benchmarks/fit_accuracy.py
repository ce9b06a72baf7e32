"""Fit the coefficients of the expected accuracy and of its interval, and check them on instruments left out.

    python benchmarks/fit_accuracy.py --data DIR [--write]

DIR holds uci-drift, twin-arrays and field. Each case is a recalibration at some number of answers, with its evidence
and its true accuracy. The table scores each instrument with coefficients that were fitted without it.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import instruments
import numpy as np
import situations as s
from scipy.optimize import minimize
from scipy.special import expit
from tables import print_table

from driftnose.datasets import Simulator, load_uci
from driftnose.evaluation import pairs, shuffled
from driftnose.evaluation.batches import load_batches
from driftnose.methods.appraisal import accuracy, coefficients

WEIGHTS = defaultdict(lambda: 1, {"UCI": 6, "simulated": 2})  # they stand for many kinds of situation
ROWS = 100  # of each pool, which is plenty for a mean
RIDGE = 1e-5
EMPHASIS = 1.5  # a case counts by this power of its interval's narrowness, as verdicts are given where it is narrow
COVERAGE = 0.94  # a little over nine in ten, since a new instrument is less well known than these


@dataclass(frozen=True)
class Case:
    instrument: str
    evidence: object
    truth: float


def cases_of(instrument, situation, budgets, run=None):
    run = run or situation.start(0)
    for n in budgets:
        situation.label(run, n, per_round=1 if n <= 20 else 5)
        yield Case(instrument, run._state.appraisal.evidence, situation.accuracy(run) / 100)


def small(count, drifted):
    def situation(old, new, rng):
        old, new = (old, new) if drifted else s.split(new)
        return s.Situation(old, new.take(slice(count)), later=new.take(slice(count, None)))

    return situation


def uci_cases(batches, rng):
    for old, new in 2 * [*pairs(batches, 1), *pairs(batches, 2)]:
        old, new = (shuffled(rows, int(rng.integers(100, 10_000))) for rows in (old, new))
        yield from cases_of("UCI", s.plain(old, new, rng), (0, 3, 6, 8, 10, 13, 16, 20, 30))
    for old, new in pairs(batches, 1):
        old, new = (shuffled(rows, int(rng.integers(100, 10_000))) for rows in (old, new))
        for situation in (s.no_drift(s.plain), s.few_gases(2), s.two_features, s.no_drift(s.two_features)):
            yield from cases_of("UCI", situation(old, new, rng), (0, 6, 15, 30))
        for situation in (small(20, True), small(20, False), small(60, True)):
            yield from cases_of("UCI", situation(old, new, rng), (0, 4, 10))
        yield from cases_of("UCI", s.standards(old, new, rng), (12,))
        run, later = None, new.take(slice(100, None))
        for day in range(5):
            today = s.Situation(old, new.take(slice(20 * day, 20 * day + 20)), later=later)
            run = run.next(today.batch.X) if run else today.start(0)
            yield from cases_of("UCI", today, (3,), run)


def all_cases(folder):
    rng = np.random.default_rng(0)
    yield from uci_cases(load_uci(folder), rng)
    for old, new in instruments.domain_pairs(load_batches(sorted(folder.glob("twin-arrays/*.csv")), label="gas"), 12):
        yield from cases_of("twin arrays", instruments.new_samples(old, new, rng), (0, 3, 6, 10, 20))
    for name in instruments.NAMES:
        domains = instruments.load_domains(folder, name)
        for old, new in [*instruments.domain_pairs(domains, 20), *2 * pairs(domains, 1)]:
            yield from cases_of(name, instruments.new_samples(old, new, rng), (0, 3, 6, 10, 20))
        for domain in domains[:4]:
            yield from cases_of(name, instruments.new_samples(*instruments.halves(domain, rng), rng), (0, 3))
    for name, analyte in (("airquality", "amount_co"), ("airsenseur", "amount_o3")):
        for old, new in pairs(instruments.load_levels(folder, name, analyte), 2)[:7]:
            yield from cases_of("air quality", instruments.new_samples(old, new, rng), (0, 6, 15, 30))
    for seed in range(100, 148):
        design = {"sensors": rng.choice([3, 6, 16]), "features": rng.choice([1, 4]), "gases": rng.choice([3, 6])}
        nose = Simulator(**{name: int(n) for name, n in design.items()}, noise=rng.choice([0.01, 0.04]), seed=seed)
        age, replicates, rows = rng.choice([0, 6, 18]), int(rng.choice([1, 1, 5])), int(rng.choice([100, 400]))
        old, new = nose.measure(240, replicates=replicates), nose.measure(rows, age, seed=1, replicates=replicates)
        situation = s.Situation(old, new, later=nose.measure(600, age, seed=2))
        yield from cases_of("simulated", situation, (0, 3, 6, 12, 20))


class Design:
    """The cases as arrays: for each, ROWS rows of terms that are drawn in proportion to their shares."""

    def __init__(self, cases):
        self.cases, self.truth = cases, np.array([case.truth for case in cases])
        self.instruments = np.array([case.instrument for case in cases])
        names, codes, counts = np.unique(self.instruments, return_inverse=True, return_counts=True)
        self.weights = (np.array([WEIGHTS[name] for name in names]) / counts)[codes]
        terms, ceilings = [], []
        for evidence in (case.evidence for case in cases):
            columns = np.column_stack(np.broadcast_arrays(*evidence.terms.values()))
            order = np.argsort(evidence.probabilities.max(axis=1))
            rows = order[np.searchsorted(evidence.shares[order].cumsum(), (np.arange(ROWS) + 0.5) / ROWS)]
            terms.append(columns[rows])
            ceilings.append(evidence.ceilings[rows])
        self.terms, self.ceilings = np.array(terms), np.array(ceilings)

    def fit(self, among):
        """The log-odds by binomial deviance, in which cases with a narrow interval count more, and then the widths."""
        weights, odds = self.weights * among, np.zeros(self.terms.shape[2])
        emphasis = np.ones(len(weights))
        for _ in range(2):
            odds = minimize(self._deviance, odds, (weights * emphasis,), "L-BFGS-B", jac=True).x
            expected = (expit(self.terms @ odds - accuracy.CAUTION) * self.ceilings).mean(axis=1)
            named = [accuracy.spread_terms(c.evidence, e) for c, e in zip(self.cases, expected, strict=True)]
            terms = np.array([list(each.values()) for each in named])
            misses = np.abs(np.arcsin(np.sqrt(self.truth)) - np.arcsin(np.sqrt(expected)))
            reach = minimize(_interval_score, np.zeros(terms.shape[1]), (terms, misses, weights), "BFGS").x
            emphasis = np.exp(-EMPHASIS * terms @ reach)
        return dict(zip(self.cases[0].evidence.terms, odds, strict=True)), dict(zip(named[0], reach, strict=True))

    def _deviance(self, odds, weights):
        weights, chances = weights / weights.sum(), expit(self.terms @ odds)
        p = np.clip((chances * self.ceilings).mean(axis=1), 1e-6, 1 - 1e-6)
        loss = -weights @ (self.truth * np.log(p) + (1 - self.truth) * np.log1p(-p))
        pulls = (weights * (p - self.truth) / (p * (1 - p)))[:, None] * chances * (1 - chances) * self.ceilings / ROWS
        return loss + RIDGE * odds @ odds / 2, np.tensordot(pulls, self.terms, 2) + RIDGE * odds


def _interval_score(reach, terms, misses, weights):
    """The quantile loss of the misses' logarithms, which is least where COVERAGE of them are within reach."""
    over = np.log(misses + 1e-3) - terms @ reach
    return weights @ np.maximum(COVERAGE * over, (COVERAGE - 1) * over) / weights.sum()


def left_out(design):
    yield ["Left out", "Cases", "True, %", "Expected, %", "Mean error", "Interval holds, %", "Its width"]
    for name in dict.fromkeys(design.instruments):
        own = design.instruments == name
        odds, reach = design.fit(~own)
        evidence = [case.evidence for case in design.cases if case.instrument == name]
        expected = np.array([accuracy.expected_accuracy(each, odds) for each in evidence])
        low, high = np.array([accuracy.interval(*pair, reach) for pair in zip(evidence, expected, strict=True)]).T
        truth = design.truth[own]
        figures = truth, expected, np.abs(expected - truth), (low <= truth) & (truth <= high), high - low
        yield [str(name), len(truth), *(100 * float(np.mean(figure)) for figure in figures)]


def write(odds, reach):
    lines = ['"""The weight of each term of the evidence. benchmarks/fit_accuracy.py writes this file."""', ""]
    for name, weights in {"ODDS": odds, "REACH": reach}.items():
        lines += [f"{name} = {{", *(f'    "{term}": {weight:.3f},' for term, weight in weights.items()), "}"]
    Path(coefficients.__file__).write_text("\n".join([*lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="replace the coefficients in the source")
    arguments = parser.parse_args()
    design = Design(list(all_cases(arguments.data)))
    print_table(left_out(design))
    if arguments.write:
        write(*design.fit(np.ones(len(design.cases))))
