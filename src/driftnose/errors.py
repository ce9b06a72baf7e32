"""The errors that a user can mend. The command line and the page show their text, without a traceback."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True)
class Remedy:
    """An option that settles a refusal. The command line words it as a flag, and the page as a control.

    Attributes
    ----------
    option : str
        The keyword of the Python API, such as ``batch`` or ``new_classes``.
    advice : str
        What to do, as a sentence without its full stop. It names no flag and no control.
    choices : tuple of str
        The values that would do, where they are known.
    """

    option: str
    advice: str
    choices: tuple[str, ...] = ()


class DriftnoseError(Exception):
    """Something that the user can put right. ``cause`` names what is wrong and where, and ``remedies`` what helps.

    Examples
    --------
    >>> print(DriftnoseError("Two batches have the id '7'.", Remedy("batch", "Say which is meant", ("may", "june"))))
    Two batches have the id '7'. Say which is meant.
    """

    def __init__(self, cause: str, *remedies: Remedy) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies = cause, remedies

    def __str__(self) -> str:
        return " ".join([self.cause, *(f"{remedy.advice}." for remedy in self.remedies)])


class InputError(DriftnoseError, ValueError):
    """Data or arguments that cannot be used."""


class MissingExtraError(DriftnoseError, ImportError):
    """An optional dependency is not installed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of driftnose's extras, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}, which is not installed. In the driftnose folder, run:\n"
            f'  pip install ".[{extra}]"\n'
            "or, if you installed driftnose with uv:\n"
            '  uv tool install ".[all]"'  # uv replaces the whole install, so naming one extra would drop the others
        ) from error
