"""The steps that bring measurements into a project, and take them out."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

from driftnose.project.intake import adding, removing
from driftnose.project.intake.checking import check_reference
from driftnose.project.intake.measurements import Source, as_table, read_measurements, take_batch
from driftnose.project.intake.reference import Choices, create, replace_reference, take_reference
from driftnose.project.results.intake import Added, Removed
from driftnose.project.results.reference import ReferenceCheck
from driftnose.project.view import ProjectView
from driftnose.readers import Acquisition, curve_sensors
from driftnose.recalibration import TARGET_ACCURACY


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
        group: str | None = None,
        group_from: str | None = None,
        amounts: Sequence[str] = (),
        ambient: Sequence[str] = (),
        method: str = "default",
        seed: int = 0,
        target_accuracy: float = TARGET_ACCURACY,
        target_error: float | Mapping[str, float] | None = None,
    ) -> Self:
        """Start a project from measurements with labels, amounts or both. An existing file is never overwritten.

        Parameters
        ----------
        reference : path, data frame or ``driftnose.readers.Table``
        label, id, features, notes, group, amounts, ambient : names of columns
            As in ``driftnose.readers.assign_roles``.
        group_from : str, optional
            A regular expression for the part of an id that names the row's sample: its first brackets, or all of it.
        target_error : float, or one for each analyte by name, optional
            The expected error of amounts, in their unit, at which the answers are enough.
        """
        roles = label, id, features, notes, group, group_from, amounts, ambient
        create(Path(path), reference, Choices(*roles, method, seed, target_accuracy, target_error))
        return cls(path)

    def replace_reference(
        self, reference: Source, label: str | None = None, id: str | None = None, **choices: Any
    ) -> None:
        """Put another reference in the place of a wrong one, with the arguments of ``create``.

        Batches and their answers stay, so if there are any, the new reference must have the same features.
        """
        old = self.settings
        kept: dict[str, Any] = {"method": old.method, "seed": old.seed, "target_accuracy": old.target_accuracy}
        reference = as_table(reference, folder_labels=True)
        if reference.computed and old.acquisition.version == 1 and curve_sensors(old.features) and self.batches():
            reference = reference.like(Acquisition(version=1))  # as the batches' features were computed
        taken = take_reference(reference, Choices(label, id, **kept | choices))
        with self._session.write() as store:
            replace_reference(store, *taken)

    def check_reference(self) -> ReferenceCheck:
        """Accuracy and errors under cross-validation by sample, classes too small or alike, and faulty features."""
        return check_reference(self._session)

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
        group: str | None = None,
        folder_labels: bool = False,
        by: str = "",
    ) -> Added:
        """Add measurements as a new batch, called ``name`` or after the file, or append them to the batch ``into``.

        Only rows that the project does not have yet are stored. The table's labels and amounts count as answers, also
        for rows that it has, unless ``labels`` is false. So do the subfolders of recordings, with ``folder_labels``.
        ``id``, ``label`` and ``group`` name those columns if they differ from the reference's. ``by`` is who answered.
        """
        with self._session.read() as store:
            settings, classes = store.settings(), tuple(store.classes())
        opened = read_measurements(table, settings, folder_labels=folder_labels)
        intake = take_batch(opened, settings, id, label, labels=labels, group=group, classes=classes)
        return adding.add(self._session, intake, name, into, new_classes, by)

    def remove(self, batch: str) -> Removed:
        """Take out a batch that was added by mistake. Its answers stay in the history, but no longer count."""
        with self._session.write() as store:
            return removing.remove_batch(store, store.batch(batch))

    def remove_input(self, input: int | str, batch: str | None = None) -> Removed:
        """Take out one file, by its name or its ``Input.number``, with its rows and the answers that it gave.

        The rest of its batch stays, with its questions and answers. A batch with no other rows is removed.
        """
        with self._session.write() as store:
            return removing.remove_input(store, input, batch)

    def dump(self, folder: str | PathLike[str], *, force: bool = False) -> list[Path]:
        """Write all that the project holds as CSV files, into a folder that is new or holds an earlier dump."""
        from driftnose.project.dump import dump

        return dump(self._session, Path(folder), force)
