"""The default method's figures: label budgets, everyday situations, trust, what each part adds, and scale.

    python benchmarks/default_method.py [SECTION ...] --data DIR

DIR holds uci-drift, twin-arrays and field. Rows are shuffled, rows that were asked about are never scored, and a mean
gives each pair of batches the same weight.
"""

import argparse
import time
import tracemalloc
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import instruments
import numpy as np
import recipes
import situations as s
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tables import print_table

from driftnose import check_drift
from driftnose.datasets import Labelled, Simulator, load_uci
from driftnose.evaluation import pairs, shuffled
from driftnose.evaluation.batches import load_batches
from driftnose.methods.comparison.classifiers import logistic_regression
from driftnose.methods.numerics import softmax


@dataclass(frozen=True)
class Data:
    uci: list
    boards: list
    seeds: int
    folder: Path

    def trials(self, situation=s.plain, among=None):
        """(situation, seed) for each seed and pair of batches: by default, batch 1 to each later UCI batch."""
        for seed in range(self.seeds):
            for number, (old, new) in enumerate(among or pairs(self.uci, 1)):
                if made := situation(shuffled(old, seed), shuffled(new, seed), np.random.default_rng([seed, number])):
                    yield made, seed

    def accuracies(self, budgets, situation=s.plain, among=None, per_round=1):
        runs = ((trial, trial.start(seed)) for trial, seed in self.trials(situation, among))
        return np.mean([[t.accuracy(t.label(run, n, per_round)) for n in budgets] for t, run in runs], axis=0)


def simulated(**design):
    """Six designs of instrument, with seeds that the method was not developed on, after a year."""
    noses = [Simulator(seed=seed, **design) for seed in range(200, 206)]
    return [(nose.measure(80 * nose.gases), nose.measure(100 * nose.gases, age=12)) for nose in noses]


def labels(data):
    budgets = [0, 6, 10, 20, 30]
    yield ["Data", *(f"{n} labels" for n in budgets)]
    for name, among in {
        "UCI, batch 1 to each later batch": pairs(data.uci, 1),
        "UCI, each batch to the next": pairs(data.uci, 2),
        "Twin arrays, board 1 to the others": pairs(data.boards, 1),
        "Simulated, 64 features": simulated(),
        "Simulated, 2,000 features": simulated(sensors=250, features=8),
        "Simulated, 2 features, 3 gases": simulated(sensors=2, features=1, gases=3, noise=0.02),
        "Simulated, 50 gases": simulated(gases=50),
    }.items():
        yield [name, *data.accuracies(budgets, among=among)]


def replicates(data):
    """Instruments with few samples, scored on samples that were not in the batch, beside the best plain recipe."""
    yield ["Instrument", "Samples", "driftnose", "Best recipe", "Expected, %", "Its interval holds, %", "Width"]
    for name, budgets in {"beef": (4, 10), "home": (3, 6), "qcm": (3, 5), "bme690": (2, 4)}.items():
        trials = list(data.trials(instruments.new_samples, pairs(instruments.load_domains(data.folder, name), 1)))
        runs = [(trial, trial.start(seed)) for trial, seed in trials]
        for n in budgets:
            said = [
                (t.accuracy(t.label(run, n)) / 100, run.expected_accuracy, *run.accuracy_interval) for t, run in runs
            ]
            truth, expected, low, high = 100 * np.array(said).T
            best = np.mean([list(recipes.accuracies(trial, n, seed)) for trial, seed in trials], axis=0).max()
            held = 100 * np.mean((low <= truth) & (truth <= high + 1e-9))
            yield [name, n, truth.mean(), best, expected.mean(), held, np.mean(high - low)]


def conditions(data):
    yield ["Situation", "Labels", "Accuracy, %"]
    yield ["All labels in a single round", 30, *data.accuracies([30], per_round=30)]
    for name, situation, n in [
        ("Rows measured after the recalibration", s.measured_later, 30),
        ("Concentrations that the batch lacked", s.unseen_concentrations, 30),
        ("A gas that the reference lacks", s.unknown_gas, 30),
        ("Two dead sensors", s.sensor_gains(0, 0), 30),
        ("One answer in ten wrong", s.careless_laboratory, 30),
        ("Only two gases present", s.few_gases(2), 6),
        ("Two known standards of each gas, and nothing else", s.standards, 12),
    ]:
        yield [name, n, *data.accuracies([n], situation)]
    for name, rows, days, n in [("`next`, a batch at a time", None, 1, 6), ("`next`, 20 rows a day", 20, 8, 2)]:
        yield [name, f"{n} each", np.mean([lifetime(data.uci, seed, rows, days, n) for seed in range(data.seeds)])]


