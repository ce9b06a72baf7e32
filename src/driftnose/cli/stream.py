"""``driftnose predict PROJECT -``: standard input to standard output, a line for a line."""

import os
import sys
from pathlib import Path

import typer

from driftnose.cli.options import opened
from driftnose.cli.text import printable
from driftnose.drift import DriftCheck
from driftnose.errors import InputError
from driftnose.readers import ReadingOptions
from driftnose.streaming import Stream, arrivals
from driftnose.writing.lines import csv_lines, json_lines


def stream(
    path: Path, batch: str | None, *, as_json: bool, smooth: int, id: str | None, options: ReadingOptions
) -> bool:
    """Predict until the input ends or the output is closed. Returns whether the model needs attention."""
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the readings into the command.")
    with opened(path, "Loading the model") as project:
        model = project.model(batch)
    lines_in, attention, header = Stream(model, smooth=smooth, id=id, options=options), not model.enough, True
    _note(*model.warnings)
    # Unbuffered, since Python cannot end while a thread waits on a buffer.
    source, output = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), sys.stdout.buffer
    try:
        for lines in arrivals(source, options.encoding):
            if (table := lines_in.feed(lines)) is not None:
                output.write((json_lines(table) if as_json else csv_lines(table, header=header)).encode())
                output.flush()
                header = False
            attention |= _note_drift(lines_in.drift())
        lines_in.finish()
        attention |= _note_drift(lines_in.drift(last=True))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())  # or Python would flush again as it ends
    return attention


def _note_drift(check: DriftCheck | None) -> bool:
    if check:
        advice = "Add recent measurements as a batch, and label a few."
        _note(" ".join(["Recent rows have drifted, so their results may be wrong.", *check.findings, advice]))
    return check is not None


def _note(*sentences: str) -> None:
    for sentence in sentences:
        typer.echo(printable(sentence), err=True)
