"""The page's addresses."""

from collections.abc import Awaitable, Callable
from functools import partial

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from driftnose.errors import DriftnoseError
from driftnose.readers.limits import MAX_COLUMNS
from driftnose.web.forms import answering, importing, issuing
from driftnose.web.refusals import Refusal
from driftnose.web.request import PageRequest, pages
from driftnose.web.uploads import TooLargeError
from driftnose.web.views import downloads
from driftnose.web.views import pages as views
from driftnose.web.workspace import Workspace

Handler = Callable[[PageRequest], Response]

MAX_FORM_BYTES = 2_000_000
SHEETS = (".csv", ".xlsx")
VIEWS: dict[str, Handler] = {
    "/": partial(views.show, view="overview"),
    **{f"/{view}": partial(views.show, view=view) for view in views.NAMES},
    "/appraisal": views.appraisal,
    "/results/complete": views.complete_results,
    "/revision": views.revision,
    **{f"/worksheet{suffix}": partial(downloads.worksheet, suffix=suffix) for suffix in SHEETS},
    **{f"/predictions{suffix}": partial(downloads.predictions, suffix=suffix) for suffix in SHEETS},
    **{f"/issued{suffix}": partial(downloads.issued, suffix=suffix) for suffix in SHEETS},
    "/report.html": downloads.report,
}
FORMS: dict[str, Handler] = {
    "/ask": answering.ask,
    "/next": answering.ask_one,
    "/standards": answering.standards,
    "/audit": answering.audit,
    "/audit/close": answering.close_audit,
    "/audit/cancel": answering.cancel_audit,
    "/answer": answering.answer,
    "/skip": answering.skip,
    "/withdraw": answering.withdraw,
    "/undo": answering.undo,
    "/target": answering.set_targets,
    "/issue": issuing.issue,
    "/upload": importing.begin_upload,
    "/review": importing.review,
    "/start": importing.start,
    "/add": importing.add,
    "/example": importing.add_example,
    "/sheet": importing.tell_sheet,
    "/remove": importing.remove,
}


def create_app(workspace: Workspace) -> Starlette:
    """The page, without the ``Guard`` that must stand before it."""

    def endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            async with request.form(max_files=0, max_fields=MAX_COLUMNS + 100) as form:
                fields = [(name, str(value)) for name, value in request.query_params.multi_items() + form.multi_items()]
            return await run_in_threadpool(handler, PageRequest(workspace, ImmutableMultiDict(fields)))

        return respond

    async def receive(request: Request) -> Response:
        query = request.query_params
        await workspace.uploads.receive(query.get("upload", ""), query.get("name", ""), request.stream())
        return Response(status_code=204)

    def refuse(request: Request, error: Exception) -> Response:
        """The cause, as a page for a link that was followed. The script shows only its notice, beside the form."""
        refusal = Refusal.of(error, workspace.scratch, request.url.path)
        url = PageRequest(workspace, ImmutableMultiDict()).url
        html = pages.get_template("layout/refusal.html").render(refusal=refusal, url=url, workspace=workspace)
        return HTMLResponse(html, 413 if isinstance(error, TooLargeError) else 400)

    return Starlette(
        routes=[
            *(Route(path, endpoint(view), max_body_size=MAX_FORM_BYTES) for path, view in VIEWS.items()),
            *(Route(path, endpoint(f), methods=["POST"], max_body_size=MAX_FORM_BYTES) for path, f in FORMS.items()),
            Route("/upload", receive, methods=["PUT"]),
            Mount("/static", StaticFiles(packages=[("driftnose.web", "static"), ("driftnose.report", "static")])),
        ],
        exception_handlers=dict.fromkeys([DriftnoseError, OSError, MemoryError, ClientDisconnect], refuse),
    )
