"""Fitting a network to a loss.

scikit-learn's networks take neither soft targets with other outputs beside them, nor rounded weights.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.interop.export.network import Encoder, Layer, Network, Quantised
from driftnose.interop.export.projecting import RIDGE, fit_projection, principal_components

GAIN_RANGE = 10_000  # from the least gain to the greatest, which share one step
BATCH = 256
RATE = 0.02
SEARCH_STEPS, SEARCH_UNITS = 300, 24
STILL = 1e-6  # a column that varies less is constant, to the precision of a float32
ROUNDED, ROUNDINGS = 0.2, 20  # over this last share of the steps, the weights are rounded in so many turns


class Loss(Protocol):
    """What a network's ``n_outputs`` should be for each of a set of rows. About ``rank`` directions decide them."""

    @property
    def n_outputs(self) -> int: ...

    @property
    def rank(self) -> int: ...

    def gradient(self, outputs: Floats, rows: slice) -> Floats:
        """Of these rows' loss, by their outputs."""

    def misfit(self, outputs: Floats) -> float:
        """How wrong the outputs for all rows are, for comparing networks."""


@dataclass(frozen=True)
class Capacity:
    """The ``components`` beyond the loss's rank, the hidden ``units``, and the training ``steps``."""

    components: int
    units: int
    steps: int


def encoders_for(readings: Floats, ambient: Bools, *, see_ambient: bool) -> list[Encoder]:
    """The plain ways to look at these scaled readings: as patterns, as logarithms, and as they are."""
    unit, encoders = Quantised.of(np.ones(len(ambient) + 1)), []
    for pattern, compressed in ((True, True), (False, True), (False, False)):
        columns = Encoder(ambient, pattern, compressed, unit, unit).columns(readings).astype(float)
        spread = columns.std(axis=0)
        used = (spread > STILL * np.abs(columns).max(axis=0)) & ~np.append(ambient & (not see_ambient), False)
        gain = used / np.where(used, spread, 1)
        gain = np.minimum(gain, GAIN_RANGE * gain.min(where=used, initial=np.inf))
        centre = Quantised.of(columns.mean(axis=0), np.int16)
        encoders.append(Encoder(ambient, pattern, compressed, centre, Quantised.of(gain, np.int16)))
    return encoders


def fit_network(
    encoders: list[Encoder],
    usual: Floats,
    codes: Ints,
    X: Floats,
    loss: Loss,
    capacity: Capacity,
    rng: np.random.Generator,
) -> Network:
    """The network on the encoder that suits the loss best.

    ``usual`` are measured rows, of the classes ``codes``, and ``X`` are the loss's rows. Both are scaled.
    """
    search = min((_Search(encoder, usual, X, loss, rng) for encoder in encoders), key=lambda search: search.misfit)
    if X.shape[1] >= loss.rank + capacity.components:  # otherwise the components span all directions anyway
        search.weights.train(search.inputs, loss, 2 * SEARCH_STEPS, rng)
    encoder, directions = search.encoder, search.whitener @ search.weights.bottleneck
    projection = fit_projection(encoder(usual), codes, directions, capacity.components)
    inputs = projection(encoder(X))
    centre = inputs.mean(axis=0)
    weights = _Weights(inputs.shape[1], None, capacity.units, loss.n_outputs, rng)
    weights.train(inputs - centre, loss, capacity.steps, rng, rounded=ROUNDED)
    hidden, output = weights.rounded()
    return Network(
        encoder,
        projection,
        Layer(hidden, weights.hidden_bias - hidden.values @ centre),
        Layer(output, weights.output_bias - output.values[:, : len(centre)] @ centre),
    )


