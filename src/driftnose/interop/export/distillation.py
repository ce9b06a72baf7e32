"""Fitting a compact model to what a recalibration says, whatever its method."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftnose.arrays import Bools, Floats
from driftnose.errors import InputError
from driftnose.interop.export.agreement import LEAST_LABELS, Agreement
from driftnose.interop.export.compact import AmountNetwork, Amounts, CompactModel, Results
from driftnose.interop.export.losses import AmountLoss, ClassLoss
from driftnose.interop.export.network import Layer, Network, Quantised
from driftnose.interop.export.probes import Probes
from driftnose.interop.export.scaling import Scaling
from driftnose.interop.export.training import Capacity, encoders_for, fit_network
from driftnose.messages import listing
from driftnose.methods.numerics import rank_within
from driftnose.methods.threads import one_thread
from driftnose.recalibration import Recalibration

BATCH_ROWS, EARLIER_ROWS = 3000, 600
NEVER_HELD, HELD = 30, 5  # of each class's rows beyond the first thirty, every fifth is held out
CHECK_ROWS = 1000
ENOUGH_FLAGS = 0.9
FALSE_FLAGS, CAUTION = 0.025, 2.0  # the flag leans to unfamiliar by these log-odds, but flags no more familiar rows
PROBE_CELLS = 1_600_000  # bounds the memory that the probes of a wide table take
COARSEST = 0.005  # the step between two float32 readings, as a share of the range of a feature on a vast baseline
NARROW = 32  # with so few features, twice the hidden units still make a small model
FENCE_MARGIN, FENCE_SLOPE = 0.1, 200.0


@dataclass(frozen=True)
class Attempt:
    """A network's size, the unit of the number of probes, and the agreement at which no further attempt is made."""

    capacity: Capacity
    probes: int
    labels: float
    cost: float
    amounts: float

    def classifies(self, agreement: Agreement) -> bool:
        """Whether the classifier is good enough to stop: nearly all labels agree, or the rest are toss-ups."""
        share = 1 if agreement.labels is None else agreement.labels
        toss_ups = share >= LEAST_LABELS and agreement.cost <= self.cost
        return (share >= self.labels or toss_ups) and agreement.unfamiliar >= ENOUGH_FLAGS


ATTEMPTS = (
    Attempt(Capacity(8, 24, 4000), 2000, 0.998, 0.0005, 0.98),
    Attempt(Capacity(8, 24, 9000), 6000, 0.993, 0.002, 0.95),
    Attempt(Capacity(24, 96, 18000), 12000, 0, 0, 0),
)


