"""The accuracy of the chair at many parameters, without doing anything twice.

Four things are shared. Rows are picked once for all C and γ. Values of ω that pick the same rows are fitted once.
The kernels of the reference and the batch serve every C and every set of picks. And once C no longer binds any
multiplier, a larger C gives the same machine.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from driftnose.arrays import Floats
from driftnose.checks import Columns, check_labels
from driftnose.datasets import Labelled
from driftnose.methods import Answers, Task
from driftnose.methods.comparison.classifiers import fit_quietly
from driftnose.methods.comparison.committee_methods import SVMMethod, Training
from driftnose.methods.comparison.domains import Domains
from driftnose.methods.comparison.kernels import gaussian
from driftnose.methods.comparison.svm import OneVsOne, vote
from driftnose.methods.numerics import squared_distances

MOST_CELLS = 40_000_000  # of the kernels for one γ; three are kept, beside the distances
_ALIKE = {"scaling", "chair", "max_iter"}  # parameters that all variants must have in common


class _Space:
    """The distances among the training rows and from them to the batch. The told rows, which come last, can change."""

    def __init__(self, training: Training, domains: Domains) -> None:
        self.batch, self.fixed = training.project(domains.batch), len(domains.reference)
        self.squares = squared_distances(training.X, training.X), squared_distances(training.X, self.batch)
        np.fill_diagonal(self.squares[0], 0)
        self._kept: dict[float, list[Floats]] = {}

    def kernels(self, X: Floats, gamma: float) -> tuple[Floats, Floats]:
        """The kernel among the training rows ``X``, and from them to the batch. The next call overwrites them."""
        if gamma not in self._kept and len(self._kept) == 3:
            del self._kept[next(iter(self._kept))]
        kept = self._kept.pop(gamma, None) or [gaussian(squares, gamma) for squares in self.squares]
        within, across = self._kept[gamma] = kept
        told = slice(self.fixed, None)
        within[told] = gaussian(squared_distances(X[told], X), gamma)
        within[:, told] = within[told].T
        np.fill_diagonal(within, 1)
        across[told] = gaussian(squared_distances(X[told], self.batch), gamma)
        return within, across


@dataclass(frozen=True)
class _Problem:
    """What is left of a method when C and γ are taken away. Equal problems have equal scores."""

    space: int
    rows: tuple[int, ...]


class KernelScorer:
    """Scores variants of a method with the built-in chair, as the loop would, in a fraction of the time."""

    def __init__(self, method: Any, reference: Labelled, batch: Labelled, labels: int, seed: int) -> None:
        columns, X = Columns.of_reference(reference.X)
        classes, y = np.unique(check_labels(reference.y, np.arange(len(X))), return_inverse=True)
        self.domains, self.labels = Domains(Task(X, y, columns.batch(batch.X), seed), method.scaling), labels
        truth = check_labels(batch.y, np.arange(len(batch)), classes[0].item())
        codes = {label: code for code, label in enumerate(dict.fromkeys([*classes.tolist(), *sorted(truth)]))}
        self.truth = np.array([codes[label] for label in truth])[self.domains.order]
        self._methods: dict[_Problem, SVMMethod] = {}
        self._problems: dict[Hashable, _Problem] = {}
        self._scores: dict[tuple[_Problem, float, float], float] = {}
        self._unbound: dict[tuple[_Problem, float], tuple[float, float]] = {}
        self._space: tuple[int, _Space] | None = None

    @staticmethod
    def suits(method: Any, reference: Labelled, batch: Labelled) -> bool:
        """Whether the method ends in the built-in chair, which has classes to tell apart and kernels that fit."""
        built_in = isinstance(method, SVMMethod) and type(method).train is SVMMethod.train and method.chair is None
        classes = len(set(reference.y.tolist()))
        cells = len(reference) * (len(reference) + len(batch)) + classes**2 * len(batch)
        plain_rows = batch.groups is None and not reference.ambient
        return built_in and plain_rows and classes > 1 and cells <= MOST_CELLS and _ALIKE.isdisjoint(method.grid)

    def __call__(self, methods: Sequence[Any]) -> list[float]:
        keys = [(self._problem(method), method.gamma, method.C) for method in methods]
        waiting = sorted(set(keys) - self._scores.keys(), key=lambda key: (key[0].space, key[1], key[0].rows, key[2]))
        for (problem, gamma), group in groupby(waiting, lambda key: key[:2]):
            self._fit(problem, gamma, [C for _, _, C in group])
        return [self._scores[key] for key in keys]

    def _problem(self, method: SVMMethod) -> _Problem:
        rest = repr([value for name, value in vars(method).items() if name not in ("C", "gamma")])
        if rest not in self._problems:
            everything, nothing = np.ones(len(self.truth), bool), np.empty(0, np.intp)
            rows = method.choose(self.domains, self.labels, everything, nothing) if self.labels else nothing
            moves_rows = type(method).training is not SVMMethod.training
            problem = _Problem(len(self._problems) if moves_rows else 0, tuple(sorted(rows.tolist())))
            self._problems[rest] = problem
            self._methods.setdefault(problem, method)
        return self._problems[rest]

    def _fit(self, problem: _Problem, gamma: float, penalties: list[float]) -> None:
        method, rows = self._methods[problem], np.array(problem.rows, np.intp)
        classes = np.union1d(self.domains.y, self.truth[rows])
        answers = Answers(rows, np.searchsorted(classes, self.truth[rows]), len(classes))
        training = method.training(self.domains, answers)
        if self._space is None or self._space[0] != problem.space:
            self._space = None  # frees the old kernels before the new are made
            self._space = problem.space, _Space(training, self.domains)
        within, across = self._space[1].kernels(training.X, gamma)
        for C in penalties:
            enough, score = self._unbound.get((problem, gamma), (np.inf, 0.0))
            if enough > C:
                svc = SVC(kernel="precomputed", C=C, max_iter=method.max_iter, random_state=0)
                with config_context(assume_finite=True, skip_parameter_validation=True):
                    machines = OneVsOne.of(fit_quietly(svc, within, training.y))
                predicted = classes[vote(machines.margins(across[machines.support]))]
                score = float(np.delete(predicted == self.truth, rows).mean())
                if np.abs(machines.coefficients).max() < C / 2 and not svc.fit_status_:
                    self._unbound[problem, gamma] = C, score
            self._scores[problem, gamma, C] = score
