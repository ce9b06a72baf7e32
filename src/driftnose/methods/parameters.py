"""What the parameters of the comparison methods and the transformers may be. A name means the same everywhere."""

from collections.abc import Callable, Mapping
from inspect import signature
from math import inf
from numbers import Integral, Real
from typing import Any

from driftnose.errors import InputError

SCALINGS = ("reference", "batch", "reference-range", "batch-range", "batch-norm", "none")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_count(value: Any, least: int = 1) -> bool:
    return _is_number(value) and isinstance(value, Integral) and int(value) >= least


def is_classifier(value: Any) -> bool:
    """Whether an object has scikit-learn's interface, and does not call itself a regressor or a clusterer."""
    if isinstance(value, type) or not all(hasattr(value, name) for name in ("get_params", "fit", "predict")):
        return False
    return not hasattr(value, "__sklearn_tags__") or value.__sklearn_tags__().estimator_type in ("classifier", None)


def _is_committee(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) >= 2 and all(map(is_classifier, value))
    return _is_count(value, 2)


_RULES: list[tuple[str, str, Callable[[Any], bool]]] = [
    (
        "C gamma bandwidth alpha ridge C_reference C_answers C_unlabelled",
        "a number above 0",
        lambda value: _is_number(value) and 0 < value < inf,
    ),
    ("batch_weight gap_weight", "a number of 0 or more", lambda value: _is_number(value) and 0 <= value < inf),
    ("omega", "a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1),
    ("n_components hidden max_iter", "a whole number of 1 or more", _is_count),
    ("scaling", f"one of {', '.join(SCALINGS)}", lambda value: value in SCALINGS),
    ("chair classifier", "a scikit-learn classifier", is_classifier),
    ("committee", "a number of members, or a list of scikit-learn classifiers, two at least", _is_committee),
]


def check_parameters(owner: object, parameters: Mapping[str, Any]) -> None:
    """Refuse a value that breaks the rule for its name. None passes where it is the class's default."""
    defaults = signature(type(owner)).parameters
    for names, expected, holds in _RULES:
        for name in parameters.keys() & names.split():
            value = parameters[name]
            if not (holds(value) or (value is None and defaults[name].default is None)):
                raise InputError(f"{name} of {type(owner).__name__} must be {expected}, not {value!r}.")
