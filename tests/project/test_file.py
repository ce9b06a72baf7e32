"""Nothing is lost: real processes that are killed, race, or cannot write, and files that are not whole."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from driftnose.project import FORMAT_VERSION, Project, ProjectError
from driftnose.project.storage import database

FIXTURES = Path(__file__).parent / "fixtures"
ADD_FOREVER = """
while True:
    project.add("big.csv")
    project.remove("big")
"""
TELL_FOREVER = """
while True:
    project.tell_sheet("ethanol.csv")
    project.tell_sheet("ammonia.csv")
"""


def start(script):
    prelude = "from driftnose.project import Project\nproject = Project('nose.db')\nprint(flush=True)\n"
    return subprocess.Popen([sys.executable, "-c", prelude + script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def execute(statement):
    with closing(sqlite3.connect("nose.db")) as db, db:
        return db.execute(statement).fetchall()


def kill_while_writing(script, chance):
    """Kill at a random moment after a write has begun. Returns whether a transaction was cut short."""
    journal = Path("nose.db-journal")
    journal.unlink(missing_ok=True)  # one that was never synced is left behind, and means nothing
    with start(script) as process:
        process.stdout.readline()
        while not journal.exists():
            assert process.poll() is None
            time.sleep(0.0005)
        time.sleep(chance.choice([0, 0.005, 0.05]) * chance.random())
        process.kill()
    return journal.exists()


def test_killed_in_add(lab):
    project, chance, cut_short = lab.project(), random.Random(0), 0
    lab.measure("big", 30_000, labelled=True)
    while cut_short < 3:
        cut_short += kill_while_writing(ADD_FOREVER, chance)
        if batches := project.batches():
            assert (len(batches), batches[0].answers) == (1, 30_000)
            assert np.array_equal(Project("nose.db").rows().X, lab.X["big"])
        assert len(execute("SELECT * FROM texts")) == 1 + len(batches)
        assert execute("PRAGMA integrity_check") == [("ok",)]


def test_killed_in_tell(lab):
    project, chance, cut_short = lab.project(), random.Random(1), 0
    project.add(lab.measure("big", 5000))
    for label in ("ethanol", "ammonia"):
        lab.write(f"{label}.csv", [{"id": id, "label": label} for id in lab.truth["big"]])
    while cut_short < 3:
        cut_short += kill_while_writing(TELL_FOREVER, chance)
        labels = list(project.ledger().labels.values())
        assert labels in ([], ["ethanol"] * 5000, ["ammonia"] * 5000)
        assert project.batches()[0].answers == len(labels)
        assert execute("PRAGMA integrity_check") == [("ok",)]


def test_two_writers_at_once(lab, project):
    lab.measure("june")
    script = """
input()
project.add("june.csv")
for row in range({}, 60, 2):
    project.tell({{f"Mx{{row}}": "ethanol"}}, "march")
