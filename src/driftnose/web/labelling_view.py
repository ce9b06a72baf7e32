"""What the labelling view shows."""

from dataclasses import dataclass

from driftnose.project import Ledger, Project, Rows, Status
from driftnose.project.labelling.samples import find_rows

LISTED = 6  # waiting questions, and recent answers


@dataclass(frozen=True)
class Sample:
    """A row, and what has been said about it."""

    id: str
    notes: dict[str, str]
    label: str | None
    skipped: bool
    audit: bool

    @classmethod
    def at(cls, row: int, rows: Rows, ledger: Ledger) -> Sample:
        """The row at that position."""
        said = ledger.labels.get(row), row in ledger.skipped, ledger.asked.get(row, False)
        return cls(rows.ids[row], rows.notes_of(row), *said)


@dataclass(frozen=True)
class LabellingView:
    """The ``sample`` to label, if there is one, with the questions ``waiting`` and the ``recent`` answers.

    The first of those is the one that ``Project.undo`` would take back.
    """

    status: Status
    sample: Sample | None
    waiting: list[Sample]
    recent: list[Sample]

    @classmethod
    def of(cls, project: Project, batch: str | None, chosen: str | None) -> LabellingView:
        """The sample is the one whose id is ``chosen``, or else that of the oldest open question."""
        status, ledger, rows = project.status(batch), project.ledger(batch), project.rows(batch)
        queue = ledger.open
        if chosen:
            found = next(other for other in project.batches() if other.name == status.batch)
            queue = list(dict.fromkeys([*find_rows(found, rows, chosen), *queue]))
        recent = list(dict.fromkeys(row for row, *_ in reversed(ledger.changes[-10 * LISTED :])))[:LISTED]
        first, latest = ([Sample.at(row, rows, ledger) for row in some] for some in (queue[: LISTED + 1], recent))
        return cls(status, first[0] if first else None, first[1:], latest)
