import sqlite3
from contextlib import closing

import pytest

from driftnose.project import Project
from driftnose.project.storage import cache
from driftnose.project.storage.cache import is_checkpoint

DAYS = 9


def execute(project, statement):
    with closing(sqlite3.connect(project.path)) as db, db:
        return db.execute(statement).fetchall()


def outcome(path):
    project = Project(path)
    return project.status(), project.predict().table.rows()


def uncached(project):
    execute(project, "DELETE FROM cache")
    return outcome(project.path)


@pytest.fixture
def veteran(lab):
    project = lab.project()
    for day in range(DAYS):
        project.add(lab.measure(f"day{day}", 15, age=3 * day))
        project.tell(lab.answers(project.ask(2)))
        project.status()
    return project


def test_results_are_the_same_without_the_cache_whatever_changes(lab, veteran, monkeypatch):
    assert veteran.batch_history().earlier == ()
    assert (first := outcome(veteran.path)) == uncached(veteran)

    veteran.tell(dict.fromkeys(lab.truth["day5"], "ethanol"), "day5")
    assert 0 < len(veteran.batch_history().earlier) < DAYS - 1
    assert veteran.status() != first[0]
    assert (veteran.status(), veteran.predict().table.rows()) == uncached(veteran)

    veteran.remove("day5")
    assert outcome(veteran.path) == uncached(veteran)

    monkeypatch.setattr(cache, "code_revision", lambda *_: "another")
    assert len(veteran.batch_history().earlier) == DAYS - 2


def test_a_damaged_cache_is_rebuilt_and_a_long_one_is_thinned(veteran):
    assert len(execute(veteran, "SELECT key FROM cache WHERE key LIKE 'experience%'")) <= 4
    expected, history = outcome(veteran.path), [vars(stage) for stage in veteran.life()]
    execute(veteran, "UPDATE cache SET data = zeroblob(100)")
    assert outcome(veteran.path) == expected
    assert [vars(stage) for stage in veteran.life()] == history
    assert history[-1]["drift"] == expected[0].drift


def test_checkpoints_are_few_and_near():
    before = set()
    for newest in range(1, 1100):
        kept = {position for position in range(newest + 1) if is_checkpoint(position, newest)}
        assert kept <= before | {newest - 1}  # none that was dropped is wanted again
        assert len(kept) <= newest.bit_length() + 1
        before = kept
    for late in range(1, newest):
        assert newest - max(position for position in kept | {0} if position < late) - 1 <= 3 * (newest - late)


def test_a_models_id_changes_with_the_learning_code_alone(project, monkeypatch):
    before, revision = project.status().model, cache.code_revision
    monkeypatch.setattr(cache, "code_revision", lambda *patterns: revision(*patterns) if patterns else "reworded")
    assert Project(project.path).status().model == before
    monkeypatch.setattr(cache, "code_revision", lambda *_: "another method")
    assert Project(project.path).status().model != before
