"""A fair test for any method: single trials, and benchmarks over many."""

from driftnose.evaluation.answering import uses_labels
from driftnose.evaluation.bench import benchmark, pairs
from driftnose.evaluation.journal import Journal
from driftnose.evaluation.loading import load_method
from driftnose.evaluation.outcome import Outcome
from driftnose.evaluation.results import Case, Results
from driftnose.evaluation.text_tables import score_tables
from driftnose.evaluation.trial import Trial, shuffled

__all__ = [
    "Case",
    "Journal",
    "Outcome",
    "Results",
    "Trial",
    "benchmark",
    "load_method",
    "pairs",
    "score_tables",
    "shuffled",
    "uses_labels",
]
