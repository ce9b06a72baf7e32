import re
import signal
import subprocess
import sys
from pathlib import Path
from queue import Queue

import httpx
import pytest

from driftnose import DriftnoseError
from driftnose.project import Project
from driftnose.project.analysis import predictions
from driftnose.web import PageServer, Workspace
from driftnose.web.app import FORMS, VIEWS

ANSWER = {"sample": "M001", "label": "acetone"}


@pytest.mark.parametrize("token", ["", "wrong", "ü"])
def test_nothing_is_served_without_the_token(demo, connect, token):
    client, revision = connect(demo), demo.revision
    requests = [("GET", path) for path in [*VIEWS, "/static/page.js"]] + [("POST", path) for path in FORMS]
    for method, path in [*requests, ("PUT", "/upload")]:
        response = client.request(method, path, params={"token": token}, data=ANSWER)
        assert response.status_code == 403
        assert demo.token not in response.text
    assert demo.revision == revision


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(demo, connect, headers):
    assert connect(demo).post("/answer", data=ANSWER, headers=headers).status_code == 403
    assert not demo.project.ledger().labels


def test_a_tunnel_may_change_the_port_and_no_cookie_is_set(demo, connect):
    response = connect(demo).post(
        "/answer", data=ANSWER, headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    )
    assert response.status_code == 200
    assert "set-cookie" not in response.headers
    assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


def test_the_browser_is_started_with_a_ticket_that_works_once(fresh, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with fresh, (server := PageServer(fresh)).running(), httpx.Client(trust_env=False) as client:
        server.open_browser()
        address = opened.get(timeout=30)
        assert fresh.token not in address
        assert "Start from your reference" in client.get(address, follow_redirects=True).text
        assert client.get(address).status_code == 403


def test_a_port_in_use_is_named(fresh):
    with fresh, PageServer(fresh).running() as url, pytest.raises(DriftnoseError, match=r"Port \d+ is in use"):
        PageServer(fresh, httpx.URL(url).port)


@pytest.mark.parametrize(
    ("name", "cause"), [("notes.txt", "not a driftnose project"), ("no/nose.db", "not exist"), (".", "is a folder")]
)
def test_a_path_that_cannot_be_a_project_is_refused_at_once(tmp_path, name, cause):
    (tmp_path / "notes.txt").write_text("some notes", encoding="utf-8")
    with pytest.raises(DriftnoseError, match=cause):
        Workspace(tmp_path / name)


def launch(*arguments):
    program = [sys.executable, "-c", "from driftnose.cli.app import main; main()", *arguments, "--no-browser"]
    process = subprocess.Popen(program, stdout=subprocess.PIPE, encoding="utf-8")
    return process, next(line.strip() for line in process.stdout if "http://127.0.0.1:" in line)


def test_a_confirmed_answer_survives_a_killed_server(demo):
    process, url = launch("serve", str(demo.path))
    with demo, process:
        try:
            response = httpx.post(url.replace("/?", "/answer?"), data=ANSWER, trust_env=False, timeout=60)
        finally:
            process.kill()
    assert "Saved" in response.text
    assert Project(demo.path).ledger().labels == {0: "acetone"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_the_demo_serves_and_leaves_nothing_behind(tmp_path, monkeypatch, stop):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    process, url = launch("demo", "--serve")
    with process:
        try:
            assert "simulated data" in httpx.get(url, trust_env=False, timeout=60).text
        finally:
            process.send_signal(getattr(signal, stop))
    assert process.returncode == 0
    assert not list(Path(tmp_path).iterdir())
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", url)


@pytest.mark.parametrize("view", ["/results", "/predictions.csv", "/report.html"])
def test_an_answer_does_not_wait_while_every_row_is_classified(demo, connect, monkeypatch, view):
    client, replies, classify = connect(demo), [], predictions.predict

    def answer_meanwhile(*arguments):
        if not replies:
            replies.append(client.post("/answer", data=ANSWER, timeout=20).status_code)
        return classify(*arguments)

    monkeypatch.setattr(predictions, "predict", answer_meanwhile)
    assert (client.get(view).status_code, replies) == (200, [200])
