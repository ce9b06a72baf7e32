"""A fleet's results as text, and the exit status that follows from them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from driftnose.cli.refusals import worded
from driftnose.cli.text import COMMANDS, printable, quoted, show, show_json, show_next, show_result, show_table
from driftnose.errors import DriftnoseError
from driftnose.messages import listing

if TYPE_CHECKING:
    from driftnose.fleet import FleetQuestions, FleetResult, FleetStatus

SOME_FAILED = 4  # the exit status when any device failed; the others were served
SHOWN_DEVICES = 20
_DRIFTED = {"drift": "yes", "no drift": "no", "ambient": "no, ambient", "too few samples": "cannot tell"}


def finish(
    folder: Path,
    as_json: bool,
    result: FleetResult[Any],
    status: FleetStatus | None = None,
    batch: str | None = None,
    output: Path | None = None,
) -> None:
    """Print a result, and the status that follows from it."""
    if as_json:
        show_json(result, **({"status": status.to_dict()} if status else {}))
    else:
        hints = {hint for found in result.devices.values() for hint in getattr(found, "hints", ())}
        show(result.verdict + f" Wrote {output}." * bool(output), bold=True)
        for finding in result.findings:
            for hint in hints:
                finding = finding.replace(str(hint), worded(DriftnoseError(hint.cause, hint.remedy)))
            show(finding, "  - ")
        if status:
            show_status(status, folder, batch, "fleet status lists all.")
    exit_if_failed(*filter(None, (status, result)))


def exit_if_failed(*results: FleetResult[Any]) -> None:
    """Name the devices that failed, on standard error, and end the program."""
    from driftnose.fleet.results import gathered

    if failures := {device: worded(error) for result in results for device, error in result.errors.items()}:
        for failure in gathered(sorted(failures.items()), SHOWN_DEVICES):
            typer.echo(f"Error: {printable(failure)}", err=True)
        raise typer.Exit(SOME_FAILED)


def show_questions(asked: FleetQuestions, folder: Path, output: Path | None) -> None:
    """Print each device's share of the budget."""
    show_result(asked)
    if not asked.devices:
        return
    most = sorted(asked.devices.items(), key=lambda pair: -len(pair[1].questions))
    lines = [[name, len(r.questions), ", ".join(q.id for q in r.questions)] for name, r in most]
    _show_devices(["device", "samples", "ids"], lines, output and f"{output} has all.")
    if output:
        blanks = listing(dict.fromkeys(blank for _, result in most for blank in result.questions[0].blanks))
        show(f"Wrote {output}. Fill in {blanks}, with 'skip' for a sample that is lost.")
        show_next(asked, folder, command=f"fleet tell {quoted(folder)} {quoted(output)}")
    else:
        show("For a worksheet to fill in, ask again with -o todo.csv.")


def show_status(status: FleetStatus, folder: Path, batch: str | None, elsewhere: object) -> None:
    """Print the table of devices, and the next step."""
    from driftnose.project import amount_text

    judged = [found for found in status.devices.values() if found.drift]
    classes, analytes = any(found.classes for found in judged), [*{a.analyte: 0 for f in judged for a in f.amounts}]
    figures = ["expected accuracy"] * classes + [f"error of {analyte}" for analyte in analytes]

    def line(row: dict[str, Any]) -> list[object]:
        if row["batch"] is None:
            return [row["device"], *[""] * (4 + len(figures)), "failed" if row["error"] else "no batch yet"]
        found = status.devices[row["device"]]
        errors = {amount.analyte: amount_text(amount.expected_error, amount.unit) for amount in found.amounts}
        expected = [found.accuracy_text] * classes + [errors.get(analyte) for analyte in analytes]
        gain = "" if analytes or row["gain"] is None else f": {100 * row['gain']:+.2f} points a label"
        need = row["stop_reason"] or f"{row['priority']}{': failed its audit' if found.overruled else gain}"
        return [
            row["device"],
            row["batch"],
            _DRIFTED[row["drift"]],
            *expected,
            found.answers,
            found.open_questions,
            need,
        ]

    show_result(status)
    header = ["device", "batch", "drifted", *figures, "labels", "open", "priority"]
    _show_devices(header, [line(row) for row in status.table.iter_rows(named=True)], elsewhere)
    command = COMMANDS[status.next_step.command or "add"]
    option = f" --batch {quoted(batch)}" if batch else ""
    show_next(status, folder, command=f"fleet {command.format(project=quoted(folder), batch=option)}")


def _show_devices(header: list[str], lines: list[list[object]], elsewhere: object) -> None:
    """Print a line for each device, or only the first few if there is a sentence on where to find the rest."""
    if lines:
        show_table(header, lines[: SHOWN_DEVICES if elsewhere else None])
    if elsewhere and len(lines) > SHOWN_DEVICES:
        show(f"That is {SHOWN_DEVICES} of {len(lines):,} devices. {elsewhere}")
