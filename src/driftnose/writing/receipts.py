"""Proof that a file is driftnose's own output, and unchanged since it was written.

A receipt is an empty file in a hidden folder, named by a hash of the output's name and content. It lies beside the
output, so that it holds for other users, in a fresh container, and after the folder has moved. With a file for each
receipt, programs that write into one folder at the same time need no lock.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

RECEIPTS = ".driftnose"


def receipt(home: Path, output: Path, content: Path | None = None) -> Path:
    """Where the receipt lies for ``output``, a file below ``home``, if it holds what the file ``content`` does."""
    name = output.relative_to(home).as_posix().encode(errors="backslashreplace") + b"\0"
    with (content or output).open("rb") as file:
        return home / RECEIPTS / hashlib.file_digest(file, lambda: hashlib.sha256(name)).hexdigest()


def is_own(home: Path, output: Path) -> bool:
    """Whether a receipt in ``home`` vouches for the file as it is now."""
    return receipt(home, output).exists()


def release(path: Path) -> None:
    """Count a worksheet that was filled in as driftnose's own again, once a project has stored all that it holds."""
    with suppress(OSError):
        _issue(receipt(path.resolve().parent, path.resolve()))


def publish(home: Path, draft: Path, output: Path) -> None:
    """Move a finished file into place. Wherever a kill falls, the file that is there has its receipt."""
    old, new = receipt(home, output) if output.exists() else None, receipt(home, output, draft)
    with suppress(OSError):  # the output matters more, and without a receipt it is only safer
        _issue(new)
    draft.replace(output)
    if old and old != new:
        with suppress(OSError):
            old.unlink()


def _issue(path: Path) -> None:
    if not path.parent.exists():
        path.parent.mkdir(exist_ok=True)
        path.parent.chmod(path.parent.parent.stat().st_mode)  # whoever may write the outputs may write their receipts
    path.touch()
