"""Each feature's gain: its readings in the batch over those of like rows of the reference.

Like rows can be found only once the gains are taken out, so the two are estimated in turn, from a few starts.
"""

from dataclasses import dataclass

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import TINY, nearest, squared_distances, whitener
from driftnose.methods.pattern import PatternView
from driftnose.methods.scale import Scale

ROUNDS = 4
NEIGHBOURS = 5
RIDGE = 2.0
WEAKEST = 0.02  # of a feature's usual size is added to its readings, so that those near zero have a logarithm
DEAD = 1e-4  # the least gain that is told from none
FOLLOWS = 0.3  # the correlation with the array's strength from which a feature responds to concentration
NEGLIGIBLE = 0.04  # a change of gain that does not matter, however sure
MAD_TO_SD = 1.4826


@dataclass(frozen=True)
class Gains:
    """Natural logarithms of gains, and what is needed to judge them. Each array has an entry a feature.

    Attributes
    ----------
    logs : ndarray
    chance : ndarray
        The largest ``logs`` that is negligible, or that noise explains.
    follows : ndarray of bool
        Whether the feature rises and falls with the rest of the array, as concentration makes it.
    strength_spread : float
        The standard deviation of the logarithm of the reference's strength, within its classes where they are known.
    """

    logs: Floats
    chance: Floats
    follows: Bools
    strength_spread: float


def estimate_gains(
    old: Floats, new: Floats, origin: Floats, old_classes: Ints | None = None, new_classes: Ints | None = None
) -> Gains:
    """The gains from ``old`` to ``new``. Classes are codes, and -1 where a row of the batch has no answer."""
    A, B = log_magnitudes(old, new)
    view, V = PatternView.fit_transform(old, np.ones(len(old), np.float32), Scale.of(old, origin))
    W = whitener(V.T @ V + TINY * np.eye(V.shape[1], dtype=V.dtype), RIDGE)
    Z, follows, k = V @ W, following(A), int(np.clip(len(old) // 20, 1, NEIGHBOURS))
    old_classes = np.zeros(len(old), np.intp) if old_classes is None else old_classes
    new_classes = np.full(len(new), -1) if new_classes is None else new_classes
    answered = np.flatnonzero(new_classes >= 0)
    other_class = new_classes[answered, None] != old_classes

    def refined(logs: Floats) -> tuple[int, float, Floats, Floats]:
        for _ in range(ROUNDS):
            D = squared_distances(view(new * np.exp(-logs)) @ W, Z)
            mismatches = int(other_class[np.arange(len(answered)), D[answered].argmin(axis=1)].sum())
            D[answered] += other_class * D.max()
            like = nearest(D, k)[0]
            ratios = B - A[like].mean(axis=1)
            concentration = strengths(ratios - logs, follows)
            ratios -= np.outer(concentration - np.median(concentration), follows)
            # Rows with the same like share one vote, so that the commonest gas does not decide alone.
            logs = _weighted_medians(ratios, 1 / np.bincount(like[:, 0])[like[:, 0]])
        deviations = np.abs(ratios - logs)
        return mismatches, float(np.log(deviations.mean(axis=0) + 0.01).mean()), logs, deviations

    starts = [np.median(B, axis=0) - np.median(A, axis=0), np.zeros(A.shape[1])]  # the same mix; the same sensors
    centres = np.array([np.median(A[old_classes == code], axis=0) for code in range(old_classes.max() + 1)])
    if len(answered):
        starts.append(np.median(B[answered] - centres[new_classes[answered]], axis=0))
    _, _, logs, deviations = min(map(refined, starts), key=lambda fit: fit[:2])
    noise = MAD_TO_SD * np.median(deviations, axis=0) if len(new) > 2 else A.std(axis=0)
    chance = negligible(A) + noise * (0.5 + 3 / np.sqrt(min(len(old), len(new))))
    return Gains(logs, chance, follows, float(strengths(A - centres[old_classes], follows).std()))


def log_magnitudes(old: Floats, new: Floats) -> tuple[Floats, Floats]:
    """The logarithms of both sides' magnitudes, on which a gain is a shift."""
    least = WEAKEST * DEAD * Scale.of(old, np.zeros(old.shape[1])).sizes
    A, B = (np.log(X + WEAKEST * np.median(X, axis=0) + least) for X in (np.abs(old), np.abs(new)))
    return A, B


def negligible(logs: Floats) -> Floats:
    """The change that does not matter. It is less for a feature that rides on a baseline, and so hardly varies."""
    return np.minimum(NEGLIGIBLE, logs.std(axis=0) / 3) + TINY


def following(logs: Floats) -> Bools:
    """Which features rise and fall with the array as a whole. Fewer than three make no array."""
    centred = logs - logs.mean(axis=0)
    strength = np.median(centred, axis=1)
    follows = strength @ centred > FOLLOWS * np.linalg.norm(strength) * np.linalg.norm(centred, axis=0) + TINY
    return follows & (follows.sum() >= 3)


def strengths(logs: Floats, follows: Bools) -> Floats:
    """What each row's features share."""
    return np.median(logs[:, follows], axis=1) if follows.any() else np.zeros(len(logs))


def _weighted_medians(values: Floats, weights: Floats) -> Floats:
    order, columns = values.argsort(axis=0), np.arange(values.shape[1])
    return values[order[(weights[order].cumsum(axis=0) < weights.sum() / 2).sum(axis=0), columns], columns]
