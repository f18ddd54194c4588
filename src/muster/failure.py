"""The one exception that users see."""


class MusterError(Exception):
    """Muster can't run. The message names the cause, and is printed without a traceback."""
