"""The views by name, and the parts of them that the browser fetches afterwards."""

from typing import Any

from starlette.responses import PlainTextResponse, Response

from driftnose.project import ConflictError, Result, Told
from driftnose.web.request import PageRequest
from driftnose.web.views.labelling import LabellingView
from driftnose.web.views.results import LOW_CONFIDENCE, SampleList

NAMES = ("label", "results", "sample", "instrument", "record", "reference", "add")
WITHOUT_BATCH = ("record", "reference")


def show(
    request: PageRequest,
    view: str,
    result: Result | None = None,
    *,
    saved: Told | None = None,
    conflict: ConflictError | None = None,
    **values: Any,
) -> Response:
    """A view, under the ``result`` of what was just done. One that has nothing to show yet gives way.

    The change to one sample that was just ``saved`` is confirmed beside the undo button instead, so that the class
    buttons never move under the pointer.
    """
    # Read first, so that a change made while the view is drawn still looks new to the browser.
    revision = request.workspace.revision
    if not request.workspace.started:
        return request.page("intake/start", request.url("/"), revision=revision)
    if request.batch is None and view not in WITHOUT_BATCH:
        view = "reference"
    query: dict[str, Any] = {}
    if view == "label":
        labelling = LabellingView.of(
            request.project, request.batch, request["choose"].strip(), request["sample"] if conflict else ""
        )
        chosen = labelling.sample if conflict or request["choose"] else None
        query, values = {"choose": chosen and chosen.id}, {"labelling": labelling, "saved": saved}
    elif view == "results":
        results = request.workspace.results(request.batch)
        listed = SampleList.of(request, results)
        query, values = {**listed.query, "page": listed.page}, {"results": results, "listed": listed}
        values["low_confidence"] = LOW_CONFIDENCE
    elif view == "sample":
        query = {"id": request["id"].strip()}
    address = request.url("/" if view == "overview" else f"/{view}", **query)
    response = request.page(view, address, revision=revision, result=result, conflict=conflict, **values)
    response.status_code = 409 if conflict else 200
    return response


def revision(request: PageRequest) -> Response:
    """What the browser polls, to notice other programs' changes."""
    return PlainTextResponse(str(request.workspace.revision))


def appraisal(request: PageRequest) -> Response:
    """The plot and the warnings beside a question. They are fetched afterwards, so that it does not wait for them."""
    return request.page("label/appraisal", request.url("/label"))


def complete_results(request: PageRequest) -> Response:
    """Classify all of a large batch. The browser asks for this once it shows the results of a draw."""
    request.workspace.results(request.batch, complete=True)
    return PlainTextResponse("")
