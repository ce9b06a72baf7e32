"""How far to believe a model, without a test set. It serves every method alike."""

from driftnose.methods.appraisal.appraisal import Appraisal

__all__ = ["Appraisal"]