class _Search:
    """A quick network behind a linear bottleneck. It rates an encoder, and finds the directions that matter."""

    def __init__(self, encoder: Encoder, usual: Floats, X: Floats, loss: Loss, rng: np.random.Generator) -> None:
        variances, axes = principal_components(encoder(usual))
        self.encoder, self.whitener = encoder, axes / np.sqrt(variances + RIDGE)
        self.inputs = encoder(X) @ self.whitener
        width = self.inputs.shape[1]
        self.weights = _Weights(width, min(loss.rank, width), SEARCH_UNITS, loss.n_outputs, rng)
        self.weights.train(self.inputs, loss, SEARCH_STEPS, rng)
        self.misfit = loss.misfit(self.weights.forward(self.inputs)[1])


class _Weights:
    """A network in training. Its arrays are views of one vector, so that a step of Adam is a few NumPy calls."""

    def __init__(self, n_inputs: int, rank: int | None, units: int, n_outputs: int, rng: np.random.Generator) -> None:
        width = rank or n_inputs
        self._shapes = [(n_inputs, rank or 0), (width, units), (units,), (width + units, n_outputs), (n_outputs,)]
        self._vector = np.zeros(sum(np.prod(shape) for shape in self._shapes), np.float32)
        self._grid = np.zeros_like(self._vector)
        self.bottleneck, self.hidden, self.hidden_bias, self.output, self.output_bias = self._views(self._vector)
        self.bottleneck[:] = rng.normal(0, 0.01, self.bottleneck.shape)
        self.hidden[:] = rng.normal(0, 0.5 * width**-0.5, self.hidden.shape)

    def _views(self, vector: Floats) -> list[Floats]:
        parts = np.split(vector, np.cumsum([np.prod(shape) for shape in self._shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]

    def forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        """What the output layer sees, and the outputs."""
        Z = inputs @ self.bottleneck if self.bottleneck.size else inputs
        seen = np.concatenate([Z, np.maximum(Z @ self.hidden + self.hidden_bias, 0)], axis=1)
        return seen, seen @ self.output + self.output_bias

    def train(self, inputs: Floats, loss: Loss, steps: int, rng: np.random.Generator, rounded: float = 0) -> None:
        """Adam, at a rate that falls to zero. Weights that are still free make up for those already rounded."""
        gradient, mean, square = np.zeros((3, len(self._vector)), np.float32)
        bottleneck, hidden, hidden_bias, output, output_bias = self._views(gradient)
        width, ones, free = len(self.hidden), np.ones(BATCH, np.float32), np.ones(len(self._vector), np.float32)
        turns = rng.integers(ROUNDINGS, size=len(self._vector))
        schedule = {int(steps * (1 - rounded * (1 - turn / ROUNDINGS))): turn for turn in range(ROUNDINGS)}
        for step, start in enumerate(rng.integers(len(inputs) - BATCH, size=steps).tolist()):
            rows = slice(start, start + BATCH)
            seen, outputs = self.forward(inputs[rows])
            error = loss.gradient(outputs, rows)
            back = error @ self.output.T
            units = back[:, width:] * (seen[:, width:] > 0)
            output[:], output_bias[:] = seen.T @ error, ones @ error
            hidden[:], hidden_bias[:] = seen[:, :width].T @ units, ones @ units
            if bottleneck.size:
                bottleneck[:] = inputs[rows].T @ (back[:, :width] + units @ self.hidden.T)
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / (step + 1)) * (gradient * gradient - square)
            self._vector -= RATE * (1 - step / steps) * free * mean / (np.sqrt(square) + 1e-6)
            if step in schedule:
                if not schedule[step]:
                    _, hidden_step, _, output_step, _ = self._views(self._grid)
                    hidden_step[:], output_step[:] = (Quantised.of(W.T).step.T for W in (self.hidden, self.output))
                now = (turns == schedule[step]) & (self._grid > 0)
                self._vector[now] = np.clip(np.rint(self._vector[now] / self._grid[now]), -127, 127) * self._grid[now]
                free[now] = 0

    def rounded(self) -> list[Quantised]:
        """The hidden and the output layer's weights, after training that has rounded them."""
        pairs = zip((self.hidden, self.output), self._views(self._grid)[1::2], strict=True)
        return [Quantised(np.rint(W / grid).T.astype(np.int8), grid[:1].T) for W, grid in pairs]
