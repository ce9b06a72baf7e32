import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from driftnose import InputError
from driftnose.writing.files import check_output, replacing, replacing_folder


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, content, **options):
    with replacing(path, **options) as draft:
        draft.write_bytes(content)


def write_folder(path, contents, fail=False, **options):
    with replacing_folder(path, **options) as draft:
        for name, content in contents.items():
            (draft / name).write_bytes(content)
        if fail:
            raise OSError(28, "No space left on device")


def contents(folder="."):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")
    }


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "report.html", "nose.onnx", "nose.h", "乙醇" * 40])
def test_own_output_is_replaced_until_someone_changes_it(name):
    for night in (b"1", b"2", b"2", b"3"):
        write(name, night)
    assert Path(name).read_bytes() == b"3"
    assert len(contents(".driftnose")) == 1
    Path(name).write_bytes(b"2")
    with pytest.raises(InputError, match="changed since") as refusal:
        write(name, b"4")
    assert [remedy.option for remedy in refusal.value.remedies] == ["force"]
    assert Path(name).read_bytes() == b"2"
    write(name, b"4", force=True)
    write(name, b"5")


def test_a_copy_of_an_output_is_the_users():
    write("out.csv", b"1")
    shutil.copy2("out.csv", "archive.csv")
    with pytest.raises(InputError, match="not overwritten"):
        write("archive.csv", b"2")


def test_outputs_are_known_after_their_folder_moved():
    Path("here").mkdir()
    write("here/out.csv", b"1")
    write(Path("here").rename("there") / "out.csv", b"2")


def test_an_empty_file_is_replaced_and_keeps_its_permissions_and_links():
    Path("made-by-mktemp").touch(0o600)
    Path("link").symlink_to("made-by-mktemp")
    write("link", b"1")
    write("link", b"2")
    assert Path("made-by-mktemp").read_bytes() == b"2"
    assert Path("made-by-mktemp").stat().st_mode & 0o777 == 0o600


def test_a_failed_write_changes_nothing():
    def fail():
        with replacing("out.csv") as draft:
            draft.write_bytes(b"half")
            raise OSError(28, "No space left on device")

    write("out.csv", b"old")
    before = contents()
    with pytest.raises(InputError, match="No space"):
        fail()
    assert contents() == before


def test_a_project_is_not_overwritten_whatever_its_name():
    with closing(sqlite3.connect("nose.csv")) as database:
        database.execute("create table t (x)")
    with pytest.raises(InputError, match="is a project"):
        write("nose.csv", b"1", force=True)


def test_an_input_is_not_overwritten_under_any_name():
    Path("in/a").mkdir(parents=True)
    write("in/a/1.csv", b"x")
    Path("link.csv").hardlink_to("in/a/1.csv")
    for output, source in [("link.csv", "in/a/1.csv"), ("in/a/1.csv", "in")]:
        with pytest.raises(InputError, match="is an input"):
            check_output(output, [None, source], force=True)


@pytest.mark.parametrize("exclusive", [False, True])
def test_a_failed_folder_leaves_nothing(exclusive):
    with pytest.raises(InputError, match="No space"):
        write_folder("a/b", {"1.csv": b"1"}, fail=True, exclusive=exclusive)
    assert not contents()


def test_a_folder_gets_all_its_files_or_none():
    write_folder("models", {"a.h": b"1", "b.h": b"1"})
    Path("models/notes.txt").write_bytes(b"mine")
    write_folder("models", {"a.h": b"2"})
    Path("models/b.h").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"b\.h is not overwritten"):
        write_folder("models", {"a.h": b"3", "b.h": b"3"})
    assert contents("models") == {"a.h": b"2", "b.h": b"edited", "notes.txt": b"mine"}


def test_an_exclusive_folder_loses_only_its_own_leftovers():
    write_folder("dump", {"a.csv": b"1", "b.csv": b"1"}, exclusive=True)
    write_folder("dump", {"a.csv": b"2"}, exclusive=True)
    assert contents("dump") == {"a.csv": b"2"}
    Path("dump/notes.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"holds notes\.txt"):
        write_folder("dump", {"a.csv": b"3"}, exclusive=True)
    write_folder("dump", {"c.csv": b"3"}, exclusive=True, force=True)
    assert contents("dump") == {"c.csv": b"3", "notes.txt": b"mine"}
