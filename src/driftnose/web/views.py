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


def show(visit: PageRequest, view: str, result: Result | None = None) -> Response:
    """A view by name, under the ``result`` of what was just done. One that has nothing to show yet gives way."""
    # Read first, so that a change made while the view is drawn still looks new to the browser.
    revision = visit.workspace.revision
    if not visit.workspace.started:
        return visit.page("start", visit.url("/"), revision=revision)
    if visit.batch is None and view != "record":
        view = "reference"
    address = visit.url("/" if view in ("overview", "reference") else f"/{view}")
    if view != "label":
        return visit.page(view, address, revision=revision, result=result)
    chosen = visit["choose"].strip() or None
    desk = LabellingView.of(visit.project, visit.batch, chosen)
    return visit.page(view, visit.url("/label", choose=chosen), revision=revision, result=result, desk=desk)


def revision(visit: PageRequest) -> Response:
    """What the browser polls, to notice other programs' changes."""
    return PlainTextResponse(str(visit.workspace.revision))


def curve(visit: PageRequest) -> Response:
    """The small plot beside a question. It is fetched afterwards, so that the next question does not wait for it."""
    return HTMLResponse(plot_accuracy(visit.project, visit.batch, width=300, height=190).svg)


def worksheet(visit: PageRequest, suffix: str) -> Response:
    """The open questions, as a file to fill in."""
    questions = visit.project.pose(visit.project.ledger(visit.batch).open, visit.batch)
    return _download(visit, f"worksheet{suffix}", lambda path: visit.project.write_worksheet(questions, path))


def predictions(visit: PageRequest, suffix: str) -> Response:
    """A label for every row of the batch."""
    table = visit.project.predict(batch=visit.batch).table
    return _download(visit, f"predictions{suffix}", lambda path: write_sheet(path, table))


def report(visit: PageRequest) -> Response:
    """The report on the batch."""
    return _download(visit, "report.html", lambda path: write_report(visit.project, path, visit.batch))


def _download(visit: PageRequest, name: str, write: Callable[[Path], None]) -> Response:
    path = Path(mkdtemp(dir=visit.workspace.scratch), name)
    write(path)
    prefix = sub(r"[^\w-]+", "_", visit.batch or "reference")[:50]
    return FileResponse(path, filename=f"{prefix}-{name}", background=BackgroundTask(rmtree, path.parent))
