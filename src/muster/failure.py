"""The one exception that users see."""

import difflib
from collections.abc import Iterable


class MusterError(Exception):
    """Muster can't run. The message names the cause, and is printed without a traceback."""


def suggestion(mistyped: str, known: Iterable[str]) -> str:
    """The end of a message."""
    close = difflib.get_close_matches(mistyped[:200], list(known), 1)
    return f". Did you mean {close[0]}?" if close else ""
