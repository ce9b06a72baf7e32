"""Amounts beside scikit-activeml's regression strategies: the error, and the time of the whole job.

    pip install ".[peers]"
    DRIFTNOSE_DATA=DIR python benchmarks/amounts.py [errors] [peers] [scale]

The whole job is to start, to ask for twenty samples in rounds, and to predict the later rows with intervals. A peer
corrects a ridge regression of the reference by a Gaussian process on its answers. Times are ratios of CPU time.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
from amount_cases import real_analytes, split
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from tables import print_table
from threadpoolctl import threadpool_limits

from driftnose import Recalibration
from driftnose.datasets import Simulator

ANSWERS, ROUNDS = 20, (2, 10)  # samples in all, and in a round
STRATEGIES = ("RandomSampling", "GreedySamplingX", "GreedySamplingTarget", "RegressionTreeBasedAL")


def start(analyte, case, seed):
    reference, batch, _ = case
    groups = {"reference_groups": reference.groups, "groups": batch.groups} if analyte.replicates else {}
    labels = reference.y if len(set(reference.y)) > 1 else None
    ambient = [reference.feature_names.index(name) for name in reference.ambient]
    return Recalibration(
        reference.X, labels, batch.X, random_state=seed, amounts=reference.concentration, ambient=ambient, **groups
    )


def answer(run, batch, n):
    rows = run.ask(n)
    run.tell(rows, batch.y[rows] if len(run.classes_) else None, amounts=batch.concentration[rows])


def cases_of(analyte, seeds):
    first, *later = analyte.domains
    return [(split(first, domain, seed), seed) for seed in range(seeds) for domain in later]


def errors():
    yield ["Analyte", "Answers", "Mean error", "Expected over true error", "90% intervals hold, %"]
    for analyte in real_analytes():
        scores, budgets = [], (0, *analyte.budgets)
        for case, seed in cases_of(analyte, 3):
            run, (X, truth) = start(analyte, case, seed), (case.later.X, case.later.concentration)
            for n in np.diff([0, *budgets]):
                if n:
                    answer(run, case.batch, int(n))
                estimate, (low, high) = run.predict_amounts(X), run.amount_intervals(X)
                error = np.abs(analyte.scale(estimate) - analyte.scale(truth)).mean()
                held = np.mean((low <= truth) & (truth <= high))
                scores.append([error, run.expected_error, np.abs(estimate - truth).mean(), 100 * held])
        means = np.reshape(scores, (-1, len(budgets), 4)).mean(axis=0)
        for n, (error, expected, true, held) in zip(budgets, means, strict=True):
            yield [f"{analyte.instrument}, {analyte.name}", n, f"{error:.3g}", expected / true, f"{held:.0f}"]


def ours(analyte, case, seed, size):
    run = start(analyte, case, seed)
    for _ in range(ANSWERS // size):
        answer(run, case.batch, size)
    run.amount_intervals(case.later.X)
    return run.predict_amounts(case.later.X)


def peer(name, analyte, case, seed, size):
    from skactiveml import pool
    from skactiveml.regressor import SklearnNormalRegressor, SklearnRegressor

    scaler, reference = StandardScaler().fit(case.reference.X), case.reference.concentration
    old, new, later = (scaler.transform(part.X) for part in case)
    ridge = RidgeCV(np.logspace(-3, 3, 7)).fit(old, reference)
    residuals, told = (case.batch.concentration - ridge.predict(new)) / reference.std(), np.full(len(new), np.nan)
    kernel = 0.03 * DotProduct(5) + 0.1 * RBF(3) + WhiteKernel(0.1)
    model = SklearnNormalRegressor(GaussianProcessRegressor(kernel, optimizer=None), random_state=seed)
    strategy = getattr(pool, name)(random_state=seed)
    tree = SklearnRegressor(DecisionTreeRegressor(min_samples_leaf=2, random_state=seed))
    given = {"RandomSampling": (), "GreedySamplingX": (), "RegressionTreeBasedAL": (tree,)}.get(name, (model,))
    for _ in range(ANSWERS // size):
        rows = strategy.query(new, told, *given, batch_size=size)
        told[rows] = residuals[rows]
    return ridge.predict(later) + reference.std() * model.fit(new, told).predict(later, return_std=True)[0]


def peers():
    """On the analytes without classes or replicates, which the peers know nothing of."""
    analytes = [analyte for analyte in real_analytes() if analyte.instrument in ("town", "boxes")]
    jobs = {"driftnose": ours, **{name: partial(peer, name) for name in STRATEGIES}}
    yield ["Strategy", "Round", *(f"{one.instrument}, {one.name}" for one in analytes), "Time over driftnose's"]
    for size in ROUNDS:
        times = []
        for name, job in jobs.items():
            job(analytes[0], *cases_of(analytes[0], 1)[0], size)  # imports are not timed
            cases, means, began = [cases_of(analyte, 1) for analyte in analytes], [], time.process_time()
            for analyte, own in zip(analytes, cases, strict=True):
                misses = [job(analyte, case, seed, size) - case.later.concentration for case, seed in own]
                means.append(f"{np.mean([np.abs(miss).mean() for miss in misses]):.3g}")
            times.append(time.process_time() - began)
            yield [name, size, *means, times[-1] / times[0]]


def scale():
    yield ["Rows in the batch", "µs a row", "Peak memory over the batch's"]
    nose = Simulator(8, 2, 3, hygrometer=True)
    reference = nose.measure(600)
    for count in (100_000, 1_000_000):
        batch = nose.measure(count, 12, replicates=4)
        tracemalloc.start()
        began = time.process_time()
        run = Recalibration(reference.X, reference.y, batch.X, amounts=reference.concentration, groups=batch.groups)
        for _ in range(4):
            answer(run, batch, 5)
        run.amount_intervals(batch.X)
        spent, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [count, 1e6 * spent / count, peak / batch.X.nbytes]


if __name__ == "__main__":
    sections = {section.__name__: section for section in (errors, peers, scale)}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name in sys.argv[1:] or sections:
            print_table(sections[name]())
