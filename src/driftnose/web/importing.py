"""The forms that bring files into the project, and the one that takes a batch out."""

from typing import Any

from starlette.responses import PlainTextResponse, Response

from driftnose.errors import InputError
from driftnose.project import Project, read_measurements
from driftnose.readers import Table, assign_roles, read_table
from driftnose.web.request import PageRequest
from driftnose.web.views import show

READING = ("encoding", "decimal", "sheet")


def begin_upload(visit: PageRequest) -> Response:
    """Give the key under which the browser then sends each file."""
    return PlainTextResponse(visit.workspace.uploads.begin(visit.whole_number("size") or 0))


def review(visit: PageRequest) -> Response:
    """Show the role of each column of an uploaded reference, to be confirmed."""
    table = _reference(visit)
    kept = {name: visit[name] for name in ("upload", *READING)}
    revision = visit.workspace.revision
    return visit.page("columns", visit.url("/"), revision=revision, table=table, roles=assign_roles(table), kept=kept)


def start(visit: PageRequest) -> Response:
    """Start the project. Only the columns whose ticks the user changed overrule the readers."""
    table, label, id = _reference(visit), visit["label"], visit["id_column"] or None
    if not label:
        raise InputError("Choose the column that holds the labels.")
    ticked, offered = set(visit.fields.getlist("feature")), assign_roles(table).features
    features = sorted(ticked - {*offered, label, id})
    notes = sorted({*offered} - ticked - {label, id or ""})
    Project.create(visit.workspace.path, table, label, id, features=features, notes=notes)
    visit.workspace.uploads.discard(visit["upload"])
    return show(visit, "reference")


def add(visit: PageRequest) -> Response:
    """Add an upload as a new batch, or to the end of one."""
    project, path = visit.project, visit.workspace.uploads.path(visit["upload"])
    table = read_measurements(path, project.settings, folder_labels=bool(visit["folder_labels"]), **_reading(visit))
    added = project.add(
        table,
        visit["name"].strip() or None,
        into=visit["into"] or None,
        labels=bool(visit["labels"]),
        new_classes=_new_classes(visit),
    )
    visit.workspace.uploads.discard(visit["upload"])
    visit.batch = added.batch
    return show(visit, "overview", added)


def add_example(visit: PageRequest) -> Response:
    """In the demo, add the second simulated batch."""
    if not visit.workspace.laboratory:
        raise InputError("Only the demo has an example batch.")
    added = visit.project.add(visit.workspace.path.with_name("june.csv"))
    visit.batch = added.batch
    return show(visit, "overview", added)


def tell_sheet(visit: PageRequest) -> Response:
    """Take the answers from an uploaded worksheet."""
    table = read_table(visit.workspace.uploads.path(visit["upload"]), **_reading(visit))
    told = visit.project.tell_sheet(table, visit.batch, new_classes=_new_classes(visit))
    visit.workspace.uploads.discard(visit["upload"])
    if visit.batch not in told.batches:
        visit.batch = told.batches[-1]
    return show(visit, "label", told)


def remove(visit: PageRequest) -> Response:
    """Take out the batch that the form names."""
    removed = visit.project.remove(visit["batch"])
    visit.batch = next((batch.name for batch in reversed(visit.project.batches())), None)
    return show(visit, "overview", removed)


def _reference(visit: PageRequest) -> Table:
    return read_table(visit.workspace.uploads.path(visit["upload"]), folder_labels=True, **_reading(visit))


def _reading(visit: PageRequest) -> dict[str, Any]:
    return {name: visit[name].strip() or None for name in READING}


def _new_classes(visit: PageRequest) -> list[str]:
    return [line for line in visit["new_classes"].splitlines() if line.strip()]
