"""The forms that bring files into the project, and the one that takes a batch out."""

from typing import Any

from starlette.responses import PlainTextResponse, Response

from driftnose.errors import InputError
from driftnose.project import Project, read_measurements
from driftnose.readers import Table, assign_roles, read_table
from driftnose.web.request import PageRequest
from driftnose.web.views import show

READING = ("encoding", "decimal", "sheet")


def begin_upload(request: PageRequest) -> Response:
    """Give the key under which the browser then sends each file."""
    return PlainTextResponse(request.workspace.uploads.begin(request.whole_number("size") or 0))


def review(request: PageRequest) -> Response:
    """Show the role of each column of an uploaded reference, to be confirmed."""
    table = _reference(request)
    kept = {name: request[name] for name in ("upload", *READING)}
    revision = request.workspace.revision
    return request.page(
        "columns", request.url("/"), revision=revision, table=table, roles=assign_roles(table), kept=kept
    )


def start(request: PageRequest) -> Response:
    """Start the project. Only the columns whose ticks the user changed overrule the readers."""
    table, label, id = _reference(request), request["label"], request["id_column"] or None
    if not label:
        raise InputError("Choose the column that holds the labels.")
    ticked, offered = set(request.fields.getlist("feature")), assign_roles(table).features
    features = sorted(ticked - {*offered, label, id})
    notes = sorted({*offered} - ticked - {label, id or ""})
    Project.create(request.workspace.path, table, label, id, features=features, notes=notes)
    request.workspace.uploads.discard(request["upload"])
    return show(request, "reference")


def add(request: PageRequest) -> Response:
    """Add an upload as a new batch, or to the end of one."""
    project, path = request.project, request.workspace.uploads.path(request["upload"])
    table = read_measurements(path, project.settings, folder_labels=bool(request["folder_labels"]), **_reading(request))
    added = project.add(
        table,
        request["name"].strip() or None,
        into=request["into"] or None,
        labels=bool(request["labels"]),
        new_classes=_new_classes(request),
    )
    request.workspace.uploads.discard(request["upload"])
    request.batch = added.batch
    return show(request, "overview", added)


def add_example(request: PageRequest) -> Response:
    """In the demo, add the second simulated batch."""
    if not request.workspace.laboratory:
        raise InputError("Only the demo has an example batch.")
    added = request.project.add(request.workspace.path.with_name("june.csv"))
    request.batch = added.batch
    return show(request, "overview", added)


def tell_sheet(request: PageRequest) -> Response:
    """Take the answers from an uploaded worksheet."""
    table = read_table(request.workspace.uploads.path(request["upload"]), **_reading(request))
    told = request.project.tell_sheet(table, request.batch, new_classes=_new_classes(request))
    request.workspace.uploads.discard(request["upload"])
    if request.batch not in told.batches:
        request.batch = told.batches[-1]
    return show(request, "label", told)


def remove(request: PageRequest) -> Response:
    """Take out the batch that the form names."""
    removed = request.project.remove(request["batch"])
    request.batch = next((batch.name for batch in reversed(request.project.batches())), None)
    return show(request, "overview", removed)


def _reference(request: PageRequest) -> Table:
    return read_table(request.workspace.uploads.path(request["upload"]), folder_labels=True, **_reading(request))


def _reading(request: PageRequest) -> dict[str, Any]:
    return {name: request[name].strip() or None for name in READING}


def _new_classes(request: PageRequest) -> list[str]:
    return [line for line in request["new_classes"].splitlines() if line.strip()]
