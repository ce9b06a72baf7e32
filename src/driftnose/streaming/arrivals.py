"""The lines of a pipe, as many at a time as have arrived: one from a slow device, thousands from a file."""

import codecs
from collections.abc import Iterator
from io import RawIOBase
from queue import Empty, Queue
from threading import Thread
from typing import BinaryIO

MAX_LINE = 1_000_000
_READ_BYTES, _READS_AHEAD = 1 << 16, 64


def arrivals(source: BinaryIO | RawIOBase, encoding: str | None = None) -> Iterator[list[str]]:
    """Yield the whole lines that have come, without waiting for more. Blank lines are left out.

    A read from ``source`` must return what there is, as an unbuffered file's does. Bytes that are not text become
    U+FFFD, and a line of over `MAX_LINE` characters becomes that mark alone.

    Examples
    --------
    >>> from io import BytesIO
    >>> [line for lines in arrivals(BytesIO(b"a,b\\r\\n\\r\\n1,2")) for line in lines]
    ['a,b', '1,2']
    """
    decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")("replace")
    rest, overlong = "", False
    for data in _reads(source):
        text = rest + decoder.decode(data, final=not data) + "\n" * (not data)
        *lines, rest = text.replace("\r", "\n").split("\n")
        if overlong and lines:
            lines[0], overlong = "\ufffd", False
        if len(rest) > MAX_LINE:
            rest, overlong = "", True
        if lines := list(filter(str.strip, lines)):
            yield lines


def _reads(source: BinaryIO | RawIOBase) -> Iterator[bytes]:
    """All that was read since the last yield, and at the end nothing. A thread reads ahead, as a pipe holds little."""
    queue: Queue[bytes | OSError] = Queue(_READS_AHEAD)

    def read() -> None:
        try:
            while data := source.read(_READ_BYTES):
                queue.put(data)
            queue.put(b"")
        except OSError as error:
            queue.put(error)

    Thread(target=read, daemon=True).start()
    while True:
        try:
            reads = [queue.get(timeout=0.2), *(queue.get() for _ in range(queue.qsize()))]
        except Empty:
            continue  # a Ctrl-C that another thread caught would not end an endless wait
        if data := b"".join(part for part in reads if isinstance(part, bytes)):
            yield data
        if isinstance(reads[-1], OSError):
            raise reads[-1]
        if not reads[-1]:
            yield b""
            return
