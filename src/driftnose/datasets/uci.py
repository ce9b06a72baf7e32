"""The UCI gas sensor array drift data: ten batches from one instrument over three years."""

import zlib
from os import PathLike
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

import numpy as np

from driftnose.datasets.labelled import Labelled
from driftnose.errors import DriftnoseError, InputError, Remedy
from driftnose.readers import Dat, read_dat

URL = "https://archive.ics.uci.edu/static/public/270/gas+sensor+array+drift+dataset+at+different+concentrations.zip"
CHECKSUM = "sha1:385190f8143902b279d8592fa60d50126ccf9d7c"
UCI_GASES = ("ethanol", "ethylene", "ammonia", "acetaldehyde", "acetone", "toluene")
FILES = tuple(f"batch{number}.dat" for number in range(1, 11))


def load_uci(path: str | PathLike[str] | None = None) -> list[Labelled]:
    """The ten batches, named "1" to "10", with 128 features and the gases' names as labels.

    The data are by Vergara, Vembu, Ayhan, Ryan, Homer and Huerta (2012), and Rodriguez-Lujan, Fonollosa, Vergara,
    Homer and Huerta (2014), DOI 10.24432/C5MK6M, for research use. Most batches are sorted by gas.

    Parameters
    ----------
    path : path, optional
        The folder of ``batch1.dat`` to ``batch10.dat``, a zip of them, or a folder that holds them in
        ``uci-drift``. By default the official archive is downloaded, once, into the user's cache.

    Examples
    --------
    >>> [len(batch) for batch in load_uci("uci-drift")]  # doctest: +SKIP
    [445, 1244, 1586, 161, 197, 2300, 3613, 294, 470, 3600]
    """
    source = _download() if path is None else Path(path).expanduser()
    if not source.exists():
        raise InputError(f"There is no folder or zip {source}.")
    files = _from_folder(source) if source.is_dir() else _from_zip(source)
    return [_labelled(dat, number, files[0]) for number, dat in enumerate(files, 1)]


def _download() -> Path:
    import pooch

    try:
        return Path(pooch.retrieve(URL, CHECKSUM, fname="uci-drift.zip", path=pooch.os_cache("driftnose")))
    except (OSError, ValueError) as error:
        cause = "did not match its checksum" if type(error) is ValueError else f"failed ({type(error).__name__})"
        raise DriftnoseError(
            f"The download of the UCI data {cause}. Fetch {URL} another way.",
            Remedy("data", "Then name the zip, or its folder"),
        ) from error


def _from_folder(folder: Path) -> list[Dat]:
    if not (folder / FILES[0]).exists() and (folder / "uci-drift").is_dir():
        folder /= "uci-drift"
    _check_complete(folder, {file.name for file in folder.iterdir()})
    return [read_dat(folder / name) for name in FILES]


def _from_zip(path: Path) -> list[Dat]:
    try:
        with ZipFile(path) as archive:
            members = [PurePosixPath(member) for member in archive.namelist()]
            homes = {member.parent for member in members if member.name in FILES}
            if len(homes) > 1:
                raise InputError(f"{path} has batches in more than one folder. Unpack it and name the one to use.")
            _check_complete(path, {member.name for member in members})
            home = homes.pop()
            return [read_dat(archive.read(str(home / name)), f"{path.name}, {name}") for name in FILES]
    except (BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is neither a folder nor a sound zip: {error}.") from error


def _check_complete(source: Path, names: set[str]) -> None:
    if missing := [name for name in FILES if name not in names]:
        lacks = "has none of them" if len(missing) == len(FILES) else f"lacks {', '.join(missing)}"
        raise InputError(f"The UCI data are {FILES[0]} to {FILES[-1]}, but {source} {lacks}.")


def _labelled(dat: Dat, number: int, first: Dat) -> Labelled:
    if (unknown := dat.gas[(dat.gas < 1) | (dat.gas > len(UCI_GASES))]).size:
        raise InputError(f"{FILES[number - 1]} has the gas code {unknown[0]}, but the UCI codes are 1 to 6.")
    if dat.features != first.features:
        raise InputError(f"{FILES[number - 1]} has {len(dat.features)} features, and {FILES[0]} {len(first.features)}.")
    return Labelled(dat.X, np.array(UCI_GASES)[dat.gas - 1], dat.ppm, dat.features, str(number))
