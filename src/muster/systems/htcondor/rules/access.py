"""ALLOW and DENY lists that shut a member of the pool out, or let the world in."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from muster.formats.condor.macros import Assignment
from muster.formats.condor.reader import TOOL
from muster.formats.condor.statements import items
from muster.model.cluster import Cluster
from muster.model.terms import Answer
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Fix, FixClass, manual, text
from muster.rules.requirements import SERVER_READ
from muster.systems.htcondor.messages import PERMISSION_DENIED
from muster.systems.htcondor.model.access import AccessLists, HostList, Refusal, is_open_by_default, split_entry
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.security import ADVERTISERS, side
from muster.systems.htcondor.model.system import HTCondor
from muster.systems.htcondor.rules.edits import condor_fix, is_editable, override, set_value, topic, topics_of

_MOST_NAMED = 20
_WORLD = ("*", "0.0.0.0/0", "*.*", "*.*.*.*")
_METHODS_WITHOUT_PROOF = {"CLAIMTOBE", "ANONYMOUS"}


@dataclass
class _Exclusion:
    """The members that one list keeps out."""

    refusal: Refusal
    daemon: str
    what: str
    severity: Severity
    members: dict[Member, None] = field(default_factory=dict)


@rule("condor-member-refused", Severity.ERROR, PERMISSION_DENIED, system=HTCondor, needs=(SERVER_READ,))
def lists_admit_the_pool(cluster: Cluster) -> Iterator[Finding]:
    """An ALLOW or DENY list keeps a member of the pool from doing its work.

    The collector must let each startd and schedd advertise and read. A list for the negotiator, where
    one is set, must hold the central manager. Levels fall back on and imply each other as in the host's
    version. Muster judges the host part of an entry, and takes any user part to fit. It is a warning on a startd,
    which takes its claims by match passwords. What only DNS or a netgroup could settle is unknown.
    """
    condor = cluster.system(HTCondor)
    pools = condor.pools
    by_negotiators: dict[object, list[_Exclusion]] = {}
    for member in condor.sound:
        found = []
        if "COLLECTOR" in member.daemons:
            followers = [
                each for each in pools.followers.get(member, ()) if not each.config.fatals and each not in pools.strays
            ]
            found += _at_collector(AccessLists(member, "COLLECTOR", cluster.names), followers)
        negotiators = tuple(
            each for each in pools.managers_of(member) if "NEGOTIATOR" in each.daemons and each is not member
        )
        if negotiators and member not in pools.strays:
            if (member.config, negotiators) not in by_negotiators:
                by_negotiators[member.config, negotiators] = list(_for_negotiators(cluster, member, negotiators))
            found += by_negotiators[member.config, negotiators]
        yield from (_finding(member, each) for each in found)


def _at_collector(access: AccessLists, followers: list[Member]) -> list[_Exclusion]:
    """One for each of the collector's lists that keeps some of its members out."""
    found: dict[str, _Exclusion] = {}
    for other in followers:
        own = _first_exclusion(access, other)
        if not own:
            for each in _denials_of_writing(access, other):
                found.setdefault(each.refusal.by.name, each).members[other] = None
            continue
        shared = found.setdefault(own.refusal.by.name, own)
        shared.severity = min(shared.severity, own.severity, key=lambda each: each.rank)
        shared.members[other] = None
    return list(found.values())


def _first_exclusion(access: AccessLists, other: Member) -> _Exclusion | None:
    """The first level that the member needs at the collector, and is refused."""
    advertising = [f"ADVERTISE_{each}" for each in ADVERTISERS if each in other.daemons]
    if not advertising:
        return None
    for level in (*advertising, "READ", "ADVERTISE_MASTER"):
        if refusal := _certain(access, access.refusal(level, other)):
            what = "querying the collector" if level == "READ" else "advertising to the collector"
            severity = Severity.WARNING if level == "ADVERTISE_MASTER" else Severity.ERROR
            return _Exclusion(refusal, access.daemon, what, severity)
    return None


def _denials_of_writing(access: AccessLists, other: Member) -> Iterator[_Exclusion]:
    if not any(each in other.daemons for each in ADVERTISERS):
        return
    for denied in access.lists("DENY", "WRITE"):
        if denied.entries and denied.holds(other, any_user=False) is Answer.YES:
            yield _Exclusion(Refusal(denied, is_certain=True), access.daemon, "writing here", Severity.WARNING)


def _certain(access: AccessLists, refusal: Refusal | None) -> Refusal | None:
    if refusal and not refusal.is_certain:
        access.member.host.skip_rule(f"whether {refusal.by.name} admits each member turns on DNS or a netgroup")
    return refusal if refusal and refusal.is_certain else None


def _for_negotiators(cluster: Cluster, member: Member, negotiators: tuple[Member, ...]) -> Iterator[_Exclusion]:
    for daemon in (each for each in ("SCHEDD", "STARTD") if each in member.daemons):
        access = AccessLists(member, daemon, cluster.names)
        refused = {
            each: refusal
            for each in negotiators
            if (refusal := access.refusal("NEGOTIATOR", each)) and refusal.is_certain
        }
        refusal = next(iter(refused.values()), None)
        if refusal and refusal.by.entries:
            severity = Severity.ERROR if daemon == "SCHEDD" else Severity.WARNING
            yield _Exclusion(refusal, daemon, "negotiating here", severity, dict.fromkeys(refused))
            return


