"""What SSSD is asked about a user, and the tests that make its answer."""

from typing import NamedTuple

from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.users.conditions import Condition
from muster.systems.access.model.users.hbac import Rule


class Check(NamedTuple):
    """One test of a user, with the lines to show for each answer."""

    passes: Condition
    refusal: Cause
    approval: Cause | None = None
    code: str = "perm_denied"


class Request(NamedTuple):
    """The circumstances in which PAM asks about a user."""

    service: str
    hostname: str
    today: int  # In days since 1970, as shadowExpire is.
    canonical_name: str | None = None  # The host's, where that is known.
    hbac: tuple[Rule, ...] | None = None  # FreeIPA's rules for this host and service, where an export has them.
    verdict: str | None = None  # PAM's code, where the running SSSD was asked about the one user in question.
