"""The SQLite file: transactions, the format version, and SQLite's failures in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path

from driftnose.errors import DriftnoseError
from driftnose.project.storage import migration

APPLICATION_ID = int.from_bytes(b"Nose")
FORMAT_VERSION = 2
PATIENCE = 60.0  # seconds to wait for another program that is using the file
PAGE_SIZE = 16384  # large batches are written faster than with the usual 4096


class ProjectError(DriftnoseError):
    """The project file cannot be read or written."""


@contextmanager
def transaction(path: Path, write: bool, patience: float | None = None) -> Iterator[sqlite3.Connection]:
    """One transaction on an existing project. It is committed unless the block raises."""
    if path.is_dir():
        raise ProjectError(f"{path} is a folder. Name a project file, or open it as a fleet.")
    if not path.is_file():
        raise ProjectError(f"There is no project at {path}. Start one with: driftnose init {path.name} REFERENCE")
    with _connection(path, patience or PATIENCE) as db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise _foreign(path)
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise ProjectError(
                f"{path} was written by a newer driftnose (format {version}; this one reads up to {FORMAT_VERSION}). "
                "Upgrade driftnose to open it."
            )
        if version < FORMAT_VERSION and write:
            migration.upgrade(db, _schema())
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        elif version < FORMAT_VERSION:
            migration.view_as_upgraded(db)
        yield db
        db.execute("COMMIT")


@contextmanager
def savepoint(db: sqlite3.Connection) -> Iterator[None]:
    """A part of a transaction that is taken back if it raises."""
    db.execute("SAVEPOINT part")
    try:
        yield
    except BaseException:
        if db.in_transaction:  # after a failed write, SQLite has already rolled back the whole
            db.execute("ROLLBACK TO part")
        raise
    finally:
        if db.in_transaction:
            db.execute("RELEASE part")


def check_vacant(path: Path) -> None:
    """Refuse a path that holds anything. An empty file is what an interrupted ``creation`` leaves."""
    if not path.parent.is_dir():
        raise ProjectError(f"The folder {path.parent} does not exist.")
    interrupted = path.with_name(f"{path.name}-journal").exists()
    if path.is_dir() or (path.exists() and path.stat().st_size and not interrupted):
        raise _occupied(path)


@contextmanager
def creation(path: Path) -> Iterator[sqlite3.Connection]:
    """The first transaction of a new project. Of two programs that race for the path, one is refused."""
    check_vacant(path)
    with _connection(path, PATIENCE) as db:
        db.execute(f"PRAGMA page_size = {PAGE_SIZE}")
        db.execute("BEGIN IMMEDIATE")
        if db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise _occupied(path)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for statement in _schema():
            db.execute(statement)  # executescript would commit
        yield db
        db.execute("COMMIT")


def _schema() -> list[str]:
    return Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").split(";\n")


@contextmanager
def _connection(path: Path, patience: float) -> Iterator[sqlite3.Connection]:
    """Closing the connection rolls back whatever was not committed.

    SQLite's defaults, a rollback journal and a full sync, keep a project one file between commands. They are safe on
    a local disk only: a network share's locks and syncs may fail unnoticed (https://www.sqlite.org/useovernet.html).
    """
    try:
        with closing(sqlite3.connect(path.absolute(), timeout=patience, isolation_level=None)) as db:
            yield db
    except JSONDecodeError as error:
        raise _damaged(path, "a stored list cannot be read") from error
    except sqlite3.DatabaseError as error:
        raise _explained(path, error) from error


def _explained(path: Path, error: sqlite3.DatabaseError) -> ProjectError:
    match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return _foreign(path)
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return ProjectError(f"Another program is using {path}. Nothing was changed: try again when it is done.")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return ProjectError(f"{path} or its folder is read-only or out of reach ({error}). Nothing was changed.")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_TOOBIG:
            return ProjectError(f"{path} could not be used ({error}). Is the disk full? Nothing was changed.")
    return _damaged(path, error)


def _damaged(path: Path, cause: object) -> ProjectError:
    return ProjectError(f"{path} is damaged ({cause}). Restore it from a backup.")


def _foreign(path: Path) -> ProjectError:
    return ProjectError(f"{path} is not a driftnose project. The project comes first: the file that init made.")


def _occupied(path: Path) -> ProjectError:
    return ProjectError(f"{path} already exists, and init never overwrites. Choose another name.")
