"""Format 1 to format 2, which only adds columns and tables, so that no stored value is rewritten.

A transaction that writes upgrades the file first, and so commits both or neither. One that only reads sees the same
additions as temporary views, and leaves the file alone: it may be read-only.
"""

import sqlite3
from collections.abc import Iterable

_REMOVAL = "(SELECT max(time) FROM main.events WHERE events.batch = inputs.batch AND action = 'removed')"
_NEW_COLUMNS = {  # of type TEXT, with what they hold for the rows of format 1
    "inputs": {"contents": None, "removed": _REMOVAL},
    "events": dict.fromkeys(["amounts", "author", "details", "sha256"]),
}
_NEW_TABLES = {
    "classes": """
        SELECT row_number() OVER (ORDER BY min(number), label) AS number, label FROM (
            SELECT 0 AS number, value AS label FROM main.batches, json_each(batches.classes) WHERE batches.number = 0
            UNION ALL SELECT number, label FROM main.events WHERE action IN ('answered', 'corrected')
        ) GROUP BY label""",
    "issues": """
        SELECT 0 AS number, '' AS time, 0 AS batch, '' AS model, '' AS version, '' AS source, '' AS grounds,
        x'' AS parquet WHERE false""",
}


def upgrade(db: sqlite3.Connection, schema: Iterable[str]) -> None:
    """Bring the file to format 2. ``schema`` is the statements that make an empty project."""
    for table, columns in _NEW_COLUMNS.items():
        for column, value in columns.items():
            db.execute(f"ALTER TABLE {table} ADD COLUMN {column} TEXT")
            if value:
                db.execute(f"UPDATE {table} SET {column} = {value}")
    for statement in schema:
        db.execute(statement)  # each says IF NOT EXISTS
    for table, rows in _NEW_TABLES.items():
        db.execute(f"INSERT INTO {table} {rows}")
    db.execute("DELETE FROM cache")


def view_as_upgraded(db: sqlite3.Connection) -> None:
    """Let this connection read the file as if it were of format 2. SQLite looks a name up among temporaries first."""
    for table, columns in _NEW_COLUMNS.items():
        added = ", ".join(f"{value or 'NULL'} AS {column}" for column, value in columns.items())
        db.execute(f"CREATE TEMP VIEW {table} AS SELECT *, {added} FROM main.{table}")
    for table, rows in _NEW_TABLES.items():
        db.execute(f"CREATE TEMP VIEW {table} AS {rows}")
