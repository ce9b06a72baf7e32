"""Output files: never over a project or an input, and never half written."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode
from uuid import uuid4

from driftnose.errors import InputError

StrPath = str | os.PathLike[str]
_SQLITE = b"SQLite format 3\0"


def check_output(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Path:
    """Refuse an output that would destroy a project, one of ``inputs``, or a file in an input folder.

    Call it before the work starts, so that a refusal is quick. It returns ``path`` as a ``Path``.

    Examples
    --------
    >>> check_output("no such folder/out.csv")
    Traceback (most recent call last):
    driftnose.errors.InputError: Cannot write out.csv: there is no folder 'no such folder'.
    """
    path = Path(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path.name}: there is no folder {str(path.parent)!r}.")
    if not path.exists():
        return path
    if not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not an ordinary file'}. Name a file to write.")
    with path.open("rb") as file:
        if file.read(len(_SQLITE)) == _SQLITE:
            raise InputError(f"{path} is a project or another database, and is not overwritten. Choose another name.")
    places = (path, *path.resolve().parents)
    for source in inputs:
        if source is not None and Path(source).exists() and any(place.samefile(source) for place in places):
            raise InputError(f"{path} is an input, and is not overwritten. Choose another name.")
    return path


@contextmanager
def replacing(path: StrPath, inputs: Iterable[StrPath | None] = ()) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of ``path`` only if all goes well.

    ``path`` must pass `check_output`. A file that is replaced keeps its permissions, and a link stays a link.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "report.html"
    >>> with replacing(path) as draft:
    ...     _ = draft.write_text("done", encoding="utf-8")
    >>> path.read_text(encoding="utf-8")
    'done'
    """
    target = check_output(path, inputs).resolve()
    draft = target.with_name(f".{uuid4().hex}{target.suffix}")
    try:
        draft.touch()
        if target.exists():
            copymode(target, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        hint = " If it is open in another program, close it there." if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{hint}") from error
    finally:
        draft.unlink(missing_ok=True)
