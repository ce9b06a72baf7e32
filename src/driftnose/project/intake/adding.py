"""Putting a file's rows into a batch, and its labels and amounts on their samples."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count as counter

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Ints
from driftnose.errors import InputError, Remedy
from driftnose.messages import count, listing
from driftnose.project.intake.pairing import ABSENT
from driftnose.project.intake.repeats import Repeats, find_repeats
from driftnose.project.intake.rows import Intake
from driftnose.project.labelling.answering import by_sample
from driftnose.project.labelling.matching import UnknownLabelError, Vocabulary
from driftnose.project.results.intake import Added
from driftnose.project.results.messages import batch_name
from driftnose.project.session import Session
from driftnose.project.spelling import label_key
from driftnose.project.storage.ledger import Action, Answer, Entry
from driftnose.project.storage.records import Batch, Rows
from driftnose.project.storage.store import REFERENCE, Store

SMALL = 50_000  # rows of a batch that is quick to search, by id, for rows that come again with fewer digits


def add(
    session: Session, intake: Intake, name: str | None, into: str | None, new_classes: Iterable[str], by: str
) -> Added:
    """Store the rows that are new to the project, as a batch or at the end of the batch ``into``.

    The file's answers go to its samples, in whichever batch they are.
    """
    if name is not None and into is not None:
        raise InputError("Rows go either into a new batch with a name, or into an existing one, not both.")
    with session.write() as store:
        batches, answers = store.batches(), _answers(intake, Vocabulary(store.classes(), new_classes))
        target = None if into is None else store.batch(into)
        suspects = [
            batch.number for batch in (batches[0], target or batches[-1]) if batch == target or batch.rows <= SMALL
        ]
        places = find_repeats(store, intake, suspects)
        if (places.batches == REFERENCE).all():
            raise InputError(
                f"{intake.source} is the reference, or a part of it: the project was started from these very rows, so "
                "they cannot show drift or accuracy. Add measurements that were made since."
            )
        new = places.batches == ABSENT
        held = {batch: n for batch, n in _counts(batches, places.batches[~new]).items() if n}
        if held and (new.any() or len(held) > 1):
            where = listing(f"{count(n, 'row')} in {_name(batch)}" for batch, n in held.items())
            intake = intake.remarking(f"Already in the project, and not stored again: {where}.")
        remarks, stored_in = intake.remarks, None
        if new.any():
            fresh = _fresh(intake, new)
            if target:
                fresh = _distinct(fresh, session.rows(store, target.number), continued=target in held)
            stored_in = target.number if target else store.new_batch(_free_name(store, name, intake.stem))
            store.add_rows(stored_in, fresh.rows, fresh.source, fresh.sha256, remarks := fresh.remarks)
            if not target:
                session.remember(store, stored_in, fresh.rows.without_answers())
            places.batches[new], places.positions[new] = (
                stored_in,
                (target.rows if target else 0) + np.arange(new.sum()),
            )
        told, conflicts = _tell(session, store, intake, answers, places, stored_in, by)
        chief = stored_in or max(held, key=lambda batch: (batch.number != REFERENCE, held[batch])).number
        return Added(
            batch=next(batch.name for batch in store.batches() if batch.number == chief),
            source=intake.source,
            new=bool(new.any()),
            rows=int(new.sum() or np.count_nonzero(places.batches == chief)),
            answers=told,
            unreadable=intake.rows.unreadable,
            remarks=remarks + conflicts,
            known=sum(held.values()),
            hints=intake.hints,
        )


def _fresh(intake: Intake, new: Bools) -> Intake:
    """The new rows. Unreadable ones above the last known row belong to the part of a log that came before."""
    if new.all():
        return intake
    last, gaps = int(np.flatnonzero(~new)[-1]), intake.rows.unreadable
    old = sum(row.position - before <= last for before, row in enumerate(gaps))
    unreadable = tuple(row._replace(position=row.position - old) for row in gaps[old:])
    return replace(intake, rows=replace(intake.rows, unreadable=unreadable)).without(~new)


def _counts(batches: list[Batch], numbers: Ints) -> dict[Batch, int]:
    counts = np.bincount(numbers, minlength=batches[-1].number + 1).tolist()
    return {batch: counts[batch.number] for batch in batches}


def _name(batch: Batch) -> str:
    return "the reference" if batch.number == REFERENCE else batch_name(batch.name)


def _answers(intake: Intake, classes: Vocabulary) -> dict[int, Answer]:
    """What the file says of each row that it says anything of."""
    cells, amounts = intake.rows.labels, intake.rows.amount_texts
    try:
        known = {cells[row]: classes.label(cells[row], intake.place(row)) for row in cells.arg_unique()}
    except UnknownLabelError as error:
        error.remedies += (Remedy("labels", "The rows can also be added without their labels"),)
        error.args = (error.cause, *error.remedies)
        raise
    given = cells.is_in([cell for cell, label in known.items() if label])
    for texts in amounts:
        given |= texts != ""
    lines = list(zip(*(column.filter(given).to_list() for column in (cells, *amounts)), strict=True))
    answers = {line: Answer(known[line[0]], line[1:] if any(line[1:]) else ()) for line in set(lines)}
    return dict(zip(given.arg_true().to_list(), map(answers.__getitem__, lines), strict=True))


def _tell(
    session: Session,
    store: Store,
    intake: Intake,
    answers: dict[int, Answer],
    places: Repeats,
    stored_in: int | None,
    by: str,
) -> tuple[int, tuple[str, ...]]:
    """Record the answers. A file that comes again must not take back what has been said of its samples since."""
    answered, told, differing = np.fromiter(answers, np.intp, len(answers)), 0, []
    numbers = set(np.unique(places.batches[answered]).tolist())
    for batch in (batch for batch in store.batches()[1:] if batch.number in numbers):
        own = answered[places.batches[answered] == batch.number]
        lines = dict(zip(places.positions[own].tolist(), own.tolist(), strict=True))
        rows, ledger = session.rows(store, batch.number), store.ledger(batch.number)
        said = by_sample(rows, {row: answers[line] for row, line in lines.items()}, _placing(intake, lines))
        for row in sorted({row for row, _ in ledger.changes} & said.keys()):
            state, answer = ledger.state(row), said.pop(row)
            if not state.given or answer.over(state) != state.over(answer) or ledger.outdated(row, answer):
                differing.append(rows.names[row])
            elif answer.over(state) != state:
                said[row] = answer.over(state)
        if said and batch.number != stored_in:  # so that the file is on record, and can be taken out
            store.add_rows(batch.number, rows.take(np.empty(0, np.intp)), intake.source, intake.sha256, intake.remarks)
        named = zip(said.items(), rows.names.gather(list(said)).to_list(), strict=True)
        entries = (Entry(Action.ANSWERED, row, name, answer.label, answer.amounts) for (row, answer), name in named)
        store.record(batch.number, entries, intake.source, by=by.strip(), sha256=intake.sha256)
        told += len(said)
    remark = (
        f"Its labels for {listing(differing)} differ from the record, which stands. To correct an answer, use tell."
    )
    return told, (remark,) * bool(differing)


def _placing(intake: Intake, lines: dict[int, int]) -> Callable[[int], str]:
    return lambda row: intake.place(lines[row])


def _free_name(store: Store, name: str | None, stem: str) -> str:
    """The name given, or else the file's, numbered if a lab saves every day's batch under the same name."""
    taken = {label_key(batch.name) for batch in store.batches()} | {""}
    if name is None:
        names = (stem.strip() if n == 1 else f"{stem.strip()}_{n}" for n in counter(1))
        return next(name for name in names if label_key(name) not in taken)
    if label_key(name) in taken:
        raise InputError(f"The name {name!r} is not free.", Remedy("name", "Give the batch another"))
    return name.strip()


def _distinct(intake: Intake, batch: Rows, *, continued: bool) -> Intake:
    """Put the file's name before its ids and its samples' names, where they would be taken for the batch's.

    A name that both have is one sample if the file has ``continued`` the batch, or if their rows have distinct ids.
    """
    rows = intake.rows

    def clash(names: pl.Series, taken: pl.Series) -> bool:
        return bool(names.is_in(taken.implode()).any())

    unreadable_ids = [row.id for row in batch.unreadable if intake.numbered and not continued]
    ids = pl.concat([batch.ids, pl.Series(unreadable_ids, dtype=pl.String)])
    grouped = rows.groups is not None and batch.groups is not None
    shared = grouped and (continued or not (intake.numbered or clash(rows.ids, batch.ids)))
    prefix = next(
        prefix
        for prefix in ("" if not n else f"{intake.stem}/" if n == 1 else f"{intake.stem}_{n}/" for n in counter())
        if not clash(prefix + rows.ids, ids) and (shared or not clash(prefix + rows.names, batch.names))
    )
    if shared and (joined := rows.names.filter(rows.names.is_in(batch.names.implode())).unique().sort().to_list()):
        intake = intake.remarking(f"It has further rows of samples that the batch has: {listing(joined)}.")
    if not prefix:
        return intake
    unreadable = tuple(row._replace(id=prefix + row.id) for row in rows.unreadable)
    groups = rows.groups if shared or rows.groups is None else prefix + rows.groups
    intake = replace(intake, rows=replace(rows, ids=prefix + rows.ids, groups=groups, unreadable=unreadable))
    return intake.remarking(f"The batch already has some of these ids, so they now begin with {prefix}")
