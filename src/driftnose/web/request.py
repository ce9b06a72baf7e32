"""One request: its fields in, a page out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from jinja2 import ChoiceLoader, PackageLoader
from starlette.datastructures import ImmutableMultiDict
from starlette.responses import HTMLResponse

from driftnose.errors import InputError
from driftnose.project import Project
from driftnose.report.palette import project_palette
from driftnose.report.templating import LOADER, templates
from driftnose.web.workspace import Workspace

pages = templates.overlay(loader=ChoiceLoader([PackageLoader("driftnose.web"), LOADER]))


@dataclass
class PageRequest:
    """The fields of a request's address and form, and the workspace that they are about."""

    workspace: Workspace
    fields: ImmutableMultiDict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    @property
    def project(self) -> Project:
        return self.workspace.project

    @cached_property
    def batch(self) -> str | None:
        """The batch that the request names, or else the newest, if there is one."""
        if self["batch"] or not self.workspace.started:
            return self["batch"] or None
        return next((batch.name for batch in reversed(self.project.batches())), None)

    def lines(self, name: str) -> list[str]:
        """The lines of a field that are not empty."""
        return [line for line in self[name].splitlines() if line.strip()]

    def prefixed(self, prefix: str) -> dict[str, str]:
        """The fields whose names begin so, by the rest of their names."""
        return {name.removeprefix(prefix): text for name, text in self.fields.items() if name.startswith(prefix)}

    def number(self, name: str) -> float | None:
        """A numeric field, or None if it is empty."""
        try:
            return float(self[name]) if self[name] else None
        except ValueError:
            raise InputError(f"{self[name]!r} is not a number.") from None

    def whole_number(self, name: str) -> int | None:
        """Like ``number``, for a count."""
        if (number := self.number(name)) is not None and not number.is_integer():
            raise InputError(f"{self[name]!r} is not a whole number.")
        return None if number is None else int(number)

    def url(self, path: str, **fields: str | int | None) -> str:
        """An address on the page. It keeps to the batch, unless ``batch`` is given."""
        if "batch" not in fields:
            fields["batch"] = self.batch
        query = {"token": self.workspace.token, **fields}
        return f"{path}?{urlencode({name: value for name, value in query.items() if value is not None})}"

    def page(self, view: str, address: str, **values: Any) -> HTMLResponse:
        """A view within the page's frame. ``address`` shows it again, without repeating what led to it."""
        workspace, path = self.workspace, address.partition("?")[0]
        context = {"request": self, "url": self.url, "workspace": workspace, "address": address}
        context |= {"tab": "/results" if path == "/sample" else path, "result": None, "conflict": None}
        if workspace.started:
            project = self.project
            context |= {"project": project, "batches": project.batches(), "palette": project_palette(project)}
        return HTMLResponse(pages.get_template(f"{view}.html").render(context | values))
