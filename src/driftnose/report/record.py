"""The history, as the report and the page list it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from driftnose.project import Action, Answer, AuditScore, Event, Project, amount_text

LONGEST_RUN = 200  # more answers than this, all from one hashed file of measurements, make one line of the record
UNLISTED = (Action.ASKED, Action.RELEASED)


@dataclass(frozen=True)
class RecordLine:
    """An event, with its answer as ``text``, the one that stood ``before``, and the ``samples`` it stands for."""

    event: Event
    text: str = ""
    before: str = ""
    samples: int = 1

    @property
    def details(self) -> str:
        """A worksheet's further columns, an audit's score or a new target."""
        action, details = self.event.action, self.event.details
        if details and action in (Action.AUDIT_CLOSED, Action.AUDIT_CANCELLED):
            return AuditScore.from_dict(details).text
        if action == Action.ERROR_RETARGETED:
            details = {analyte: "none" if error is None else amount_text(error) for analyte, error in details.items()}
        return "; ".join(f"{name}: {value}" for name, value in details.items())


def record(project: Project, events: Iterable[Event] | None = None) -> list[RecordLine]:
    """Some events, by default those of every batch, without the questions. The oldest comes first."""
    inputs = {(input.batch, input.source, input.time) for input in project.inputs()}
    return list(_lines(project.history() if events is None else events, inputs, project.settings.amounts))


def _lines(
    events: Iterable[Event], inputs: set[tuple[str, str, str]], analytes: tuple[str, ...]
) -> Iterator[RecordLine]:
    answers: dict[tuple[str, str | None, int | None], str] = {}
    for (action, origin), group in groupby(events, lambda e: (e.action, (e.batch, e.source, e.time))):
        if action in UNLISTED:
            continue
        if action == Action.REMOVED:  # its name may be used again
            answers = {key: text for key, text in answers.items() if key[0] != origin[0]}
        lines = []
        for event in group:
            answer, key = Answer(event.label, event.amounts), (event.batch, event.id, event.row)
            text = answer.text(analytes) if answer.given else ""
            if event.id is None or action in (Action.AUDITED, Action.ANNOTATED):
                lines.append(RecordLine(event, text))
            else:
                lines.append(RecordLine(event, text, answers.get(key, "")))
                answers[key] = text
        long = action == Action.ANSWERED and origin in inputs and len(lines) > LONGEST_RUN
        yield from [RecordLine(lines[0].event, samples=len(lines))] if long else lines
