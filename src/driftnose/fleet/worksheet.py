"""The worksheet that the devices share, out and back."""

from collections.abc import Iterable
from typing import Any

from driftnose.errors import InputError
from driftnose.fleet.device_tables import DEVICE_KEY, Split, joined
from driftnose.fleet.folder import Folder
from driftnose.fleet.results import FleetQuestions, FleetTold
from driftnose.fleet.running import Runner, Step
from driftnose.project import Project, Questions, worksheet_columns
from driftnose.project.intake.measurements import Source
from driftnose.project.labelling.worksheet import read_sheet, wanted_columns
from driftnose.project.spelling import nearest
from driftnose.readers import read_table
from driftnose.writing.files import StrPath
from driftnose.writing.receipts import release
from driftnose.writing.sheets import write_sheet


def write(folder: Folder, questions: FleetQuestions, path: StrPath, force: bool) -> None:
    """A project's worksheet, with the device in front."""
    sheets = {name: worksheet_columns(asked.questions) for name, asked in questions.devices.items()}
    classes = "".join(label for name in sheets for label in Project(folder.paths[name]).classes)
    write_sheet(path, joined(sheets or {"": worksheet_columns([])}, keyed=True), force=force, bom=not classes.isascii())


def ask(
    runner: Runner, names: Iterable[str], step: Step[Questions], output: StrPath | None, force: bool
) -> FleetQuestions:
    """Put each device's questions, unless their worksheet cannot be written."""
    if output:
        asked = runner.each_written(
            names, step, lambda q: write(runner.folder, FleetQuestions.of(q, {}), output, force)
        )
    else:
        asked = runner.each(names, step)
    return FleetQuestions.of(asked, runner.errors)


def tell(runner: Runner, sheet: Source, batch: str | None, device: str | None, **options: Any) -> FleetTold:
    """Give each device its lines."""
    settings, known = runner.folder.settings, runner.folder.paths
    table = read_table(sheet, wanted=wanted_columns(settings))
    split, answered = Split(table, runner.folder.device_column(table, device), known), []
    for name, part in split.parts.items():
        read = read_sheet(part, settings)
        if not any(any(read.cells[column]) for column in (read.label, *read.amounts) if column):
            continue
        if name in known:
            answered.append(name)
        else:
            why = f"there is no such device.{nearest(name, known)}" if name else "the device is missing."
            runner.errors[name] = InputError(f"{part.place}: {why}")
    # Lines without an answer may hold remarks, which only a device's project can tell from its own notes.
    names = [name for name in split.parts if name in known] if table.find(DEVICE_KEY) else answered
    told = runner.each(names, lambda name, project: project.tell_sheet(split.parts[name], batch, **options))
    if table.path and not split.rows.remarks and sum(t.complete for t in told.values()) == len(split.parts):
        release(table.path)
    return FleetTold({name: told[name] for name in answered if name in told}, runner.errors, tuple(split.remarks))
