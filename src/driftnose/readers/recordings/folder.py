"""A folder of time series as a table, with one row a measurement."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import polars as pl

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.readers.limits import MAX_RECORDINGS, check_limit
from driftnose.readers.recordings.bosch import read_cycles
from driftnose.readers.recordings.responses import read_response, tabulate
from driftnose.readers.tables.frames import FrameTable
from driftnose.readers.tables.table import file_hash

Progress = Callable[[list[str]], Iterable[str]]
_FORMATS = {".csv": "CSV", ".tsv": "CSV", ".txt": "CSV", ".nos": "PEN3", ".bmerawdata": "Bosch"}


class RecordingsTable(FrameTable):
    """The features of a folder of recordings, or of one recording.

    Attributes
    ----------
    frame : polars frame
        ``id`` (the file's path in the folder), ``label`` or ``folder`` (its subfolder), notes, then features.
    """

    def __init__(
        self,
        path: Path,
        *,
        decimal: str | None = None,
        encoding: str | None = None,
        folder_labels: bool = False,
        progress: Progress = iter,
    ) -> None:
        remarks: list[str] = []
        self._files = _find(path, remarks)
        if next(iter(self._files.values())).suffix.lower() == ".bmerawdata":
            frame = _heater_cycles(self._files, progress, remarks)
        else:
            responses = {id: read_response(self._files[id], decimal, encoding) for id in progress([*self._files])}
            frame = tabulate(responses, remarks)
        folder = pl.col("id").str.extract(r"^([^/]+)/") if path.is_dir() else pl.lit(None, pl.String)
        if folder_labels and any(id.count("/") > 1 for id in self._files):
            remarks.append("There are folders within folders. The outer one is taken as the class.")
        if folder_labels and "label" in frame.columns:
            folder = pl.coalesce(pl.col("label").replace("", None), folder)
        name = "label" if folder_labels else "folder"
        self.frame = frame.select("id", folder.alias(name), pl.exclude("id", name))
        super().__init__(path, self.frame, ".")
        self.remarks = remarks

    @cached_property
    def sha256(self) -> str:
        """For a folder, the SHA-256 of the list of its recordings' hashes and paths."""
        if not self.path.is_dir():
            return file_hash(self.path)
        listed = "".join(f"{file_hash(file)}  {id}\n" for id, file in self._files.items())
        return hashlib.sha256(listed.encode()).hexdigest()

    def _place(self, line: int) -> str:
        return str(self.frame["id"][line - 1])


def _find(path: Path, remarks: list[str]) -> dict[str, Path]:
    """The recordings by their ids, in order."""
    if not path.is_dir():
        return {_id(Path(path.absolute().parent.name, path.name)): path}
    files, seen = {}, {path.resolve()}
    for folder, folders, names in os.walk(path, onerror=_raise, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        folders[:] = [name for name in folders if Path(folder, name).resolve() not in seen]  # a link may lead back
        seen.update(Path(folder, name).resolve() for name in folders)
        for file in (Path(folder, name) for name in names if not name.startswith((".", "~$"))):
            files[_id(file.relative_to(path))] = file
        check_limit(path.name, len(files), MAX_RECORDINGS, "files")
    formats = {id: _FORMATS.get(file.suffix.lower()) for id, file in sorted(files.items())}
    found = Counter(filter(None, formats.values()))
    if not found:
        raise InputError(f"{path} has no recordings: there is no {', '.join(_FORMATS)} file in it.")
    if "PEN3" in found and "Bosch" in found:
        raise InputError(f"{path} mixes PEN3 and Bosch recordings. Give each instrument a folder of its own.")
    chosen = next(name for name in ("PEN3", "Bosch", "CSV") if name in found)
    if others := [id for id, name in formats.items() if name != chosen and not id.endswith(".bmelabelinfo")]:
        remarks.append(f"Passed over, as not {chosen} recordings: {listing(others)}.")
    return {id: files[id] for id, name in formats.items() if name == chosen}


def _raise(error: OSError) -> None:
    raise error


def _id(path: Path) -> str:
    """The same on every system: macOS spells accents apart, and a name need not be valid text."""
    return normalize("NFC", path.as_posix()).encode(errors="backslashreplace").decode()


def _heater_cycles(files: dict[str, Path], progress: Progress, remarks: list[str]) -> pl.DataFrame:
    cycles = {id: read_cycles(files[id]) for id in progress([*files])}
    profiles = {file.profile: id for id, file in cycles.items()}
    if len(profiles) > 1:
        raise InputError(f"{listing([*profiles.values()])} have different heater profiles, which cannot be compared.")
    remarks += [
        f"{id}: {file.partial:,} partial heater cycles are left out." for id, file in cycles.items() if file.partial
    ]
    frame = pl.concat(
        file.frame.select(pl.format("{}#{}-{}", pl.lit(id), "device", "cycle").alias("id"), pl.exclude("cycle"))
        for id, file in cycles.items()
    )
    if frame.is_empty():
        raise InputError(f"There is no complete heater cycle in {listing([*files])}.")
    return frame
