"""Derived data kept in the project, so that a command need not replay every earlier batch.

An entry's key is a hash of all that it was derived from. A stale entry is therefore never found, and nothing has to
be invalidated: entries are deleted only to keep the file small.
"""

import hashlib
import zlib
from collections.abc import Mapping
from functools import cache
from itertools import accumulate
from pathlib import Path

import driftnose
from driftnose.project.storage.store import REFERENCE, Store

EXPERIENCE, DRIFT, POINT, AUDIT = "experience", "drift", "point", "audit"
_DERIVING_CODE = ("*.py", "methods/**/*.py", "drift/*.py", "recalibration/**/*.py", "project/**/*.py")
_MODEL_CODE = ("arrays.py", "methods/**/*.py", "recalibration/**/*.py", "project/analysis/learning.py")


@cache
def program_version() -> str:
    """The version of driftnose, which is slow to look up."""
    return driftnose.__version__


@cache
def code_revision(patterns: tuple[str, ...] = _DERIVING_CODE) -> str:
    """A hash of source files: by default all that derive data, so that no change to them can be overlooked."""
    package = Path(driftnose.__file__).parent
    files = sorted(file for pattern in patterns for file in package.glob(pattern))
    return _hash("".join(file.read_text(encoding="utf-8") for file in files))


def experience_keys(store: Store) -> dict[int, str]:
    """For the reference and each batch, in order, the key of all that has been learnt up to and including it.

    A key ends in a hash of just what shapes the model, which changes to the rest of the program leave alone.
    """
    settings, digests = store.settings(), store.digests()
    origin = f"{code_revision(_MODEL_CODE)} {settings.method} {settings.seed} {settings.features} {settings.ambient}"
    models = list(accumulate(digests.values(), lambda before, digest: _hash(before + digest), initial=origin))[1:]
    prefix = f"{EXPERIENCE} {code_revision()[:16]}"
    return {number: prefix + model for number, model in zip(digests, models, strict=True)}


def drift_key(store: Store, batch: int) -> str:
    """The key of a batch's comparison with the reference, which its answers help."""
    digests = store.db.execute("SELECT digest FROM batches WHERE number IN (?, ?) ORDER BY number", (REFERENCE, batch))
    return make_key(f"{DRIFT} {batch}", str(digests.fetchall()))


def point_key(batch: int, experience_key: str, audited: int) -> str:
    """The key of what is expected of a batch's model. ``audited`` is its last event, if it has ever had an audit."""
    return make_key(f"{POINT} {batch}", f"{experience_key} {audited}")


def is_checkpoint(position: int, newest: int) -> bool:
    """Whether to keep the experience after the batch at ``position``, where the first batch is at 1.

    The older they are, the further apart the checkpoints lie. Their number grows with the logarithm of the number
    of batches, and a late answer for the batch of k days ago replays at most 3k of them.

    Examples
    --------
    >>> [position for position in range(1, 1001) if is_checkpoint(position, 1000)]
    [512, 768, 896, 960, 976, 984, 992, 996, 998, 999]
    """
    return 0 < position < newest <= position + 2 * (position & -position)


def lookup(store: Store, key: str) -> bytes | None:
    """An entry, unless it is absent or damaged."""
    found = store.db.execute("SELECT data, checksum FROM cache WHERE key = ?", (key,)).fetchone()
    return found[0] if found and isinstance(found[0], bytes) and zlib.crc32(found[0]) == found[1] else None


def stored_keys(store: Store) -> set[str]:
    """The keys of all entries."""
    return {key for (key,) in store.db.execute("SELECT key FROM cache")}


def save(store: Store, entries: Mapping[str, bytes]) -> None:
    """Add entries, and delete those of the same kind and batch, and experiences that are no longer checkpoints."""
    kinds, wanted = {key.rpartition(" ")[0] for key in entries}, set()
    if EXPERIENCE in kinds:
        keys = list(experience_keys(store).values())
        wanted = {key for position, key in enumerate(keys) if is_checkpoint(position, len(keys) - 1)}
    useless = [key for key in stored_keys(store) - wanted if key.rpartition(" ")[0] in {*kinds, DRIFT}]
    store.db.executemany("DELETE FROM cache WHERE key = ?", zip(useless))
    lines = ((key, zlib.crc32(data), data) for key, data in entries.items())
    store.db.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", lines)


def make_key(kind: str, content: str) -> str:
    """The key of an entry of some kind, given all the facts that it is derived from."""
    return f"{kind} {_hash(code_revision() + content)}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
