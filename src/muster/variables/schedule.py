"""Variables that a scheduled run sets."""

import datetime

from muster.variables.schema import Variable


def _moment(value: object) -> float:
    try:
        return datetime.datetime.fromisoformat(str(value)).timestamp()
    except (ValueError, OverflowError):
        raise ValueError("a time such as 2030-01-31T06:00") from None


DEADLINE = Variable("muster_deadline", _moment, is_for_run=True)
