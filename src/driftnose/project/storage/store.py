"""Every query on a project's settings, batches and events."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from driftnose.errors import InputError
from driftnose.project.spelling import label_key, nearest
from driftnose.project.storage import blocks
from driftnose.project.storage.ledger import Action, Entry, Ledger
from driftnose.project.storage.marks import write_marks
from driftnose.project.storage.records import Batch, Event, Input, Rows, Settings, Unreadable
from driftnose.readers import Acquisition, Column

REFERENCE = 0  # the reference is stored like a batch, under this number


class Store:
    """The tables, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.now = datetime.now(UTC).isoformat(timespec="seconds")

    def settings(self) -> Settings:
        """What was chosen at ``init``."""
        return _settings(tuple(self.db.execute("SELECT name, value FROM settings")))

    def write_settings(self, settings: Settings) -> None:
        """Store or replace the settings."""
        plain = asdict(settings) | {"acquisition": settings.acquisition.to_json()}
        values = ((name, json.dumps(value)) for name, value in plain.items())
        self.db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", values)

    def set_target_accuracy(self, accuracy: float) -> None:
        """Change the expected accuracy at which the labels are enough."""
        if accuracy != (settings := self.settings()).target_accuracy:
            self.write_settings(replace(settings, target_accuracy=accuracy))
            self.record(REFERENCE, [Entry(Action.RETARGETED, label=str(accuracy))], "")

    def batches(self, *, removed: bool = False) -> list[Batch]:
        """The reference, and then the batches, the oldest first. ``removed`` lists those that were taken out too."""
        found = self.db.execute(
            "SELECT batch, name, min(time), sum(rows * (inputs.removed IS NULL OR batches.removed)), answers, "
            "open_questions, batches.removed FROM batches JOIN inputs ON batch = batches.number "
            "WHERE ? OR NOT batches.removed GROUP BY batch ORDER BY batch",
            (removed,),
        )
        return [
            Batch(number, name, time, n, told, open, bool(gone)) for number, name, time, n, told, open, gone in found
        ]

    def batch(self, name: str | None, *, or_reference: bool = False) -> Batch:
        """The batch of that name, or the newest. ``or_reference`` lets the reference stand in while there is none."""
        reference, *batches = self.batches()
        if name is None and (batches or or_reference):
            return batches[-1] if batches else reference
        if name is None or not batches:
            raise InputError("The project has no batch yet. Add a file of new measurements first.")
        key = label_key(name)
        for batch in reversed(batches):
            if batch.name == name or label_key(batch.name) == key:
                return batch
        hint = nearest(name, [batch.name for batch in batches]) or f" The newest is {batches[-1].name!r}."
        raise InputError(f"There is no batch {name!r}.{hint}")

    def digests(self) -> dict[int, str]:
        """For the reference and each batch, in order, a hash of its rows and answers."""
        return dict(self.db.execute("SELECT number, digest FROM batches WHERE NOT removed ORDER BY number"))

    def fingerprint(self, batch: int) -> str:
        """What identifies a batch's rows, whatever its answers."""
        query = (
            "SELECT number, sha256, rows, checksum, contents FROM inputs WHERE batch = ? AND removed IS NULL AND rows"
        )
        return json.dumps(sorted(self.db.execute(query, (batch,))))

    def classes(self) -> list[str]:
        """The labels of the reference and of all present answers, sorted."""
        lists = self.db.execute("SELECT DISTINCT classes FROM batches WHERE NOT removed")
        return sorted({label for (labels,) in lists for label in json.loads(labels)})

    def class_order(self) -> list[str]:
        """Every class that the project has ever known: the reference's sorted, and then in the order they came."""
        return [label for (label,) in self.db.execute("SELECT label FROM classes ORDER BY number")]

    def forget_classes(self) -> None:
        """Start the order of the classes anew, as for a reference that is replaced before any batch."""
        self.db.execute("DELETE FROM classes")

    def rows(self, batch: int) -> Rows:
        """A batch's readings, ids and notes."""
        return blocks.read_rows(self.db, batch, len(self.settings().features))

    def ledger(self, batch: int) -> Ledger:
        """A batch's questions and answers as they stand."""
        ledger, digest = self._replay(batch)
        if not self.db.execute("SELECT 1 FROM batches WHERE number = ? AND digest = ?", (batch, digest)).fetchone():
            raise sqlite3.DatabaseError("stored answers fail their checksum")
        return ledger

    def inputs(self, batch: int | None = None, *, removed: bool = True) -> list[Input]:
        """The files that one batch came from, or all that were ever read, with or without the ``removed`` ones."""
        found = self.db.execute(
            "SELECT name, time, source, sha256, rows, unreadable, remarks, inputs.number, inputs.removed FROM inputs "
            f"JOIN batches ON batch = batches.number WHERE {_of(batch)} AND (?2 OR inputs.removed IS NULL) "
            "ORDER BY inputs.number",
            (batch, removed),
        )
        return [
            Input(name, time, source, sha256, rows, _unreadable(left_out), tuple(json.loads(remarks)), number, gone)
            for name, time, source, sha256, rows, left_out, remarks, number, gone in found
        ]

    def events(self, batch: int | None = None, *, after: int = 0) -> list[Event]:
        """The history of one batch, or of all, the oldest event first. ``after`` is a ``revision``."""
        found = self.db.execute(
            "SELECT time, name, action, id, label, source, events.number, row, amounts, author, details, sha256 "
            f"FROM events JOIN batches ON batch = batches.number WHERE {_of(batch)} AND events.number > ?2 "
            "ORDER BY events.number",
            (batch, after),
        )
        return [_event(*line) for line in found]

    def revision(self) -> int:
        """The number of the last event. Every change to the facts is an event."""
        return self.db.execute("SELECT max(number) FROM events").fetchone()[0]

    def asked_ids(self, batch: int) -> dict[int, str]:
        """The name of each sample that was ever asked, without reading the batch."""
        query = "SELECT row, id FROM events WHERE batch = ? AND action IN (?, ?) AND row IS NOT NULL"
        return dict(self.db.execute(query, (batch, Action.ASKED.value, Action.AUDITED.value)))

    def new_batch(self, name: str) -> int:
        """Number an empty batch. The first is the reference."""
        (number,) = self.db.execute("SELECT count(*) FROM batches").fetchone()
        self.db.execute("INSERT INTO batches (number, name) VALUES (?, ?)", (number, name))
        return number

    def add_rows(self, batch: int, rows: Rows, source: str, sha256: str, remarks: Sequence[str]) -> None:
        """Append a file's rows to a batch. There may be none, if the file only brought answers."""
        marks, checksum = rows.marks, blocks.checksum(rows.X)
        rows = rows if batch == REFERENCE else rows.without_answers()
        noticed = json.dumps(rows.unreadable), json.dumps(remarks)
        number = self.db.execute(
            "INSERT INTO inputs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (batch, self.now, source, sha256, len(rows.X), checksum, *noticed, blocks.contents(rows, checksum)),
        ).lastrowid
        assert number is not None
        blocks.write_rows(self.db, number, rows)
        write_marks(self.db, number, marks)
        if batch == REFERENCE:
            self._note_classes(batch, sorted(set(rows.labels.unique()) - {""}))
        self.record(batch, [Entry(Action.ADDED)], source, sha256=sha256)

    def remove(self, batch: int) -> None:
        """Delete a batch's rows. Its events and the record of its files stay."""
        self._delete_rows([input.number for input in self.inputs(batch, removed=False)])
        self.db.execute("UPDATE batches SET removed = 1 WHERE number = ?", (batch,))
        self.record(batch, [Entry(Action.REMOVED)], "")

    def remove_input(self, batch: int, input: Input, moved: Mapping[int, int | None]) -> None:
        """Delete one file's rows. ``moved`` says where each sample's first row then stands, or that it has none."""
        self._delete_rows([input.number])
        events = self.db.execute("SELECT row, number FROM events WHERE batch = ? AND row IS NOT NULL", (batch,))
        lines = [(moved[row], number) for row, number in events if moved[row] != row]
        self.db.executemany("UPDATE events SET row = ? WHERE number = ?", lines)
        self.record(batch, [Entry(Action.INPUT_REMOVED)], input.source, sha256=input.sha256)

    def record(self, batch: int, entries: Iterable[Entry], source: str, *, by: str = "", sha256: str = "") -> None:
        """Append events, and bring the batch's summary up to date."""
        shared = self.now, batch, source, by or None, sha256 or None
        lines = [
            (*shared, action.value, row, id, label, _json(amounts), _json(details and dict(details)))
            for action, row, id, label, amounts, details in entries
        ]
        if not lines:
            return
        self.db.executemany(
            "INSERT INTO events (time, batch, source, author, sha256, action, row, id, label, amounts, details) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            lines,
        )
        ledger, digest = self._replay(batch)
        self.db.execute(
            "UPDATE batches SET answers = ?, open_questions = ?, digest = ? WHERE number = ?",
            (len(ledger.taught), len(ledger.open), digest, batch),
        )
        if batch != REFERENCE:
            self._note_classes(batch, list(dict.fromkeys(ledger.labels.values())))

    def _note_classes(self, batch: int, labels: list[str]) -> None:
        self.db.execute("UPDATE batches SET classes = ? WHERE number = ?", (json.dumps(sorted(labels)), batch))
        self.db.executemany("INSERT OR IGNORE INTO classes (label) VALUES (?)", zip(labels))

    def _delete_rows(self, inputs: list[int]) -> None:
        for table in ("blocks", "texts", "marks"):
            self.db.executemany(f"DELETE FROM {table} WHERE input = ?", zip(inputs))
        self.db.executemany("UPDATE inputs SET removed = ? WHERE number = ?", ((self.now, n) for n in inputs))

    def contents(self, batch: int) -> str:
        """What a model learns from a batch's rows. Of an input that format 1 stored, only its identity is known."""
        return json.dumps([contents or identity for *identity, contents in json.loads(self.fingerprint(batch))])

    def _replay(self, batch: int) -> tuple[Ledger, str]:
        """A batch's ledger, and a hash of all that its model depends on. Format 1 stored the same hash."""
        query = "SELECT action, row, label, amounts FROM events WHERE batch = ? AND row IS NOT NULL ORDER BY number"
        events = self.db.execute(query, (batch,))
        ledger = Ledger.of_events(event if event[3] is None else (*event[:3], json.loads(event[3])) for event in events)
        rows = sorted(taught := ledger.taught)
        answers = [answer[:2] if answer.amounts else answer.label for answer in map(taught.__getitem__, rows)]
        return ledger, hashlib.sha256(json.dumps([self.contents(batch), rows, answers]).encode()).hexdigest()