"""
    with start(script.format(0)) as even, start(script.format(1)) as odd:
        for process in (even, odd):
            process.stdout.readline()
        for process in (even, odd):
            process.stdin.write(b"\n")
            process.stdin.flush()
        assert (even.wait(), odd.wait()) == (0, 0)
    assert [(batch.name, batch.answers) for batch in project.batches()] == [("march", 60), ("june", 0)]
    assert execute("PRAGMA journal_mode") == [("delete",)]


def test_a_write_that_fails_changes_nothing(lab, project):
    resource = pytest.importorskip("resource", reason="this system cannot limit the size of a file")
    lab.measure("big", 30_000)
    before = project.path.read_bytes()

    def fail(*command, limit):
        done = subprocess.run(
            [sys.executable, "-B", "-c", "from driftnose.cli.app import main; main()", *command],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
            capture_output=True,
            encoding="utf-8",
        )
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "Is the disk full? Nothing was changed." in done.stderr

    fail("add", "nose.db", "big.csv", limit=len(before) + 100_000)
    assert len(project.batches()) == 1
    assert project.path.read_bytes() == before
    fail("init", "new.db", "reference.csv", limit=50_000)
    assert Project.create("new.db", "reference.csv").batches() == []


def test_a_failed_step_inside_a_transaction_is_taken_back_alone(project):
    def tell_and_fail():
        with project.transaction():
            project.tell({"Mx2": "ethanol"})
            project.status()
            raise KeyboardInterrupt

    with project.transaction():
        project.tell({"Mx1": "ethanol"})
        with pytest.raises(KeyboardInterrupt):
            tell_and_fail()
    assert project.ledger().labels == {1: "ethanol"}
    assert project.status() == Project("nose.db").status()


def test_a_locked_file_can_be_read_and_a_write_says_why_it_cannot(lab, project, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    with closing(sqlite3.connect("nose.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert project.status().rows == 60
        with pytest.raises(ProjectError, match="Another program is using"):
            project.tell({"Mx1": "ethanol"})


def test_init_never_overwrites(project, run):
    for name in ("nose.db", "march.csv"):
        before = Path(name).read_bytes()
        assert "never overwrites" in run(f"init {name} reference.csv", status=1).text
        assert Path(name).read_bytes() == before
    run("init new.db march.csv", status=1)
    assert not Path("new.db").exists()


def test_files_that_are_no_project_are_refused_and_left_alone(project, run):
    Path("empty.db").touch()
    with closing(sqlite3.connect("other.db")) as db:
        db.execute("CREATE TABLE other (x)")
    for name in ("march.csv", "empty.db", "other.db"):
        before = Path(name).read_bytes()
        assert "not a driftnose project" in run(f"add {name} march.csv", status=1).text
        assert Path(name).read_bytes() == before
    assert "There is no project" in run("status missing.db", status=1).text
    assert not Path("missing.db").exists()
    execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    assert "newer driftnose" in run("status nose.db", status=1).text


def test_damage_is_refused_and_never_gives_another_result(lab, project):
    project.tell(lab.answers(project.ask(5)))
    execute("DELETE FROM cache")
    whole = project.path.read_bytes()
    expected = project.predict().table

    def flipped(text):
        position = whole.index(text) + len(text) - 1
        return whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :]

    size = database.PAGE_SIZE
    wiped = [whole[:start] + bytes(size) + whole[start + size :] for start in range(size, len(whole), size)]
    must_fail = [whole[: len(whole) // 2], flipped(lab.X["march"][7].tobytes()), flipped(b'"gas"')]
    last = project.history()[-1]
    must_fail.append(flipped(f"{last.id}{last.label}".encode()))
    for number, content in enumerate(must_fail + wiped):
        (path := Path(f"{number}.db")).write_bytes(content)
        try:
            outcome = Project(path).predict().table.equals(expected)
        except ProjectError as error:
            outcome = "damaged" in str(error) and "refused"
        assert outcome == "refused" if number < len(must_fail) else outcome, number


def test_format_1_still_opens(lab):
    project = Project(shutil.copy(FIXTURES / "format-1.db", "nose.db"))
    assert [(b.name, b.rows, b.answers, b.open_questions) for b in project.batches()] == [
        ("march", 31, 5, 2),
        ("june", 12, 0, 0),
    ]
    assert project.classes == ["ammonia", "ethanol", "ethylene", "乙醛"]
    assert {event.action for event in project.history()} == {
        "added", "removed", "asked", "drawn for audit", "answered", "corrected", "skipped", "withdrawn", "undone",
        "set target accuracy",
    }  # fmt: skip
    assert project.status("march").audit.total == 1
    assert project.predict(batch="march").table["source"].value_counts(sort=True).rows() == [
        ("model", 25),
        ("answer", 6),
        ("unreadable", 1),
    ]
    assert project.tell({project.ask(1).questions[0].id: "ethanol"}).changes


@pytest.fixture
def rich(lab):
    """A project of the present format with samples, amounts, an audit, issued results and a file taken out."""
    return Project(shutil.copy(FIXTURES / f"format-{FORMAT_VERSION}.db", "rich.db"))


def test_format_2_still_opens(rich):
    settings = rich.settings
    assert (settings.group, settings.amounts, settings.units, settings.ambient) == ("lot", ("ppm",), ("ppm",), ("RH",))
    assert [(b.name, b.rows, b.answers, b.open_questions) for b in rich.batches()] == [("march", 36, 5, 1)]
    assert [input.source for input in rich.inputs() if input.removed] == ["wrong.csv"]
    assert (rich.status().samples, len(rich.status().closed_audits)) == (12, 1)
    assert rich.explain("M0").issued[0].issue.rows == 36
    assert rich.tell({rich.ask(1).questions[0].id: "ethanol"}).changes


def test_a_dump_has_samples_amounts_authors_and_issued_results(lab, rich):
    rich.dump("dump")
    told = [line for line in lab.read("dump/history.csv") if line["certificate"]]
    assert [(line["by"], line["ppm"], line["certificate"]) for line in told] == [
        ("Kim", "<5", "C-0"),
        ("Kim", "", "C-1"),
        ("Kim", "12.5", "C-2"),
    ]
    (issue,) = lab.read("dump/issues.csv")
    assert {line["model"] for line in lab.read("dump/issued-0001-march.csv")} == {issue["model"]}
    copy = Project.create("copy.db", "dump/reference.csv", amounts=["ppm"], ambient=["RH"])
    copy.add("dump/batch-0001-march.csv", "march")
    assert copy.predict().table.equals(rich.predict().table)


def test_a_dump_that_fails_leaves_nothing(lab, project):
    execute("UPDATE blocks SET readings = x'00' WHERE input = 2")
    before = set(lab.folder.iterdir())
    with pytest.raises(ProjectError, match="damaged"):
        project.dump("dump")
    assert set(lab.folder.iterdir()) == before


def test_a_dump_can_be_read_back(lab, project):
    project.tell(lab.answers(project.ask(4)))
    project.dump("dump")
    copy = Project.create("copy.db", "dump/reference.csv", "gas", "sample")
    copy.add("dump/batch-0001-march.csv", "march")
    assert copy.predict().table.equals(project.predict().table)
    assert [line["action"] for line in lab.read("dump/history.csv")] == ["added"] * 2 + ["asked"] * 4 + ["answered"] * 4
    project.dump("dump")
    lab.write("dump/history.csv", [{"mine": "now"}])
    with pytest.raises(ValueError, match="did not write"):
        project.dump("dump")
