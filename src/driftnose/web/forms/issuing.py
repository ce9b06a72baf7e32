"""The form that issues results."""

from starlette.responses import Response

from driftnose.web.request import PageRequest
from driftnose.web.views.pages import show


def issue(request: PageRequest) -> Response:
    """Keep the batch's present results in the record, a line for each sample, and offer them as a file."""
    grouped = request.project.rows(request.batch).groups is not None
    issued = request.project.predict(batch=request.batch, by="sample" if grouped else "row", record=True)
    return show(request, "results", issued)