def _finding(member: Member, exclusion: _Exclusion) -> Finding:
    listed, others = exclusion.refusal.by, list(exclusion.members)
    at = _line_naming(listed, others[0]) if exclusion.refusal.is_denial else listed.value.origin
    shown = ", ".join(each.name for each in others[:_MOST_NAMED])
    if len(others) > _MOST_NAMED:
        shown += " and more"
    state = "keeps" if listed.entries else "is not set, which keeps"
    place = member.at(at) if at else member.host.at(member.root_path)
    parts = [member.at(each) for each in listed.value.sources[:4] if each is not at]
    return Finding(
        at=place,
        message=f"{listed.name} {state} members of the pool from {exclusion.what}.",
        detail=f"It keeps out {shown}.",
        severity=exclusion.severity,
        subject=others[0].name if len(others) == 1 else "",
        affects=[each.name for each in others],
        related=[*parts, *(each.host.at() for each in others[:3])],
        fix=_admit(member, exclusion, shown),
        explains=[topic(listed.name), *topics_of(member, place.path or "", place.line)],
        follows=topic(listed.name),
    )


def _line_naming(listed: HostList, other: Member) -> Assignment | None:
    naming = (each for each in listed.value.sources if other.short_name.lower() in each.written.lower())
    return next(naming, listed.value.origin)


def _admit(member: Member, exclusion: _Exclusion, shown: str) -> Fix:
    listed, origin = exclusion.refusal.by, exclusion.refusal.by.value.origin
    if exclusion.refusal.is_denial:
        return manual(f"if the ban is not meant, take it out of {listed.name}")
    # A new entry asks as much of the user as the others do.
    users = {user for user, _ in listed.entries}
    if len(users) != 1 or len(exclusion.members) > _MOST_NAMED:
        return manual(f"add the pool's hosts to {listed.name}")
    user = next(iter(users))
    added = [each.full_name if user == "*" else f"{user}/{each.full_name}" for each in exclusion.members]
    effect = f"{shown} will be let in by {listed.name}."
    if origin and is_editable(origin):
        value = ", ".join([origin.written.rstrip(", "), *added])
        return set_value(member, listed.name, value, FixClass.REVIEW, exclusion.daemon, effect)
    name = origin.name if origin else listed.name
    value = ", ".join([f"$({name})", *added])
    change = override(member, origin, text("setting", indent="", name=name, value=value))
    return condor_fix(member, FixClass.REVIEW, f"{name} = {value}", [change], effect=effect)


@rule("condor-open-to-world", Severity.ERROR, system=HTCondor)
def the_world_may_not_write(cluster: Cluster) -> Iterator[Finding]:
    """Any host that can reach a daemon may submit jobs, join the pool or administer it, with no proof of who it is.

    `ALLOW_WRITE = *` is healthy where authentication is required, as in `use SECURITY : recommended`. It is
    an error where it is not, or where CLAIMTOBE or ANONYMOUS will do. `*` for DAEMON, NEGOTIATOR,
    ADMINISTRATOR or CONFIG gives every user who authenticates those powers, and is a warning. So is a
    version before 8.9 with no list for WRITE, which then admits everyone.
    """
    condor = cluster.system(HTCondor)
    for config, members in condor.sound_configs.items():
        if config.value("NETWORK_INTERFACE").text.startswith("127."):
            continue
        found: dict[object, dict[str, tuple[HostList, Severity, str]]] = defaultdict(dict)
        main_daemons = [each for each in config.subsystems if each not in ("MASTER", TOOL)]
        for daemon in main_daemons:
            access = AccessLists(members[0], daemon, cluster.names)
            for level in ("WRITE", "DAEMON", "ADMINISTRATOR", "NEGOTIATOR", "CONFIG"):
                for listed in access.lists("ALLOW", level):
                    if opening := _opening(access, level, listed):
                        found[opening[1]].setdefault(listed.name, (listed, *opening))
        for lists in found.values():
            listed, severity, how = next(iter(lists.values()))
            lines = [_star_line(each) for each, _, _ in lists.values()]
            for member in members:
                yield Finding(
                    at=member.at(lines[0]) if lines[0] else member.host.at(member.root_path),
                    message=f"{', '.join(lists)} {'admits' if len(lists) == 1 else 'admit'} {how}.",
                    severity=severity,
                    related=[member.at(each) for each in lines[1:] if each],
                    fix=manual("list the pool's hosts, or require authentication with `use SECURITY : recommended`"),
                    explains=[topic(name) for name in lists],
                    follows=topic(listed.name),
                )


def _star_line(listed: HostList) -> Assignment | None:
    lines = (each for each in listed.value.sources if any(split_entry(one)[1] in _WORLD for one in items(each.written)))
    return next(lines, listed.value.origin)


def _opening(access: AccessLists, level: str, listed: HostList) -> tuple[Severity, str] | None:
    """How grave it is and whom the list admits, if the list is too open."""
    security = side(access.member, access.daemon, level)
    denials = access.lists("DENY", level)
    if listed.value.known is None or not security.is_known or any(each.value.known is None for each in denials):
        return None
    if any(
        user.startswith(("unauthenticated", "anonymous")) or (user, host) == ("*", "*")
        for each in denials
        for user, host in each.entries
    ):
        return None
    if not listed.entries:
        is_open = is_open_by_default(access.member) and level == "WRITE" and not security.requires_authentication
        return (Severity.WARNING, "the whole world, since no list is set") if is_open else None
    if not any(user in ("*", "*@*") and host in _WORLD for user, host in listed.entries):
        return None
    if not security.requires_authentication:
        return Severity.ERROR, "the whole world, with no authentication"
    if _METHODS_WITHOUT_PROOF & set(security.methods):
        return Severity.ERROR, "the whole world, by a method that proves nothing"
    return None if level == "WRITE" else (Severity.WARNING, "every user who authenticates, from any host")
