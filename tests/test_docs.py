"""The examples of the README and the docs run as written, each page in an empty folder, and their links hold."""

import csv
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from driftnose.cli.app import app

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "tutorial.md"
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^ *```$", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each Python block and each driftnose command, as (language, line number, code)."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start("code")) + 1
        code = re.sub(f"(?m)^{block['indent']}", "", block["code"])
        if block["language"] == "python":
            yield "python", line, code
        elif block["language"] == "sh":
            for command in re.findall(r"(?m)^driftnose .*", code.replace("\\\n", " ")):
                yield "sh", line, command


def follow(page):
    namespace = {"__name__": "__main__"}
    for language, line, code in examples(page):
        if language == "python":
            exec(compile("\n" * (line - 1) + code, page, "exec"), namespace)
        else:
            arguments = shlex.split(code, comments=True)[1:]
            assert not {"serve", "--serve"} & {*arguments}, f"{page.name}:{line}: a server belongs in a text block"
            arguments, piped = (
                (arguments[:-2], Path(arguments[-1]).read_bytes()) if "<" in arguments else (arguments, None)
            )
            done = CliRunner().invoke(app, arguments, piped, catch_exceptions=False)
            assert done.exit_code == 0, f"{page.name}:{line}: {code}\n{done.output}"


def lines_of(name):
    return list(csv.DictReader(Path(name).read_text(encoding="utf-8-sig").splitlines()))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [p for p in PAGES[1:] if p != TUTORIAL and any(examples(p))], ids=lambda page: page.name
)
def test_the_examples_run(page):
    follow(page)


@pytest.mark.parametrize(
    ("page", "months"), [(README, ["march"]), (TUTORIAL, ["march", "june"])], ids=["README", "tutorial"]
)
def test_a_walk_through_ends_with_the_right_labels(page, months):
    follow(page)
    for month in months:
        truth = {line["sample"]: line["gas"] for line in lines_of(f"{month}-lab.csv")}
        modelled = [line for line in lines_of(f"{month}-labels.csv") if line["source"] == "model"]
        assert sum(line["label"] == truth[line["id"]] for line in modelled) > 0.9 * len(modelled)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
