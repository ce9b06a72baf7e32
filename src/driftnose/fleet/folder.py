"""A fleet's folder: a project for each device, and the factory reference that a new device starts from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from driftnose.errors import DriftnoseError, InputError, Remedy
from driftnose.fleet.device_tables import DEVICE
from driftnose.fleet.names import device_name, file_stem, folded
from driftnose.messages import listing
from driftnose.project import Project, ProjectError, Settings
from driftnose.readers import Table
from driftnose.writing.files import drafting

FACTORY = "factory.reference"  # a project without batches; its ending keeps it from being taken for a device
OPTIONS = "fleet.json"
_NAME_IT = Remedy("device", "Name the column of devices")


class Folder:
    """The folder as one command finds it. Every ``.db`` file in it is a device, so projects can be moved in and out.

    Attributes
    ----------
    paths : dict
        Each device's project, by name, sorted.
    """

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(f"There is no folder {path}. Start a fleet with: driftnose fleet init FOLDER REFERENCE")
        self.path, self.factory = path, path / FACTORY
        paths: dict[str, Path] = {}
        for file in sorted(path.iterdir()):
            is_device = file.suffix.lower() == ".db" and not file.name.startswith(".")
            if is_device and (twin := paths.setdefault(device_name(file.stem), file)) != file:
                raise InputError(f"{twin} and {file} are named for the same device. Rename one of them.")
        if not paths and not self.factory.exists():
            raise InputError(f"{path} holds no fleet. Start one with: driftnose fleet init FOLDER REFERENCE")
        self.paths = dict(sorted(paths.items()))
        self._taken = {folded(file.stem) for file in paths.values()}

    @cached_property
    def settings(self) -> Settings:
        """The factory reference's or, failing that, those of the first device that can be opened."""
        errors = []
        for path in (self.factory, *self.paths.values()):
            try:
                return Project(path).settings
            except DriftnoseError as error:
                errors.append(error)
        raise errors[-1]

    def device_column(self, table: Table, name: str | None) -> str:
        """The column ``name``, or else the one named at ``init``, or else ``device``."""
        if name:
            return table.column(name)
        usual = DEVICE if table.find(DEVICE) and table.find("row key") else self._usual_column()
        if not (found := table.find(usual) or table.find(DEVICE)):
            raise InputError(f"{table.name} has no column {usual!r}. It has {listing(table.columns, 10)}.", _NAME_IT)
        return found

    def remember_column(self, name: str) -> None:
        """Make ``name`` the usual device column."""
        (self.path / OPTIONS).write_text(json.dumps({DEVICE: name}), encoding="utf-8")

    @contextmanager
    def opened(self, device: str) -> Iterator[Project]:
        """A device's project. A new device is kept only if the block succeeds."""
        if device in self.paths:
            yield Project(self.paths[device])
            return
        content, stem = self._factory_content, file_stem(device, self._taken)
        self._taken.add(folded(stem))
        with Project(self.factory).transaction():  # a lock, so that two programs never both create the device
            if (path := self.path / f"{stem}.db").exists():
                yield Project(path)
                return
            with drafting(path) as draft:
                draft.write_bytes(content)
                yield Project(draft)
                draft.replace(path)

    @cached_property
    def _factory_content(self) -> bytes:
        if not self.factory.exists():
            raise ProjectError("The device is new, and there is no factory reference. Give one with fleet init.")
        return self.factory.read_bytes()

    def _usual_column(self) -> str:
        path = self.path / OPTIONS
        try:
            return str(json.loads(path.read_bytes())[DEVICE]) if path.exists() else DEVICE
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged. Delete it.", _NAME_IT) from error
