"""Device names: as file names on any system, and as they come back from a spreadsheet."""

import hashlib
import re
from collections.abc import Collection, Container
from unicodedata import normalize
from urllib.parse import unquote

import polars as pl

from driftnose.errors import InputError
from driftnose.project.labelling.matching import IdIndex

MAX_BYTES = 80  # with every byte escaped, and SQLite's "-journal", this still fits a file name's 255
_UNSAFE = re.compile(r"^(?=(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)).|^[-. ]|[. ]$|[^\w. -]", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


def file_stem(device: str, taken: Container[str] = ()) -> str:
    """A device's file name, without its ending. What some system forbids is escaped as in a URL.

    ``taken`` holds the `folded` stems of the other devices. A name that would collide with one is escaped in full.

    Examples
    --------
    >>> file_stem("Nose 7"), file_stem("hall/3"), file_stem("NUL"), file_stem("a1", taken={folded("A1")})
    ('Nose 7', 'hall%2F3', '%4EUL', '%61%31')
    """
    if len(device.encode()) > MAX_BYTES:
        raise InputError(f"The name is too long for a file: the limit is {MAX_BYTES} bytes. Is this the device column?")
    if _ROUNDED.fullmatch(device):
        raise InputError("A spreadsheet has rounded this serial number. Save the device column as text.")
    stem = _UNSAFE.sub(lambda match: _escaped(match[0]), device)
    return _escaped(device) if folded(stem) in taken else stem


def device_name(stem: str) -> str:
    """The inverse of `file_stem`."""
    return normalize("NFC", unquote(stem))


def folded(stem: str) -> str:
    """Stems that fold alike may be one file on Windows or macOS."""
    return normalize("NFKC", normalize("NFKC", stem).upper().casefold())


def device_key(device: str) -> str:
    """A word that names a device, and that no spreadsheet alters."""
    return f"d_{hashlib.sha256(device.encode()).hexdigest()[:12]}"


def match_devices(cells: Collection[tuple[str, str]], devices: Collection[str]) -> dict[tuple[str, str], str]:
    """The device that each pair of a name and a `device_key` means. The key may be "".

    A name in another case, or a number written another way, means the one known device that is like it, unless the
    table uses that device's own spelling too. A key overrules the name, unless that is plainly another device's.

    Examples
    --------
    >>> list(match_devices([("7", ""), ("NOSE", ""), ("new", "")], ["007", "nose"]).values())
    ['007', 'nose', 'new']
    """
    names = {name: normalize("NFC", name) for name, _ in cells}
    known, written = list(devices), set(names.values())
    index, keyed = IdIndex(pl.Series(known, dtype=pl.String), written), {device_key(name): name for name in known}

    def meant(name: str, key: str) -> str:
        alike = [known[position] for position in index.similar(name)]
        if key in keyed and (keyed[key] in alike or not alike):
            return keyed[key]
        return alike[0] if len(alike) == 1 and alike[0] not in written else name

    return {(name, key): meant(names[name], key) for name, key in cells}


def _escaped(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())
