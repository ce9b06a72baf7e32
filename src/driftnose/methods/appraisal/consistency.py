"""What the answers say of each other: which to doubt, and when they have stopped teaching."""

import numpy as np

from driftnose.arrays import Ints
from driftnose.methods.appraisal.evidence import OVERLAPPING
from driftnose.methods.default.posterior import Posterior

CONTRARY_SURPRISE = 1.5
USUAL_CONTRARY, HOPELESS_CONTRARY = 0.28, 0.65  # shares of the answers; the second is reached by random labels
NEGLIGIBLE = 0.001  # errors that labels could still remove
NEGLIGIBLE_BESIDE_OVERLAP = 0.1  # the same, as a share of the errors that they cannot
TRIED_PER_CLASS = 4  # labels since the last drift, before which it is too soon to give up
PATIENCE, PATIENCE_PER_CLASS = 60, 12  # answers, after which ones that are still unpredictable show overlap
UNPREDICTABLE = 0.3
USUAL_MISTAKES = 0.04  # the share of answers that mistake each other where classes do not overlap
MISTAKES_SHARE = 0.7  # of any further mistakes, that the unlabelled rows are taken to have too
DOUBTFUL_SURPRISE, DOUBTFUL_LEAD = 2.0, 0.4


def agreement(posterior: Posterior) -> float:
    """The factor on accuracy where more answers contradict each other than slips and hard rows explain."""
    scores, surprises = posterior.held_out
    contrary = (surprises > CONTRARY_SURPRISE) & (posterior.confusion[scores.argmax(axis=1), posterior.y] == 0)
    contrary &= np.bincount(posterior.y, minlength=1)[posterior.y] > 1
    share = contrary.sum() / (len(contrary) + 5)
    return float(np.interp(share, [USUAL_CONTRARY, HOPELESS_CONTRARY], [1, 1 / scores.shape[1]]))


def plateau(posterior: Posterior) -> float:
    """The most that accuracy can be, once many answers keep mistaking each other.

    The log-odds go on rising as the answers grow dense, even where drift has made classes overlap. Questions go to the
    hardest rows, so only a part of the answers' own mistakes counts.
    """
    many = patience(posterior)
    if len(posterior.y) <= many:
        return 1.0
    excess = max(_mistaken(posterior) - USUAL_MISTAKES, 0)
    return 1 - MISTAKES_SHARE * excess * min(len(posterior.y) / many - 1, 1)


def exhausted(posterior: Posterior, accuracy: float, ceiling: float) -> bool:
    """Whether accuracy is as good as at the ceiling that overlap sets, or many answers have stopped teaching."""
    if len(posterior.named) < TRIED_PER_CLASS * posterior.scores.shape[1]:
        return False
    ceiling = min(ceiling, plateau(posterior))
    if ceiling - accuracy < max(NEGLIGIBLE, NEGLIGIBLE_BESIDE_OVERLAP * (1 - ceiling)):
        return True
    return len(posterior.y) >= patience(posterior) and _mistaken(posterior) > UNPREDICTABLE


def doubts(posterior: Posterior) -> tuple[Ints, Ints]:
    """The answers that the others contradict, the most surprising first, and the classes that the others suggest."""
    scores, surprises = posterior.held_out
    suggested = scores.argmax(axis=1)
    lead = scores.max(axis=1) - scores[np.arange(len(scores)), posterior.y]
    overlapping = posterior.confusion[suggested, posterior.y] > OVERLAPPING
    alone = np.bincount(posterior.named)[posterior.y] == 1
    doubted = np.flatnonzero((surprises > DOUBTFUL_SURPRISE * (1 + alone)) & (lead > DOUBTFUL_LEAD) & ~overlapping)
    doubted = doubted[np.argsort(-surprises[doubted], kind="stable")]
    return doubted, suggested[doubted]


def patience(posterior: Posterior) -> int:
    """How many answers are many."""
    return max(PATIENCE, PATIENCE_PER_CLASS * posterior.scores.shape[1])


def _mistaken(posterior: Posterior) -> float:
    """The share of the answers that the other answers get wrong."""
    return float(np.mean(posterior.held_out[0].argmax(axis=1) != posterior.y))
