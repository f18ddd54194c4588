"""One line of a stack as PAM runs it, and the answers that modules have in common."""

from typing import NamedTuple

from muster.model.host import Host
from muster.systems.access.model.identities import Identities
from muster.systems.access.model.pam.netgroups import Netgroups
from muster.systems.access.model.pam.stack import Outcome, Step, actions
from muster.systems.access.model.sssd.checks import Request
from muster.systems.access.model.users.conditions import EVERYONE, Condition, has, unknown
from muster.systems.access.model.users.traits import NAME, Match

IS_ROOT = has(NAME, Match.IS, ["root"])


class Call(NamedTuple):
    """sshd and slurmd's su both call PAM as root."""

    step: Step
    host: Host
    identities: Identities
    request: Request
    netgroups: Netgroups

    def has(self, flag: str) -> bool:
        return flag in self.step.entry.arguments

    @property
    def is_remote(self) -> bool:
        return self.request.service == "sshd"


def always(code: str) -> list[Outcome]:
    return [Outcome(EVERYONE, code)]


def success_if(condition: Condition, otherwise: str) -> list[Outcome]:
    return [Outcome(condition, "success"), Outcome(EVERYONE, otherwise)]


def any_answer(call: Call, reason: str = "") -> list[Outcome]:
    """Each answer that the line's control tells apart, but that a password has expired."""
    entry = call.step.entry
    named = sorted((actions(entry.control) or {}).keys() - {"default", "new_authtok_reqd"})
    codes = dict.fromkeys(("success", "ignore", "user_unknown", *named))
    other = next((each for each in ("perm_denied", "system_err") if each not in named), "buf_err")
    reason = reason or f"what {call.step.module} answers is not known"
    return [*(Outcome(unknown(reason, (entry.arguments, code)), code) for code in codes), Outcome(EVERYONE, other)]
