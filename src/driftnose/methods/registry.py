"""The built-in methods, by name. Each loads on first use, because scikit-learn is slow to import."""

from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

from driftnose.errors import InputError
from driftnose.methods.naming import parse_name
from driftnose.methods.protocol import Method

_HOMES = {
    "default": "default:Default",
    "cdal": "comparison.active:CDAL",
    "al-kld": "comparison.active:KullbackLeiblerQuery",
    "al-jsd": "comparison.active:JensenShannonQuery",
    "al-hd": "comparison.active:HellingerQuery",
    "random": "comparison.random:RandomRows",
    "svm": "comparison.committee_methods:SVM",
    "elm": "comparison.elm:ELM",
    "ccpca": "comparison.corrected:CCPCA",
    "osc": "comparison.corrected:OSC",
    "lda": "comparison.corrected:LDA",
    "ds": "comparison.corrected:DS",
    "glsw": "comparison.corrected:GLSW",
    "drca": "comparison.corrected:DRCA",
    "cdsl": "comparison.corrected:CDSL",
    "daelm-s": "comparison.elm:SourceDAELM",
    "daelm-t": "comparison.elm:TargetDAELM",
}
METHOD_NAMES = tuple(_HOMES)


def make_method(name: str, **parameters: Any) -> Method:
    """Build a built-in method from its name, with any of its parameters.

    Examples
    --------
    >>> make_method("cdal", omega=0.9).omega, make_method("cdal(omega=0.8)").omega
    (0.9, 0.8)
    """
    name, typed = parse_name(name)
    parameters = typed | parameters
    if name not in _HOMES:
        raise InputError(f"There is no method {name!r}. The methods are: {', '.join(METHOD_NAMES)}.")
    kind = resolve_name(f"driftnose.methods.{_HOMES[name]}")
    known = [field.name for field in fields(kind)]
    if unknown := [parameter for parameter in parameters if parameter not in known]:
        raise InputError(f"{name} has no parameter {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
    return kind(**parameters)
