"""A compact model as an ONNX graph."""

import json
from importlib.metadata import version
from typing import Any

import numpy as np

from driftnose.errors import import_extra
from driftnose.interop.export.compact import LARGEST_EXPONENT, AmountNetwork, CompactModel
from driftnose.interop.export.network import CLIP, FAINTEST, KNEE, LEAST_RESIDUAL, Layer, Network, Quantised
from driftnose.interop.export.scaling import Scaling
from driftnose.methods.ambient import LARGEST

OPSET, IR_VERSION = 18, 8  # of 2022, so that older runtimes on devices can load the file

type Port = tuple[str, type, tuple[int, ...]]  # a node, its type, and its shape after the rows


def write_onnx(model: CompactModel) -> bytes:
    """The file, in standard operators."""
    g, n = _Graph(), len(model.classes) or 1
    readings, sound = _scaled(g, model.scaling)
    absurd = g.Greater(g.ReduceSum(g.Where(sound, 0.0, 1.0), [1]), 0.0)
    scores, doubt, flag = g.Split(_network(g, model.classifier, readings), [n, 1, 1], axis=1, outputs=3)
    codes = g.ArgMax(scores, axis=1, keepdims=0)
    outputs: dict[str, Port] = {}
    if model.classes:
        texts = isinstance(model.classes[0], str)
        labels = np.array(model.classes, object if texts else np.int64)
        doubt = g.Where(absurd, 1.0, g.Sigmoid(doubt))
        probabilities = g.Add(g.Mul(g.Sub(1.0, doubt), g.Softmax(scores, axis=1)), g.Mul(doubt, 1 / n))
        outputs["label"] = g.Gather(labels, codes), labels.dtype.type, ()
        outputs["probabilities"] = probabilities, np.float32, (n,)
    outputs["unfamiliar"] = g.Squeeze(g.Or(g.Greater(flag, 0.0), absurd), [1]), bool, ()
    if model.amounts:
        outputs |= _amounts(g, model.amounts, readings, n, codes, absurd)
    metadata = {"features": model.features, "classes": model.classes, "analytes": model.analytes}
    texts_by_key = {key: json.dumps(names, ensure_ascii=False) for key, names in metadata.items()}
    return g.model(len(model.features), outputs, texts_by_key | {"model": model.id})


def _scaled(g: _Graph, scaling: Scaling) -> tuple[str, str]:
    """The readings as multiples of their usual size, and which of them are not absurd."""
    readings, ambient = "readings", np.flatnonzero(scaling.ambient)
    if len(ambient):
        change = g.Sub(g.Gather(readings, ambient, axis=1), scaling.origin[ambient])
        factors = g.Exp(g.Clip(g.MatMul(change, -scaling.gains), -LARGEST, LARGEST))
        readings = g.Sub(g.Mul(readings, factors), g.MatMul(change, scaling.offsets))
    readings = g.Mul(g.Sub(readings, scaling.origin), scaling.scale)
    sound = g.Less(g.Abs(readings), scaling.limit)
    return g.Where(sound, readings, 0.0), sound


def _network(g: _Graph, network: Network, readings: str) -> str:
    encoder, projection = network.encoder, network.projection
    strength = g.Add(g.MatMul(g.Abs(readings), encoder.shares[:, None]), FAINTEST)
    sensors = g.Div(readings, strength) if encoder.pattern else readings
    sensors = g.Asinh(g.Mul(sensors, KNEE)) if encoder.compressed else sensors
    columns = g.Concat(g.Where(encoder.ambient, readings, sensors), g.Log(strength), axis=1)
    columns = g.Clip(g.Mul(g.Sub(columns, encoder.centre.values), encoder.gain.values), -CLIP, CLIP)
    columns, axes = g.Mul(columns, projection.emphasis.values), _weights(g, projection.axes)
    along = g.Gemm(columns, axes, transB=1)
    components = g.Mul(along, projection.gain)
    gaps = g.Sub(g.Unsqueeze(g.Mul(components, projection.tightness), [1]), _weights(g, projection.centres))
    distance = g.Add(g.ReduceMin(g.ReduceSumSquare(gaps, [2], keepdims=0), [1]), 1.0)
    residual = g.Add(g.ReduceSumSquare(g.Sub(columns, g.MatMul(along, axes)), [1]), LEAST_RESIDUAL)
    inputs = g.Concat(components, g.Log(distance), g.Log(residual), axis=1)
    return _layer(g, network.output, g.Concat(inputs, g.Relu(_layer(g, network.hidden, inputs)), axis=1))


def _layer(g: _Graph, layer: Layer, inputs: str) -> str:
    return g.Gemm(inputs, _weights(g, layer.weights), layer.bias, transB=1)


def _weights(g: _Graph, weights: Quantised) -> str:
    return g.Mul(g.CastLike(weights.integers, 0.0), weights.step)


def _amounts(
    g: _Graph, amounts: AmountNetwork, readings: str, n_classes: int, codes: str, absurd: str
) -> dict[str, Port]:
    n, network = len(amounts.unit), amounts.network
    by_class = g.Reshape(_network(g, network, readings), [0, n_classes, 4 * n])
    chosen = g.ReduceSum(g.Mul(by_class, g.Gather(np.eye(n_classes)[:, :, None], codes)), [1], keepdims=0)
    level, down, up, outside = g.Split(chosen, [n] * 4, axis=1, outputs=4)
    least = np.where(amounts.non_negative, 0, -LARGEST_EXPONENT)
    level = g.Max(level, least)

    def amount(level: str) -> Port:
        value = g.Mul(g.Sinh(g.Min(g.Max(level, least), LARGEST_EXPONENT)), amounts.unit)
        return g.Where(absurd, np.nan, value), np.float32, (n,)

    return {
        "amounts": amount(level),
        "low": amount(g.Sub(level, g.Relu(down))),
        "high": amount(g.Add(level, g.Relu(up))),
        "outside": (g.Or(g.Greater(outside, 0.0), absurd), bool, (n,)),
    }


class _Graph:
    """Builds nodes as ``graph.Add(a, b)``. An operand is a node's name or a constant; real constants are float32."""

    def __init__(self) -> None:
        self._onnx = import_extra("onnx", "onnx")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __getattr__(self, operator: str) -> Any:
        def node(*operands: Any, outputs: int = 1, **attributes: Any) -> str | list[str]:
            names = [f"{operator}{len(self._nodes)}_{output}" for output in range(outputs)]
            inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
            self._nodes.append(self._onnx.helper.make_node(operator, inputs, names, **attributes))
            return names if outputs > 1 else names[0]

        return node

    def model(self, width: int, outputs: dict[str, Port], metadata: dict[str, str]) -> bytes:
        """The finished file."""
        helper = self._onnx.helper

        def port(name: str, dtype: type, shape: tuple[int, ...]) -> Any:
            return helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), ["rows", *shape]
            )

        graph = helper.make_graph(
            self._nodes + [helper.make_node("Identity", [node], [name]) for name, (node, _, _) in outputs.items()],
            "driftnose",
            [port("readings", np.float32, (width,))],
            [port(name, dtype, shape) for name, (_, dtype, shape) in outputs.items()],
            self._constants,
        )
        model = helper.make_model(
            graph,
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
            producer_name="driftnose",
            producer_version=version("driftnose"),
        )
        helper.set_model_props(model, metadata)
        return model.SerializeToString()

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant{len(self._constants)}"
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name
