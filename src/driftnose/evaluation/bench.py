"""Every method, budget and seed on every pair of batches."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from driftnose.datasets import Labelled
from driftnose.errors import InputError
from driftnose.evaluation.answering import uses_labels
from driftnose.evaluation.journal import Journal
from driftnose.evaluation.loading import load_method
from driftnose.evaluation.outcome import Outcome
from driftnose.evaluation.results import Case, Results
from driftnose.evaluation.trial import Trial, Tuning, run_named
from driftnose.evaluation.tuning import Search
from driftnose.methods.comparison.random import as_method
from driftnose.parallel import run_jobs


def pairs(batches: Sequence[Labelled], setting: int) -> list[tuple[Labelled, Labelled]]:
    """Each later batch with its reference: the first batch in setting 1, and the one before it in setting 2."""
    if setting not in (1, 2):
        raise InputError(f"The setting is 1 (first batch to each later one) or 2 (each to the next), not {setting!r}.")
    if len(batches) < 2:
        raise InputError(f"A benchmark needs at least two labelled batches, oldest first, but has {len(batches)}.")
    return [(batches[0 if setting == 1 else k - 1], batches[k]) for k in range(1, len(batches))]


def named_batches(batches: Sequence[Labelled]) -> list[Labelled]:
    """The batches under distinct names. Those without one are numbered from 1."""
    named = [replace(batch, name=batch.name or str(number)) for number, batch in enumerate(batches, 1)]
    if repeated := [name for name, count in Counter(batch.name for batch in named).items() if count > 1]:
        raise InputError(f"More than one batch is named {repeated[0]!r}, so their results could not be told apart.")
    return named


def benchmark(
    batches: Sequence[Labelled],
    methods: Sequence[str] | Mapping[str, Any] = ("default", "random"),
    *,
    settings: Iterable[int] = (1,),
    labels: Iterable[int] = (30,),
    seeds: Iterable[int] = range(3),
    per_round: int = 1,
    tuning: Tuning = "fair",
    search: Search = "coarse",
    amounts: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    finished: Callable[[Case, Outcome], None] = lambda case, outcome: None,
    journal: Journal | None = None,
) -> Results:
    """Run a ``Trial`` for each setting, method, budget, pair of batches and seed.

    Parameters
    ----------
    batches : sequence of Labelled
        Oldest first, with distinct names. Those without a name are numbered from 1.
    methods : sequence of str, or dict of str to Method
        Names for ``load_method``, or methods and scikit-learn classifiers under names of your choice.
    settings : iterable of {1, 2}
        See ``pairs``.
    labels : iterable of int
        The budgets. A method that uses no labels runs once, with a budget of 0.
    seeds, per_round, tuning, search, amounts
        See ``Trial``.
    workers, scheduler
        See ``driftnose.parallel.run_jobs``. They change nothing but the time taken.
    progress : callable
        Is given the number of trials finished and their total.
    finished : callable
        Is given each trial as it ends, so that an error or an interruption need not lose the ones before it.
    journal : Journal, optional
        Keeps finished trials in its folder, and gives back those of an earlier run in place of running them again.

    Examples
    --------
    >>> from driftnose.datasets import Simulator
    >>> batches = [Simulator().measure(90, age) for age in (0, 6, 12)]
    >>> results = benchmark(batches, ["default"], labels=[0, 6], seeds=[0], workers=1)
    >>> results.trials.select("labels", "batch").rows()
    [(0, 'month 6'), (0, 'month 12'), (6, 'month 6'), (6, 'month 12')]
    """
    batches = named_batches(batches)
    for what, values in {"methods": methods, "settings": settings, "labels": labels, "seeds": seeds}.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"{what} must be a list, such as [{values!r}].")
    given = methods if isinstance(methods, Mapping) else {name: load_method(name) for name in methods}
    named = {name: as_method(method, name) for name, method in given.items()}
    budgets, seeds = list(labels), list(seeds)
    plan = {
        Case(setting, name, tuning, budget, reference.name, batch.name, seed, per_round): Trial(
            method, reference, batch, budget, seed, per_round, tuning, search, amounts
        )
        for setting in settings
        for name, method in named.items()
        for budget in (budgets if uses_labels(method) else [0])
        for reference, batch in pairs(batches, setting)
        for seed in seeds
    }
    if not plan:
        raise InputError("There is nothing to run: give at least one setting, method, budget and seed.")

    cases, jobs = list(plan), [(case.method, trial) for case, trial in plan.items()]
    outcomes: dict[Case, Outcome] = {}
    progress(0, len(plan))
    run = journal.run if journal else partial(run_jobs, run_named)
    for position, outcome in run(jobs, workers=workers, scheduler=scheduler):
        outcomes[cases[position]] = outcome
        finished(cases[position], outcome)
        progress(len(outcomes), len(plan))
    return Results({case: outcomes[case] for case in cases})
