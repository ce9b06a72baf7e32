"""Install driftnose as users do, on the latest Python, without extras and outside the checkout, and use it.

A wheel, built from the source archive, goes in with ``uv tool install``. The last commit goes in with pip, from a
git URL. Each must run the main job and the page with warnings as errors, and the command that a missing extra prints
must mend it.
"""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

CHECKOUT = Path(__file__).resolve().parents[1]
UV = Path(sys.executable).with_name("uv")
LATEST = "3.15"
STRICT = os.environ | {"PYTHONWARNINGS": "error"}


def run(*command, cwd, status=0, **options):
    print("$", *command, flush=True)
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def latest_python(home):
    """Looked up outside the checkout, whose .python-version pyenv would follow."""
    return run(UV, "python", "find", "--system", LATEST, cwd=home).strip()


def check_page(driftnose, folder):
    command = [driftnose, "serve", "nose.db", "--no-browser"]
    print("$", *command, flush=True)
    with subprocess.Popen(command, cwd=folder, env=STRICT, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            url = next(line.strip() for line in server.stdout if "http://" in line)
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            page = browser.open(url, timeout=60).read().decode()
            assert "march" in page
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert assets
            for asset in assets:
                assert browser.open(urljoin(url, asset), timeout=60).read()
        finally:
            server.terminate()


def check_use(driftnose, installer, folder):
    def use(line, **options):
        said = run(driftnose, *line.split(), cwd=folder, env=STRICT, **options)
        assert "Warning:" not in said, said  # one in a finalizer is printed, and not raised
        return said

    def read(name):
        return (folder / name).read_text(encoding="utf-8")

    folder.mkdir()
    assert "After recalibration" in use("demo")
    use("demo --write .")
    use("init nose.db reference.csv --label gas --id sample")
    use("add nose.db march.csv")
    use("ask nose.db -n 15 -o todo.xlsx")
    use("tell nose.db march-lab.csv --only-open")
    assert json.loads(use("status nose.db --json"))["answers"] == 15
    use("predict nose.db -o labels.csv")
    truth = {line["sample"]: line["gas"] for line in csv.DictReader(read("march-lab.csv").splitlines())}
    right = [line["label"] == truth[line["id"]] for line in csv.DictReader(read("labels.csv").splitlines())]
    assert sum(right) > 0.9 * len(truth)
    assert len(use("predict nose.db - --json", input=read("march.csv")).split('"source"')) == len(truth) + 1
    use("export nose.db -o nose.h")
    assert "nose_predict" in read("nose.h")
    use("report nose.db -o report.html")
    assert "<svg" in read("report.html")
    check_page(driftnose, folder)

    refusal = use("export nose.db -o nose.onnx", status=1)
    advice = re.search(rf"^ +{installer.name} (.*install .+)$", refusal, re.MULTILINE)
    assert advice, refusal
    run(installer, *shlex.split(advice[1]), cwd=CHECKOUT)
    use("export nose.db -o nose.onnx")
    assert (folder / "nose.onnx").stat().st_size


def check_wheel(home):
    os.environ.update(UV_TOOL_DIR=str(home / "tools"), UV_TOOL_BIN_DIR=str(home / "bin"), UV_PYTHON=latest_python(home))
    run(UV, "build", "--out-dir", home, CHECKOUT, cwd=home)
    run(UV, "tool", "install", *home.glob("*.whl"), cwd=home)
    check_use(home / "bin" / "driftnose", UV, home / "work")


def check_git_url(home):
    run(latest_python(home), "-m", "venv", home, cwd=home)
    run(home / "bin" / "pip", "install", "--no-compile", f"git+{CHECKOUT.as_uri()}", cwd=home)
    check_use(home / "bin" / "driftnose", home / "bin" / "pip", home / "work")


if __name__ == "__main__":
    for check in (check_wheel, check_git_url):
        with TemporaryDirectory() as temporary:
            check(Path(temporary))
