"""How closely a compact model follows the full one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from driftnose.interop.export.compact import Results
from driftnose.messages import count, listing, percent

LEAST_LABELS, LEAST_FLAGS, LEAST_AMOUNTS = 0.99, 0.85, 0.9
LEAST_TORN_LABELS, LARGEST_COST = 0.9, 0.005  # where classes overlap, a label that differs is often just as good
CLOSE = 0.2  # of the width of an amount's interval


@dataclass(frozen=True)
class Agreement:
    """The shares of rows on which the exported model says what ``predict`` says. It was fitted to none of them.

    Attributes
    ----------
    rows, measured : int
        How many rows were compared, and how many of them are measured. The rest are simulated from measured ones.
    labels : float or None
        None without classes.
    cost : float
        The accuracy that the labels which differ are expected to lose, by the full model's own probabilities.
    unfamiliar : float
    amounts : float or None
        Of the familiar rows whose labels agree, for the analyte that agrees least. An amount agrees when it and both
        ends of its interval are off by at most a fifth of that interval's width.
    differences : tuple of float
        For each analyte, the mean absolute difference of those rows' amounts, in the user's unit.
    """

    rows: int
    measured: int
    labels: float | None
    cost: float
    unfamiliar: float
    amounts: float | None
    differences: tuple[float, ...]

    @classmethod
    def of(cls, compact: Results, full: Results, measured: int, *, labelled: bool) -> Self:
        labels = float(np.mean(compact.codes == full.codes)) if labelled else None
        cost = float(
            np.mean(full.probabilities.max(axis=1) - full.probabilities[np.arange(len(full.codes)), compact.codes])
        )
        unfamiliar = float(np.mean(compact.unfamiliar == full.unfamiliar))
        amounts, differences = None, []
        if compact.amounts and full.amounts:
            rows = ~full.unfamiliar & (compact.codes == full.codes)
            rows |= not rows.any()
            ours, theirs = (np.array(one[:3])[:, rows] for one in (compact.amounts, full.amounts))
            errors = np.nan_to_num(np.abs(ours - theirs), nan=np.inf)
            close = errors.max(axis=0) <= CLOSE * (theirs[2] - theirs[1]) + 1e-3 * np.abs(theirs[0]).mean(axis=0)
            amounts, differences = float(close.mean(axis=0).min()), errors[0].mean(axis=0).tolist()
        return cls(len(full.unfamiliar), measured, labels, cost, unfamiliar, amounts, tuple(differences))

    @property
    def faults(self) -> list[str]:
        """Each share that is too low, in words."""
        return [
            f"{name} agree on {percent(share)} of the rows, where {percent(least)} are needed"
            for name, share, least in self._shares
            if share < least
        ]

    def __str__(self) -> str:
        shares = listing(f"{percent(share)} of {name}" for name, share, _ in self._shares)
        origin = "measured" if self.measured == self.rows else f"{self.measured:,} measured, the rest simulated"
        rows = f"{count(self.rows, 'row')} that it was not fitted to ({origin if self.measured else 'simulated'})"
        text = f"It agrees with predict on {shares}, over {rows}."
        if self.labels is None or self.labels >= LEAST_LABELS:
            return text
        return f"{text} Where labels differ predict is torn, so they cost {100 * self.cost:.1f} points of accuracy."

    @property
    def _shares(self) -> list[tuple[str, float, float]]:
        shares = [
            ("labels", self.labels, LEAST_TORN_LABELS if self.cost <= LARGEST_COST else LEAST_LABELS),
            ("amounts", self.amounts, LEAST_AMOUNTS),
            ("unfamiliar flags", self.unfamiliar, LEAST_FLAGS),
        ]
        return [(name, share, least) for name, share, least in shares if share is not None]
