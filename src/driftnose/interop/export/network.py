"""A small network on scaled readings. The C header and the ONNX graph compute exactly what these classes do."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats
from driftnose.methods.numerics import asinh, squared_distances

KNEE = 3.0  # asinh(KNEE × x) is a logarithm for readings of the usual size, and a straight line through zero
FAINTEST = 1e-3  # added to a row's strength, so that a row of zeros has a pattern
CLIP = 6.0  # standard deviations
LEAST_RESIDUAL = 0.01  # added to the squared residual, so that rounding errors do not show in its logarithm


def sigmoid(scores: Floats) -> Floats:
    """As ``scipy.special.expit``, in half its time on float32."""
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


@dataclass(frozen=True)
class Quantised:
    """Numbers stored as small ``integers`` times a ``step``. A matrix has a step for each row."""

    integers: NDArray[Any]
    step: Floats

    @classmethod
    def of(cls, values: Floats, dtype: type[np.int8 | np.int16] = np.int8) -> Self:
        largest = np.abs(values).max(axis=-1, keepdims=True, initial=1e-20)
        step = (largest / np.iinfo(dtype).max).astype(np.float32)
        return cls(np.rint(values / step).astype(dtype), step)

    @property
    def values(self) -> Floats:
        return self.integers * self.step


@dataclass(frozen=True)
class Encoder:
    """Scaled readings to standardised columns: one for each feature, and one for the strength of the whole row.

    Attributes
    ----------
    ambient : ndarray of bool, of shape (n_features,)
        These columns are only standardised, and have no part in the strength.
    pattern : bool
        Whether a row is first divided by its strength, so that concentration acts on one column only.
    compressed : bool
        Whether readings pass through ``asinh(KNEE × reading)``: a logarithm that allows zero and less.
    centre, gain : Quantised, of shape (n_features + 1,)
    """

    ambient: Bools
    pattern: bool
    compressed: bool
    centre: Quantised
    gain: Quantised

    def __call__(self, readings: Floats) -> Floats:
        return np.clip((self.columns(readings) - self.centre.values) * self.gain.values, -CLIP, CLIP)

    @property
    def shares(self) -> Floats:
        """Of each feature in the strength."""
        return (~self.ambient / np.count_nonzero(~self.ambient)).astype(np.float32)

    def columns(self, readings: Floats) -> Floats:
        """The columns before they are standardised."""
        strength = np.abs(readings) @ self.shares[:, None] + FAINTEST
        sensors = readings / strength if self.pattern else readings
        sensors = asinh(KNEE * sensors) if self.compressed else sensors
        return np.hstack([np.where(self.ambient, readings, sensors), np.log(strength)])


@dataclass(frozen=True)
class Layer:
    """``weights`` of shape (n_outputs, n_inputs), and a ``bias`` for each output."""

    weights: Quantised
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        return inputs @ self.weights.values.T + self.bias


@dataclass(frozen=True)
class Projection:
    """Columns to a few components, and to how far the row lies from the usual ones, along them and across them.

    The last two are the logarithms of Hotelling's T² and of the squared residual Q, by which chemometrics finds
    outliers. They show a new substance even where it differs only in directions that the components leave out.

    Attributes
    ----------
    emphasis : Quantised, of shape (n_features + 1,)
        Each column is first multiplied by this, which is least for the noisy ones.
    axes : Quantised, of shape (n_components, n_features + 1)
        Orthonormal, but for rounding.
    gain : ndarray of shape (n_components,)
        Gives each component a spread of 1.
    centres : Quantised, of shape (n_centres, n_components)
        The means of clusters of rows, times ``tightness``. T² is the squared distance to the nearest.
    tightness : ndarray of shape (n_components,)
        Gives each component a spread of 1 within the clusters.
    """

    emphasis: Quantised
    axes: Quantised
    gain: Floats
    centres: Quantised
    tightness: Floats

    def __call__(self, columns: Floats) -> Floats:
        columns, axes = columns * self.emphasis.values, self.axes.values
        along = columns @ axes.T
        components = along * self.gain
        distance = squared_distances(components * self.tightness, self.centres.values).min(axis=1) + 1
        residual = np.square(columns - along @ axes).sum(axis=1) + LEAST_RESIDUAL
        return np.column_stack([components, np.log(distance), np.log(residual)])


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units. The output layer sees those and the hidden layer's own inputs."""

    encoder: Encoder
    projection: Projection
    hidden: Layer
    output: Layer

    def inputs(self, readings: Floats) -> Floats:
        """What the hidden layer sees."""
        return self.projection(self.encoder(readings))

    def __call__(self, readings: Floats) -> Floats:
        inputs = self.inputs(readings)
        return self.output(np.hstack([inputs, np.maximum(self.hidden(inputs), 0)]))
