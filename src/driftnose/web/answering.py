"""The forms of the labelling view. Each change is on disk before the view that confirms it is drawn."""

from starlette.responses import Response

from driftnose.errors import InputError
from driftnose.web.request import PageRequest
from driftnose.web.views import show

SOURCE = "page"


def ask(request: PageRequest) -> Response:
    """Open so many questions, or as many as are worth a label."""
    questions = request.project.ask(request.whole_number("n"), request.batch)
    return show(request, "label", None if questions.questions else questions)


def audit(request: PageRequest) -> Response:
    """Open questions on random rows, whose answers score the model."""
    if not (n := request.whole_number("n")):
        raise InputError("Say how many samples to draw for the audit.")
    request.project.ask_audit(n, request.batch)
    return show(request, "label")


def answer(request: PageRequest) -> Response:
    """Label one sample."""
    label = request["label"]
    new = [label] if request["new"] and label.strip() else []
    with request.project.transaction():
        told = request.project.tell({request["sample"]: label}, request.batch, new_classes=new, source=SOURCE)
        _keep_asking(request)
    return show(request, "label", told)


def skip(request: PageRequest) -> Response:
    """Give up one sample."""
    with request.project.transaction():
        told = request.project.skip(request["sample"], request.batch, source=SOURCE)
        _keep_asking(request)
    return show(request, "label", told)


def withdraw(request: PageRequest) -> Response:
    """Take back one sample's answer or skip."""
    return show(request, "label", request.project.withdraw(request["sample"], request.batch, source=SOURCE))


def undo(request: PageRequest) -> Response:
    """Take back the last change, provided that it is the one which the user saw."""
    with request.project.transaction():
        told = request.project.undo(request.batch, source=SOURCE)
        if [change.id for change in told.changes] != [request["sample"]]:
            raise InputError("Another program has given answers since, so nothing was undone. Look again first.")
    return show(request, "label", told)


def set_target(request: PageRequest) -> Response:
    """Change the accuracy at which labels are enough."""
    if not 0 < (target := request.number("target") or 0) <= 100:
        raise InputError("The target must be above 0% and at most 100%.")
    request.project.set_target_accuracy(round(target / 100, 6))
    return show(request, "label")


def _keep_asking(request: PageRequest) -> None:
    """Open one more question, if none is open and more labels are needed."""
    if not request.project.ledger(request.batch).open and not request.project.status(request.batch).enough:
        request.project.ask(1, request.batch)
