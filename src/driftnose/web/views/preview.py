"""An uploaded reference as a project would take it, shown before any is made."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project import Project, ReferenceCheck
from driftnose.readers import Column, Table
from driftnose.web.refusals import ROLES, Control, Refusal, controls
from driftnose.web.request import PageRequest

FIRST_ROWS, FIRST_FEATURES = 5, 6
SINGLE = ("label", "id", "group")


def chosen_roles(request: PageRequest) -> dict[str, Any]:
    """The arguments of ``Project.create`` that the form sets. Other columns get the roles that the readers find."""
    chosen, arguments = request.prefixed("role:"), dict[str, Any]()
    for keyword, (role, wording) in ROLES.items():
        names = [name for name, wanted in chosen.items() if wanted == role]
        if role in SINGLE and names[1:]:
            raise InputError(f"Only one column can be {wording}, but {listing(names)} are set to that.")
        arguments[keyword] = next(iter(names), None) if role in SINGLE else names
    arguments["features"] += request.lines("features")
    return arguments | {"group_from": request["group_from"].strip() or None}


@dataclass(frozen=True)
class Preview:
    """The ``columns`` of a table, and its ``check`` as a reference or else the ``refusal`` to take it as one."""

    table: Table
    columns: tuple[Column, ...]
    check: ReferenceCheck | None = None
    refusal: Refusal | None = None

    @classmethod
    def of(cls, request: PageRequest, table: Table) -> Preview:
        """It makes a project and throws it away, so what it shows is what the user will get."""
        with TemporaryDirectory(dir=request.workspace.scratch) as folder:
            try:
                check = Project.create(Path(folder, "preview.db"), table, **chosen_roles(request)).check_reference()
            except InputError as error:
                undecided = tuple(Column(name, "note", "") for name in table.columns)
                return cls(table, undecided, refusal=Refusal.of(error, request.workspace.scratch, "/start"))
        return cls(table, check.columns, check)

    @property
    def hints(self) -> list[Control]:
        """The controls that would use what the check found unused."""
        return controls((hint.remedy for hint in self.check.hints), "/start") if self.check else []

    @property
    def first_rows(self) -> dict[str, list[str | None]]:
        """The first cells of the columns, of which a wide table shows only some."""
        features = [column.name for column in self.columns if column.role == "feature"]
        hidden = set(features[FIRST_FEATURES:])
        shown = [name for name in self.table.columns if name not in hidden][:24]
        return self.table.sample.head(FIRST_ROWS).select(shown).to_dict(as_series=False)
