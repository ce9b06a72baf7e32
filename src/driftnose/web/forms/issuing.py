"""The form that issues results."""

from starlette.responses import Response

from driftnose.web.request import PageRequest
from driftnose.web.views.pages import show


def issue(request: PageRequest) -> Response:
    """Keep the batch's present results in the record, and offer them as a file."""
    return show(request, "results", request.project.predict(batch=request.batch, record=True))
