import re

import pytest
from typer.testing import CliRunner

from driftnose import InputError
from driftnose.cli.app import app


def demo(*arguments):
    return CliRunner().invoke(app, ["demo", *arguments], catch_exceptions=False).stdout


def test_the_demo_shows_a_loss_and_a_recovery_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = demo()
    before, after = map(float, re.findall(r"([\d.]+)% correct", shown))
    recovered = {name: float(score) for name, score in re.findall(r"^ +(\w+) .* ([\d.]+)% *$", shown, re.MULTILINE)}
    assert "simulated" in shown.splitlines()[0]
    assert after < before - 20
    assert recovered.keys() == {"default", "random", "cdal"}
    assert min(recovered.values()) > after + 10
    worse, better = map(float, re.search(r"from ([\d.]+) to ([\d.]+) ppm", shown).groups())
    assert better < worse / 3
    assert not list(tmp_path.iterdir())


def test_write_names_its_files_and_never_replaces_them(tmp_path):
    shown = demo("--write", str(tmp_path))
    assert [path.name in shown for path in tmp_path.iterdir()] == [True] * 5
    with pytest.raises(InputError, match="already exists"):
        demo("--write", str(tmp_path))


def test_serve_hands_its_options_to_the_page(monkeypatch):
    calls = []
    monkeypatch.setattr("driftnose.web.serve_demo", lambda *arguments, amounts: calls.append((*arguments, amounts)))
    demo("--serve", "--port", "8123", "--no-browser", "--amounts")
    assert calls == [(8123, False, True)]