@lru_cache(maxsize=4)
def _settings(stored: tuple[tuple[str, str], ...]) -> Settings:
    found = {name: json.loads(value) for name, value in stored}
    try:
        found |= {name: tuple(value) for name, value in found.items() if isinstance(value, list)}
        found["columns"] = tuple(Column(**column) for column in found["columns"])
        stated = found.get("acquisition")  # format 1 kept none, and knew only the first features' definitions
        found["acquisition"] = Acquisition.from_json(stated) if stated else Acquisition(found["features"], version=1)
        return Settings(**found)
    except (KeyError, TypeError) as error:
        raise sqlite3.DatabaseError("its settings are incomplete") from error


def _of(batch: int | None) -> str:
    """A condition on the first parameter. One that served both cases would not use the index."""
    return "?1 IS NULL" if batch is None else "batch = ?1"


def _json(value: object) -> str | None:
    return json.dumps(value, ensure_ascii=False) if value else None


def _unreadable(text: str) -> tuple[Unreadable, ...]:
    return tuple(map(Unreadable._make, json.loads(text)))


def _event(*line: Any) -> Event:
    amounts, by, details, sha256 = line[8:]
    rest = tuple(json.loads(amounts)) if amounts else (), by or "", json.loads(details) if details else {}, sha256 or ""
    return Event(*(line[:8] + rest))
