"""Every query on a project's settings, batches and events."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime

import polars as pl

from driftnose.errors import InputError
from driftnose.project.labelling.matching import label_key, nearest
from driftnose.project.storage import blocks
from driftnose.project.storage.ledger import Action, Ledger
from driftnose.project.storage.records import Batch, Event, Input, Rows, Settings, Unreadable
from driftnose.readers import Column

REFERENCE = 0  # the reference is stored like a batch, under this number


class Store:
    """The tables, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.now = datetime.now(UTC).isoformat(timespec="seconds")

    def settings(self) -> Settings:
        """What was chosen at ``init``."""
        found = {name: json.loads(value) for name, value in self.db.execute("SELECT name, value FROM settings")}
        try:
            found.update(features=tuple(found["features"]), columns=tuple(Column(**c) for c in found["columns"]))
            return Settings(**found)
        except (KeyError, TypeError) as error:
            raise sqlite3.DatabaseError("its settings are incomplete") from error

    def write_settings(self, settings: Settings) -> None:
        """Store or replace the settings."""
        values = ((name, json.dumps(value)) for name, value in asdict(settings).items())
        self.db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", values)

    def set_target_accuracy(self, accuracy: float) -> None:
        """Change the one setting that may change."""
        if accuracy != (settings := self.settings()).target_accuracy:
            self.write_settings(replace(settings, target_accuracy=accuracy))
            self.record(REFERENCE, [(Action.RETARGETED, None, None, str(accuracy))], "")

    def batches(self) -> list[Batch]:
        """The reference, and then the batches that have not been removed, the oldest first."""
        found = self.db.execute(
            "SELECT batch, name, min(time), sum(rows), answers, open_questions "
            "FROM batches JOIN inputs ON batch = batches.number WHERE NOT removed GROUP BY batch ORDER BY batch"
        )
        return [Batch(*batch) for batch in found]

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
        query = "SELECT number, sha256, rows, checksum FROM inputs WHERE batch = ? ORDER BY number"
        return json.dumps(self.db.execute(query, (batch,)).fetchall())

    def classes(self) -> list[str]:
        """The labels of the reference and of all present answers, sorted."""
        lists = self.db.execute("SELECT DISTINCT classes FROM batches WHERE NOT removed")
        return sorted({label for (labels,) in lists for label in json.loads(labels)})

    def rows(self, batch: int) -> Rows:
        """A batch's readings, ids and notes."""
        return blocks.read_rows(self.db, batch, len(self.settings().features))

    def ledger(self, batch: int) -> Ledger:
        """A batch's questions and answers as they stand."""
        ledger, digest = self._replay(batch)
        if not self.db.execute("SELECT 1 FROM batches WHERE number = ? AND digest = ?", (batch, digest)).fetchone():
            raise sqlite3.DatabaseError("stored answers fail their checksum")
        return ledger

    def inputs(self, batch: int | None = None) -> list[Input]:
        """The files that one batch came from, or every file that was ever read."""
        found = self.db.execute(
            "SELECT name, time, source, sha256, rows, unreadable, remarks FROM inputs "
            "JOIN batches ON batch = batches.number WHERE ?1 IS NULL OR batch = ?1 ORDER BY inputs.number",
            (batch,),
        )
        return [
            Input(
                name, time, source, sha, rows, tuple(map(Unreadable._make, json.loads(left))), tuple(json.loads(said))
            )
            for name, time, source, sha, rows, left, said in found
        ]

    def events(self, batch: int | None = None) -> list[Event]:
        """The history of one batch, or of all, the oldest event first."""
        found = self.db.execute(
            "SELECT time, name, action, id, label, source FROM events "
            "JOIN batches ON batch = batches.number WHERE ?1 IS NULL OR batch = ?1 ORDER BY events.number",
            (batch,),
        )
        return [Event(*event) for event in found]

    def revision(self) -> int:
        """The number of the last event. Every change to the facts is an event."""
        return self.db.execute("SELECT max(number) FROM events").fetchone()[0]

    def asked_ids(self, batch: int) -> dict[int, str]:
        """The id of each row that was ever asked, without reading the batch."""
        query = "SELECT row, id FROM events WHERE batch = ? AND action IN (?, ?)"
        return dict(self.db.execute(query, (batch, Action.ASKED.value, Action.AUDITED.value)))

    def new_batch(self, name: str) -> int:
        """Number an empty batch. The first is the reference."""
        (number,) = self.db.execute("SELECT count(*) FROM batches").fetchone()
        self.db.execute("INSERT INTO batches (number, name) VALUES (?, ?)", (number, name))
        return number

    def add_rows(self, batch: int, rows: Rows, source: str, sha256: str, remarks: Sequence[str]) -> None:
        """Append a file's rows to a batch."""
        checksum = blocks.checksum(rows.X)
        number = self.db.execute(
            "INSERT INTO inputs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (batch, self.now, source, sha256, len(rows.X), checksum, json.dumps(rows.unreadable), json.dumps(remarks)),
        ).lastrowid
        assert number is not None
        if batch != REFERENCE:
            rows = replace(rows, labels=pl.repeat("", len(rows.X), eager=True))
        blocks.write_rows(self.db, number, rows)
        self.record(batch, [(Action.ADDED, None, None, None)], source)

    def remove(self, batch: int) -> None:
        """Delete a batch's rows. Its events and the record of its files stay."""
        for table in ("blocks", "texts"):
            self.db.execute(f"DELETE FROM {table} WHERE input IN (SELECT number FROM inputs WHERE batch = ?)", (batch,))
        self.db.execute("UPDATE batches SET removed = 1 WHERE number = ?", (batch,))
        self.record(batch, [(Action.REMOVED, None, None, None)], "")

    def record(
        self, batch: int, events: Iterable[tuple[Action, int | None, str | None, str | None]], source: str
    ) -> None:
        """Append ``(action, row, id, label)`` events, and bring the batch's summary up to date."""
        lines = [(self.now, batch, action.value, row, id, label, source) for action, row, id, label in events]
        if not lines:
            return
        self.db.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", lines)
        ledger, digest = self._replay(batch)
        labels = blocks.read_texts(self.db, batch, ["label"])["label"] if batch == REFERENCE else ledger.labels.values()
        self.db.execute(
            "UPDATE batches SET answers = ?, open_questions = ?, classes = ?, digest = ? WHERE number = ?",
            (len(ledger.answers), len(ledger.open), json.dumps(sorted(set(labels))), digest, batch),
        )

    def _replay(self, batch: int) -> tuple[Ledger, str]:
        """A batch's ledger, and a hash of all that its model depends on."""
        query = "SELECT action, row, label FROM events WHERE batch = ? AND row IS NOT NULL ORDER BY number"
        ledger = Ledger.of_events(self.db.execute(query, (batch,)))
        answers = ledger.answers
        content = json.dumps([self.fingerprint(batch), rows := sorted(answers), [answers[row] for row in rows]])
        return ledger, hashlib.sha256(content.encode()).hexdigest()
