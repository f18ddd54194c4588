"""The modules that test a user's account: pam_usertype, pam_sepermit, pam_shells, pam_wheel and pam_lastlog."""

from muster.formats import lines, login_defs, pam
from muster.model.terms import Answer
from muster.systems.access.facts import PamFacts
from muster.systems.access.model.pam.call import IS_ROOT, Call, always, any_answer, success_if
from muster.systems.access.model.pam.stack import Outcome
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.users import people
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, Condition, constant, has, unknown, when
from muster.systems.access.model.users.traits import NAME, UID, Circumstance, Match

_NOBODYS_UID = 65534
_LAST_STATIC_UID = 99
_FIRST_SYSTEM_UIDS = (101, 201)  # Without SYS_UID_MIN: Linux-PAM's default, and the highest that a distribution sets.


def user_type(call: Call) -> list[Outcome]:
    kinds = [each for each in call.step.entry.arguments if each in ("issystem", "isregular")]
    if not kinds:
        return always("service_err")
    if call.host.file(login_defs.PATH).error:
        return any_answer(call, f"{login_defs.PATH} was not read")
    system = EVERYONE if call.has("use_uid") else _is_system(call)
    lost = NOBODY if call.has("use_uid") else ~call.identities.exists
    return [Outcome(lost, "user_unknown"), *success_if(system if kinds[-1] == "issystem" else ~system, "auth_err")]


def _is_system(call: Call) -> Condition:
    """Linux-PAM 1.5.3 changed the ranges, and distributions have taken that into earlier releases."""
    written = call.host.peek(login_defs.PATH, login_defs.parse)
    numbers = {name: int(value) for name, value in written.items() if value.isdecimal() and len(value) <= 10}

    def at_most(limit: int) -> Condition:
        return call.identities.where(lambda account: account.id <= limit, has(UID, Match.AT_MOST, [str(limit)]))

    first_regular = numbers.get("UID_MIN", 1000)
    last = numbers.get("SYS_UID_MAX", first_regular - 1)
    new = at_most(min(last, first_regular - 1))
    firsts = [numbers["SYS_UID_MIN"]] if "SYS_UID_MIN" in numbers else _FIRST_SYSTEM_UIDS
    widest, narrowest = (
        at_most(_LAST_STATIC_UID) | at_most(last) & ~at_most(first - 1) for first in (min(firsts), max(firsts))
    )
    # No directory hands out the uids that packages reserve, and a doubt about those would hang over every stock stack.
    narrowest |= ~call.identities.is_local & at_most(max(_FIRST_SYSTEM_UIDS) - 1)
    by_release = unknown("whether pam_usertype takes the user's uid for a system account's depends on its release")
    is_nobody = call.identities.where(lambda account: account.id == _NOBODYS_UID, NOBODY)
    return is_nobody | new & narrowest | (new | widest) & by_release


def se_permit(call: Call) -> list[Outcome]:
    """A listed user gets in only while SELinux is enforcing. Of all others, the module says nothing."""
    host, path = call.host, pam.SEPERMIT
    if call.step.entry.option("conf"):
        return any_answer(call, "whether pam_sepermit reads the file that conf= names depends on its release")
    if not host.has_read(path):
        return any_answer(call, f"{path} was not read")
    if host.exists(path) is Answer.NO and host.is_live:
        return [Outcome(EVERYONE, "service_err", (Cause(path, None, "there is no such file"),))]
    mode = (host.facts_of(PamFacts) or PamFacts()).is_selinux_enforcing
    is_enforcing = unknown("whether SELinux is enforcing is not known") if mode is None else constant(mode)
    found = []
    for line in host.peek(path, lines.split):
        who, *options = line.text.strip().split(":")
        if not who or line.text.startswith("#"):
            continue
        if who.startswith("%"):
            listed = unknown(f"which users SELinux maps to {who[1:]} is not known")
        else:
            listed = call.identities.in_group([who[1:]]) if who.startswith("@") else has(NAME, Match.IS, [who])
        passes = (
            is_enforcing & when(Circumstance("the user has no other session"))
            if "exclusive" in options
            else is_enforcing
        )
        found += [
            Outcome(listed & passes, "ignore" if "ignore" in options else "success"),
            Outcome(
                listed, "auth_err", (Cause(path, line.number, "the user gets in only while SELinux is enforcing"),)
            ),
        ]
    return [*found, *always("ignore")]


def shells(call: Call) -> list[Outcome]:
    host, path = call.host, pam.SHELLS
    if not host.file(path).content:
        return any_answer(call, f"{path} was not read")
    listed = [line.text for line in host.peek(path, lines.split) if line.text.startswith("/")]
    passes = call.identities.exists & has_shell(call, listed)
    refusal = Cause(path, None, "this list does not have the user's shell")
    return [Outcome(passes, "success"), Outcome(EVERYONE, "auth_err", (refusal,))]


def has_shell(call: Call, listed: list[str]) -> Condition:
    return call.identities.with_shell(listed)


def wheel(call: Call) -> list[Outcome]:
    """The module tests the caller, who is root."""
    group = call.step.entry.option("group")
    if group and group not in call.identities.local_groups:
        return any_answer(call, f"whether pam_wheel finds the group {group} is not known")
    if not call.has("use_uid"):
        return any_answer(call, "whom pam_wheel takes for the caller depends on its release")
    is_member = call.identities.in_group([group or "wheel"]).given(people.local("root"))
    if not group and "wheel" not in call.identities.local_groups:
        is_member = EVERYONE  # Group 0 stands in.
    passes = ~is_member if call.has("deny") else is_member
    return [
        Outcome(~call.identities.exists, "user_unknown"),
        Outcome(~IS_ROOT & constant(call.has("root_only")), "ignore"),
        Outcome(passes, "success" if call.has("trust") else "ignore"),
        Outcome(EVERYONE, "perm_denied"),
    ]


def last_login(call: Call) -> list[Outcome]:
    days = call.step.entry.option("inactive") or "90"
    is_recent = when(Circumstance(f"the user's last login there was within {days} days"))
    return [Outcome(~call.identities.exists, "user_unknown"), *success_if(IS_ROOT | is_recent, "auth_err")]
