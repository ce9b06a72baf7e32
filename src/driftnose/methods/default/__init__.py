"""The default method.

``learner`` decides whether the batch has drifted, and ``model`` joins the parts. ``preparation`` works out what needs
no answers: the drift (``alignment``), a distance between samples (``metric``) and a ``pool`` that stands for the batch.
``posterior`` spreads the answers over the pool and picks the next samples. ``classifier`` averages a ``discriminant``
of the pool with ``joint`` models of the reference and the answers.
"""

from driftnose.methods.default.learner import Default

__all__ = ["Default"]
