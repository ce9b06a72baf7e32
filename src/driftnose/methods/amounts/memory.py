"""What one batch hands to the next: a bounded sample of the reference, and the latest answers."""

from dataclasses import dataclass, replace

import numpy as np

from driftnose.arrays import Bools, Floats, Ints
from driftnose.methods.numerics import even_sample, rank_within
from driftnose.methods.ordering import shuffled_rows

REFERENCE_ROWS = 2000  # for each analyte
EARLIER_ANSWERS = 120


@dataclass(frozen=True)
class AmountMemory:
    """Plain arrays, in an order that does not depend on the order of the user's rows.

    Attributes
    ----------
    X, classes, amounts, samples : ndarray
        Reference rows, with their class codes, one column of amounts an analyte (NaN if not known), and sample codes.
    ambient : ndarray of bool, shape (n_features,)
    told_X, told_classes, told_amounts : ndarray
        The same for the samples answered in earlier batches, latest first.
    told_centres : ndarray of shape (n_told, n_features)
        The mean row of each one's class in its batch, against which later drift is measured.
    told_ages : ndarray of shape (n_told,)
        How many batches ago each was answered.
    """

    X: Floats
    classes: Ints
    amounts: Floats
    samples: Ints
    ambient: Bools
    told_X: Floats
    told_classes: Ints
    told_amounts: Floats
    told_centres: Floats
    told_ages: Ints

    @classmethod
    def of_reference(cls, X: Floats, classes: Ints, amounts: Floats, samples: Ints, ambient: Bools) -> AmountMemory:
        """Keep rows with a known amount, shared evenly among classes and then among samples."""
        order = shuffled_rows(X, 0)
        order = order[np.argsort(rank_within(samples[order]), kind="stable")]
        keep = np.zeros(len(X), bool)
        for known in np.isfinite(amounts).T:
            rows = order[known[order]]
            keep[rows[even_sample(classes[rows], REFERENCE_ROWS)]] = True
        rows = order[keep[order]]
        _, first, codes = np.unique(samples[rows], return_index=True, return_inverse=True)
        none = rows[:0]
        return cls(
            X[rows], classes[rows], amounts[rows], first[codes], ambient,
            X[none], classes[none], amounts[none], X[none], none,
        )  # fmt: skip

    def with_answers(self, X: Floats, classes: Ints, amounts: Floats) -> AmountMemory:
        """The memory with the present batch's answered samples, whose age is 0."""
        return replace(
            self,
            told_X=np.concatenate([X, self.told_X]),
            told_classes=np.concatenate([classes, self.told_classes]),
            told_amounts=np.concatenate([amounts, self.told_amounts]),
            told_centres=np.concatenate([np.full_like(X, np.nan), self.told_centres]),
            told_ages=np.concatenate([np.zeros(len(X), np.intp), self.told_ages]),
        )

    def aged(self, X: Floats, classes: Ints) -> AmountMemory:
        """The memory after the batch that has these rows, with each class's latest answers."""
        centres = self.told_centres.copy()
        for code in set(self.told_classes.tolist()):
            centres[(self.told_classes == code) & (self.told_ages == 0)] = class_centre(X, classes, code)
        kept = even_sample(self.told_classes, EARLIER_ANSWERS)
        return replace(
            self,
            told_X=self.told_X[kept],
            told_classes=self.told_classes[kept],
            told_amounts=self.told_amounts[kept],
            told_centres=centres[kept],
            told_ages=self.told_ages[kept] + 1,
        )


def class_centre(X: Floats, classes: Ints, code: int) -> Floats:
    """The mean row of a class or, if it has no rows, of all."""
    return np.mean(X[classes == code] if code in classes else X, axis=0)
