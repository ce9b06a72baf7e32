"""The forms that bring files into the project, and those that take them out."""

from dataclasses import fields
from typing import Any

from starlette.responses import PlainTextResponse, Response

from driftnose.errors import InputError
from driftnose.project import Project, read_measurements
from driftnose.project.labelling.worksheet import wanted_columns
from driftnose.readers import ReadingOptions, Table, read_table
from driftnose.web.refusals import ROLES, controls
from driftnose.web.request import PageRequest
from driftnose.web.views.pages import show
from driftnose.web.views.preview import Preview, chosen_roles

READING = tuple(option.name for option in fields(ReadingOptions))


def begin_upload(request: PageRequest) -> Response:
    """Give the key under which the browser then sends each file."""
    return PlainTextResponse(request.workspace.uploads.begin(request.whole_number("size") or 0))


def review(request: PageRequest) -> Response:
    """Show an uploaded reference's classes, first rows and columns, to be confirmed."""
    preview, kept = Preview.of(request, _reference(request)), {name: request[name] for name in ("upload", "replace")}
    return request.page("intake/preview", request.url("/reference"), preview=preview, roles=ROLES, kept=kept)


def start(request: PageRequest) -> Response:
    """Start the project, or give it another reference."""
    table, roles = _reference(request), chosen_roles(request)
    if request["replace"]:
        request.project.replace_reference(table, **roles)
    else:
        Project.create(request.workspace.path, table, **roles)
    request.workspace.uploads.discard(request["upload"])
    return show(request, "reference")


def add(request: PageRequest) -> Response:
    """Add an upload as a new batch, or to the end of one."""
    project, folder_labels = request.project, request["folder_labels"] == "on"
    added = project.add(
        read_measurements(**_upload(request), settings=project.settings, folder_labels=folder_labels),
        request["name"].strip() or None,
        into=request["into"] or None,
        labels=request["labels"] == "on",
        new_classes=request.lines("new_classes"),
        id=request["id"] or None,
        label=request["label"] or None,
        group=request["group"] or None,
        folder_labels=folder_labels,
        by=request["by"],
    )
    # Labels that were found and not used go to the stored rows if the file is added again.
    hints = controls((hint.remedy for hint in added.hints if hint.remedy.option in ("label", "folder_labels")), "/add")
    if not hints:
        request.workspace.uploads.discard(request["upload"])
    request.batch, again = added.batch, {name: request[name] for name in ("upload", "id", "group", *READING)}
    return show(request, "overview", added, hints=hints, again=again)


def add_example(request: PageRequest) -> Response:
    """In the demo, add the second simulated batch."""
    if not request.workspace.laboratory:
        raise InputError("Only the demo has an example batch.")
    added = request.project.add(request.workspace.path.with_name("june.csv"))
    request.batch = added.batch
    return show(request, "overview", added)


def tell_sheet(request: PageRequest) -> Response:
    """Take the answers from an uploaded worksheet. It need not be about the batch on screen."""
    told = request.project.tell_sheet(
        read_table(**_upload(request), wanted=wanted_columns(request.project.settings)),
        request["meant"] or None,
        new_classes=request.lines("new_classes"),
        only_open=request["only_open"] == "on",
        by=request["by"],
    )
    request.workspace.uploads.discard(request["upload"])
    if request.batch not in told.batches:
        request.batch = told.batches[-1]
    return show(request, "label", told)


def remove(request: PageRequest) -> Response:
    """Take out the input that the form names, or else its batch."""
    project, number = request.project, request.whole_number("input")
    removed = project.remove(request["batch"]) if number is None else project.remove_input(number)
    if request.batch not in (names := [batch.name for batch in project.batches()]):
        request.batch = names[-1] if names else None
    return show(request, "record", removed)


def _reference(request: PageRequest) -> Table:
    return read_table(**_upload(request), folder_labels=True)


def _upload(request: PageRequest) -> dict[str, Any]:
    """The readers' arguments for an upload. A lone recording's id is its own name, without the upload's folder."""
    path = request.workspace.uploads.path(request["upload"])
    return {"source": path, "root": path.parent} | {name: request[name] or None for name in READING}
