import shutil
from contextlib import ExitStack

import httpx
import numpy as np
import polars as pl
import pytest

from driftnose.datasets import Simulator, write_example
from driftnose.project import Project
from driftnose.web import PageServer, Workspace

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
QUIET += ["--no-first-run", "--disable-quic"]


@pytest.fixture
def start_server():
    """Serves a workspace on a free loopback port until the test ends, and gives the address."""
    with ExitStack() as stack:
        yield lambda workspace: stack.enter_context(PageServer(stack.enter_context(workspace)).running())


@pytest.fixture
def demo(tmp_path):
    return Workspace.demo(tmp_path)


@pytest.fixture
def fresh(tmp_path):
    """A workspace whose project has not been started, beside the example files."""
    write_example(tmp_path)
    return Workspace(tmp_path / "nose.db")


@pytest.fixture
def answers():
    """Gives the labels that are on disk for a workspace's newest batch, by sample."""

    def read(workspace):
        project = Project(workspace.path)
        return {project.rows().names[row]: label for row, label in project.ledger().labels.items()}

    return read


@pytest.fixture
def workspace_of(tmp_path):
    """Gives a workspace on a simulated instrument whose classes have the given names."""

    def make(names):
        nose = Simulator(sensors=4, gases=len(names))
        old, new = nose.measure(10 * len(names)), nose.measure(60, age=6)
        labels = np.array(names)[np.unique(old.y, return_inverse=True)[1]]
        pl.DataFrame(old.X, list(old.feature_names)).with_columns(gas=labels).write_csv(tmp_path / "old.csv")
        pl.DataFrame(new.X, list(old.feature_names)).write_csv(tmp_path / "new.csv")
        Project.create(tmp_path / "nose.db", tmp_path / "old.csv", "gas").add(tmp_path / "new.csv")
        return Workspace(tmp_path / "nose.db")

    return make


@pytest.fixture
def connect(start_server):
    """Gives an HTTP client, with the token, for a workspace."""
    with ExitStack() as stack:

        def client_of(workspace):
            root = start_server(workspace).partition("?")[0]
            return stack.enter_context(
                httpx.Client(base_url=root, params={"token": workspace.token}, trust_env=False, timeout=60)
            )

        yield client_of


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH to drive the page with")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


class Tab:
    """Playwright's page, with what a user does in it. Each step waits until the page has replied."""

    def __init__(self, page):
        self._page = page

    def __getattr__(self, name):
        return getattr(self._page, name)

    def settle(self):
        self.wait_for_selector("body:not([aria-busy=true])")

    def click(self, name):
        self.get_by_role("button", name=name).or_(self.get_by_role("link", name=name, exact=True)).first.click()
        self.wait_for_load_state()
        self.settle()

    def press(self, key):
        self.keyboard.press(key)
        self.settle()

    def choose(self, path):
        label = "Choose a folder" if path.is_dir() else "Choose a file"
        self.get_by_label(label).filter(visible=True).first.set_input_files(path)

    def download(self, name):
        with self.expect_download() as started:
            self.get_by_role("link", name=name, exact=True).first.click()
        return started.value.path()

    def cells(self, table):
        rows = self.locator(f"#{table} tbody tr")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))")

    @property
    def sample(self):
        return self.inner_text("#sample")


@pytest.fixture
def visit(page, start_server):
    """Opens a view of a workspace in the tab."""
    return lambda workspace, view="": page.goto(start_server(workspace).replace("/?", f"/{view}?"))


@pytest.fixture
def page(browser):
    """A tab in which a script error, a blocked resource or a request to another host fails the test."""
    faults = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        tab.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url))
        yield Tab(tab)
    assert not faults
