"""The one decision on drift, and the statistics behind it."""

from driftnose.methods.drift.decision import DriftDecision, Verdict, decide_drift
from driftnose.methods.drift.distance import novel_share
from driftnose.methods.drift.faults import saturated_features

__all__ = ["DriftDecision", "Verdict", "decide_drift", "novel_share", "saturated_features"]
