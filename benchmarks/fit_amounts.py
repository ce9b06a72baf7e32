"""Fit the constants of ``driftnose.methods.amounts``.

    python benchmarks/fit_amounts.py [STEPS]               prints the constants, fitted on all instruments
    python benchmarks/fit_amounts.py [STEPS] --leave-out   scores each instrument with constants fitted on the others

The loss is the mean error and the 90% interval score (Gneiting and Raftery, 2007) with no, few and more answers. Picks
make it rough, so it is minimised by simultaneous perturbation (Spall, 1992), on one random case at a time.
"""

import sys
from dataclasses import asdict
from itertools import product

import numpy as np
from amount_cases import real_analytes, simulated_analytes, split
from tables import print_table

from driftnose import Recalibration
from driftnose.methods.amounts import AmountLearner, AmountMemory
from driftnose.methods.amounts.constants import FITTED, Constants
from driftnose.methods.threads import one_thread

REFERENCES = 3  # each analyte's first domains serve as references in turn
SCORED = 300  # rows of a case
WEIGHTS = np.outer([0.1, 0.6, 0.3], [1, 0.5])  # of each budget's error and interval score
MISS = 24  # 20 would aim at 90% on average; this leaves room for the instruments that fall below the average
PROBE, RATE, PULL = 0.25, 0.02, 0.01  # in standard steps: the perturbation, the learning rate, the pull to the start
START = Constants(  # round numbers, from earlier trials on all instruments
    population=0.45, shared_drift=1.5, ridge=0.0025, drift_ridge=0.007, scatter_ridge=0.03, drift_change=0.3,
    discord_change=0.6, visible=0.005, unseen=0.05, offset=0.4, slope=0.3, curve=0.08, gains=0.4, linear=0.1,
    local=0.15, length=1.6, shared=0.3, noise=0.8, change_noise=0.025, narrowest=0.1, spread=0.9, width=0.37,
    noise_width=0.65,
)  # fmt: skip
STEPS = dict.fromkeys(["length", "shared", "noise", "spread", "width", "noise_width"], 0.35)  # in the logarithm; else 1


