"""A folder of time series as a table, with one row a measurement."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import polars as pl

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.readers.acquisition import ACQUISITION, FEATURE_VERSION, Acquisition
from driftnose.readers.columns.names import cycle_steps, name_key
from driftnose.readers.columns.vocabulary import LABEL_NAMES
from driftnose.readers.limits import MAX_RECORDINGS, check_limit
from driftnose.readers.options import ReadingOptions
from driftnose.readers.recordings.bosch import read_bosch
from driftnose.readers.recordings.logs import Log
from driftnose.readers.recordings.pen3 import read_nos
from driftnose.readers.recordings.profiles import ProfileCycles, choose_profile
from driftnose.readers.recordings.responses import read_responses
from driftnose.readers.recordings.series import read_text_series
from driftnose.readers.tables.delimited import DelimitedTable
from driftnose.readers.tables.frames import FrameTable
from driftnose.readers.tables.table import Table, file_hash

Progress = Callable[[list[str]], Iterable[str]]
_FORMATS = {".csv": "CSV", ".tsv": "CSV", ".txt": "CSV", ".log": "CSV", ".nos": "PEN3", ".bmerawdata": "Bosch"}
_FILE = pl.col("id").str.replace(r"#[^#]*$", "")
_SERIES = {".nos": read_nos}


class RecordingsTable(FrameTable):
    """The features of a folder of recordings, or of one recording or log.

    Attributes
    ----------
    frame : polars frame
        ``id`` (the file's path in the folder), ``label`` or ``folder`` (its subfolder), ``acquisition``, notes, then
        features. Written to a file, it reads as this table does.
    """

    computed = True

    def __init__(
        self,
        source: Path | Log,
        options: ReadingOptions,
        like: Acquisition | None = None,
        folder_labels: bool = False,
        progress: Progress = iter,
        root: Path | None = None,
    ) -> None:
        self._source, self._like, self._arguments = source, like, (folder_labels, progress, root)
        self._options = options
        path, remarks = source.table.path if isinstance(source, Log) else source, list[str]()
        self._files = _find(path, root, remarks) if path else {}
        first = next(iter(self._files.values()), Path())
        if isinstance(source, Log) or first.suffix.lower() == ".bmerawdata" or self._are_logs(options):
            frame, stated = self._cycles(options, progress, remarks)
        else:
            read = _SERIES.get(first.suffix.lower(), read_text_series)
            ids = progress([*self._files])
            frame, stated = read_responses(ids, lambda id: read(self._files[id], options), like, remarks)
        if folder_labels and any(id.count("/") > 1 for id in self._files):
            remarks.append("There are folders within folders. The outer one is taken as the class.")
        frame = _with_folders(frame, folder_labels, in_folder=bool(path and path.is_dir()))
        if "tag" in frame.columns and first.suffix.lower() == ".bmerawdata":
            frame = frame.insert_column(2, _bosch_samples())
        elif stated.kind == "cycles" and len(self._files) > 1 and "sample" not in map(name_key, frame.columns):
            frame = frame.insert_column(2, _FILE.alias("sample"))
        super().__init__(path, frame, replace(options, decimal=None))
        self.remarks, self._stated = remarks, replace(stated, features=())
        self.group = "sample" if stated.kind == "cycles" and "sample" in frame.columns else None
        self.frame = frame.drop(ACQUISITION, strict=False).clone()
        self.frame.insert_column(2, pl.lit(self._stated.to_json()).alias(ACQUISITION))

    def like(self, reference: Acquisition) -> Table:
        """Computed again, with a reference's settings."""
        if reference == self._like:
            return self
        return RecordingsTable(self._source, self._options, reference, *self._arguments)

    @cached_property
    def sha256(self) -> str:
        """For a folder, the SHA-256 of the list of its recordings' hashes and paths."""
        if isinstance(self._source, Log):
            return self._source.table.sha256
        if not self._source.is_dir():
            return file_hash(self._source)
        listed = "".join(f"{file_hash(file)}  {id}\n" for id, file in self._files.items())
        return hashlib.sha256(listed.encode()).hexdigest()

    def _place(self, line: int) -> str:
        return str(self.frame["id"][line - 1])

    def _are_logs(self, options: ReadingOptions) -> bool:
        for file in [file for file in self._files.values() if file.suffix.lower() not in _SERIES][:3]:
            with suppress(InputError):
                if Log.of(DelimitedTable(file, options)):
                    return True
        return False

    def _cycles(
        self, options: ReadingOptions, progress: Progress, remarks: list[str]
    ) -> tuple[pl.DataFrame, Acquisition]:
        found, errors, ids = list[ProfileCycles](), [], [*self._files] or ["data frame"]
        for id in progress(ids):
            try:
                parts = [ProfileCycles(id, *part) for part in self._file_cycles(id, options, remarks)]
                found += parts * any(len(part.frame) for part in parts)
            except InputError as error:
                errors.append(error)
                remarks.append(f"{id} is left out. {error}")
        if len(errors) == len(ids):
            raise errors[0]
        if not found:
            raise InputError(" ".join([f"There is no complete heater cycle to use in {listing(ids)}.", *remarks[:3]]))
        name = self._source.name if isinstance(self._source, Path) else ids[0]
        kept = choose_profile(found, name, options.heater_profile, self._like, remarks)
        frame = pl.concat([part.frame for part in kept], how="diagonal_relaxed")
        if frame.is_empty():
            raise InputError(f"There is no complete cycle of the heater profile {kept[0].name} in {name}.")
        features = kept[0].acquisition.features
        return frame.select(pl.exclude(features), *features), kept[0].acquisition

    def _file_cycles(
        self, id: str, options: ReadingOptions, remarks: list[str]
    ) -> list[tuple[pl.DataFrame, Acquisition]]:
        if isinstance(self._source, Log):
            return [self._source.read(id, remarks)]
        if (file := self._files[id]).suffix.lower() == ".bmerawdata":
            return read_bosch(file, id, (self._like and self._like.version) or FEATURE_VERSION, remarks)
        if log := Log.of(DelimitedTable(file, options)):
            return [log.read(id, remarks)]
        raise InputError(f"{id} has no complete heater cycle.")


def _with_folders(frame: pl.DataFrame, as_labels: bool, *, in_folder: bool) -> pl.DataFrame:
    """Add each row's subfolder. As a label, it yields to one that the file itself gives."""
    folder = pl.col("id").str.extract(r"^([^/]+)/") if in_folder else pl.lit(None, pl.String)
    own = next(
        (name for name in frame.columns if name_key(name) in LABEL_NAMES and frame[name].dtype == pl.String), None
    )
    name = "label" if as_labels else "folder"
    if as_labels and own and (own == "label" or cycle_steps(frame.columns)):
        name, folder = own, pl.coalesce(pl.col(own).replace("", None), folder)
    return frame.select("id", folder.alias(name), pl.exclude("id", name))


def _bosch_samples() -> pl.Expr:
    """The cycles of one recording are one sample, unless labels or, without them, the kit's tags set them apart."""
    part = pl.coalesce("label", "tag").fill_null("")
    return pl.when(part.n_unique().over(_FILE) > 1).then(_FILE + "#" + part).otherwise(_FILE).alias("sample")


def _find(path: Path, root: Path | None, remarks: list[str]) -> dict[str, Path]:
    """The recordings by their ids, in order."""
    if not path.is_dir():
        return {_id(path.relative_to(root) if root else Path(path.absolute().parent.name, path.name)): path}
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
