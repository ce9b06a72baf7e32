"""Starting a project, and putting batches into it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import polars as pl

from driftnose.checks import check_count, check_fraction
from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.methods import make_method
from driftnose.project.intake.measurements import Intake, Source, as_table, take_reference
from driftnose.project.intake.repeats import find_repeat
from driftnose.project.labelling.answering import set_states
from driftnose.project.labelling.matching import UnknownLabelError, Vocabulary
from driftnose.project.results.messages import batch_name
from driftnose.project.results.steps import Added
from driftnose.project.session import Session
from driftnose.project.spelling import label_key
from driftnose.project.storage import cache, database
from driftnose.project.storage.ledger import RowState
from driftnose.project.storage.records import Settings
from driftnose.project.storage.store import Store
from driftnose.readers import assign_roles
from driftnose.recalibration import Experience


def create(
    path: Path,
    reference: Source,
    label: str | None,
    id: str | None,
    features: Sequence[str],
    notes: Sequence[str],
    method: str,
    seed: int,
    target_accuracy: float,
) -> None:
    """Write a new project. All is checked before the file is touched."""
    database.check_vacant(path)
    make_method(method)
    seed, target_accuracy = check_count(seed, "The seed"), check_fraction(target_accuracy, "The target accuracy")
    table = as_table(reference, folder_labels=True)
    roles = assign_roles(table, label=label, id=id, features=features, notes=notes)
    if roles.label is None:
        raise InputError(
            f"Name the column of {table.name} that holds the labels (--label). It has {listing(table.columns, 10)}."
        )
    settings = Settings(
        roles.features, roles.label, roles.id, roles.columns, method, seed, target_accuracy, cache.program_version()
    )
    intake = take_reference(table, settings, roles.notes)
    Experience.of_reference(intake.rows.X, intake.rows.labels.to_list())
    with database.creation(path) as db:
        store = Store(db)
        store.write_settings(settings)
        _store(store, store.new_batch("reference"), intake)


def add(session: Session, intake: Intake, name: str | None, into: str | None, new_classes: Iterable[str]) -> Added:
    """Store rows as a new batch, or at the end of the batch ``into``, unless the project has them already."""
    if name is not None and into is not None:
        raise InputError("Rows go either into a new batch with a name, or into an existing one, not both.")
    with session.write() as store:
        states = _labels(intake, Vocabulary(store.classes(), new_classes))
        repeat, names = find_repeat(store, intake.rows), {batch.number: batch.name for batch in store.batches()}
        if repeat and repeat.positions is not None:
            states = {int(repeat.positions[row]): state for row, state in states.items()}
            return _add_labels(session, store, names[repeat.batch], intake, states, new=False)
        if repeat:
            remark = (
                f"Some of these rows are in {batch_name(names[repeat.batch])} too. "
                "If this file replaces the earlier one, remove that batch."
            )
            intake = replace(intake, remarks=(*intake.remarks, remark))
        if into is None:
            number = store.new_batch(into := _free_name(store, name, intake.stem))
            _store(store, number, intake)
            session.remember(store, number, replace(intake.rows, labels=pl.repeat("", len(intake.rows.X), eager=True)))
        else:
            batch = store.batch(into)
            intake = _distinct(intake, session.rows(store, batch.number).ids)
            _store(store, batch.number, intake)
            states = {batch.rows + row: state for row, state in states.items()}
        return _add_labels(session, store, into, intake, states, new=True)


def _store(store: Store, batch: int, intake: Intake) -> None:
    store.add_rows(batch, intake.rows, intake.source, intake.sha256, intake.remarks)


def _add_labels(
    session: Session, store: Store, name: str, intake: Intake, states: dict[int, RowState], *, new: bool
) -> Added:
    """A file that comes again must not take back what has been said about its rows since."""
    batch, remarks, answers = store.batch(name), intake.remarks, 0
    if states:
        ledger, rows = store.ledger(batch.number), session.rows(store, batch.number)
        touched = {row for row, *_ in ledger.changes}
        fresh = {row: state for row, state in states.items() if row not in touched}
        answers = len(set_states(store, batch, rows, fresh, intake.source))
        if differing := sorted(row for row in touched & states.keys() if states[row] != ledger.state(row)):
            ids = listing(rows.ids.gather(differing))
            remarks += (f"Its labels for {ids} differ from the record, which stands. To correct an answer, use tell.",)
    return Added(batch.name, intake.source, new, len(intake.rows.X), answers, intake.rows.unreadable, remarks)


def _labels(intake: Intake, classes: Vocabulary) -> dict[int, RowState]:
    cells = intake.rows.labels
    firsts = cells.arg_unique()
    try:
        known = {cells[row]: classes.label(cells[row], intake.place(row)) for row in firsts}
    except UnknownLabelError as error:
        raise UnknownLabelError(f"{error} The rows can also be added without their labels (--no-labels).") from None
    filled = cells.is_in([cell for cell, label in known.items() if label])
    return {row: RowState(known[cell]) for row, cell in zip(filled.arg_true(), cells.filter(filled), strict=True)}


def _free_name(store: Store, name: str | None, stem: str) -> str:
    """The name given, or else the file's, numbered if a lab saves every day's batch under the same name."""
    taken = {label_key(batch.name) for batch in store.batches()} | {""}
    if name is None:
        names = (stem.strip() if n == 1 else f"{stem.strip()}_{n}" for n in count(1))
        return next(name for name in names if label_key(name) not in taken)
    if label_key(name) in taken:
        raise InputError(f"The name {name!r} is not free. Give the batch another.")
    return name.strip()


def _distinct(intake: Intake, ids: pl.Series) -> Intake:
    """Put the file's name before its ids, if the batch already has any of them."""
    prefixes = ("" if not n else f"{intake.stem}/" if n == 1 else f"{intake.stem}_{n}/" for n in count())
    prefix = next(prefix for prefix in prefixes if not (prefix + intake.rows.ids).is_in(ids.implode()).any())
    if not prefix:
        return intake
    unreadable = tuple(row._replace(id=prefix + row.id) for row in intake.rows.unreadable)
    rows = replace(intake.rows, ids=prefix + intake.rows.ids, unreadable=unreadable)
    remark = f"The batch already has some of these ids, so they now begin with {prefix}"
    return replace(intake, rows=rows, remarks=(*intake.remarks, remark))
