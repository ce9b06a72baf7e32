"""Results as text for people, or as JSON for scripts."""

import json
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from driftnose.project import Result

COMMANDS = {
    "add": "add {project} FILE",
    "ask": "ask {project}{batch} -o todo.csv",
    "tell": "tell {project} todo.csv",
    "predict": "predict {project}{batch} -o predictions.csv",
    "close-audit": "audit {project}{batch} --close",
}
_FIGURE = re.compile(r"([-+±<–\d.,%/ ]|to|e[-+])*")  # also a range, or a mean with its spread


def printable(text: object) -> str:
    """Text from a user's file, without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", str(text))


def quoted(argument: object) -> str:
    """An argument as it would be typed. Double quotes work in every shell, unless the text would be expanded."""
    text = printable(argument)
    if re.fullmatch(r"[\w./:-]+", text):
        return text
    return f'"{text}"' if not re.search(r'["$`!]|\\$', text) else shlex.quote(text)


def show(text: str, bullet: str = "", *, bold: bool = False) -> None:
    """Print a paragraph, wrapped if it goes to a terminal."""
    width = min(shutil.get_terminal_size().columns, 120) if sys.stdout.isatty() else sys.maxsize
    lines = textwrap.fill(printable(text), width, initial_indent=bullet, subsequent_indent=" " * len(bullet))
    typer.secho(lines, bold=bold or None)


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None, indent: int = 2
) -> None:
    """Print aligned columns, with an empty line before and after. No cell is cut, and numbers go to the right."""
    from rich.cells import cell_len

    lines = [[printable("" if cell is None else cell) for cell in row] for row in (header, *rows)]
    columns: list[list[str]] = []
    for cells in zip(*lines, strict=True):
        width, numbers = max(map(cell_len, cells)), all(map(_FIGURE.fullmatch, cells[1:])) and bool(columns)
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        columns.append([gap + cell if numbers else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    typer.echo(f"{title}\n" if title else "")
    for line in zip(*columns, strict=True):
        typer.echo((" " * indent + "  ".join(line)).rstrip())
    typer.echo()


def show_result(*results: Result) -> None:
    """Print each result's verdict and findings."""
    for result in results:
        show(result.verdict, bold=True)
        for finding in result.findings:
            show(finding, "  - ")


def show_next(result: Result, project: Path, batch: str | None = None, command: str | None = None) -> None:
    """Print the next step with its command line. ``batch`` is given where the newest is not meant."""
    if step := result.next_step:
        show(step.text, "Next: ")
        if step.command:
            option = f" --batch {quoted(batch)}" if batch else ""
            typer.echo(f"  driftnose {command or COMMANDS[step.command].format(project=quoted(project), batch=option)}")


def show_json(result: Result, **more: Any) -> None:
    """Print a result as one JSON object, with further entries."""
    typer.echo(json.dumps(result.to_dict() | more, indent=2))
