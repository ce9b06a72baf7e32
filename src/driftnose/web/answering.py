"""The forms of the labelling view. Each change is on disk before the view that confirms it is drawn."""

from starlette.responses import Response

from driftnose.errors import InputError
from driftnose.web.request import PageRequest
from driftnose.web.views import show

SOURCE = "page"


def ask(visit: PageRequest) -> Response:
    """Open so many questions, or as many as are worth a label."""
    questions = visit.project.ask(visit.whole_number("n"), visit.batch)
    return show(visit, "label", None if questions.questions else questions)


def audit(visit: PageRequest) -> Response:
    """Open questions on random rows, whose answers score the model."""
    if not (n := visit.whole_number("n")):
        raise InputError("Say how many samples to draw for the audit.")
    visit.project.ask_audit(n, visit.batch)
    return show(visit, "label")


def answer(visit: PageRequest) -> Response:
    """Label one sample."""
    label = visit["label"]
    new = [label] if visit["new"] and label.strip() else []
    with visit.project.transaction():
        told = visit.project.tell({visit["sample"]: label}, visit.batch, new_classes=new, source=SOURCE)
        _keep_asking(visit)
    return show(visit, "label", told)


def skip(visit: PageRequest) -> Response:
    """Give up one sample."""
    with visit.project.transaction():
        told = visit.project.skip(visit["sample"], visit.batch, source=SOURCE)
        _keep_asking(visit)
    return show(visit, "label", told)


def withdraw(visit: PageRequest) -> Response:
    """Take back one sample's answer or skip."""
    return show(visit, "label", visit.project.withdraw(visit["sample"], visit.batch, source=SOURCE))


def undo(visit: PageRequest) -> Response:
    """Take back the last change, provided that it is the one which the user saw."""
    with visit.project.transaction():
        told = visit.project.undo(visit.batch, source=SOURCE)
        if [change.id for change in told.changes] != [visit["sample"]]:
            raise InputError("Another program has given answers since, so nothing was undone. Look again first.")
    return show(visit, "label", told)


def set_target(visit: PageRequest) -> Response:
    """Change the accuracy at which labels are enough."""
    if not 0 < (target := visit.number("target") or 0) <= 100:
        raise InputError("The target must be above 0% and at most 100%.")
    visit.project.set_target_accuracy(round(target / 100, 6))
    return show(visit, "label")


def _keep_asking(visit: PageRequest) -> None:
    """Open one more question, if none is open and more labels are needed."""
    if not visit.project.ledger(visit.batch).open and not visit.project.status(visit.batch).enough:
        visit.project.ask(1, visit.batch)
