"""One BLAS thread for small matrices, which are slower with more, and whose last digits would depend on the count."""

import threading
from contextlib import ContextDecorator
from functools import cached_property
from typing import Any

from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The setting belongs to the whole process, so the first caller in makes it and the last one out restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._counts: list[int] = []

    @cached_property
    def _libraries(self) -> list[Any]:
        """Those loaded at the first use, among which is NumPy's."""
        return ThreadpoolController().select(user_api="blas").lib_controllers

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._counts = [library.num_threads for library in self._libraries]
                for library in self._libraries:
                    library.set_num_threads(1)
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                for library, count in zip(self._libraries, self._counts, strict=True):
                    library.set_num_threads(count)


one_thread = _OneThread()
