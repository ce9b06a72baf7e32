"""The steps that bring measurements into a project, and take them out."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

from driftnose.project import outputs
from driftnose.project.intake import adding
from driftnose.project.intake.measurements import Source, read_measurements, take_batch
from driftnose.project.results.steps import Added, Removed
from driftnose.project.view import ProjectView
from driftnose.recalibration.loop import TARGET_ACCURACY


class IntakeOperations(ProjectView):
    """The part of ``Project`` that stores and removes measurements."""

    @classmethod
    def create(
        cls,
        path: str | PathLike[str],
        reference: Source,
        label: str | None = None,
        id: str | None = None,
        *,
        features: Sequence[str] = (),
        notes: Sequence[str] = (),
        method: str = "default",
        seed: int = 0,
        target_accuracy: float = TARGET_ACCURACY,
    ) -> Self:
        """Start a project from labelled measurements. An existing file is never overwritten.

        ``label``, ``id``, ``features`` and ``notes`` name columns, as in ``driftnose.readers.assign_roles``.
        """
        adding.create(Path(path), reference, label, id, features, notes, method, seed, target_accuracy)
        return cls(path)

    def add(
        self,
        table: Source,
        name: str | None = None,
        *,
        into: str | None = None,
        labels: bool = True,
        new_classes: Iterable[str] = (),
        id: str | None = None,
        label: str | None = None,
    ) -> Added:
        """Add measurements as a new batch, called ``name`` or after the file, or append them to the batch ``into``.

        The table's labels count as answers, unless ``labels`` is false. ``id`` and ``label`` name those columns if
        they differ from the reference's. Measurements that the project already has are not added again.
        """
        settings = self.settings
        intake = take_batch(read_measurements(table, settings), settings, id, label, labels=labels)
        return adding.add(self._session, intake, name, into, new_classes)

    def remove(self, batch: str) -> Removed:
        """Take out a batch that was added by mistake. Its answers stay in the history, but no longer count."""
        with self._session.write() as store:
            found = store.batch(batch)
            store.remove(found.number)
        return Removed(found.name, found.rows, found.answers)

    def dump(self, folder: str | PathLike[str]) -> list[Path]:
        """Write all that the project holds as CSV files, into a folder that is new or empty."""
        return outputs.dump(self._session, Path(folder))
