"""The command's exit codes."""

from muster.rules.engine import Verdict
from muster.rules.selection import fails

NO_ERRORS, ERRORS_FOUND, COULD_NOT_RUN, NOT_ALL_READ = 0, 1, 2, 3


def status_of(verdict: Verdict, fail_on: str = "error") -> int:
    if any(fails(issue, fail_on) for issue in verdict.issues):
        return ERRORS_FOUND
    return NOT_ALL_READ if any(each.is_unread for each in verdict.unknown) else NO_ERRORS
