"""The views, which change nothing in the project."""

from collections.abc import Callable
from pathlib import Path
from re import sub
from shutil import rmtree
from tempfile import mkdtemp

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response

from driftnose.project import Result
from driftnose.report import plot_accuracy, write_report
from driftnose.web.labelling_view import LabellingView
from driftnose.web.request import PageRequest
from driftnose.writing.sheets import write_sheet


def show(request: PageRequest, view: str, result: Result | None = None) -> Response:
    """A view by name, under the ``result`` of what was just done. One that has nothing to show yet gives way."""
    # Read first, so that a change made while the view is drawn still looks new to the browser.
    revision = request.workspace.revision
    if not request.workspace.started:
        return request.page("start", request.url("/"), revision=revision)
    if request.batch is None and view != "record":
        view = "reference"
    address = request.url("/" if view in ("overview", "reference") else f"/{view}")
    if view != "label":
        return request.page(view, address, revision=revision, result=result)
    chosen = request["choose"].strip() or None
    labelling = LabellingView.of(request.project, request.batch, chosen)
    return request.page(
        view, request.url("/label", choose=chosen), revision=revision, result=result, labelling=labelling
    )


def revision(request: PageRequest) -> Response:
    """What the browser polls, to notice other programs' changes."""
    return PlainTextResponse(str(request.workspace.revision))


def curve(request: PageRequest) -> Response:
    """The small plot beside a question. It is fetched afterwards, so that the next question does not wait for it."""
    return HTMLResponse(plot_accuracy(request.project, request.batch, width=300, height=190).svg)


def worksheet(request: PageRequest, suffix: str) -> Response:
    """The open questions, as a file to fill in."""
    questions = request.project.pose(request.project.ledger(request.batch).open, request.batch)
    return _download(request, f"worksheet{suffix}", lambda path: request.project.write_worksheet(questions, path))


def predictions(request: PageRequest, suffix: str) -> Response:
    """A label for every row of the batch."""
    table = request.project.predict(batch=request.batch).table
    return _download(request, f"predictions{suffix}", lambda path: write_sheet(path, table))


def report(request: PageRequest) -> Response:
    """The report on the batch."""
    return _download(request, "report.html", lambda path: write_report(request.project, path, request.batch))


def _download(request: PageRequest, name: str, write: Callable[[Path], None]) -> Response:
    path = Path(mkdtemp(dir=request.workspace.scratch), name)
    write(path)
    prefix = sub(r"[^\w-]+", "_", request.batch or "reference")[:50]
    return FileResponse(path, filename=f"{prefix}-{name}", background=BackgroundTask(rmtree, path.parent))
