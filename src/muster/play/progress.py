"""A line that counts hosts on a terminal. In a pipe it says nothing."""

import sys
import time
from typing import TextIO

_QUIET_FOR, _EVERY = 1.0, 0.1  # Seconds. A short run needs no progress.


class Progress:
    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stderr
        self._due = time.monotonic() + _QUIET_FOR if self._stream.isatty() else float("inf")
        self._is_shown = False

    def show(self, what: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due, self._is_shown = time.monotonic() + _EVERY, True
            print(f"\r{what}: {done} of {total}\x1b[K", end="", file=self._stream, flush=True)

    def clear(self) -> None:
        if self._is_shown:
            self._is_shown = False
            print("\r\x1b[K", end="", file=self._stream, flush=True)
