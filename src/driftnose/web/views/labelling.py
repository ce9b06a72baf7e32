"""What the labelling view shows."""

from contextlib import suppress
from dataclasses import dataclass

from driftnose.errors import InputError
from driftnose.project import Answer, Project, Sample, Status
from driftnose.web.views.keys import class_keys

LISTED = 6  # waiting questions, and recent answers


@dataclass(frozen=True)
class LabellingView:
    """The ``sample`` to label, if there is one, with the questions ``waiting`` and the ``recent`` answers.

    The first of those is the one that ``Project.undo`` would take back. ``keys`` holds the present classes, in their
    lasting order, each with its key or "". So that a question comes quickly, its ``status`` lacks the slower parts.
    """

    status: Status
    sample: Sample | None
    waiting: list[str]
    recent: dict[str, Answer]
    keys: dict[str, str]

    @classmethod
    def of(cls, project: Project, batch: str | None, chosen: str = "", if_present: str = "") -> LabellingView:
        """The sample is the one ``chosen``, or the one to show ``if_present``, or that of the oldest open question."""
        ledger, names = project.ledger(batch), project.rows(batch).names
        queue, sample = [names[row] for row in ledger.open[: LISTED + 1]], None
        if if_present:
            with suppress(InputError):
                sample = project.sample(if_present, batch)
        if not sample and (chosen or queue):
            sample = project.sample(chosen or queue[0], batch)
        status = project.standing(batch) if sample else project.status(batch)
        changed = list(dict.fromkeys(row for row, _ in reversed(ledger.changes[-10 * LISTED :])))[:LISTED]
        keys = class_keys(order := project.class_order)
        return cls(
            status=status,
            sample=sample,
            waiting=[name for name in queue if sample and name != sample.id][:LISTED],
            recent={names[row]: ledger.state(row) for row in changed},
            keys={label: keys.get(label, "") for label in order if label in status.classes},
        )

    def command_key(self, key: str) -> str:
        """A command's key, or "" if a class has that name."""
        return "" if key in self.keys.values() else key
