"""``driftnose fleet``."""

import typer

from driftnose.cli.commands.fleet.intake import add, init, remove
from driftnose.cli.commands.fleet.labelling import ask, audit, tell, withdraw
from driftnose.cli.commands.fleet.results import export, predict, status
from driftnose.cli.refusals import Command

fleet = typer.Typer(no_args_is_help=True, help="Run many devices from one reference and one label budget.")
for command in (init, add, ask, tell, status, predict, export, audit, withdraw, remove):
    fleet.command(cls=Command)(command)
