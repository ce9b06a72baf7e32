"""A compact model as one C99 header."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats
from driftnose.interop.export.compact import LARGEST_EXPONENT, CompactModel
from driftnose.interop.export.network import CLIP, FAINTEST, KNEE, LEAST_RESIDUAL, Network
from driftnose.methods.ambient import LARGEST
from driftnose.readers.acquisition import FEATURE_VERSION
from driftnose.readers.columns.names import EMA_ALPHAS, curve_sensors, cycle_steps, feature_names, step_names
from driftnose.readers.recordings.curves import UNDER_WAY

WIDTH = 112
TEST_ROWS = 3
# Bytes from arm-none-eabi-gcc -Os for a Cortex-M4, rounded up. The tests hold the totals to the compiler's.
CODE, AMBIENT_CODE, AMOUNT_CODE, CURVE_CODE, FRAMES = 1200, 250, 950, 800, 130
CHANNEL = 17 * 4


@dataclass(frozen=True)
class Curves:
    """The ``sensors`` whose curves give features, the ``places`` of each one's eight, and their ``version``."""

    sensors: tuple[str, ...]
    places: NDArray[np.int16]
    version: int
    alphas = np.array(EMA_ALPHAS)
    under_way = UNDER_WAY


class Header:
    """The header of a model, whose names start with ``name``. ``curve_version`` is that of the curves' features."""

    def __init__(self, model: CompactModel, name: str, curve_version: int = FEATURE_VERSION) -> None:
        self.model, self.prefix = model, c_name(name)
        features = model.features
        self.in_ohms: Bools = np.isin(features, step_names(cycle_steps(features)))
        sensors = curve_sensors(features)
        places = [features.index(name) if name in features else -1 for name in feature_names(sensors)]
        self.curves = Curves(sensors, np.array(places, np.int16).reshape(-1, 8), curve_version) if sensors else None
        self._networks = [model.classifier, *([model.amounts.network] if model.amounts else [])]
        self._n_outputs = max(len(network.output.bias) for network in self._networks)

    @property
    def flash(self) -> int:
        """Bytes of code and data, with the names of the classes. The C library's functions are not counted."""
        model, scaling = self.model, self.model.scaling
        size = CODE + sum(map(_weight_bytes, self._networks)) + len(model.id)
        size += len(model.features) * (4 + 4 * bool(scaling.origin.any()) + bool(self.in_ohms.any()))
        if scaling.ambient.any():
            size += (
                AMBIENT_CODE + len(scaling.ambient) + sum(e.nbytes for e in (scaling.gains, scaling.offsets) if e.any())
            )
        size += sum(len(str(name).encode()) + 5 for name in model.classes)
        size += AMOUNT_CODE + 8 * len(model.analytes) if model.amounts else 0
        return size + (CURVE_CODE + self.curves.places.nbytes if self.curves else 0)

    @property
    def ram(self) -> int:
        """Bytes of stack for one prediction, and of a curve's state."""
        seen = max(network.output.weights.integers.shape[1] for network in self._networks)
        floats = (
            len(self.model.features)
            + 1
            + seen
            + self._n_outputs
            + (16 + 4 * len(self.model.analytes) if self.model.amounts else 0)
        )
        return FRAMES + 4 * floats + (8 + CHANNEL * len(self.curves.sensors) if self.curves else 0)

    def text(self, notes: Iterable[str] = ()) -> str:
        """The source, with ``notes`` in its opening comment."""
        model, prefix = self.model, self.prefix
        environment = Environment(
            loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
        )
        environment.filters |= {"number": _number, "numbers": _numbers, "strings": _strings, "string_literal": _string}
        names = zip(model.features, self.in_ohms, strict=True)
        return environment.get_template("model.h").render(
            model=model,
            scaling=model.scaling,
            ambient=np.flatnonzero(model.scaling.ambient).tolist(),
            p=prefix,
            P=prefix.upper(),
            guard=c_name(f"{prefix}_{model.id}_h").upper(),
            version=version("driftnose"),
            notes=[_comment(note) for note in notes],
            features=[name.replace("log_resistance", "ohms") if ohms else name for name, ohms in names],
            in_ohms=self.in_ohms,
            curves=self.curves,
            n_outputs=self._n_outputs,
            least_levels=model.amounts and np.where(model.amounts.non_negative, 0, -LARGEST_EXPONENT),
            test=self._test(),
            CLIP=CLIP,
            KNEE=KNEE,
            LARGEST_EFFECT=LARGEST,
            FAINTEST=FAINTEST,
            LEAST_RESIDUAL=LEAST_RESIDUAL,
            LARGEST_EXPONENT=LARGEST_EXPONENT,
        )

    def _test(self) -> dict[str, Floats]:
        """Rows made from the scales alone, so that they tell nothing of any measured row."""
        scaling, encoder = self.model.scaling, self.model.classifier.encoder
        noise = np.random.default_rng(0).normal(size=(TEST_ROWS, len(scaling.scale)))
        spreads = np.minimum(1 / np.maximum(encoder.gain.values[:-1], 1e-9), 0.5)
        X = scaling.raw(np.copysign(~scaling.ambient + spreads * noise, encoder.centre.values[:-1]))
        readings = np.where(self.in_ohms, np.exp(np.clip(X, 0, 25)), X).astype(np.float32)
        X = scaling(np.log(readings, where=self.in_ohms, out=readings.copy()))
        outputs = {role: network(X) for role, network in zip(("classifier", "regressor"), self._networks, strict=False)}
        return {"readings": readings, **outputs}


def c_name(name: str) -> str:
    """A C identifier for a file's name. Names that differ in a letter give different ones.

    Examples
    --------
    >>> c_name("nose"), c_name("line-2 (new)"), c_name("2027"), c_name("鼻")
    ('nose', 'line_2_new', 'nose_2027', 'u9f3b')
    """
    words = re.findall(r"[^\W_]+", name)
    identifier = "_".join("".join(c if c.isascii() else f"u{ord(c):x}" for c in word) for word in words)
    return identifier if identifier[:1].isalpha() else f"nose_{identifier}".rstrip("_")


def _weight_bytes(network: Network) -> int:
    projection, hidden, output = network.projection, network.hidden, network.output
    matrices = projection.axes, projection.centres, hidden.weights, output.weights
    vectors = projection.gain, projection.tightness, hidden.bias, output.bias
    return (
        5 * len(projection.emphasis.integers)
        + sum(m.integers.size + 4 * len(m.step) for m in matrices)
        + 4 * sum(map(len, vectors))
    )


def _number(value: float) -> str:
    return f"{np.float32(value)!s}f"


def _numbers(values: NDArray[Any], indent: int = 4) -> str:
    if values.ndim > 1:
        return ",\n    ".join(f"{{{_numbers(row, 5)}}}" for row in values)
    cells = (_number(value) if values.dtype.kind == "f" else str(int(value)) for value in values.tolist())
    return ("\n" + " " * indent).join(textwrap.wrap(", ".join(cells), WIDTH, break_on_hyphens=False))


def _string(name: object) -> str:
    """Octal escapes mean the same to every compiler, whatever its character set. ``?`` could start a trigraph."""
    data = str(name).encode(errors="replace")
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in data) + '"'


def _strings(names: Iterable[object]) -> str:
    lines = (f"{_string(name)},{'' if str(name).isascii() else f' /* {_comment(str(name))} */'}" for name in names)
    return "\n    ".join(lines)


def _comment(text: str) -> str:
    """Text without anything that could end a comment, continue its line or reorder it on screen."""
    return re.sub(r"[^\w .,:;%()'+=°±/×–-]", "_", text)
