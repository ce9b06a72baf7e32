"""Projects of format 1 open whole. The fixture and its dump were written by the release that had that format."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from driftnose import InputError
from driftnose.project import Project, ProjectError
from driftnose.project.storage import database
from driftnose.readers import Acquisition, read_table

RELEASED = Path(__file__).parent / "fixtures" / "format-1-history"
KILL_AT_EACH_STATEMENT = """
import os, shutil, sqlite3, sys
from itertools import count
from pathlib import Path
from driftnose.project.storage import database

def dying(*arguments, connect=sqlite3.connect, **options):
    db, statements = connect(*arguments, **options), count()
    db.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file before the commit
    db.set_trace_callback(lambda _: next(statements) == last and os.kill(os.getpid(), 9))
    return db

sqlite3.connect = dying
for last in count():
    path = Path(shutil.copy("nose.db", f"killed-{last}.db"))
    if not (child := os.fork()):
        with database.transaction(path, write=True):
            pass
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        break
"""


@pytest.fixture
def old(lab):
    return Project(shutil.copy(RELEASED / "nose.db", "nose.db"))


def query(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


def facts(project):
    return project.settings, project.batches(), project.inputs(), project.history(), project.class_order


def upgrade(project):
    with project.transaction():
        pass
    assert query(project.path, "PRAGMA user_version") == [(2,)]


@pytest.mark.parametrize("upgraded", [False, True])
def test_all_that_the_release_dumped_is_still_there(old, upgraded):
    if upgraded:
        upgrade(old)
    old.dump("dump")
    for file in (RELEASED / "dump").iterdir():
        then, now = (pl.read_csv(path, infer_schema=False) for path in (file, Path("dump", file.name)))
        assert now[: len(then) if file.stem == "settings" else None].select(then.columns).equals(then), file.name
    assert old.class_order == ["ammonia", "ethanol", "ethylene", "乙醛", "acetone"]
    assert [input.source for input in old.inputs() if input.removed] == ["wrong.csv"]
    assert (old.status("march").audit.total, old.settings.acquisition.version) == (2, 1)


def test_an_upgraded_file_is_like_a_new_one(lab, old):
    before = facts(old)
    upgrade(old)
    assert facts(old) == before
    new = Project.create("new.db", RELEASED / "dump" / "reference.csv")
    layout = "SELECT s.name, c.name, c.type, c.[notnull] FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c"
    assert sorted(query(old.path, layout), key=str) == sorted(query(new.path, layout), key=str)


def test_the_work_goes_on_where_it_was_left(old):
    assert not old.add(RELEASED / "march.csv").new
    assert old.remove_input("more.csv").rows == 6
    assert old.undo("march").changes
    asked = old.ask(batch="june").questions
    assert [question.repeated for question in asked] == [True, True]
    old.tell({asked[0].id: "ethanol"}, "june", by="Kim")
    assert old.predict(record=True).model == old.issues()[0].model
    assert [(batch.rows, batch.answers) for batch in old.batches()] == [(30, 3), (12, 1)]


def test_a_read_only_file_is_read_and_left_alone(old, monkeypatch, run):
    expected = Project(shutil.copy("nose.db", "copy.db"))
    upgrade(expected)
    table, content, connect = expected.predict().table, old.path.read_bytes(), sqlite3.connect
    # File permissions would not bind a superuser.
    monkeypatch.setattr(
        database.sqlite3, "connect", lambda path, **options: connect(f"{path.as_uri()}?mode=ro", uri=True, **options)
    )
    assert old.predict().table.equals(table)
    for command in ("status nose.db", "report nose.db -o report.html", "explain nose.db J1", "dump nose.db -o dump"):
        run(command)
    with pytest.raises(ProjectError, match="read-only"):
        old.skip("J1")
    assert old.path.read_bytes() == content


def test_a_step_that_fails_does_not_upgrade(old, run):
    content = old.path.read_bytes()
    run("tell nose.db --id J1 --label unheard-of", status=1)
    assert old.path.read_bytes() == content


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
def test_a_kill_at_any_statement_leaves_all_or_nothing(old):
    expected, content = facts(old), old.path.read_bytes()
    subprocess.run([sys.executable, "-W", "ignore", "-c", KILL_AT_EACH_STATEMENT], check=True)
    *killed, finished = sorted(Path().glob("killed-*.db"), key=lambda path: int(path.stem[7:]))
    assert any(path.read_bytes() != content for path in killed)
    for path in killed:
        assert facts(Project(path)) == expected
        assert path.read_bytes() == content
    assert (facts(Project(finished)), query(finished, "PRAGMA user_version")) == (expected, [(2,)])


def test_an_old_project_learns_its_sampling_interval_from_the_references_recordings(lab):
    def record(folder, heights, interval=1):
        Path(folder).mkdir(parents=True)
        for height in heights:
            lines = (f"{step * interval},{100 + height * min(step, 9) ** 0.5}\n" for step in range(30))
            Path(folder, f"{height}.csv").write_text("time,MQ3\n" + "".join(lines), encoding="utf-8")
        return folder

    record("reference/apple", range(10, 15))
    record("reference/pear", range(30, 35))
    project = Project.create("old.db", read_table("reference", like=Acquisition(version=1), folder_labels=True))
    with closing(sqlite3.connect("old.db")) as db, db:
        db.execute("DELETE FROM settings WHERE name = 'acquisition'")  # which format 1 did not have
    assert any("a reading every 1 s" in remark for remark in project.add(record("march", [16, 28])).remarks)
    before = project.reference().X
    project.replace_reference("reference")
    assert (project.reference().X.tolist(), len(project.batches())) == (before.tolist(), 1)
    with pytest.raises(InputError, match="sampling interval is 2 s"):
        project.add(record("april", [17, 29], interval=2))
