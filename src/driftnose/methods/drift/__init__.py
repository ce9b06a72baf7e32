"""The one decision on drift, and the statistics behind it."""

from driftnose.methods.drift.decision import DriftDecision, Verdict, decide_drift
from driftnose.methods.drift.distance import drift_distance, novel_share
from driftnose.methods.drift.faults import saturated_features

__all__ = ["DriftDecision", "Verdict", "decide_drift", "drift_distance", "novel_share", "saturated_features"]
