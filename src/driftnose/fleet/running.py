"""Going through the devices so that one's failure is its own. Workers compute, and only this process has the files."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from driftnose.errors import DriftnoseError, InputError, MissingExtraError
from driftnose.fleet.device_tables import ROW_NUMBER, Split
from driftnose.fleet.folder import Folder
from driftnose.messages import count
from driftnose.parallel import run_jobs
from driftnose.project import Analysis, BatchHistory, Project, read_measurements
from driftnose.project.analysis.history import Progress
from driftnose.project.intake.measurements import Source
from driftnose.project.spelling import label_key, nearest

type Work[T] = Callable[[Analysis], T]
type Step[T] = Callable[[str, Project], T]


class _Rehearsed(Exception):
    """Takes a transaction back."""


@dataclass
class Runner:
    """One command's pass over devices. ``errors`` gathers, by device, why each that was left out failed."""

    folder: Folder
    workers: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    errors: dict[str, DriftnoseError] = field(default_factory=dict)

    def having(self, batch: str | None, devices: Iterable[str] | None = None) -> list[str]:
        """Those of the devices, by default all, that have a batch of this name. None stands for any, or none."""
        paths = self.folder.paths
        names = list(paths if devices is None else devices)
        if unknown := [name for name in names if name not in paths]:
            raise InputError(f"There is no device {unknown[0]!r}.{nearest(unknown[0], paths)}")
        if batch is None:
            return names
        held = self.each(names, lambda _, project: {label_key(found.name) for found in project.batches()})
        if not (names := [name for name in held if label_key(batch) in held[name]]):
            raise InputError(f"No device has a batch {batch!r}.{nearest(batch, sorted(set().union(*held.values())))}")
        return names

    def measured(self, batch: str | None) -> list[str]:
        """The devices that have this batch, or by default any."""
        held = self.each(self.having(batch), lambda _, project: bool(batch or project.batches()))
        return [name for name in held if held[name]]

    def split(self, source: Source, device: str | None, id: str | None) -> tuple[Split, str]:
        """Measurements by device, and their id column. Rows that name no device are a failure."""
        settings = self.folder.settings
        table = read_measurements(source, settings)
        column = self.folder.device_column(table, device)
        usual = (table.find(name) for name in (settings.id, "id", "sample") if name and name != settings.group)
        id = table.column(id) if id else next(filter(None, usual), None)
        id = id if id and id != column else ROW_NUMBER
        split = Split(table, column, self.folder.paths, settings.features, numbered=id == ROW_NUMBER)
        if not split.parts:
            raise InputError(f"{table.name} has no rows.")
        if id == ROW_NUMBER:
            split.remarks.append(f"{table.name} has no id column, so its rows go by their numbers in it, from 1.")
        if nameless := split.parts.pop("", None):
            left_out = count(len(nameless.lines), "row")
            self.errors[""] = InputError(f"{nameless.place}: the device is missing. Left out: {left_out}.")
        return split, id

    def each[T](self, devices: Iterable[str], step: Step[T]) -> dict[str, T]:
        """Call ``step(device, project)`` for each device, in this process. One that is new is created."""
        results, names = {}, list(devices)
        for done, device in enumerate(names, 1):
            with _isolating(device, self.errors), self.folder.opened(device) as project:
                results[device] = step(device, project)
            self._advance(done, len(names))
        return {device: result for device, result in results.items() if device not in self.errors}

    def each_written[T](
        self, devices: Iterable[str], step: Step[T], write: Callable[[dict[str, T]], None]
    ) -> dict[str, T]:
        """Like `each`, except that no device changes unless ``write`` takes the results without an error."""

        def rehearsal(device: str, project: Project) -> T:
            with suppress(_Rehearsed), project.transaction():
                result = step(device, project)
                raise _Rehearsed
            return result

        write(rehearsed := self.each(devices, rehearsal))
        return self.each(rehearsed, step)

    def compute[T](self, batch: str | None, work: Mapping[str, Work[T]]) -> Iterator[tuple[str, T]]:
        """Have workers apply each device's ``work`` to its analysis, and yield the results as they come."""
        paths = self.folder.paths

        def jobs() -> Iterator[tuple[str, Work[T], BatchHistory]]:
            for device in work:
                job = None
                with _isolating(device, self.errors):
                    job = device, work[device], Project(paths[device]).batch_history(batch)
                if job:
                    yield job

        finished = run_jobs(_analyse, jobs(), workers=self.workers if len(work) > 1 else 1, scheduler=self.scheduler)
        for done, (_, (results, errors)) in enumerate(finished, 1):
            self.errors.update(errors)
            self._advance(done, len(work))
            for device, (result, derived) in results.items():
                with _isolating(device, self.errors):
                    Project(paths[device]).keep(derived)
                yield device, result

    def _advance(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


@contextmanager
def _isolating(device: str, errors: dict[str, DriftnoseError]) -> Iterator[None]:
    """Note an error in the block as the device's failure, and go on."""
    try:
        yield
    except MissingExtraError:
        raise
    except DriftnoseError as error:
        errors[device] = DriftnoseError(error.cause, *error.remedies)
    except Exception as error:  # noqa: BLE001 - whatever one device's data sets off, the others must be served
        kind = "" if isinstance(error, OSError) else f"Unexpected {type(error).__name__}: "
        errors[device] = DriftnoseError(f"{kind}{error}")


def _analyse[T](
    job: tuple[str, Work[T], BatchHistory],
) -> tuple[dict[str, tuple[T, dict[str, bytes]]], dict[str, DriftnoseError]]:
    (device, work, history), results, errors = job, {}, dict[str, DriftnoseError]()
    with _isolating(device, errors):
        analysis = Analysis(history)
        results[device] = work(analysis), analysis.derived
    return results, errors
