import csv
import json
import sys
from types import SimpleNamespace

import polars as pl
import pytest

from driftnose.cli.app import main
from driftnose.datasets import Simulator
from driftnose.project import Project


class Lab:
    """A small simulated instrument whose files go into one folder, and whose true labels are known."""

    def __init__(self, folder):
        self.folder, self.nose, self.truth, self.X = folder, Simulator(sensors=5, features=2, gases=3), {}, {}

    def measure(self, name, rows=60, age=0, ids=None, labelled=False, rename=None):
        measured = self.nose.measure(rows, age, seed=len(self.X))
        ids = ids or [f"{name[0].upper()}x{number}" for number in range(rows)]
        labels = [(rename or {}).get(label, label) for label in measured.y.tolist()]
        self.truth[name], self.X[name] = dict(zip(ids, labels, strict=True)), measured.X
        columns = {"sample": ids, **({"gas": labels} if labelled else {}), "site": "vent"}
        columns |= dict(zip(measured.feature_names, measured.X.T, strict=True))
        pl.DataFrame(columns).write_csv(path := self.folder / f"{name}.csv")
        return path

    def project(self, rename=None, rows=90, **options):
        reference = self.measure("reference", rows, labelled=True, rename=rename)
        return Project.create(self.folder / "nose.db", reference, "gas", "sample", **options)

    def answers(self, questions):
        return {question.id: self.truth[question.batch][question.id] for question in questions.questions}

    def read(self, name):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def write(self, name, lines, encoding="utf-8", delimiter=","):
        with (self.folder / name).open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, lines[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(lines)
        return self.folder / name

    def filled(self, name):
        return [line | {"label": self.truth[line["batch"]][line["id"]]} for line in self.read(name)]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lab(tmp_path)


@pytest.fixture
def project(lab):
    """A project with one drifted batch, march, whose ids are Mx0 to Mx59."""
    project = lab.project()
    project.add(lab.measure("march", age=24))
    return project


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a command line. Any exception that would reach the user as a traceback fails the test."""

    def run(*arguments, status=0):
        words = arguments[0].split() + [str(argument) for argument in arguments[1:]]
        monkeypatch.setattr(sys, "argv", ["driftnose", *words])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capsys.readouterr()
        code, message = (1, exit.value.code) if isinstance(exit.value.code, str) else (exit.value.code or 0, "")
        assert code == status, out + err + message
        return SimpleNamespace(text=out + err + message, json=json.loads(out) if "--json" in words and out else None)

    return run
