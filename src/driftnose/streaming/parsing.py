"""A stream's lines as rows of readings: finding its header, and following it if it changes."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from driftnose.errors import InputError
from driftnose.messages import listing
from driftnose.project import Settings
from driftnose.readers import ReadingOptions, cycle_steps, is_cycle_log, name_key, split_header
from driftnose.streaming.cells import Cells, json_line
from driftnose.streaming.layouts import NAME, CycleLayout, Readings, RowLayout

MAX_PREAMBLE = 200  # lines above the header, such as a device prints when it starts
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")

type Layout = RowLayout | CycleLayout


class Parser:
    """Reads a header and then lines of CSV, or JSON lines, whichever comes first."""

    def __init__(self, settings: Settings, id: str | None, options: ReadingOptions) -> None:
        self._settings, self._id, self._options = settings, id, options
        self._preamble: list[str] = []
        self._layout: Layout | None = None
        self._header, self._delimiter, self._key = "", "", ""
        self._json, self._json_layout = False, lru_cache(32)(self._try_layout)
        self._refusal: InputError | None = None

    def feed(self, lines: list[str]) -> Iterator[Readings]:
        """The rows of these lines, in order. A header gives an empty part."""
        start = 0
        while not self._layout and not self._json and start < len(lines):
            if json_line(lines[start])[0]:
                self._json, lines, start = True, self._preamble + lines[start:], 0
            else:
                yield from self._look_for_header(lines[start])
                start += 1
        if lines := lines[start:]:
            yield from self._objects(lines) if self._json else self._rows(lines)

    def finish(self) -> None:
        """Refuse a stream that has ended without the columns that the model needs."""
        if self._json and not self._layout and self._refusal:
            raise self._refusal
        if self._preamble and not self._layout:
            raise self._no_header()

    def _look_for_header(self, line: str) -> Iterator[Readings]:
        names = self._split(line)[1]
        if self._take_header(line):
            yield self._unreadable(0)
            return
        features = self._settings.features
        if self._refusal and not {*map(name_key, names)}.isdisjoint(map(name_key, features)):
            raise self._refusal
        if sum(bool(_NUMBER.fullmatch(name)) for name in names) >= len(features) or len(self._preamble) > MAX_PREAMBLE:
            raise self._no_header()
        self._preamble.append(line[:1000])

    def _no_header(self) -> InputError:
        began = f" Its last line of text was {self._preamble[-1][:80]!r}." if self._preamble else ""
        return InputError(
            f"{NAME} has no header that names the columns {listing(map(repr, self._settings.features))}.{began} "
            "Send a header before the readings, or send JSON lines."
        )

    def _split(self, line: str) -> tuple[str, list[str]]:
        try:
            return split_header(line, self._options.delimiter)
        except InputError:
            return ",", []

    def _take_header(self, line: str) -> bool:
        delimiter, names = self._split(line)
        if layout := self._try_layout(names, delimiter):
            self._layout, self._header, self._delimiter = layout, line, delimiter
            features = {*map(name_key, self._settings.features)}
            self._key = max(names, key=lambda name: (name_key(name) in features, len(name))).lower()
        return bool(layout)

    def _try_layout(self, names: Sequence[str], delimiter: str = "") -> Layout | None:
        if not names:
            return None
        names = [f"column {at + 1}" if not name or name in names[:at] else name for at, name in enumerate(names)]
        try:
            if cycle_steps(self._settings.features) and not cycle_steps(names) and is_cycle_log(names):
                return CycleLayout(names, self._settings, self._options.decimal, delimiter)
            return RowLayout(names, self._settings, self._id, self._options.decimal if delimiter else ".", delimiter)
        except InputError as error:
            self._refusal = error
            return None

    def _rows(self, lines: list[str]) -> Iterator[Readings]:
        """A header comes again where a device restarts or files were joined, perhaps in another order."""
        start = 0
        if self._key in "\n".join(lines).lower():
            for at in [at for at, line in enumerate(lines) if self._key in line.lower()]:
                layout, delimiter = self._layout, self._delimiter
                if lines[at] == self._header or self._take_header(lines[at]):
                    yield from self._read(layout, lines[start:at], delimiter)
                    start = at + 1
        yield from self._read(self._layout, lines[start:], self._delimiter)

    def _objects(self, lines: list[str]) -> Iterator[Readings]:
        for keys, records in groupby(map(json_line, lines), itemgetter(0)):
            layout = self._json_layout(keys)
            self._layout = layout or self._layout
            yield from self._read(layout, [values for _, values in records])

    def _read(self, layout: Layout | None, lines: list[str], *delimiter: str) -> Iterator[Readings]:
        if layout is None:
            yield self._unreadable(len(lines))
            return
        start = 0
        while start < len(lines):
            end = len(lines) if layout.settled else start + 1
            yield layout.read(Cells.split(lines[start:end], *delimiter))
            start = end

    def _unreadable(self, count: int) -> Readings:
        return Readings(np.full((count, len(self._settings.features)), np.nan))
