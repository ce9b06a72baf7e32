"""The workflow over a folder of projects. Each rule is the project's: a fleet only splits, shares and gathers."""

from collections.abc import Iterable, Mapping, Sequence
from operator import methodcaller
from pathlib import Path
from typing import Any, Self

from driftnose.checks import check_count
from driftnose.errors import InputError, Remedy
from driftnose.fleet import asking, worksheet
from driftnose.fleet.budget import share_equally
from driftnose.fleet.device_tables import DEVICE, Split, joined
from driftnose.fleet.folder import FACTORY, Folder
from driftnose.fleet.names import folded
from driftnose.fleet.predicting import predict
from driftnose.fleet.results import FleetAdded, FleetQuestions, FleetResult, FleetTold
from driftnose.fleet.running import Runner
from driftnose.fleet.status import FleetStatus, appraise
from driftnose.messages import count, listing
from driftnose.project import (
    AuditEnded,
    Predictions,
    Project,
    Removed,
    Settings,
    Standards,
    standards_columns,
)
from driftnose.project.analysis.history import Progress
from driftnose.project.intake.measurements import Source
from driftnose.readers import read_table
from driftnose.writing.files import StrPath
from driftnose.writing.sheets import write_sheet


class Fleet:
    """A folder with a `Project` for each device. ``Fleet(folder)`` opens an existing one.

    Each method is one transaction on each device. A device that fails is unchanged and is named in the result's
    ``failures``, and the others go on. ``batch`` names a batch, and limits the method to the devices that have it; by
    default each device's newest is meant. ``device`` names a table's device column. A method with an ``output``
    changes no device unless that file is written, and ``force`` lets it replace one that is not driftnose's own.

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
        path, table = Path(folder), read_table(reference, folder_labels=True)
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
    def settings(self) -> Settings:
        """The factory reference's or, in a folder of projects without one, the first device's."""
        return Folder(self.folder).settings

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
        runner, classes = self._begin(), _all(new_classes)
        known, (split, id) = runner.folder.paths, runner.split(table, device, id)
        added = runner.each(
            split.parts, lambda d, project: project.add(split.parts[d], name, id=id, new_classes=classes, **options)
        )
        created = tuple(device for device in added if device not in known)
        return FleetAdded(added, runner.errors, (*split.remarks, *_alike(created, known)), created)

    def remove(self, batch: str | None = None, *, input: str | None = None) -> FleetResult[Removed]:
        """Take a batch that was added by mistake out of every device that has it, or only the file ``input``."""
        runner = self._begin()
        names = runner.having(batch)
        if input is not None:
            sources = runner.each(names, lambda _, project: {i.source for i in project.inputs() if not i.removed})
            if not (names := [name for name in sources if Path(input).name in sources[name]]):
                raise InputError(f"No device has rows from {input}.")
            removed = runner.each(names, lambda _, project: project.remove_input(input, batch))
        elif batch is not None:
            removed = runner.each(names, lambda _, project: project.remove(batch))
        else:
            raise InputError("Name the batch to remove.", Remedy("input", "Or name one file that was added"))
        rows, answers = sum(r.rows for r in removed.values()), sum(r.answers for r in removed.values())
        summary = f"Removed {count(rows, 'row')} and {count(answers, 'answer')} from {count(len(removed), 'device')}."
        return FleetResult(removed, runner.errors, summary=summary)

    def ask(
        self,
        n: int | None = None,
        batch: str | None = None,
        among: Source | None = None,
        *,
        device: str | None = None,
        output: StrPath | None = None,
        force: bool = False,
    ) -> FleetQuestions:
        """Choose the samples whose answers help the devices most, and record them as open questions.

        Parameters
        ----------
        n : int, optional
            The budget for all devices together. Open questions come first, and count towards it. By default each
            device asks what it would by itself.
        among : table with device and id columns, optional
            The samples that still exist.
        """
        runner, n = self._begin(), None if n is None else check_count(n, "The number of samples")
        allowed: dict[str, list[int] | None] = dict.fromkeys(runner.measured(batch))
        if among is not None:
            listed = read_table(among)
            parts = Split(listed, runner.folder.device_column(listed, device), runner.folder.paths).parts
            if not (names := [name for name in allowed if name in parts]):
                raise InputError(f"{listed.name} names no device of the fleet.")
            allowed = {**runner.each(names, lambda name, project: project.listed(parts[name], batch))}
        chosen = asking.choose(runner, allowed, n, batch)
        return worksheet.ask(runner, chosen, lambda name, project: project.pose(chosen[name], batch), output, force)

    def ask_audit(
        self, n: int | None = None, batch: str | None = None, *, output: StrPath | None = None, force: bool = False
    ) -> FleetQuestions:
        """Draw ``n`` random samples in all, as many from each device, or by default 60 from each."""
        runner = self._begin()
        names = runner.measured(batch)
        shares = share_equally(names, 60 * len(names) if n is None else check_count(n, "The number of samples"))
        return worksheet.ask(
            runner, shares, lambda name, project: project.ask_audit(shares[name], batch), output, force
        )

    def end_audit(self, batch: str | None = None, *, cancel: bool = False, **who: Any) -> FleetResult[AuditEnded]:
        """Close the audit of each device that has one, or ``cancel`` it. ``by`` and ``source`` are a project's."""
        runner, end = self._begin(), Project.cancel_audit if cancel else Project.close_audit
        auditing = runner.each(runner.measured(batch), lambda _, project: any(project.ledger(batch).asked.values()))
        ended = runner.each(filter(auditing.get, auditing), lambda _, project: end(project, batch, **who))
        summary = f"{'Cancelled' if cancel else 'Closed'} the audit of {count(len(ended), 'device')}."
        return FleetResult(ended, runner.errors, summary=summary)

    def standards(
        self, n: int | None = None, batch: str | None = None, *, output: StrPath | None = None, force: bool = False
    ) -> FleetResult[Standards]:
        """Which known substances each device should measure: what it needs, or an equal share of ``n``."""
        runner = self._begin()
        names = runner.measured(batch)
        shares = dict.fromkeys(names) if n is None else share_equally(names, check_count(n, "The number of standards"))
        plans = dict(sorted(runner.compute(batch, {name: methodcaller("standards", shares[name]) for name in shares})))
        plans = {name: plan for name, plan in plans.items() if plan.standards}
        if output:
            tables = runner.each(plans, lambda name, project: standards_columns(plans[name], project.settings))
            write_sheet(output, joined(tables), force=force)
        total = count(sum(len(plan.standards) for plan in plans.values()), "standard")
        return FleetResult(plans, runner.errors, summary=f"Measure {total} on {count(len(plans), 'device')}.")

    def tell(
        self,
        sheet: Source,
        batch: str | None = None,
        *,
        device: str | None = None,
        new_classes: Iterable[str] = (),
        **options: Any,
    ) -> FleetTold:
        """Take a worksheet, or any table of devices, ids and answers, as ``Project.tell_sheet`` does."""
        return worksheet.tell(self._begin(), sheet, batch, device, new_classes=_all(new_classes), **options)

    def withdraw(self, ids: Mapping[str, str | Iterable[str]], batch: str | None = None, **who: Any) -> FleetTold:
        """Take back answers or skips, given by device. ``by`` and ``source`` are a project's."""
        runner = self._begin()
        told = runner.each(runner.having(None, ids), lambda name, project: project.withdraw(ids[name], batch, **who))
        return FleetTold(told, runner.errors)

    def status(self, batch: str | None = None, devices: Iterable[str] | None = None) -> FleetStatus:
        """Which devices have drifted, what is expected of them, and which need labels first: of all, or of some."""
        runner = self._begin()
        found = dict(sorted(runner.compute(batch, dict.fromkeys(runner.having(batch, devices), appraise))))
        gains = {name: gain for name, (_, gain) in found.items() if gain is not None}
        statuses = {name: status for name, (status, _) in found.items()}
        return FleetStatus(statuses, runner.errors, gains=dict(sorted(gains.items(), key=lambda pair: -pair[1])))

    def predict(
        self,
        later: Source | None = None,
        batch: str | None = None,
        *,
        device: str | None = None,
        id: str | None = None,
        output: StrPath | None = None,
        force: bool = False,
        **options: Any,
    ) -> FleetResult[Predictions]:
        """Each device's results for its batch, or for its rows of a ``later`` table. See ``Project.predict``."""
        return predict(self._begin(), later, batch, device, id, output, force, **options)

    def export(
        self, output: StrPath, batch: str | None = None, *, format: str = "onnx", force: bool = False
    ) -> FleetResult[str]:
        """Write each device's model into the folder ``output``, named like its project, as "onnx" or "c"."""
        from driftnose.fleet.exporting import export

        return export(self._begin(), Path(output), batch, format, force)

    def write_worksheet(self, questions: FleetQuestions, path: StrPath, *, force: bool = False) -> None:
        """Write questions as one CSV, TSV or xlsx file to fill in. Devices may share ids, so each line has keys."""
        worksheet.write(Folder(self.folder), questions, path, force)

    def _begin(self) -> Runner:
        return Runner(Folder(self.folder), self.workers, self.scheduler, self.progress)


def _all(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [*names]


def _alike(created: Sequence[str], known: Iterable[str]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for name in (*known, *created):
        spellings.setdefault(folded(name), []).append(name)
    twins = [" / ".join(names) for names in spellings.values() if len(names) > 1 and names[-1] in created]
    return [f"Kept as separate devices, though only case tells them apart: {listing(twins)}."] * bool(twins)
