"""Predictions for lines of readings as they arrive, as from a serial port."""

from driftnose.streaming.arrivals import arrivals
from driftnose.streaming.stream import Stream

__all__ = ["Stream", "arrivals"]
