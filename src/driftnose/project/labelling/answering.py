"""Questions and answers, written to the history."""

from collections.abc import Callable, Mapping, Sequence

from driftnose.errors import InputError
from driftnose.project.labelling.samples import replicates, row_key
from driftnose.project.results.answers import Change
from driftnose.project.results.questions import Question
from driftnose.project.storage.ledger import Action, Answer, Entry
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import Store

Details = Mapping[int, Mapping[str, str]]  # by sample: what else a sheet says of it, such as the analyst


def pose(store: Store, batch: Batch, rows: Rows, chosen: Sequence[int], *, audit: bool = False) -> tuple[Question, ...]:
    """Record the questions that are new or were reopened, and describe them all. Samples go by their first rows."""
    ledger, settings, ids = store.ledger(batch.number), store.settings(), replicates(rows, chosen)
    asked, posed = ledger.asked, [row for row in chosen if row not in ledger.asked or row in ledger.former]
    entries = [Entry(Action.AUDITED if asked.get(row, audit) else Action.ASKED, row, rows.names[row]) for row in posed]
    store.record(batch.number, entries, "")
    return tuple(
        Question(
            batch=batch.name,
            id=rows.names[row],
            row=row,
            notes=rows.notes_of(row),
            repeated=row in asked,
            audit=asked.get(row, audit),
            key=row_key(batch.number, rows, row),
            replicates=ids[row],
            blanks=("label",) * bool(settings.label) + settings.amounts,
        )
        for row in chosen
    )


def combined(earlier: Answer | None, answer: Answer, name: str, place: str, analytes: Sequence[str] = ()) -> Answer:
    """Two things that one file or call says of a sample. They may fill each other's gaps, but must not disagree."""
    if earlier is not None and answer.over(earlier) != earlier.over(answer):
        here, before = (said.text(analytes or ["amount"] * len(said.amounts)) for said in (answer, earlier))
        raise InputError(
            f"{place}: {name!r} is {here!r} here, but {before!r} further up. All rows of a sample share one answer."
        )
    return answer if earlier is None else answer.over(earlier)


def by_sample(rows: Rows, answers: Mapping[int, Answer], place: Callable[[int], str]) -> dict[int, Answer]:
    """Answers for any rows, by their samples' first rows. ``place`` says where a row stands, for the error."""
    if rows.groups is None:
        return dict(answers)
    found: dict[int, Answer] = {}
    for (row, answer), lead in zip(answers.items(), rows.leads[list(answers)].tolist(), strict=True):
        if found.setdefault(lead, answer) != answer:
            found[lead] = combined(found[lead], answer, rows.groups[row], place(row))
    return found


def set_states(
    store: Store,
    batch: Batch,
    rows: Rows,
    states: Mapping[int, Answer],
    source: str,
    *,
    by: str = "",
    sha256: str = "",
    details: Details | None = None,
) -> list[Change]:
    """Bring samples to the state wished for. An answer's gaps leave what is known, and no news leaves no event."""
    ledger, analytes, changes, entries = store.ledger(batch.number), store.settings().amounts, [], []
    kept: dict[int | None, dict[str, str]] = {}
    for event in store.events(batch.number) if details else ():
        kept.setdefault(event.row, {}).update(event.details)
    for id, (row, wished) in zip(rows.names.gather(list(states)), states.items(), strict=True):
        before, said = ledger.state(row), details.get(row, {}) if details else {}
        if (answer := wished.over(before)) != before:
            action = _action(before, answer)
        elif not said.items() <= kept.get(row, {}).items():
            action = Action.ANNOTATED
        else:
            continue
        entries.append(Entry(action, row, id, answer.label, answer.amounts, said))
        changes.append(_change(batch, id, action, before, answer, analytes))
    store.record(batch.number, entries, source, by=by.strip(), sha256=sha256)
    return changes


def undo(store: Store, batch: Batch, rows: Rows, source: str, by: str) -> list[Change]:
    """Take back the batch's last answer, correction, skip or withdrawal that has not been undone."""
    ledger = store.ledger(batch.number)
    if not ledger.changes:
        return []
    row, answer = ledger.changes[-1]
    store.record(batch.number, [Entry(Action.UNDONE, row, rows.names[row], *answer[:2])], source, by=by.strip())
    return [_change(batch, rows.names[row], Action.UNDONE, ledger.state(row), answer, store.settings().amounts)]


def _action(before: Answer, answer: Answer) -> Action:
    if not answer.given:
        return Action.SKIPPED if answer.skipped else Action.WITHDRAWN
    return Action.CORRECTED if before.given and before.over(answer) != answer else Action.ANSWERED


def _change(batch: Batch, id: str, action: Action, before: Answer, answer: Answer, analytes: Sequence[str]) -> Change:
    replaced = before.given and action not in (Action.ANSWERED, Action.ANNOTATED)
    texts = answer.text(analytes), before.text(analytes) if replaced else ""
    return Change(batch.name, id, action, answer.label, before.label, answer.amounts, *texts)
