"""The worksheet that the devices share, and the files that an output must not replace."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from driftnose.errors import DriftnoseError, InputError
from driftnose.fleet.device_tables import DEVICE, DEVICE_KEY, Split
from driftnose.fleet.folder import OPTIONS, Folder
from driftnose.fleet.names import device_key
from driftnose.project import Project, Questions, worksheet_columns
from driftnose.project.labelling.matching import BLANKS
from driftnose.project.labelling.worksheet import KEY, find_columns
from driftnose.project.spelling import label_key
from driftnose.readers import Table, name_key, read_table
from driftnose.readers.tables.table import file_hash
from driftnose.writing import files


def columns(asked: Mapping[str, Questions]) -> dict[str, list[str]]:
    """A project's worksheet with the device in front. Devices may use the same ids, so each line has its keys."""
    questions = [question for result in asked.values() for question in result.questions]
    devices = [device for device, result in asked.items() for _ in result.questions]
    own = {name_key(DEVICE), name_key(DEVICE_KEY)}
    sheet = {name + " (note)" * (name_key(name) in own): cells for name, cells in worksheet_columns(questions).items()}
    return {DEVICE: devices, **sheet, KEY: [q.key for q in questions], DEVICE_KEY: list(map(device_key, devices))}


def split_sheet(folder: Folder, table: Table, device: str | None, *, labelled: bool = True) -> Split:
    """A worksheet, or any table of devices and ids, by device. With ``labelled``, devices without a label go."""
    column, found = folder.device_column(table, device), find_columns(table, folder.settings)
    id, label = found["id"] or table.column("id"), labelled and (found["label"] or table.column("label"))
    split = Split(table, column, folder.paths, (), [id, *found.values()])
    if label:
        split.parts = {name: part for name, part in split.parts.items() if _filled(part, label)}
    return split


def check_output(folder: Folder, path: Path, inputs: Iterable[files.StrPath | None]) -> None:
    """Refuse a path whose file would be a loss."""
    files.check_output(path, [folder.path / OPTIONS, *inputs])
    if path.suffix.lower() == ".db" and path.parent.samefile(folder.path):
        raise InputError(f"{path} would be taken for a device. Choose another name.")
    if not path.is_file() or not path.stat().st_size:
        return
    hashes: set[str] = set()
    for project in (folder.factory, *folder.paths.values()):
        with suppress(DriftnoseError):  # the command itself reports a broken device
            hashes.update(input.sha256 for input in Project(project).inputs())
    if file_hash(path) in hashes:
        raise InputError(f"{path} holds measurements that were added to the fleet. Choose another name.")
    try:
        if path.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx"):
            _check_told(folder, read_table(path))
    except DriftnoseError as error:
        raise InputError(
            f"{path} may hold answers that have not been told, so it is not overwritten. "
            f"Tell it, delete it, or choose another name. {error}"
        ) from error


def _check_told(folder: Folder, table: Table) -> None:
    label = find_columns(table, folder.settings)["label"]
    if not label or not _filled(table, label):
        return
    for device, part in split_sheet(folder, table, None).parts.items():
        if device not in folder.paths:
            raise InputError(f"There is no device {device!r}.")
        project = Project(folder.paths[device])
        with project.transaction():  # the error takes the rehearsal back
            if changes := project.tell_sheet(part).changes:
                raise InputError(f"Device {device} does not have its answer for {changes[0].id}.")


def _filled(table: Table, label: str) -> bool:
    return any(label_key(cell) not in BLANKS for cell in table.extract(text=[label]).text[label].unique())
