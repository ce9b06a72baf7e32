"""A model for the device, as a C header or an ONNX graph. Both are written from one compact model."""

from driftnose.interop.export.agreement import Agreement
from driftnose.interop.export.exporting import (
    EXPORT_SUFFIXES,
    Export,
    export_model,
    export_snapshot,
    to_header,
    to_onnx,
    write_export,
)

__all__ = [
    "EXPORT_SUFFIXES",
    "Agreement",
    "Export",
    "export_model",
    "export_snapshot",
    "to_header",
    "to_onnx",
    "write_export",
]
