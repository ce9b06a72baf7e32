"""The arguments that the commands on a project share, and opening the files that they name."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftnose.cli.jobs import progress_bar

if TYPE_CHECKING:
    from driftnose.project import Project
    from driftnose.project.analysis.history import Progress

READING = "How to read the file"
NEEDS_ATTENTION = 3  # the exit status that --check opts in to; 1 is an error and 2 a wrong use of the command
SOURCE = "command line"  # in the history

ProjectFile = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project file, such as nose.db.")]
BatchName = Annotated[str | None, typer.Option("--batch", help="The batch's name.", show_default="the newest")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, for scripts.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace the output even if driftnose did not write it, or it has changed.")
]
By = Annotated[str, typer.Option(metavar="NAME", help="Who this is, for the record.", show_default=False)]
NewClasses = Annotated[
    list[str] | None, typer.Option("--new-class", metavar="LABEL", help="Accept this label as a new class. Repeatable.")
]
Worksheet = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a worksheet to fill in: .csv, .tsv or .xlsx.")
]
Among = Annotated[Path | None, typer.Option(metavar="FILE", help="A list of the ids of the samples that still exist.")]
IdColumn = Annotated[
    str | None,
    typer.Option("--id", metavar="COLUMN", help="The id column, if not the reference's.", rich_help_panel=READING),
]
LabelColumn = Annotated[
    str | None,
    typer.Option("--label", metavar="COLUMN", help="If not the reference's label column.", rich_help_panel=READING),
]
GroupColumn = Annotated[
    str | None,
    typer.Option("--group", metavar="COLUMN", help="If not the reference's group column.", rich_help_panel=READING),
]
Encoding = Annotated[
    str | None, typer.Option(help="Of a CSV that is not UTF-8, such as gb18030 or cp1252.", rich_help_panel=READING)
]
Decimal = Annotated[
    str | None, typer.Option(help="The decimal mark, where readings could have either.", rich_help_panel=READING)
]
Delimiter = Annotated[
    str | None, typer.Option(help="What parts the cells, such as ';', tab or space.", rich_help_panel=READING)
]
HeaterProfile = Annotated[
    str | None, typer.Option(help="The one to read, in Bosch files with several.", rich_help_panel=READING)
]
FillDown = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Its empty cells repeat the one above.", rich_help_panel=READING)
]
Sheet = Annotated[str | None, typer.Option(help="The sheet, in a workbook with several.", rich_help_panel=READING)]

# The choices of init:
ReferenceLabel = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of labels.")]
ReferenceId = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that names each row.")]
ReferenceGroup = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that names the sample, where one has several rows.")
]
GroupFrom = Annotated[
    str | None, typer.Option(metavar="REGEX", help="Find the sample's name in the id instead, as with '(.*)_'.")
]
AmountColumns = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A column of amounts to estimate, such as ppm. Repeatable.")
]
Ambient = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="A condition to compensate for, such as RH. Repeatable.")
]
Features = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Make this column, or all like s3_*, a feature. Repeatable.")
]
Notes = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Keep this column only as a note. Repeatable.")]
TargetAccuracy = Annotated[float, typer.Option(help="The expected accuracy at which the labels are enough.")]
TargetError = Annotated[
    list[str] | None,
    typer.Option(metavar="[NAME=]ERROR", help="The expected error of amounts that is good enough, in their unit."),
]
MethodName = Annotated[str, typer.Option(help="How rows are picked and classified.")]
Seed = Annotated[int, typer.Option(min=0, help="The same data, seed and answers give the same result.")]


@contextmanager
def working(what: str) -> Iterator[Progress | None]:
    """Show a progress bar while the block runs, if someone is watching."""
    if sys.stderr.isatty():
        with progress_bar(what) as advance:
            yield advance
    else:
        yield None


@contextmanager
def opened(path: Path, what: str) -> Iterator[Project]:
    """Open a project for the work described by ``what``. Print after the block, when the progress bar is gone."""
    with working(what) as progress:
        from driftnose.project import Project

        yield Project(path, progress)


def by_name(values: list[str], flag: str) -> dict[str, str] | str | None:
    """The values of a repeated NAME=VALUE option by name, or its one value without a name."""
    pairs = [re.fullmatch(r"(?:(.*[^<>])=)?(.*)", value, re.DOTALL) for value in values]
    named = {pair[1]: pair[2] for pair in pairs if pair}
    if len(named) < len(values) or (None in named and len(named) > 1):
        raise typer.BadParameter(f"Give {flag} once for each analyte, as NAME=AMOUNT.")
    return named.get(None, named or None)


def target_errors(values: list[str] | None) -> float | dict[str, float] | None:
    """The numbers of a ``TargetError``."""
    given = by_name([value.replace(",", ".") for value in values or ()], "--target-error")
    try:
        return (
            {name: float(text) for name, text in given.items()}
            if isinstance(given, dict)
            else float(given)
            if given
            else None
        )
    except ValueError:
        raise typer.BadParameter("--target-error takes a number, in the unit of the amounts.") from None


def counted(names: list[str], progress: Progress | None) -> Iterator[str]:
    """Report progress through a folder of recordings."""
    for done, name in enumerate(names, 1):
        yield name
        if progress:
            progress(done, len(names))
