"""The ask and tell loop, which serves the API, the command line, the page and the benchmark."""

from driftnose.recalibration.answers import Doubt
from driftnose.recalibration.audit import Audit
from driftnose.recalibration.experience import Experience
from driftnose.recalibration.loop import Recalibration
from driftnose.recalibration.predictor import Predictor
from driftnose.recalibration.verdict import TARGET_ACCURACY, Shortfall, StopReason

__all__ = ["TARGET_ACCURACY", "Audit", "Doubt", "Experience", "Predictor", "Recalibration", "Shortfall", "StopReason"]
