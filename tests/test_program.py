"""The program as a whole, and the package's top level."""

import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
import typer
from typer.testing import CliRunner

import driftnose
from driftnose.cli import app as program
from driftnose.cli.options import BatchName, Features, NewClasses
from driftnose.cli.refusals import Command
from driftnose.cli.text import show_table
from driftnose.datasets import Simulator
from driftnose.errors import DriftnoseError, Remedy


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, encoding="utf-8", check=True)


def test_help_lists_the_job_in_order():
    text = re.sub(r"\x1b\[[\d;]*m", "", CliRunner().invoke(program.app, ["--help"]).output)
    listed = re.findall(r"(?m)^\S ([a-z]+) ", text)
    assert " ".join(listed[:10]) == "demo init add ask tell status predict report serve export"


def test_version():
    assert CliRunner().invoke(program.app, ["--version"]).output == f"driftnose {version('driftnose')}\n"


def test_the_program_starts_without_the_slow_libraries():
    loaded = python("import sys, driftnose.cli.app; print(*sys.modules)").stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "polars", "scipy", "sklearn", "matplotlib", "starlette"} & {*loaded}


def test_a_label_that_the_output_cannot_carry_is_escaped(tmp_path):
    rows = Simulator(sensors=2, features=1, gases=2).measure(40)
    lines = [f"{'乙醇' if gas == rows.y[0] else 'air'},{a},{b}" for gas, (a, b) in zip(rows.y, rows.X, strict=True)]
    (reference := tmp_path / "reference.csv").write_text("\n".join(["gas,s1,s2", *lines]), encoding="utf-8")
    arguments = ["init", tmp_path / "nose.db", reference, "--label", "gas"]
    done = python("from driftnose.cli.app import main; main()", *arguments, PYTHONIOENCODING="cp1252")
    assert r"\u4e59\u9187" in done.stdout


def test_running_out_of_memory_is_a_message(monkeypatch):
    def exhausted():
        raise MemoryError

    monkeypatch.setattr(program, "app", exhausted)
    with pytest.raises(SystemExit, match="not enough memory"):
        program.main()


@pytest.mark.parametrize("name", driftnose.__all__)
def test_each_public_name_loads(name):
    assert getattr(driftnose, name).__name__ == name


def test_a_mistyped_command_gets_a_hint():
    assert "predict" in CliRunner().invoke(program.app, ["predcit"]).output


def test_a_remedy_is_worded_as_a_flag_of_the_running_command():
    app = typer.Typer()

    @app.command(cls=Command)
    def add(batch: BatchName = None, new_classes: NewClasses = None, labels: bool = True, feature: Features = None):
        raise DriftnoseError(
            "No.",
            Remedy("batch", "Say which", ("may", "late june")),
            *(Remedy(option, "Or this") for option in ("new_classes", "labels", "features", "sheet")),
        )

    assert str(CliRunner().invoke(app).exception) == (
        'No. Say which (--batch may or "late june"). Or this (--new-class). Or this (--no-labels). '
        "Or this (--feature). Or this."
    )


def test_a_table_aligns_wide_letters_and_numbers(capsys):
    show_table(["class", "rows", "note"], [["乙醇", "1,200", "a"], ["air", 7, None]], indent=0)
    assert capsys.readouterr().out == "\nclass   rows  note\n乙醇   1,200  a\nair        7\n\n"
