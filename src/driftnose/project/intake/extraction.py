"""Recordings written out as a table, with one row a measurement."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driftnose.errors import InputError
from driftnose.messages import count, listing
from driftnose.project.outputs import SHEET_SUFFIXES
from driftnose.project.results.messages import Result, Step
from driftnose.readers import assign_roles, read_recordings, read_table
from driftnose.readers.columns.names import FEATURE_KINDS
from driftnose.writing.files import check_output
from driftnose.writing.sheets import write_sheet


@dataclass(frozen=True)
class Featured(Result):
    """The table that was written to ``output``: the number of its rows, and its classes and columns."""

    output: str
    rows: int
    classes: tuple[str, ...]
    features: tuple[str, ...]
    notes: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def verdict(self) -> str:
        return f"Wrote {count(self.rows, 'measurement')} of {count(len(self.features), 'feature')} to {self.output}."

    @property
    def findings(self) -> list[str]:
        classes = f"Classes: {listing(self.classes, 12)}." if self.classes else "No subfolder names a class."
        notes = [f"Notes, not used to classify: {listing(self.notes, 12)}."] if self.notes else []
        return [classes, *notes, *self.remarks]

    @property
    def next_step(self) -> Step:
        if self.classes:
            return Step("Start a project from it with init. If you add it to one, its labels count as answers.")
        return Step("Add it to a project, or fill in its label column and start one with init.")


def write_features(recordings: Path, output: Path, **options: Any) -> Featured:
    """Write the features of recordings, with their subfolders as labels. ``options`` go to ``read_recordings``."""
    check_output(output, [recordings])
    table = read_recordings(recordings, folder_labels=True, **options)
    roles = assign_roles(table, id="id", label="label")
    if output.is_file() and output.stat().st_size and output.suffix.lower() in SHEET_SUFFIXES:
        _check_replaceable(output, dict(table.frame["id", "label"].rows()))
    write_sheet(output, table.frame, inputs=[recordings])
    classes = tuple(table.frame["label"].drop_nulls().unique(maintain_order=True))
    return Featured(str(output), len(table.frame), classes, roles.features, roles.notes, tuple(table.remarks))


def _check_replaceable(path: Path, labels: dict[str, str | None]) -> None:
    """There is no project to ask what it has been told, so the only table that may go is one that this wrote."""
    advice = "so it is not overwritten. Delete it, or choose another name."
    try:
        old = read_table(path)
    except InputError as error:
        raise InputError(f"{path} may hold measurements or answers, {advice} {error}") from error
    if len(old.columns) == 1:
        return
    if old.columns[:2] != ("id", "label") or not old.columns[-1].endswith((FEATURE_KINDS[-1], "_log_resistance")):
        raise InputError(f"{path} may hold measurements or answers, {advice}")
    for id, label in old.extract(text=["id", "label"]).text.rows():
        if label and labels.get(id, label) != label:
            raise InputError(f"{path} has the label {label!r} for {id}, which the recordings do not, {advice}")
