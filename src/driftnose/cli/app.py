"""The ``driftnose`` program."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import driftnose
from driftnose.cli.refusals import Command
from driftnose.errors import DriftnoseError

# For each panel of the help, its commands and their modules in `driftnose.cli.commands`.
COMMANDS = {
    "The job, in order": {
        "demo": "demo",
        "init": "init",
        "add": "add",
        "ask": "ask",
        "tell": "tell",
        "status": "status",
        "predict": "predict",
    },
    "See and share": {
        "report": "report",
        "serve": "serve",
        "export": "export",
        "explain": "explain",
        "dump": "dump",
    },
    "Change your mind": {
        "skip": "ask",
        "withdraw": "tell",
        "audit": "ask",
        "remove": "add",
        "target": "status",
    },
    "Recordings, benchmarks and fleets": {
        "features": "features",
        "bench": "bench",
        "paper": "paper",
        "fleet": "fleet",
    },
}


class _Program(TyperGroup):
    """Builds only the command that is run, which keeps the start quick."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._panels = {name: panel for panel, modules in COMMANDS.items() for name in modules}

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self._panels)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A name that is mistyped gets the nearest of all the commands as a hint.
        for name in [cmd_name] if cmd_name in self._panels else self._panels:
            panel = self._panels[name]
            found = getattr(import_module(f"driftnose.cli.commands.{COMMANDS[panel][name]}"), name)
            holder = typer.Typer()
            if isinstance(found, typer.Typer):
                holder.add_typer(found, name=name, rich_help_panel=panel)
            else:
                holder.command(name, cls=Command, rich_help_panel=panel)(found)
            self.commands.update(typer.main.get_group(holder).commands)
        return self.commands.get(cmd_name)


app = typer.Typer(cls=_Program, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"driftnose {driftnose.__version__}")
        raise typer.Exit


@app.callback()
def program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Keep an electronic nose accurate as its sensors drift."""


def main() -> None:
    """Run a command. An error that the user can mend is one message and exit status 1."""
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # the last collection takes longer than most commands' work
    if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows cannot carry every label; stderr does this already
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (DriftnoseError, OSError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: There is not enough memory. Close other programs, or split the file into smaller batches.")
