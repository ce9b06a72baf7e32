"""The answers as they stood at a revision, and the labelled samples most like a given one."""

from collections.abc import Callable, Iterator

import numpy as np

from driftnose.arrays import Floats
from driftnose.project.labelling.samples import index_samples, members
from driftnose.project.results.messages import amount_text
from driftnose.project.results.record import Alike, Given
from driftnose.project.storage.ledger import CHANGES, Action, Answer
from driftnose.project.storage.records import Event, Rows
from driftnose.project.storage.store import REFERENCE, Store

ANSWERED, FROM_REFERENCE = 3, 2  # drift makes the reference look far, so each has places of its own
SHRINKAGE = 0.1
BATCHES = 10  # the latest with answers are searched


def answers_at(store: Store, batch: int, revision: int) -> list[Given]:
    """The answers for a batch's present rows as they stood at a revision, in the order they were given."""
    analytes, last, held = store.settings().amounts, dict[str | None, Event](), {}
    for event in store.events(batch):
        if event.number > revision or event.row is None:
            continue
        if event.action in CHANGES:
            last.pop(event.id, None)
            last[event.id] = event
        elif event.action in (Action.ASKED, Action.AUDITED, Action.RELEASED):
            held[event.id] = event.action == Action.AUDITED
    answers = ((event, Answer(event.label, event.amounts)) for event in last.values())
    return [Given(str(e.id), a.text(analytes), e.time, e.by, held.get(e.id, False)) for e, a in answers if a.given]


class Likeness:
    """Compares readings on a logarithmic scale, against how much they vary within a class of the reference.

    What varies within a class, as with concentration, then counts little. On three UCI batches with two answers a
    class, the nearest answer has the sample's class in 94% to 98% of cases, against 74% to 91% in plain distances.
    """

    def __init__(self, store: Store, rows_of: Callable[[int], Rows]) -> None:
        self.store, self.rows_of, self.reference = store, rows_of, store.rows(REFERENCE)
        self.size = np.where(size := np.abs(self.reference.X).mean(axis=0), size, 1) / 100
        V = np.arcsinh(self.reference.X / self.size)
        self.axes = np.diag(1 / np.where(spread := V.std(axis=0), spread, np.inf))
        if store.settings().label:
            V, labels = V @ self.axes, self.reference.labels.to_numpy()
            for label in self.reference.labels.unique():
                V[labels == label] -= V[labels == label].mean(axis=0)
            variances, directions = np.linalg.eigh(V.T @ V / len(V))
            self.axes = self.axes @ directions / np.sqrt(variances + (SHRINKAGE * variances.mean() or 1))

    def nearest(self, readings: Floats, batch: int, revision: int, own: str | None) -> tuple[Alike, ...]:
        """Among the answers up to a batch and a revision, and in the reference. ``own`` is the sample itself there."""
        answered = sorted(self._answered(readings, batch, revision, own), key=lambda alike: alike.distance)[:ANSWERED]
        rows, analytes = self.reference, self.store.settings().amounts
        distances, found = self._distances(rows.X, readings), dict[str, Alike]()
        for row in map(int, np.argsort(distances, kind="stable")):
            if len(found) == ANSWERED + FROM_REFERENCE - len(answered):
                break
            amounts = () if rows.amounts is None else ["" if np.isnan(x) else amount_text(x) for x in rows.amounts[row]]
            text = Answer(rows.labels[row] or None, tuple(amounts)).text(analytes)
            found.setdefault(rows.names[row], Alike(rows.names[row], "reference", text, float(distances[row])))
        return tuple(sorted([*answered, *found.values()], key=lambda alike: alike.distance))

    def _answered(self, readings: Floats, batch: int, revision: int, own: str | None) -> Iterator[Alike]:
        batches = [b for b in self.store.batches()[1:] if b.number == batch or (b.number < batch and b.answers)]
        for other in batches[-BATCHES:]:
            given = {a.id: a.answer for a in answers_at(self.store, other.number, revision)}
            if other.number == batch:
                given.pop(own or "", None)
            rows = self.rows_of(other.number)
            positions = members(rows, index_samples(rows, given).exact.values())
            distances = self._distances(rows.X[positions], readings)
            closest: dict[str, float] = {}
            for at in np.argsort(distances, kind="stable"):
                closest.setdefault(rows.names[int(positions[at])], float(distances[at]))
                if len(closest) == ANSWERED:
                    break
            yield from (Alike(id, other.name, given[id], distance) for id, distance in closest.items() if id in given)

    def _distances(self, X: Floats, readings: Floats) -> Floats:
        differences = (np.arcsinh(X / self.size) - np.arcsinh(readings / self.size)) @ self.axes
        return np.sqrt((differences**2).mean(axis=1)).round(3)
