"""The main path in headless Firefox, driven through Marionette, which every Firefox has built in."""

import json
import shutil
import socket
import subprocess
import time
from itertools import count

import polars as pl
import pytest

from driftnose.project import Project

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's name for an element's handle
PATIENCE = 90
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "fission.autostart": False}


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    """The few WebDriver commands that the test needs. A message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self.stream, self.numbers = stream, count()
        self.receive()
        self.command("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def receive(self):
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))

    def command(self, name, **parameters):
        message = json.dumps([0, next(self.numbers), f"WebDriver:{name}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error["message"]
        return result.get("value")

    def run(self, expression):
        return self.command("ExecuteScript", script=f"return {expression}", args=[])

    def text(self, selector):
        return self.run(f"document.querySelector({selector!r})?.innerText")

    def find(self, xpath):
        return self.command("FindElement", using="xpath", value=xpath)[ELEMENT]

    def settle(self):
        wait_for(lambda: self.run("document.readyState == 'complete' && document.body.ariaBusy != 'true'"))

    def click(self, name):
        self.command("ElementClick", id=self.find(f"(//a|//button)[starts-with(normalize-space(), '{name}')]"))
        self.settle()

    def choose(self, path):
        self.command("ElementSendKeys", id=self.find("//input[@type='file']"), text=str(path))

    def press(self, keys):
        actions = [{"type": action, "value": key} for key in keys for action in ("keyDown", "keyUp")]
        self.command("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])
        self.settle()


@pytest.fixture
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no firefox on PATH to drive the page with")
    profile = tmp_path_factory.mktemp("profile")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
    arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: announced.exists() and announced.read_text(encoding="utf-8")))
            with socket.create_connection(("127.0.0.1", port), 2 * PATIENCE) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


def test_from_an_empty_folder_to_the_results(firefox, fresh, start_server, tmp_path):
    truth = dict(pl.read_csv(tmp_path / "march-lab.csv").rows())
    firefox.command("Navigate", url=start_server(fresh))
    firefox.choose(tmp_path / "reference.csv")
    firefox.click("Continue")
    firefox.click("Start the project")
    firefox.choose(tmp_path / "march.csv")
    firefox.click("Add and check for drift")
    assert "Batch march has drifted" in firefox.text("h1")

    firefox.click("Label samples")
    firefox.press("n")
    project, told = Project(fresh.path), {}
    for _ in range(3):
        told[sample] = truth[sample := firefox.text("#sample")]
        firefox.press(str(project.classes.index(told[sample]) + 1))
    told[firefox.text("#sample")] = "acetone"
    firefox.press("tacetne\ue007")
    assert "not a known class" in firefox.text(".refusal")
    firefox.press("\ue007")
    assert {project.rows().ids[row]: label for row, label in project.ledger().labels.items()} == told

    firefox.click("Results")
    firefox.command("ElementSendKeys", id=firefox.find("//*[@id='search']"), text=f"{sample}\ue007")
    wait_for(lambda: firefox.text("#matches") == "1 sample")
    assert told[sample] in firefox.text("#samples")
