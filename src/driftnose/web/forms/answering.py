"""The forms of the labelling view. Each change is on disk before the view that confirms it is drawn."""

from collections.abc import Callable

from starlette.responses import Response

from driftnose.errors import InputError
from driftnose.project import ConflictError, Told
from driftnose.web.request import PageRequest
from driftnose.web.views.pages import show

SOURCE = "page"


def ask(request: PageRequest) -> Response:
    """Open so many questions, or as many as are worth a label."""
    return show(request, "label", request.project.ask(request.whole_number("n"), request.batch))


def ask_one(request: PageRequest) -> Response:
    """Put the next sample on screen, or say why there is none."""
    questions = request.project.ask(1, request.batch)
    return show(request, "label", None if questions.questions else questions)


def standards(request: PageRequest) -> Response:
    """Say which known substances to measure."""
    return show(request, "label", request.project.standards(request.whole_number("n"), request.batch))


def audit(request: PageRequest) -> Response:
    """Open questions on random samples, whose answers score the model."""
    if not (n := request.whole_number("n")):
        raise InputError("Say how many samples to draw for the audit.")
    return show(request, "label", request.project.ask_audit(n, request.batch))


def close_audit(request: PageRequest) -> Response:
    """Keep the audit's score, and let its answers teach."""
    return show(request, "label", request.project.close_audit(request.batch))


def cancel_audit(request: PageRequest) -> Response:
    """Drop the audit's open questions and its score."""
    return show(request, "label", request.project.cancel_audit(request.batch))


def answer(request: PageRequest) -> Response:
    """Give one sample's label, its amounts, or both."""
    sample, label = request["sample"], request["typed"].strip() or request["label"] or None
    amounts = {analyte: text for analyte, text in request.prefixed("amount:").items() if text.strip()}
    return _change(
        request,
        lambda seen: request.project.tell(
            {sample: label},
            request.batch,
            amounts={sample: amounts} if amounts else {},
            new_classes=request.lines("new_classes"),
            by=request["by"],
            source=SOURCE,
            seen=seen,
        ),
        ask_next=True,
    )


def skip(request: PageRequest) -> Response:
    """Give up one sample."""
    project, sample = request.project, request["sample"]
    return _change(
        request, lambda seen: project.skip(sample, request.batch, by=request["by"], source=SOURCE, seen=seen)
    )


def withdraw(request: PageRequest) -> Response:
    """Take back one sample's answer or skip."""
    project, sample, by = request.project, request["sample"], request["by"]
    return _change(request, lambda seen: project.withdraw(sample, request.batch, by=by, source=SOURCE, seen=seen))


def undo(request: PageRequest) -> Response:
    """Take back the last change."""
    return _change(
        request, lambda seen: request.project.undo(request.batch, by=request["by"], source=SOURCE, seen=seen)
    )


def set_targets(request: PageRequest) -> Response:
    """Change the accuracy, and each analyte's error, at which answers are enough."""
    errors = {analyte: request.number(f"error:{analyte}") for analyte in request.prefixed("error:")}
    with request.project.transaction():
        if "target" in request.fields or not errors:
            if not 0 < (target := request.number("target") or 0) <= 100:  # the project would speak of 0 to 1
                raise InputError("The target must be above 0% and at most 100%.")
            request.project.set_target_accuracy(round(target / 100, 6))
        if errors:
            request.project.set_target_error(errors)
    return show(request, "label")


def _change(request: PageRequest, change: Callable[[int | None], Told], *, ask_next: bool = False) -> Response:
    """Make a change from the revision that the user saw. On a conflict, show the sample as it now stands."""
    try:
        with request.project.transaction():
            told = change(request.whole_number("seen"))
            if ask_next:
                request.project.ask_next(request.batch)
    except ConflictError as error:
        return show(request, "label", conflict=error)
    return show(request, "label", saved=told)
