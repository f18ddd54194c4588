"""The variables of `muster ready` and its playbook."""

import re

from muster.variables.schema import Variable, positive_number, text, words


def _hosts(value: object) -> str:
    """Kept as one text, since a range may hold commas."""
    return ",".join(words(value))


def job_user(value: object) -> str:
    name = text(value)
    if not re.fullmatch(r"\w[\w.@-]{0,254}", name, re.ASCII) or name.isdigit():
        raise ValueError("a user's name, of letters, digits and any of _ . @ -")
    if name == "root":
        raise ValueError("an ordinary user, since root's jobs prove nothing about anyone else's")
    return name


READY_HOSTS = Variable("muster_ready_hosts", _hosts, is_for_run=True)
JOB_AS = Variable("muster_job_as", job_user, is_for_run=True)
JOB_TIME_LIMIT = Variable("muster_job_time_limit", positive_number, is_for_run=True)
