"""A refusal's remedies, worded as the flags of the command that is running."""

from contextvars import ContextVar
from typing import Any

from typer.core import TyperCommand

from driftnose.cli.text import quoted
from driftnose.errors import DriftnoseError, Remedy
from driftnose.messages import listing

_running: ContextVar[TyperCommand] = ContextVar("running")


class Command(TyperCommand):
    """A command whose refusals name its own flags."""

    def invoke(self, ctx: Any) -> Any:
        with _running.set(self):
            try:
                return super().invoke(ctx)
            except DriftnoseError as error:
                error.cause, error.remedies = worded(error), ()
                raise


def worded(error: DriftnoseError) -> str:
    """The cause and each remedy, with the flag that applies it if the running command has one."""
    return " ".join([error.cause, *(f"{remedy.advice}{_usage(remedy)}." for remedy in error.remedies)])


def _usage(remedy: Remedy) -> str:
    dashed = f"--{remedy.option.replace('_', '-')}"
    for parameter in _running.get().params:
        flags = [flag for flag in parameter.opts if flag.startswith("--")]
        if flags and (parameter.name == remedy.option or {dashed, dashed.removesuffix("s")} & {*flags}):
            if parameter.default is True and parameter.secondary_opts:
                flags = parameter.secondary_opts
            values = listing(map(quoted, remedy.choices), 10, word="or")
            return f" ({f'{flags[0]} {values}'.strip()})"
    return ""
