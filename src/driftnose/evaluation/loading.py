"""Methods from the names that users type."""

import sys
from importlib import import_module
from pathlib import Path

import cloudpickle

from driftnose.errors import InputError
from driftnose.methods import Method, make_method
from driftnose.methods.comparison.random import as_method
from driftnose.methods.naming import parse_name


def load_method(name: str) -> Method:
    """A built-in method, ``activeml:strategy`` from scikit-activeml, or a user's own ``module:Class``.

    The class may also be a scikit-learn classifier, as in ``sklearn.svm:SVC``. Parameters follow in brackets.

    The current folder joins the import path, as it does under ``python -m``. Modules from there are sent to workers
    by value, so that a cluster needs no copy of them.

    Examples
    --------
    >>> load_method("default") == load_method("driftnose.methods.default:Default")
    True
    >>> load_method("cdal(omega=0.8)").omega, load_method("sklearn.svm:SVC(kernel=linear)").classifier
    (0.8, SVC(kernel='linear'))
    """
    name, parameters = parse_name(name)
    module, colon, attribute = name.partition(":")
    if not colon:
        return make_method(name, **parameters)
    if module == "activeml":
        from driftnose.interop import ActiveMLMethod

        return ActiveMLMethod.named(attribute, **parameters)

    module = module.removesuffix(".py")
    if not all(part.isidentifier() for part in module.split(".")):
        raise InputError(f"Name your own method as module:Class, such as mine:Nearest for mine.py, not {name!r}.")
    found = _import_attribute(module, attribute)
    # Nothing is called but the constructor of a class that may be a method or a classifier.
    if isinstance(found, type) and (hasattr(found, "start") or hasattr(found, "predict")):
        try:
            found = found(**parameters)
        except TypeError as error:
            advice = (
                "with these parameters" if parameters else "without arguments. Give them in brackets after its name"
            )
            raise InputError(f"{name} cannot be built {advice}: {error}") from error
    elif parameters and as_method(found, name):
        raise InputError(f"{name} is a ready-made object, not a class, so it takes no parameters.")
    return as_method(found, name)


def _import_attribute(module: str, attribute: str) -> object:
    here, before = Path.cwd(), set(sys.modules)
    if str(here) not in sys.path:
        sys.path.insert(0, str(here))
    try:
        imported = import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"{module} cannot be imported from {here}: {error}.") from error
    for package in {name.partition(".")[0] for name in sys.modules.keys() - before | {module}} & sys.modules.keys():
        homes = getattr(sys.modules[package], "__path__", None) or [getattr(sys.modules[package], "__file__", None)]
        if any(home and Path(home).parent == here for home in homes):
            cloudpickle.register_pickle_by_value(sys.modules[package])
    if not hasattr(imported, attribute):
        raise InputError(f"The module {module} has no class {attribute!r}.")
    return getattr(imported, attribute)
