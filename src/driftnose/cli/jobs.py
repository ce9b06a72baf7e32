"""What the commands that run many jobs share: where to run them, and a progress bar."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

Workers = Annotated[int | None, typer.Option(min=1, help="Local processes.", show_default="one for each core")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is at this address.")
]


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Let SIGTERM, which a cluster sends when time is up, unwind the block as Ctrl+C does, and end its workers."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total) that draws on standard error: a bar, or in a log a line for each tenth."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, tenths = Console(stderr=True), {0}
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(what, total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not console.is_terminal and (tenth := 10 * done // max(total, 1)) not in tenths:
                tenths.add(tenth)
                typer.echo(f"{what}: {done} of {total}", err=True)

        yield advance
