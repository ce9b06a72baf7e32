"""How much: a calibration on the reference, corrected by a Gaussian process that learns from the answers."""

from driftnose.methods.amounts.learner import AmountLearner, AmountModel
from driftnose.methods.amounts.memory import AmountMemory
from driftnose.methods.amounts.regressor import AmountRegressor, AnalyteRegressor

__all__ = ["AmountLearner", "AmountMemory", "AmountModel", "AmountRegressor", "AnalyteRegressor"]
