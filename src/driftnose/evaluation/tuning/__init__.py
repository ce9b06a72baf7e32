"""``test`` tuning: parameters chosen by accuracy on the very rows that are scored. No user can do this."""

from driftnose.evaluation.tuning.search import Search, check_search, grid_of, tune, with_parameters

__all__ = ["Search", "check_search", "grid_of", "tune", "with_parameters"]
