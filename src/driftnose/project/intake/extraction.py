"""Recordings written out as a table, with one row a measurement."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driftnose.messages import count, listing
from driftnose.project.results.messages import Result, Step
from driftnose.readers import ReadingOptions, assign_roles, read_recordings
from driftnose.writing.sheets import check_sheet, write_sheet


@dataclass(frozen=True)
class FeatureTable(Result):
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


def write_features(
    recordings: Path, output: Path, options: ReadingOptions | None = None, *, force: bool = False, **more: Any
) -> FeatureTable:
    """Write the features of recordings, with their subfolders as labels. The rest goes to ``read_recordings``."""
    check_sheet(output, [recordings], force=force)
    table = read_recordings(recordings, options, folder_labels=True, **more)
    roles = assign_roles(table, id="id")
    write_sheet(output, table.frame, inputs=[recordings], force=force)
    classes = tuple(table.frame[roles.label or "label"].drop_nulls().unique(maintain_order=True))
    return FeatureTable(str(output), len(table.frame), classes, roles.features, roles.notes, tuple(table.remarks))