@one_thread
def distil(run: Recalibration, model_id: str) -> tuple[CompactModel, Agreement]:
    """The smallest compact model that agrees with ``run``, and how closely. It refuses where none does."""
    features = tuple(str(run.columns.name(column)) for column in range(run.columns.count))
    classes = tuple(run.classes_.tolist())
    analytes = tuple(map(str, run.analytes))

    rng = np.random.default_rng(run.random_state)
    rows, weights, held = _split(run)
    _check_precision(rows, features)
    scaling = Scaling.of(rows, run.experience().memory.origin, run.predictor.compensation)
    usual, known = scaling(rows), _results(run, rows)
    probes = Probes(rows, known.codes, scaling, rng)
    measured = np.vstack([held, rows])
    check = np.vstack([held, probes.alike(max(CHECK_ROWS - len(held), 0), weights)])
    expected, recorded = _results(run, check), _results(run, measured)
    doubts = 1 - known.probabilities.max(axis=1)
    doubtful = weights * (doubts - doubts.min() + 1e-3)

    classifier = amounts = None
    for attempt in ATTEMPTS:
        n, capacity = min(attempt.probes, max(PROBE_CELLS // len(features), 200)), attempt.capacity
        capacity = replace(capacity, units=capacity.units * (2 if len(features) <= NARROW else 1))
        near = [rows, rng.choice(rows, n // 2, p=weights / weights.sum()), probes.alike(n // 2, weights)]
        near += [probes.around(n // 2, weights), probes.around(n, doubtful), probes.between(n)]
        if classifier is None:
            borders = [probes.borderline(2 * n, lambda X: run.predict_proba(X).argmax(axis=1))] if classes else []
            X = rng.permutation(np.vstack([*near, probes.astray(2 * n), probes.between(3 * n), *borders]))
            full = _results(run, X, with_amounts=False)
            classifier = _fit_classifier(usual, known, scaling.ambient, scaling(X), full, capacity, rng)
        if analytes and amounts is None:
            X = rng.permutation(np.vstack([*near, probes.alike(2 * n, weights), probes.astray(n)]))
            amounts = _fit_amounts(usual, known, scaling.ambient, scaling(X), _results(run, X), capacity, rng)
        model = CompactModel(model_id, features, classes, analytes, scaling, classifier, amounts)
        agreement = Agreement.of(model(check), expected, len(held), labelled=bool(classes))
        recall = Agreement.of(model(measured), recorded, len(measured), labelled=bool(classes))
        if not (attempt.classifies(agreement) and attempt.classifies(recall)):
            classifier = None
        if min(agreement.amounts or 0, recall.amounts or 0) < attempt.amounts:
            amounts = None
        if classifier and (amounts or not analytes):
            break
    # Simulated rows can lie all along the edge of the familiar, so only measured rows' flags are grounds to refuse.
    if faults := replace(agreement, unfamiliar=recall.unfamiliar).faults or recall.faults:
        raise InputError(f"No compact model agrees with predict, so none is exported: {listing(faults)}.")
    return model, agreement


def _results(run: Recalibration, X: Floats, *, with_amounts: bool = True) -> Results:
    amounts = None
    if run.analytes and with_amounts:
        parts: list[NDArray[Any]] = [run.predict_amounts(X), *run.amount_intervals(X), run.outside_calibration(X)]
        amounts = Amounts(*(part.reshape(len(X), -1) for part in parts))
    return Results(run.predict_proba(X) if len(run.classes_) else np.ones((len(X), 1)), run.unfamiliar(X), amounts)


def _split(run: Recalibration) -> tuple[Floats, Floats, Floats]:
    """The rows to fit to, how much each counts, and the rows held out. A row with exact repeats is not held out."""
    batch, earlier = run.rows_seen(BATCH_ROWS)
    X = np.vstack([batch, earlier[:EARLIER_ROWS]])
    recent = np.arange(len(X)) < len(batch)
    _, firsts, repeats = np.unique(X, axis=0, return_index=True, return_inverse=True)
    firsts, leads = np.sort(firsts), firsts[repeats]
    ranks = np.zeros(len(X), np.intp)
    ranks[firsts] = rank_within((2 * _results(run, X, with_amounts=False).codes + recent)[firsts])
    held = ((ranks >= NEVER_HELD) & (ranks % HELD == 0) & (np.bincount(leads, minlength=len(X)) == 1))[leads]
    recent = recent[~held].astype(np.intp)
    return X[~held], (1 + recent) / np.bincount(recent)[recent], X[held]


def _check_precision(X: Floats, features: tuple[str, ...]) -> None:
    ranges = np.ptp(X, axis=0)
    sizes = np.abs(X).max(axis=0)
    beyond = (sizes > 1e30) | ((sizes < 1e-30) & (sizes > 0))
    if beyond.any():
        name = features[int(beyond.argmax())]
        raise InputError(f"Feature {name!r} is too large or too small for a device's float32. Give it another unit.")
    coarse = (np.spacing(sizes.astype(np.float32)) > COARSEST * ranges) & (ranges > 1e-12 * sizes)
    if coarse.any():
        raise InputError(
            f"Feature {features[int(coarse.argmax())]!r} varies too little beside its baseline for a device's float32. "
            "Subtract a fixed baseline from it, in the data and on the device."
        )


def _fit_classifier(
    usual: Floats,
    known: Results,
    ambient: Bools,
    X: Floats,
    full: Results,
    capacity: Capacity,
    rng: np.random.Generator,
) -> Network:
    encoders = encoders_for(usual, ambient, see_ambient=False)
    network = fit_network(
        encoders, usual, known.codes, X, ClassLoss(full.probabilities, full.unfamiliar), capacity, rng
    )
    scores = network(usual[~known.unfamiliar | known.unfamiliar.all()])[:, -1]
    network.output.bias[-1] -= max(float(np.quantile(scores, 1 - FALSE_FLAGS)), -CAUTION)
    return _fenced(network, np.vstack([usual[:1], X[~full.unfamiliar]]))


def _fenced(network: Network, familiar: Floats) -> Network:
    """With two more units, which flag any row whose T² or Q exceeds every familiar one's. Far off, a fit is a guess."""
    inputs, hidden, output = network.inputs(familiar), network.hidden, network.output
    weights = Quantised.of(FENCE_SLOPE * np.eye(inputs.shape[1])[-2:])
    bias = -FENCE_SLOPE * (inputs[:, -2:].max(axis=0) + FENCE_MARGIN)
    votes = np.zeros((len(output.bias), 2), np.int8)
    votes[-1] = np.iinfo(np.int8).max
    weights = Quantised(
        np.vstack([hidden.weights.integers, weights.integers]), np.vstack([hidden.weights.step, weights.step])
    )
    return replace(
        network,
        hidden=Layer(weights, np.append(hidden.bias, bias)),
        output=Layer(Quantised(np.hstack([output.weights.integers, votes]), output.weights.step), output.bias),
    )


def _fit_amounts(
    usual: Floats,
    known: Results,
    ambient: Bools,
    X: Floats,
    full: Results,
    capacity: Capacity,
    rng: np.random.Generator,
) -> AmountNetwork:
    assert full.amounts
    n_classes = full.probabilities.shape[1]
    loss = AmountLoss(full.amounts, full.codes, n_classes, full.unfamiliar)
    network = fit_network(encoders_for(usual, ambient, see_ambient=True), usual, known.codes, X, loss, capacity, rng)
    offset, spread = (np.tile(part.ravel(), n_classes).astype(np.float32) for part in (loss.offset, loss.spread))
    weights = replace(network.output.weights, step=network.output.weights.step * spread[:, None])
    output = Layer(weights, network.output.bias * spread + offset)
    return AmountNetwork(replace(network, output=output), loss.unit, loss.non_negative)
