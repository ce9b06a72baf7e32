"""Running the page on the loopback address."""

import socket
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from types import FrameType

import uvicorn

from driftnose.errors import InputError, Remedy
from driftnose.web.app import create_app
from driftnose.web.guard import Guard
from driftnose.web.workspace import Workspace
from driftnose.writing.files import StrPath

LOOPBACK = "127.0.0.1"


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Stop without raising the signal again, which would leave the temporary folders behind."""
        self.force_exit, self.should_exit = self.should_exit, True


class PageServer:
    """The page's server. It holds its port from the start, so a browser may come before it runs.

    Attributes
    ----------
    url : str
        The address, with the token.

    Examples
    --------
    >>> with Workspace(getfixture("tmp_path") / "nose.db") as workspace, PageServer(workspace).running() as url:
    ...     url.startswith("http://127.0.0.1:")
    True
    """

    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"Port {port} is in use or not allowed.", Remedy("port", "Name another, or none")
            ) from error
        # Without this, each reply's body waits 40 ms for the acknowledgement of its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._root = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/"
        self._guard = Guard(create_app(workspace), workspace.token)
        self.url = f"{self._root}?token={workspace.token}"
        config = uvicorn.Config(
            self._guard,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        self._server = _Server(config)

    def open_browser(self) -> None:
        """Show the page. Other users can read a browser's command line, so that gets a ticket which works once."""
        Thread(target=webbrowser.open, args=[f"{self._root}?ticket={self._guard.issue_ticket()}"], daemon=True).start()

    def run(self) -> None:
        """Serve until interrupted."""
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    @contextmanager
    def running(self) -> Iterator[str]:
        """Serve in a thread during a ``with`` block, which gets the address."""
        thread = Thread(target=self.run)
        thread.start()
        try:
            yield self.url
        finally:
            self._server.should_exit = True
            thread.join()


def serve(path: StrPath, port: int = 0, open_browser: bool = True) -> None:
    """Print the page's address and serve it until interrupted. The project need not exist yet. Port 0 is any."""
    with Workspace(path) as workspace:
        _announce_and_run(workspace, f"The page for {path}", port, open_browser)


def serve_demo(port: int = 0, open_browser: bool = True, *, amounts: bool = False) -> None:
    """Like ``serve``, on a simulated instrument whose project is thrown away afterwards."""
    with TemporaryDirectory(prefix="driftnose-") as folder, Workspace.demo(Path(folder), amounts=amounts) as workspace:
        _announce_and_run(workspace, "The page, on simulated data that are not kept,", port, open_browser)


def _announce_and_run(workspace: Workspace, what: str, port: int, open_browser: bool) -> None:
    server = PageServer(workspace, port)
    print(f"{what} is at\n\n  {server.url}\n\nPress Ctrl+C to stop.", flush=True)
    if open_browser:
        server.open_browser()
    server.run()
