"""A fair test for any method: single trials, and benchmarks over many."""

from driftnose.evaluation.answering import uses_labels
from driftnose.evaluation.bench import benchmark, pairs
from driftnose.evaluation.loading import load_method
from driftnose.evaluation.results import Case, Results
from driftnose.evaluation.trial import Outcome, Trial, shuffled

__all__ = ["Case", "Outcome", "Results", "Trial", "benchmark", "load_method", "pairs", "shuffled", "uses_labels"]
