"""The default method.

``learner`` decides whether the batch has drifted, and ``model`` joins the parts.
``scene`` works out what needs no answers: the drift (``alignment``), a distance between rows (``metric``) and a pool.
``posterior`` spreads the answers over the pool and picks the next rows. ``classifier`` turns the result into a model
for any row. ``trust``, ``overlap`` and ``familiarity`` say how far to believe it, and ``memory`` is handed on.
"""

from driftnose.methods.default.classifier import Classifier
from driftnose.methods.default.familiarity import Familiarity
from driftnose.methods.default.learner import Default, DefaultLearner
from driftnose.methods.default.model import DefaultModel
from driftnose.methods.memory import Memory

__all__ = ["Classifier", "Default", "DefaultLearner", "DefaultModel", "Familiarity", "Memory"]
