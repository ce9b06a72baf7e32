"""Going through the devices so that one's failure is its own. Workers compute, and only this process has the files."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from driftnose.errors import DriftnoseError, MissingExtraError
from driftnose.parallel import run_jobs
from driftnose.project import Analysis, BatchHistory, Project, UnknownLabelError
from driftnose.project.analysis.history import Progress

T = TypeVar("T")
R = TypeVar("R")
Work = Callable[[Analysis], T]


@dataclass
class Runner:
    """One command's pass over devices. ``failures`` gathers, by device, why each that was left out failed."""

    workers: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None
    failures: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def isolating(self, device: str) -> Iterator[None]:
        """Note an error in the block as the device's failure, and go on."""
        try:
            yield
        except MissingExtraError:
            raise
        except UnknownLabelError as error:
            self.failures[device] = f"{error.cause} If it is a new class, say so with --new-class."
        except (DriftnoseError, OSError) as error:
            self.failures[device] = str(error)
        except Exception as error:  # noqa: BLE001 - whatever one device's data sets off, the others must be served
            self.failures[device] = f"Unexpected {type(error).__name__}: {error}"

    def each(self, items: Mapping[str, T], step: Callable[[str, T], R]) -> dict[str, R]:
        """Call ``step(device, item)`` for each device, in this process."""
        results = {}
        for done, (device, item) in enumerate(items.items(), 1):
            with self.isolating(device):
                results[device] = step(device, item)
            self._advance(done, len(items))
        return results

    def compute(
        self, paths: Mapping[str, Path], batch: str | None, work: Mapping[str, Work[T]]
    ) -> Iterator[tuple[str, T]]:
        """Have workers apply each device's ``work`` to its analysis, and yield the results as they come."""

        def jobs() -> Iterator[tuple[str, Work[T], BatchHistory]]:
            for device in work:
                job = None
                with self.isolating(device):
                    job = device, work[device], Project(paths[device]).batch_history(batch)
                if job:
                    yield job

        finished = run_jobs(_analyse, jobs(), workers=self.workers if len(work) > 1 else 1, scheduler=self.scheduler)
        for done, (_, (results, failures)) in enumerate(finished, 1):
            self.failures.update(failures)
            self._advance(done, len(work))
            for device, (result, derived) in results.items():
                with self.isolating(device):
                    Project(paths[device]).keep(derived)
                yield device, result

    def _advance(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def _analyse[T](job: tuple[str, Work[T], BatchHistory]) -> tuple[dict[str, tuple[T, dict[str, bytes]]], dict[str, str]]:
    device, work, history = job
    runner, results = Runner(), {}
    with runner.isolating(device):
        analysis = Analysis(history)
        results[device] = work(analysis), analysis.derived
    return results, runner.failures
