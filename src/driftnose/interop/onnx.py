"""The old home of ``to_onnx``, until fleets call ``interop.export``."""

from driftnose.interop.export import to_onnx

__all__ = ["to_onnx"]