def lifetime(batches, seed, rows, days, n):
    run, scores = None, []
    for batch in batches[1:]:
        for day in range(days):
            today = shuffled(batch, seed).take(slice(day * rows, (day + 1) * rows) if rows else slice(None))
            trial = s.Situation(batches[0], today)
            run = trial.label(run.next(today.X) if run else trial.start(seed), n)
            scores.append(trial.accuracy(run))
    return np.mean(scores)


def harm(data):
    """Beside logistic regression on the reference alone, and with as many labels drawn at random."""

    def scores(trial, seed, n):
        yield trial.accuracy(trial.label(trial.start(seed), n))
        for k in (0, n):
            X, y = np.vstack([trial.reference.X, trial.batch.X[:k]]), np.append(trial.reference.y, trial.batch.y[:k])
            model = make_pipeline(StandardScaler(), logistic_regression(C=10)).fit(X, y)
            yield 100 * model.score(trial.unseen(range(k)).X, trial.unseen(range(k)).y)

    yield ["Situation", "Labels", "driftnose", "Doing nothing", "Random labels"]
    for name, situation, n in [
        ("No drift", s.no_drift(s.plain), 0),
        ("No drift", s.no_drift(s.plain), 6),
        ("No drift, one gas", s.no_drift(s.few_gases(1)), 0),
        ("No drift, two gases, then all return", s.no_drift(s.gases_return), 10),
        ("No drift, 20 rows", s.no_drift(s.few_rows(20)), 5),
        ("Drift, 20 rows", s.few_rows(20), 5),
        ("Drift, one gas", s.few_gases(1), 0),
        ("Drift, one gas", s.few_gases(1), 3),
        ("Drift, two gases, then all return", s.gases_return, 10),
    ]:
        yield [name, n, *np.mean([list(scores(*trial, n)) for trial in data.trials(situation)], axis=0)]


def estimates(data):
    yield ["Data", "Labels", "Accuracy, %", "Expected, %", "Mean error, points"]
    for name, situation, among, budgets in [
        ("UCI", s.plain, None, (0, 3, 6, 10, 30)),
        ("UCI, two features", s.two_features, None, (30,)),
        ("Twin arrays", s.plain, pairs(data.boards, 1), (10,)),
        ("Simulated", s.plain, simulated(), (0, 10)),
    ]:
        runs = [(trial, trial.start(seed)) for trial, seed in data.trials(situation, among)]
        for n in budgets:
            truth, claim = np.array([(t.accuracy(t.label(run, n)), 100 * run.expected_accuracy) for t, run in runs]).T
            yield [name, n, truth.mean(), claim.mean(), np.abs(claim - truth).mean()]


def stopping(data):
    def until_enough(trial, seed):
        run = trial.start(seed)
        while not run.enough and len(run.answers) < len(trial.batch) - 1:
            trial.label(run, len(run.answers) + 1)
        return len(run.answers), trial.accuracy(run)

    yield ["Data", "Labels spent", "Mean accuracy then, %", "Worst, %"]
    for name, situation, among in [
        ("UCI", s.plain, None),
        ("UCI, no drift", s.no_drift(s.plain), None),
        ("UCI, two features", s.two_features, None),
        ("Twin arrays", s.plain, pairs(data.boards, 1)),
        ("Simulated", s.plain, simulated()),
    ]:
        spent, reached = np.array([until_enough(*trial) for trial in data.trials(situation, among)]).T
        yield [name, spent.mean(), reached.mean(), reached.min()]


def alarms(data):
    yield ["Alarm", "Should sound", "Sounds, %"]
    for name, situation, wanted in [
        ("a later batch", s.plain, "yes"),
        ("one sensor at 70% gain", s.no_drift(s.sensor_gains(0.7)), "yes"),
        ("the same batch", s.no_drift(s.plain), "no"),
        ("the same batch, two gases", s.no_drift(s.few_gases(2)), "no"),
        ("the same batch, 20 rows", s.no_drift(s.few_rows(20)), "no"),
    ]:
        checks = [check_drift(trial.reference.X, trial.batch.X).drifted for trial, _ in data.trials(situation)]
        yield [f"`check_drift`: {name}", wanted, 100 * np.mean(checks)]

    flags = []
    for trial, seed in data.trials(s.measured_later):
        gas = s.of_gases(trial.later, 1, np.random.default_rng([seed, len(trial.later)])).y[0]
        without = s.Situation(*(rows.take(rows.y != gas) for rows in (trial.reference, trial.batch)))
        flagged = without.label(without.start(seed), 20).unfamiliar(trial.later.X)
        flags.append([flagged[trial.later.y == gas].mean(), flagged[trial.later.y != gas].mean()])
    yield from paired("`unfamiliar`: rows of an unknown gas", "`unfamiliar`: rows of known gases", flags)

    doubts = []
    for trial, seed in data.trials(s.careless_laboratory):
        run = trial.label(trial.start(seed), 30)
        doubted = {doubt.row for doubt in run.doubtful}
        doubts += [(label != trial.batch.y[row], row in doubted) for row, label in run.answers.items()]
    wrong, doubted = np.array(doubts).T
    shares = [[doubted[wrong].mean(), doubted[~wrong].mean()]]
    yield from paired("`doubtful`: wrong answers", "`doubtful`: right answers", shares)


