"""The workflow over a folder of projects."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from driftnose.checks import check_count
from driftnose.errors import InputError
from driftnose.fleet import asking, worksheet
from driftnose.fleet.device_tables import DEVICE, ROW_NUMBER, Part, Split
from driftnose.fleet.folder import FACTORY, Folder
from driftnose.fleet.names import folded
from driftnose.fleet.results import FleetAdded, FleetExport, FleetQuestions, FleetRemoved, FleetTold
from driftnose.fleet.running import Runner
from driftnose.fleet.status import FleetStatus, appraise
from driftnose.messages import count, listing
from driftnose.project import Analysis, Project, Told
from driftnose.project.analysis.history import Progress
from driftnose.project.intake.measurements import Source, as_table
from driftnose.project.labelling.worksheet import find_columns
from driftnose.project.spelling import label_key, nearest
from driftnose.writing.files import StrPath, replacing_folder
from driftnose.writing.sheets import write_sheet


class Fleet:
    """A folder with a `Project` for each device. ``Fleet(folder)`` opens an existing one.

    Each method is one transaction on each device. A device that fails is unchanged and is named in the result's
    ``failures``, and the others go on. ``batch`` names a batch, and limits the method to the devices that have it; by
    default each device's newest is meant. ``device`` names a table's device column.

    Parameters
    ----------
    folder : path
    workers, scheduler : optional
        Where models are computed, as in ``driftnose.parallel.run_jobs``. Workers never touch the files.
    progress : callable, optional
        Called with (done, total) devices.

    Examples
    --------
    >>> from driftnose.datasets import write_example
    >>> here = getfixture("tmp_path")
    >>> _ = write_example(here)
    >>> fleet = Fleet.create(here / "fleet", here / "reference.csv", label="gas", id="sample")
    >>> fleet.workers = 1
    >>> fleet.add(here / "march.csv", device="site").verdict
    'Added 300 rows to 4 devices.'
    >>> sum(len(asked.questions) for asked in fleet.ask(20).devices.values())
    20
    """

    def __init__(
        self,
        folder: StrPath,
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.folder, self.workers, self.scheduler, self.progress = Path(folder), workers, scheduler, progress
        Folder(self.folder)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    @classmethod
    def create(
        cls,
        folder: StrPath,
        reference: Source,
        label: str | None = None,
        id: str | None = None,
        *,
        device: str | None = None,
        notes: Sequence[str] = (),
        **options: Any,
    ) -> Self:
        """Start a fleet from the factory reference, which every device begins with. Nothing is overwritten.

        ``device`` is remembered as the name of the device column. The other arguments are ``Project.create``'s.
        """
        path, table = Path(folder), as_table(reference, folder_labels=True)
        if path.is_file() or ((path / FACTORY).is_file() and (path / FACTORY).stat().st_size):
            raise InputError(f"{path} already exists, and init never overwrites. Choose another name.")
        column, new = table.find(device or DEVICE), not path.exists()
        path.mkdir(parents=True, exist_ok=True)
        try:
            Project.create(path / FACTORY, table, label, id, notes=[*notes, *filter(None, [column])], **options)
        finally:
            if new and not any(path.iterdir()):
                path.rmdir()
        if device:
            Folder(path).remember_column(device)
        return cls(path)

    @property
    def devices(self) -> dict[str, Path]:
        """The project file of each device, by name. ``Project(path)`` does all that concerns one device alone."""
        return Folder(self.folder).paths

    @property
    def factory(self) -> Project:
        """The project that a new device starts as a copy of."""
        return Project(self.folder / FACTORY)

    def add(
        self,
        table: Source,
        name: str | None = None,
        *,
        device: str | None = None,
        id: str | None = None,
        new_classes: Iterable[str] = (),
        **options: Any,
    ) -> FleetAdded:
        """Give each device its rows of a table as a batch. A device that is new starts from the factory reference.

        The other arguments are ``Project.add``'s. Without an id column, rows go by their numbers in the whole table.
        """
        (folder, runner), table = self._begin(), as_table(table)
        settings, column = folder.settings, folder.device_column(table, device)
        features = [table.find(feature) or feature for feature in settings.features]
        id = table.column(id) if id else find_columns(table, settings)["id"]
        id = id if id and id != column else ROW_NUMBER
        split = Split(table, column, folder.paths, features, [id, *(c for c in table.columns if c not in features)])
        if not split.parts:
            raise InputError(f"{table.name} has no rows.")
        options |= {"id": id, "new_classes": [new_classes] if isinstance(new_classes, str) else [*new_classes]}
        added = runner.each(
            _named(split, runner),
            lambda device, part: folder.change(device, lambda project: project.add(part, name, **options)),
        )
        created = tuple(device for device in added if device not in folder.paths)
        remarks = split.remarks + _alike(created, folder.paths)
        if id == ROW_NUMBER:
            remarks.append(f"{table.name} has no id column, so its rows go by their numbers in it, from 1.")
        return FleetAdded(added, runner.failures, tuple(remarks), created)

    def remove(self, batch: str) -> FleetRemoved:
        """Take a batch that was added by mistake out of every device that has it."""
        folder, runner = self._begin()
        removed = runner.each(_having(folder.paths, batch, runner), lambda _, path: Project(path).remove(batch))
        return FleetRemoved(removed, runner.failures)

    def ask(
        self, n: int | None = None, batch: str | None = None, among: Source | None = None, *, device: str | None = None
    ) -> FleetQuestions:
        """Choose the rows whose labels raise the devices' mean accuracy most, and record them as open questions.

        Parameters
        ----------
        n : int, optional
            The budget for all devices together. Open questions come first, and count towards it. By default each
            device asks what it would by itself.
        among : table with device and id columns, optional
            The samples that still exist.
        """
        folder, runner = self._begin()
        n = None if n is None else check_count(n, "The number of samples")
        paths, ids = _having(folder.paths, batch, runner), None
        if among is not None:
            listed = as_table(among)
            parts = worksheet.split_sheet(folder, listed, device, labelled=False).parts
            if not (paths := {name: path for name, path in paths.items() if name in parts}):
                raise InputError(f"{listed.name} names no device of the fleet.")
            ids = {name: parts[name].extract(text=parts[name].columns[:1]).text.to_series().to_list() for name in paths}
        chosen = {name: rows for name, rows in asking.choose(runner, paths, n, batch, ids).items() if rows}
        asked = runner.each(chosen, lambda name, rows: Project(paths[name]).pose(rows, batch))
        return FleetQuestions(asked, dict(sorted(runner.failures.items())))

    def tell(
        self,
        sheet: Source,
        batch: str | None = None,
        *,
        device: str | None = None,
        new_classes: Iterable[str] = (),
        only_open: bool = False,
    ) -> FleetTold:
        """Take the labels from a worksheet, or any table of devices, ids and labels, as ``Project.tell_sheet`` does."""
        folder, runner = self._begin()
        split = worksheet.split_sheet(folder, as_table(sheet), device)
        classes = [new_classes] if isinstance(new_classes, str) else [*new_classes]

        def tell(name: str, part: Part) -> Told:
            if name not in folder.paths:
                raise InputError(f"{part.place}: there is no such device.{nearest(name, folder.paths)}")
            return Project(folder.paths[name]).tell_sheet(part, batch, new_classes=classes, only_open=only_open)

        return FleetTold(runner.each(_named(split, runner), tell), runner.failures, tuple(split.remarks))

    def status(self, batch: str | None = None, devices: Iterable[str] | None = None) -> FleetStatus:
        """Which devices have drifted, their expected accuracy, and which need labels first: of all, or of some."""
        folder, runner = self._begin()
        names = list(folder.paths if devices is None else devices)
        if unknown := [name for name in names if name not in folder.paths]:
            raise InputError(f"There is no device {unknown[0]!r}.{nearest(unknown[0], folder.paths)}")
        paths = _having({name: folder.paths[name] for name in names}, batch, runner)
        found = dict(sorted(runner.compute(paths, batch, dict.fromkeys(paths, appraise))))
        gains = {name: gain for name, (_, gain) in found.items() if gain is not None}
        return FleetStatus(
            {name: status for name, (status, _) in found.items()},
            dict(sorted(runner.failures.items())),
            gains=dict(sorted(gains.items(), key=lambda pair: -pair[1])),
        )

    def export(self, output: StrPath, batch: str | None = None) -> FleetExport:
        """Write each device's model as ONNX into the folder ``output``, under the name of its project file."""
        folder, runner = self._begin()
        paths, written, wanting = _having(folder.paths, batch, runner), {}, []
        with replacing_folder(output) as draft:
            for name, (model, enough) in runner.compute(paths, batch, dict.fromkeys(paths, _model)):
                (draft / f"{paths[name].stem}.onnx").write_bytes(model)
                written[name] = str(Path(output, f"{paths[name].stem}.onnx"))
                wanting += [name] * (not enough)
        failures = dict(sorted(runner.failures.items()))
        return FleetExport(dict(sorted(written.items())), failures, wanting=tuple(sorted(wanting)))

    def check_output(self, path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
        """Refuse to overwrite a project, one of ``inputs``, a file that was added, or answers not yet told."""
        worksheet.check_output(Folder(self.folder), Path(path), inputs)

    def write_worksheet(self, questions: FleetQuestions, path: StrPath) -> None:
        """Write questions as one CSV, TSV or xlsx file to fill in, unless ``check_output`` refuses the path."""
        self.check_output(path)
        paths = self.devices
        classes = "".join(label for name in questions.devices for label in Project(paths[name]).classes)
        write_sheet(path, worksheet.columns(questions.devices), bom=not classes.isascii())

    def _begin(self) -> tuple[Folder, Runner]:
        return Folder(self.folder), Runner(self.workers, self.scheduler, self.progress)


def _model(analysis: Analysis) -> tuple[bytes, bool]:
    from driftnose.interop.onnx import to_onnx

    return to_onnx(analysis.run), analysis.history.batch is None or analysis.stop_reason is not None


def _named(split: Split, runner: Runner) -> dict[str, Part]:
    """The parts that name a device. Rows that name none are a failure."""
    if nameless := split.parts.get(""):
        runner.failures[""] = (
            f"{nameless.place}: the device is missing. Left out: {count(len(nameless.positions), 'row')}."
        )
    return {name: part for name, part in split.parts.items() if name}


def _having(paths: Mapping[str, Path], batch: str | None, runner: Runner) -> dict[str, Path]:
    if batch is None:
        return dict(paths)
    names = runner.each(paths, lambda _, path: {label_key(found.name) for found in Project(path).batches()})
    if not (having := {device: paths[device] for device in names if label_key(batch) in names[device]}):
        raise InputError(f"No device has a batch {batch!r}.{nearest(batch, sorted(set().union(*names.values())))}")
    return having


def _alike(created: Sequence[str], known: Iterable[str]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for name in (*known, *created):
        spellings.setdefault(folded(name), []).append(name)
    twins = [" / ".join(names) for names in spellings.values() if len(names) > 1 and names[-1] in created]
    return [f"Kept as separate devices, though only case tells them apart: {listing(twins)}."] * bool(twins)
