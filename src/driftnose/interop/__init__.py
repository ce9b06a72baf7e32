"""driftnose with other libraries: scikit-learn and scikit-activeml; and on the device: C and ONNX."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from driftnose.interop.activeml_method import ActiveMLMethod
    from driftnose.interop.activeml_strategy import RecalibrationStrategy
    from driftnose.interop.classifier import RecalibratedClassifier, as_classifier
    from driftnose.interop.export import to_header, to_onnx
    from driftnose.interop.regressor import RecalibratedRegressor, as_regressor

__all__ = [
    "ActiveMLMethod",
    "RecalibratedClassifier",
    "RecalibratedRegressor",
    "RecalibrationStrategy",
    "as_classifier",
    "as_regressor",
    "to_header",
    "to_onnx",
]

# Names load on first use, so that each needs only its own library.
_HOMES = {
    "ActiveMLMethod": "activeml_method",
    "RecalibratedClassifier": "classifier",
    "RecalibratedRegressor": "regressor",
    "RecalibrationStrategy": "activeml_strategy",
    "as_classifier": "classifier",
    "as_regressor": "regressor",
    "to_header": "export",
    "to_onnx": "export",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
