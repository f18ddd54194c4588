"""The one exception that users see, and warnings that stop nothing."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from muster.formats.spelling import nearest

_listeners: list[Callable[[str], None]] = []


class MusterError(Exception):
    """Muster can't run. The message names the cause, and is printed without a traceback."""


def warn(message: str) -> None:
    for listener in _listeners:
        listener(message)


@contextlib.contextmanager
def warnings_to(show: Callable[[str], None]) -> Iterator[None]:
    """Show each distinct warning once, however many hosts give it."""
    _listeners.append(cache(show))
    try:
        yield
    finally:
        _listeners.pop()


def suggestion(mistyped: str, known: Iterable[str]) -> str:
    """A question to end an error's message with, if a known name is close."""
    meant = nearest(mistyped, known)
    return f". Did you mean {meant}?" if meant else ""


def describe(error: Exception) -> str:
    """Any failure, in one line."""
    if isinstance(error, MusterError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    if os.environ.get("MUSTER_DEBUG"):
        import traceback

        places = (f"{each.filename}:{each.lineno}" for each in reversed(traceback.extract_tb(error.__traceback__)))
        return f"a fault in Muster itself: {error!r} at {' < '.join(places)}"
    return f"a fault in Muster itself: {error!r}. Please report it, with what MUSTER_DEBUG=1 prints"
