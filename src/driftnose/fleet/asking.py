"""Choosing the samples of all devices within one budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from driftnose.fleet.budget import share_budget
from driftnose.fleet.running import Runner
from driftnose.project import Analysis
from driftnose.project.analysis.batch import ROUND


@dataclass(frozen=True)
class Offer:
    """A device's open questions, then the rows that it would ask next, and their gains."""

    open: Sequence[int] = ()
    rows: Sequence[int] = ()
    gains: Sequence[float] = ()


def choose(
    runner: Runner, among: Mapping[str, list[int] | None], n: int | None, batch: str | None
) -> dict[str, list[int]]:
    """The positions of the rows to label on each device, ``n`` in all. ``among`` has those that may be asked.

    Each device first offers a few times an equal share. One that sells out is asked for more, so that the work does
    not grow as devices times budget.
    """
    depth = 0 if n is None else min(n, max(ROUND, 4 * n // max(len(among), 1)))
    offers, asked = dict[str, Offer](), list(among)
    while True:
        limit = None if n is None else depth
        offers |= runner.compute(batch, {device: partial(_offer, n=limit, among=among[device]) for device in asked})
        offers = {device: offers[device] for device in among if device not in runner.errors}
        if n is None:
            return {device: [*offer.open] for device, offer in offers.items()}
        repeats = share_budget({device: [1.0] * len(offer.open) for device, offer in offers.items()}, n)
        spare = n - repeats.total()
        shares = share_budget({device: offer.gains for device, offer in offers.items()}, spare)
        asked = [device for device, share in shares.items() if share == len(offers[device].rows) == depth < spare]
        if not asked:
            return {name: [*o.open[: repeats[name]], *o.rows[: shares[name]]] for name, o in offers.items()}
        depth = min(4 * depth, spare)


def _offer(analysis: Analysis, n: int | None, among: list[int] | None) -> Offer:
    """Without ``n``, all that the device would ask by itself counts as open."""
    if n is None:
        return Offer(analysis.questions(None, among))
    proposal, waiting = analysis.propose(n, among), analysis.history.ledger.open
    return Offer([row for row in waiting if among is None or row in among], proposal.rows, proposal.gains)
