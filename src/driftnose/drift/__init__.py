"""The drift check: whether, how far and in which sensors a batch differs from the reference."""

from driftnose.drift.check import check_drift
from driftnose.drift.names import group_sensors
from driftnose.drift.result import AmbientChange, DriftCheck, SensorChange

__all__ = ["AmbientChange", "DriftCheck", "SensorChange", "check_drift", "group_sensors"]