class Trial:
    """A case with the work that no constant changes: the calibration, and the classifier's picks and probabilities."""

    def __init__(self, analyte, case, seed):
        self.analyte, self.batch, self.later = analyte, case.batch, case.later.take(slice(SCORED))
        reference, self.calibrations = case.reference, {}
        classes, codes = np.unique(reference.y, return_inverse=True)
        old, self.samples = (
            np.unique(part.groups, return_inverse=True)[1] if analyte.replicates else np.arange(len(part))
            for part in case[:2]
        )
        ambient = np.isin(reference.feature_names or [""] * reference.X.shape[1], reference.ambient)
        self.memory = AmountMemory.of_reference(reference.X, codes, reference.concentration[:, None], old, ambient)
        self.picks, self.P = [], [[np.ones((len(part), 1)) for part in (self.batch, self.later)]] * 3
        self.codes = np.searchsorted(classes, self.batch.y)
        if len(classes) > 1:
            run = Recalibration(reference.X[:, ~ambient], codes, self.batch.X[:, ~ambient], random_state=seed)
            self.P = []
            for n in np.diff([0, 0, *analyte.budgets]):
                rows = run.ask(int(n)) if n else []
                run.tell(rows, self.codes[rows])
                self.picks += list(rows)
                self.P.append([run.predict_proba(part.X[:, ~ambient]) for part in (self.batch, self.later)])

    def scores(self, constants, seed):
        """The mean error, the interval score and the coverage, with no answers and with each budget."""
        learner, scale = AmountLearner(self.memory, self.batch.X, self.samples, seed, constants), self.analyte.scale
        learner.calibrations = self.calibrations
        told, model, scores, truth = np.zeros(0, int), None, [], scale(self.later.concentration)
        for n, (P, later_P) in zip(np.diff([0, 0, *self.analyte.budgets]), self.P, strict=True):
            if model:
                pending = np.array([row for row in self.picks if row not in told][: n // 2], int)
                free = ~np.isin(self.samples, self.samples[told])
                told = np.r_[told, pending, model.pick(n - len(pending), free, pending)[0]]
            P = P.copy()
            P[told] = np.eye(P.shape[1])[self.codes[told]]
            model = learner.fit(told, self.batch.concentration[told, None], P.__getitem__)
            regressor = model.regressor.analytes[0]
            levels, scales = regressor.distribution(regressor.basis.standardise(self.later.X), later_P)
            low, middle, high = (scale(regressor.scale.amounts(levels + k * np.log(19) * scales)) for k in (-1, 0, 1))
            missed = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
            scores.append([np.abs(middle - truth).mean(), np.mean(high - low + MISS * missed), np.mean(missed == 0)])
        return np.array(scores)


def trials_of(analyte):
    """Every domain against each reference that has all of its classes."""
    pairs = product(analyte.domains[:REFERENCES], analyte.domains)
    pairs = [(old, new) for old, new in pairs if old is not new and set(new.y) <= set(old.y)]
    return [Trial(analyte, split(old, new, seed), seed) for seed, (old, new) in enumerate(pairs)]


def undrifted_trials_of(analyte):
    """A third of a domain's groups against the others."""
    trials = []
    for seed, domain in enumerate(analyte.domains[:REFERENCES]):
        old = np.isin(domain.groups, np.unique(domain.groups)[::3])
        case = split(domain.take(old), domain.take(~old), seed)
        trials.append(Trial(analyte._replace(name=f"{analyte.name}, no drift"), case, seed))
    return trials


def constants_at(position):
    moves = zip(asdict(START).items(), position, strict=True)
    return Constants(**{name: value * np.exp(STEPS.get(name, 1) * x) for (name, value), x in moves})


def mean_scores(trials, constants):
    return np.mean([trial.scores(constants, 0) for trial in trials], axis=0)


def fit(analytes, steps):
    """``analytes`` holds the trials of each. The simulator's count half as much as a real instrument's."""
    rng, position, path = np.random.default_rng(0), np.zeros(len(asdict(START))), []
    shares = np.array([0.5 if trials[0].analyte.instrument == "simulator" else 1.0 for trials in analytes])
    shares *= [1 / 6 if "no drift" in trials[0].analyte.name else 1 for trials in analytes]
    for step in range(steps):
        if step % (steps // 3 + 1) == 0:
            usual = [mean_scores(trials[::2], constants_at(position))[:, :2] for trials in analytes]
        which = rng.choice(len(analytes), p=shares / shares.sum())
        trial, probe = analytes[which][rng.integers(len(analytes[which]))], rng.choice([-PROBE, PROBE], len(position))
        up, down = (trial.scores(constants_at(position + sign * probe), step)[:, :2] for sign in (1, -1))
        difference = np.clip((WEIGHTS * (up - down) / usual[which]).sum(), -0.5, 0.5)
        position = position - RATE * (difference * probe / (2 * PROBE**2) + PULL * position)
        path.append(position)
    return constants_at(np.mean(path[steps // 2 :], axis=0))


def left_out(analytes, steps):
    yield ["Left out", "Error, few answers", "Error, more", "Coverage, %"]
    for instrument in dict.fromkeys(trials[0].analyte.instrument for trials in analytes):
        constants = fit([trials for trials in analytes if trials[0].analyte.instrument != instrument], steps)
        for trials in analytes:
            if trials[0].analyte.instrument == instrument:
                apart, fitted = mean_scores(trials, constants), mean_scores(trials, FITTED)
                errors = [f"{apart[k, 0]:.3g} ({fitted[k, 0]:.3g})" for k in (1, 2)]
                yield [f"{instrument}, {trials[0].analyte.name}", *errors, f"{100 * apart[1:, 2].mean():.0f}"]


if __name__ == "__main__":
    steps = int(next((argument for argument in sys.argv[1:] if argument.isdigit()), 4000))
    with one_thread:
        analytes = [
            of(one) for one in real_analytes() + simulated_analytes() for of in (trials_of, undrifted_trials_of)
        ]
        if "--leave-out" in sys.argv:
            print_table(left_out(analytes, steps))
        else:
            for name, value in asdict(fit(analytes, steps)).items():
                print(f"{name}: float = {value:.2g}")
