"""A refusal on the page: its cause, and a control for each remedy."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from driftnose.errors import DriftnoseError, Remedy
from driftnose.project import UnknownLabelError

MOST_BUTTONS = 8  # more choices than this become a list to pick from
READING = {
    "delimiter": "Separator",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "sheet": "Sheet",
    "heater_profile": "Heater profile",
    "fill_down": "Fill down",
}
ADDING = {
    "name": "Name of the batch",
    "into": "Add the rows to",
    "id": "Column of ids",
    "label": "Column of labels",
    "group": "Column of samples",
    "folder_labels": "Take the subfolders' names as classes",
    "labels": "Add the rows without their labels",
}
# The remedies that each form takes, with the names of their controls. Any other is shown as advice alone.
CONTROLS = {
    "/review": READING,
    "/start": READING,
    "/add": READING | ADDING,
    "/sheet": READING | {"batch": "Batch", "only_open": "Take only the open questions"},
}
SWITCHES = {"folder_labels": "on", "labels": "off", "only_open": "on"}
FIELDS = {"batch": "meant"}  # "batch" is the one that the page shows
CHARACTERS = {",": "comma", ".": "point", ";": "semicolon", "|": "bar"}
# By the keyword of Project.create that gives it: a column's role, and how the page words that.
ROLES = {
    "features": ("feature", "a sensor reading"),
    "label": ("label", "the class"),
    "amounts": ("amount", "an amount"),
    "id": ("id", "the row's id"),
    "group": ("group", "the sample's name"),
    "ambient": ("ambient", "an ambient condition"),
    "notes": ("note", "a note"),
}


class Control(NamedTuple):
    """Sets one ``field`` of a form: a button for a ``value`` or, without one, a place to type or pick a choice."""

    field: str
    text: str
    value: str = ""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refusal:
    """What the page shows of an error."""

    text: str
    controls: list[Control]

    @classmethod
    def of(cls, error: Exception, scratch: Path, path: str) -> Refusal:
        """For the form at ``path``. Uploads go by the user's names, not by their places in ``scratch``."""
        text = re.sub(re.escape(f"{scratch}{os.sep}") + r"\w+[/\\]", "", str(error))
        found = controls(error.remedies, path) if isinstance(error, DriftnoseError) else []
        if isinstance(error, UnknownLabelError):
            nearest = error.nearest if path == "/answer" else ()  # a file's mistakes are mended in the file
            new = Control("new_classes", f"Add {error.label} as a new class", error.label)
            found = [*(Control("typed", f"Record {label}", label) for label in nearest), new, *found]
        return cls(text or "There was not enough memory for that.", found)


def controls(remedies: Iterable[Remedy], path: str) -> list[Control]:
    """The controls for those remedies that the form at ``path`` takes."""
    found: list[Control] = []
    for remedy in remedies:
        option, choices, field = remedy.option, remedy.choices, FIELDS.get(remedy.option, remedy.option)
        name, few = CONTROLS.get(path, {}).get(option), 0 < len(choices) <= MOST_BUTTONS
        if path == "/start" and option in ROLES and few:  # for more, the form's table of columns serves
            role, wording = ROLES[option]
            found += [Control(f"role:{column}", f"{column} is {wording}", role) for column in choices]
        elif name and few and option not in SWITCHES:
            found += [Control(field, f"{name}: {CHARACTERS.get(value, value)}", value) for value in choices]
        elif name:
            found.append(Control(field, name, SWITCHES.get(option, ""), choices))
    return found
