"""Output files and folders: whole or not at all, and only ever in place of driftnose's own unchanged output."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode, rmtree
from uuid import uuid4

from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.writing.receipts import RECEIPTS, is_own, publish, receipt

StrPath = str | os.PathLike[str]
_SQLITE = b"SQLite format 3\0"
_FORCE = Remedy("force", "Choose another name, or say that it may be replaced")


def check_output(
    path: StrPath, inputs: Iterable[StrPath | None] = (), *, force: bool = False, suffixes: Sequence[str] = ()
) -> Path:
    """Refuse an output that would replace anything but an empty file, or driftnose's own unchanged output.

    Call it before the work starts, so that a refusal is quick. It returns ``path`` as a ``Path``.

    Parameters
    ----------
    inputs : paths
        Files and folders that the job reads. They are never replaced, and neither is a database.
    force : bool
        Replace any other file.
    suffixes : sequence of str
        The endings that name the format, in lower case. By default any will do.

    Examples
    --------
    >>> check_output("no such folder/out.csv")
    Traceback (most recent call last):
    driftnose.errors.InputError: Cannot write out.csv: there is no folder 'no such folder'.
    """
    path = Path(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path.name}: there is no folder {str(path.parent)!r}.")
    with _explained(path):
        _check_replaceable(path, path.resolve().parent, list(inputs), force)
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {listing(filter(None, suffixes), word='or')}.")
    return path


@contextmanager
def replacing(
    path: StrPath, inputs: Iterable[StrPath | None] = (), *, force: bool = False, suffixes: Sequence[str] = ()
) -> Iterator[Path]:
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
    target = check_output(path, inputs, force=force, suffixes=suffixes).resolve()
    with drafting(target) as draft:
        yield draft
        _flush(draft)
        publish(target.parent, draft, target)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Give an empty hidden file beside ``path``, which is deleted unless the block moves it into place."""
    draft = path.with_name(f".{uuid4().hex}{path.suffix}")
    with _explained(path):
        try:
            draft.touch()
            if path.exists():
                copymode(path, draft)
            yield draft
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(
    path: StrPath, inputs: Iterable[StrPath | None] = (), *, force: bool = False, exclusive: bool = False
) -> Iterator[Path]:
    """Give a temporary folder to fill, whose files all move into the folder ``path`` if all goes well.

    The folder is made if need be. Each file must pass `check_output`, and other files stay. With ``exclusive`` the
    folder is one output: it may hold only an earlier output, and what is left of that is deleted.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "models"
    >>> with replacing_folder(path) as draft:
    ...     _ = (draft / "nose.h").write_text("done", encoding="utf-8")
    >>> [file.name for file in path.iterdir()]
    ['nose.h']
    """
    path, inputs = Path(path), list(inputs)
    folder = path.resolve()
    home = folder.parent  # the receipts lie beside the folder, so that it holds the outputs alone
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write into {path}: {nearest.name} is not a folder.")
    draft = nearest / f".{uuid4().hex}"
    with _explained(path):
        present = _files(folder) if exclusive and folder.exists() else []
        own = {file for file in present if file.is_file() and is_own(home, file)}
        if not force and (others := [file.name for file in present if file not in own]):
            raise InputError(f"{path} holds {listing(others)}, which driftnose did not write as they are now.", _FORCE)
        try:
            draft.mkdir()
            yield draft
            moves = {file: folder / file.name for file in _files(draft)}
            for file, target in moves.items():
                _check_replaceable(path / file.name, home, inputs, force)
                _flush(file)
                if target.exists():
                    copymode(target, file)
            folder.mkdir(parents=True, exist_ok=True)
            for file, target in moves.items():
                publish(home, file, target)
            for file in own.difference(moves.values()):
                receipt(home, file).unlink()
                file.unlink()
        finally:
            rmtree(draft, ignore_errors=True)


def _check_replaceable(path: Path, home: Path, inputs: list[StrPath | None], force: bool) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not an ordinary file'}. Name a file to write.")
    with path.open("rb") as file:
        start = file.read(len(_SQLITE))
    if start == _SQLITE:
        raise InputError(f"{path} is a project or another database, and is not overwritten. Choose another name.")
    target = path.resolve()
    for source in inputs:
        if source is not None and Path(source).exists() and any(map(Path(source).samefile, (path, *target.parents))):
            raise InputError(f"{path} is an input, and is not overwritten. Choose another name.")
    if start and not force and not (target.is_relative_to(home) and is_own(home, target)):
        raise InputError(f"{path} is not overwritten: driftnose did not write it, or it has changed since.", _FORCE)


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.name != RECEIPTS)


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def _explained(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        hint = " If it is open in another program, close it there." if isinstance(error, PermissionError) else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{hint}") from error
