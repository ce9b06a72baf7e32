"""What the page keeps between requests."""

from contextlib import nullcontext
from pathlib import Path
from secrets import token_urlsafe
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Self

import polars as pl

from driftnose.errors import InputError
from driftnose.project import Project
from driftnose.project.storage.database import check_vacant
from driftnose.report.example import example_project
from driftnose.report.results import BatchResults
from driftnose.web.uploads import MAX_BYTES, Uploads
from driftnose.writing.files import StrPath


class Workspace:
    """A project that may not exist yet, the page's token, and a temporary folder that lasts for a ``with`` block.

    Attributes
    ----------
    laboratory : dict
        In the demo, what the laboratory finds in each sample, by its name. Otherwise it is empty.
    """

    def __init__(self, path: StrPath, upload_limit: int = MAX_BYTES) -> None:
        self.path, self.token = Path(path), token_urlsafe(24)
        self.laboratory: dict[str, str] = {}
        self._project: Project | None = None
        self._results: tuple[object, BatchResults | None] = None, None
        self._classifying = Lock()
        if self.path.is_dir():
            raise InputError(f"{path} is a folder. Name a project file, such as {self.path / 'nose.db'}.")
        if not self.started:
            check_vacant(self.path)
        else:
            _ = self.project  # a file that is no project is refused now, and not at the first request
        self._temporary = TemporaryDirectory(prefix="driftnose-", ignore_cleanup_errors=True)
        self.scratch = Path(self._temporary.name)
        self.uploads = Uploads(self.scratch, upload_limit)

    @classmethod
    def demo(cls, folder: Path, *, amounts: bool = False) -> Self:
        """Simulated files and a project in ``folder``, with a laboratory that knows every answer."""
        workspace = cls(example_project(folder, amounts=amounts).path)
        for sheet in folder.glob("*-lab.csv"):
            for sample, label, *ppm in pl.read_csv(sheet, glob=False).rows():
                workspace.laboratory[sample] = ", ".join([label, *(f"{amount:g} ppm" for amount in ppm)])
        return workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._temporary.cleanup()

    @property
    def started(self) -> bool:
        """Whether the project exists. The command line may start it too."""
        return self.path.is_file() and self.path.stat().st_size > 0

    @property
    def project(self) -> Project:
        """One object for all requests, since it holds the model in memory."""
        self._project = self._project or Project(self.path)
        return self._project

    @property
    def revision(self) -> int:
        """The project's revision, or 0 before it exists."""
        return self.project.revision if self.started else 0

    def results(self, batch: str | None, *, complete: bool = False) -> BatchResults:
        """A batch's results, which are kept while it is searched and sorted. See ``BatchResults.of``."""
        with self._classifying if complete else nullcontext():
            state, (kept_state, kept) = (self.revision, batch), self._results
            if kept and kept_state == state and (kept.complete or not complete):
                return kept
            results = BatchResults.of(self.project, batch, complete=complete)
            if results.complete or self._results[0] != state:
                self._results = state, results
            return results
