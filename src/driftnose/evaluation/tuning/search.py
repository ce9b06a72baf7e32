"""The search over a method's grid."""

from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from inspect import signature
from itertools import product
from typing import Any, Literal

import numpy as np

from driftnose.checks import check_count
from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.evaluation.answering import affordable, answered, unasked
from driftnose.evaluation.tuning.kernels import KernelScorer
from driftnose.methods import Method
from driftnose.methods.comparison.committee_methods import SVMMethod

Search = Literal["coarse", "full"]
Point = tuple[int, ...]
Scorer = Callable[[Sequence[Method]], list[float]]

SMALL_GRID = 64
# Steps from the method's own values. They lean to a smoother kernel with a larger C, the ridge of good machines.
COARSE_STEPS = {"gamma": (-4, -2, 0, 2), "C": (-2, 0, 2, 4)}


def tune(
    method: Method,
    reference: Labelled,
    batch: Labelled,
    labels: int,
    seed: int,
    search: Search = "coarse",
    per_round: int = 1,
) -> Method:
    """The method with the values from its ``grid`` that score best on the batch's unlabelled rows.

    Parameters
    ----------
    method : Method
        Its class may have a ``grid``, from the name of each parameter to the values to try. Without one, it is
        returned as it is.
    reference, batch, labels, seed, per_round
        As for ``Trial``.
    search : {"coarse", "full"}
        ``full`` tries every combination. ``coarse`` tries a lattice, and climbs from its best point until no
        neighbour is better. A grid of up to 64 points is always tried in full.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> from driftnose.methods import make_method
    >>> nose = Simulator()
    >>> tuned = tune(make_method("cdal"), nose.measure(60), nose.measure(60, age=12), labels=5, seed=0)
    >>> tuned.omega in tuned.grid["omega"]
    True
    """
    check_search(search)
    budget = affordable(method, batch, check_count(labels, "The number of labels"))
    grid = grid_of(method)
    if not grid:
        return method
    climb = _Climb(method, grid, _scorer(method, reference, batch, budget, seed, per_round))
    if search == "full" or np.prod([len(values) for values in grid.values()], dtype=float) <= SMALL_GRID:
        return climb.method_at(climb.best_after(product(*(range(len(values)) for values in grid.values()))))
    return climb.method_at(climb.coarse_to_fine())


def with_parameters(method: Any, **values: Any) -> Method:
    """A copy of a method with other values: built anew where its constructor takes them, and otherwise set."""
    accepted = signature(type(method)).parameters
    if values.keys() & accepted.keys():
        kept = {name: getattr(method, name) for name in accepted if hasattr(method, name)}
        variant = type(method)(**kept | {name: value for name, value in values.items() if name in accepted})
    else:
        variant = copy(method)
    for name in values.keys() - accepted.keys():
        if not hasattr(method, name):
            raise InputError(f"The grid of {type(method).__name__} names {name!r}, which is not one of its parameters.")
        object.__setattr__(variant, name, values[name])
    return variant


def grid_of(method: Method) -> dict[str, list[Any]]:
    """The values that ``tune`` may try for each parameter. A chair of the user's own has no C or γ."""
    grid = dict(getattr(method, "grid", None) or {})
    if isinstance(method, SVMMethod) and method.chair is not None:
        grid = {name: values for name, values in grid.items() if name not in COARSE_STEPS}
    for name, values in grid.items():
        if isinstance(values, str) or not isinstance(values, Collection) or not len(values):
            raise InputError(f"The grid of {type(method).__name__} needs a list of values for {name!r}: {values!r}.")
    return {name: list(values) for name, values in grid.items()}


def check_search(search: str) -> None:
    """Refuse a search that does not exist."""
    if search not in ("coarse", "full"):
        raise InputError(f"search must be 'coarse' or 'full', not {search!r}.")


def _scorer(method: Method, reference: Labelled, batch: Labelled, budget: int, seed: int, per_round: int) -> Scorer:
    """The shared kernels where they apply, and otherwise one whole recalibration for each variant."""
    if KernelScorer.suits(method, reference, batch):
        return KernelScorer(method, reference, batch, budget, seed)

    def accuracy(variant: Method) -> float:
        run, picked = answered(variant, reference, batch, budget, seed, per_round)
        return float(np.mean((run.predict(batch.X) == batch.y)[unasked(run, picked)]))

    return lambda variants: [*map(accuracy, variants)]


class _Climb:
    """The scores found so far, by position in the grid. Of equal scores the first found wins."""

    def __init__(self, method: Method, grid: dict[str, list[Any]], scorer: Scorer) -> None:
        self.method, self.grid, self.scorer = method, grid, scorer
        self.scores: dict[Point, float] = {}
        self.best = self.best_after([tuple(self._start(name) for name in grid)])

    def _start(self, name: str) -> int:
        own: Any = getattr(self.method, name, None)
        values = self.grid[name]
        return next((i for i, value in enumerate(values) if np.array_equal(value, own)), len(values) // 2)

    def method_at(self, point: Point) -> Method:
        values = {name: self.grid[name][i] for name, i in zip(self.grid, point, strict=True)}
        return with_parameters(self.method, **values)

    def best_after(self, points: Iterable[Point]) -> Point:
        new = [point for point in dict.fromkeys(points) if point not in self.scores]
        self.scores.update(zip(new, self.scorer([self.method_at(point) for point in new]), strict=True))
        self.best = max(self.scores, key=self.scores.__getitem__)
        return self.best

    def _around(self, steps: dict[str, Iterable[int]]) -> None:
        """Try all combinations of these steps from the best point. A step past the end of an axis stops there."""
        axes = [
            sorted({min(max(i + step, 0), len(self.grid[name]) - 1) for step in steps.get(name, [0])})
            for name, i in zip(self.grid, self.best, strict=True)
        ]
        self.best_after(product(*axes))

    def coarse_to_fine(self) -> Point:
        """C and γ only make sense together, so they move as a pair. Each other parameter is swept on its own."""
        others = {name: len(values) for name, values in self.grid.items() if name not in COARSE_STEPS}
        for ends in [{name: (-size, 0, size)} for name, size in others.items()] or [{}]:
            self._around({**ends, **COARSE_STEPS})
        before = None
        while before != self.best:
            before = self.best
            for name, size in others.items():
                self._around({name: range(-size, size)})
            for stride in (2, 1):
                self._around(dict.fromkeys(COARSE_STEPS, (-stride, 0, stride)))
        return self.best
