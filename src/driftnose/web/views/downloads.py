"""The files that the page hands out."""

from collections.abc import Callable
from pathlib import Path
from re import sub
from shutil import rmtree
from tempfile import mkdtemp

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from driftnose.report import write_report
from driftnose.web.request import PageRequest
from driftnose.writing.sheets import write_sheet


def worksheet(request: PageRequest, suffix: str) -> Response:
    """The open questions, as a file to fill in."""
    questions = request.project.pose(request.project.ledger(request.batch).open, request.batch)
    return _download(request, f"worksheet{suffix}", lambda path: request.project.write_worksheet(questions, path))


def predictions(request: PageRequest, suffix: str) -> Response:
    """The result for every row or every sample of the batch."""
    table = request.project.predict(batch=request.batch, by="sample" if request["by"] == "sample" else "row").table
    return _download(request, f"predictions{suffix}", lambda path: write_sheet(path, table))


def issued(request: PageRequest, suffix: str) -> Response:
    """Results as they were issued, whatever has been answered since."""
    table = request.project.issued(number := request.whole_number("number") or 0)
    return _download(request, f"issue-{number}{suffix}", lambda path: write_sheet(path, table))


def report(request: PageRequest) -> Response:
    """The report on the batch."""
    return _download(request, "report.html", lambda path: write_report(request.project, path, request.batch))


def _download(request: PageRequest, name: str, write: Callable[[Path], object]) -> Response:
    path = Path(mkdtemp(dir=request.workspace.scratch), name)
    try:
        write(path)
    except BaseException:
        rmtree(path.parent)
        raise
    prefix = sub(r"[^\w-]+", "_", request.batch or "reference")[:50]
    return FileResponse(path, filename=f"{prefix}-{name}", background=BackgroundTask(rmtree, path.parent))