def paired(hit, false_alarm, shares):
    hits, false_alarms = 100 * np.mean(shares, axis=0)
    return [hit, "yes", hits], [false_alarm, "no", false_alarms]


def parts(data):
    """Each row takes one part out of the method."""

    def at_random(self, n, candidates, pending):
        return np.flatnonzero(candidates)[:n]  # the rows are shuffled

    def no_prior(self, X, drift):
        return softmax(np.zeros((len(X), self._memory.n_classes), np.float32))

    yield ["Without", "0 labels", "6", "10", "30", "Unseen concentrations", "Wrong answers", "No drift, 6"]
    for name, changes in {
        "Nothing (the whole method)": {},
        "The learnt distance": {"metric.nuisance_scatter": lambda V, *_: np.eye(V.shape[1], dtype=V.dtype)},
        "Choosing the rows": {"model.DefaultModel.pick": at_random},
        "The reference's prior": {"alignment.Alignment.probabilities": no_prior},
        "The odd samples": {"preparation.ODD_SAMPLES": 0},
        "Doubting answers": {"process.SURPRISE": np.inf},
        "The refined classes": {"discriminant._nearest_mean": lambda squares, *_: 0 * squares},
        "The drift check": {"learner._drifted": lambda *_: True},
    }.items():
        with ExitStack() as stack:
            for target, value in changes.items():
                stack.enter_context(patch(f"driftnose.methods.default.{target}", value))
            others = [(30, s.unseen_concentrations), (30, s.careless_laboratory), (6, s.no_drift(s.plain))]
            yield [name, *data.accuracies([0, 6, 10, 30]), *(data.accuracies([n], case)[0] for n, case in others)]


def scale(data):
    """Set up, take 30 labels one at a time, and classify every row, on UCI batches resampled with 1% noise."""
    rng = np.random.default_rng(0)

    def resampled(rows, count):
        drawn = rows.take(rng.integers(len(rows), size=count))
        return Labelled(drawn.X * rng.normal(1, 0.01, drawn.X.shape), drawn.y)

    def job(trial):
        start = time.perf_counter()
        run = trial.label(trial.start(0), 10)
        middle = time.perf_counter()
        trial.label(run, 30)
        question = (time.perf_counter() - middle) / 20
        accuracy = 100 * np.mean(run.predict(trial.batch.X) == trial.batch.y)
        return time.perf_counter() - start, question, accuracy

    yield ["Reference", "Batch", "Seconds", "A question, ms", "Extra memory, MB", "Input, MB", "Accuracy, %"]
    for old, new in [(445, 3_600), (445, 100_000), (445, 1_000_000), (100_000, 3_600)]:
        trial = s.Situation(resampled(data.uci[0], old), resampled(data.uci[9], new))
        seconds, question, accuracy = min(job(trial) for _ in range(3))
        tracemalloc.start()
        job(trial)
        peak, size = tracemalloc.get_traced_memory()[1], trial.batch.X.nbytes + trial.reference.X.nbytes
        tracemalloc.stop()
        yield [old, new, f"{seconds:.2f}", f"{1000 * question:.2f}", peak // 10**6, size // 10**6, accuracy]


def main():
    sections = {
        f.__name__: f for f in (labels, replicates, conditions, harm, estimates, stopping, alarms, parts, scale)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", default=list(sections), help=", ".join(sections))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"there is no section {unknown.pop()}")
    boards = load_batches(sorted((options.data / "twin-arrays").glob("board*.csv")), label="gas")
    data = Data(load_uci(options.data), boards, options.seeds, options.data)
    for name in options.sections:
        print_table(sections[name](data))


if __name__ == "__main__":
    main()
