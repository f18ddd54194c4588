"""Access lists and methods that admit a host, and still shut out its daemons or its users."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from muster.model.cluster import Cluster
from muster.model.terms import Place
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.rules.requirements import SERVER_READ
from muster.systems.htcondor.messages import NOT_AUTHENTICATED, PERMISSION_DENIED
from muster.systems.htcondor.model import tokens
from muster.systems.htcondor.model.access import AccessLists, HostList, fits
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.security import FEATURES, Link, side
from muster.systems.htcondor.model.system import HTCondor
from muster.systems.htcondor.rules.authentication import links_to_managers
from muster.systems.htcondor.rules.edits import topic

_ONE_PASSWORD_IDENTITY = (23, 9)  # Both ends are then condor@password, and condor and condor_pool stand for each other.
_NOBODY = "unauthenticated@unmapped"
_NOT_PEOPLE = ("condor", "condor_pool", "root", "submit-side", "execute-side", "negotiator-side", "unauthenticated")
_MOST_NAMED = 20


def _fits_any(identities: tuple[str, ...], pattern: str) -> bool:
    return any(fits(pattern, each) for each in identities)


def _places(member: Member, access: AccessLists, listed: HostList) -> list[Place]:
    """The list's line or, where it is not set, that of a list which implies it."""
    lists = (listed, *access.lists("ALLOW", "WRITE"), *access.lists("ALLOW", "DAEMON"))
    lines = [each.value.origin for each in lists if each.value.origin and each.value.origin.path]
    return [member.at(each) for each in lines[: 1 if listed.entries else 2]] or [member.host.at(member.root_path)]


@rule("condor-identity-refused", Severity.ERROR, PERMISSION_DENIED, system=HTCondor, needs=(SERVER_READ,))
def lists_admit_the_daemons_identity(cluster: Cluster) -> Iterator[Finding]:
    """The collector's list has a member's host, but not the identity that its daemons authenticate as.

    By a token, that is the token's subject. By the pool password it is condor_pool@UID_DOMAIN, and from 23.9 on
    condor@password, so an upgrade can shut a pool out. A manager with a CERTIFICATE_MAPFILE is not judged.
    """
    for manager, links in links_to_managers(cluster.system(HTCondor)):
        if manager.config.value("CERTIFICATE_MAPFILE", "COLLECTOR").origin:
            continue
        yield from _refused_identities(cluster, manager, links)


def _refused_identities(cluster: Cluster, manager: Member, links: dict[Member, Link]) -> Iterator[Finding]:
    by_host = AccessLists(manager, "COLLECTOR", cluster.names)

    @cache
    def access_for(identities: tuple[str, ...]) -> AccessLists:
        admits = partial(_fits_any, _with_aliases(manager, identities))
        return AccessLists(manager, "COLLECTOR", cluster.names, admits)

    refused: dict[tuple[str, str], tuple[HostList, list[Member]]] = {}
    for member, link in links.items():
        identities, level = _identities(member, manager, link), f"ADVERTISE_{link.daemon}"
        refusal = access_for(identities).refusal(level, member) if identities else None
        if refusal and refusal.is_certain and not by_host.refusal(level, member):
            refused.setdefault((refusal.by.name, identities[0]), (refusal.by, []))[1].append(member)
    for (name, identity), (listed, members) in refused.items():
        yield Finding(
            at=_places(manager, by_host, listed)[0],
            message=f"{name} does not admit {identity}, as which members of the pool authenticate.",
            detail=f"It keeps out {', '.join(each.name for each in members[:_MOST_NAMED])}.",
            related=[each.host.at() for each in members[:3]],
            affects=[each.name for each in members],
            fix=manual(f"add that identity to {name}"),
            follows=topic(name),
        )


def _identities(member: Member, manager: Member, link: Link) -> tuple[str, ...]:
    """Whom the member's daemon may turn out to be. Empty where that is not known."""
    method = link.common_methods[0] if link.common_methods and link.must_authenticate and not link.clash else None
    if method == "IDTOKENS":
        held, domain = tokens.tokens_of(member, link.daemon) or [], tokens.trust_domain(manager, "COLLECTOR")
        subjects = tuple(each.token.subject.lower() for each in held if each.token.issuer == domain)
        return subjects if all("@" in each for each in subjects) else ()
    if method != "PASSWORD" or not member.version or not manager.version:
        return ()
    if min(member.version, manager.version) >= _ONE_PASSWORD_IDENTITY:
        return ("condor@password",)
    domains = [
        each.value("UID_DOMAIN", daemon).known for each, daemon in ((manager, "COLLECTOR"), (member, link.daemon))
    ]
    is_pool_wide = all(domains) and member.config.value("UID_DOMAIN", link.daemon).origin
    return tuple(dict.fromkeys(f"condor_pool@{each}".lower() for each in domains)) if is_pool_wide else ()


def _with_aliases(manager: Member, identities: tuple[str, ...]) -> tuple[str, ...]:
    if manager.version and manager.version < _ONE_PASSWORD_IDENTITY:
        return identities
    domains = [domain for user, _, domain in (each.partition("@") for each in identities) if user in _NOT_PEOPLE[:2]]
    return (*identities, *(f"{user}@{domain}" for user in _NOT_PEOPLE[:2] for domain in domains))


@rule(
    "condor-users-shut-out",
    Severity.ERROR,
    ("PERMISSION DENIED to unauthenticated@unmapped", "Failed to connect to local queue manager", NOT_AUTHENTICATED),
    system=HTCondor,
    needs=(SERVER_READ,),
)
def users_commands_get_through(cluster: Cluster) -> Iterator[Finding]:
    """The daemons reach each other, and users can't submit or query.

    A schedd's list for WRITE admits no ordinary user, or its only method is PASSWORD, which users can't read. Or
    queries don't authenticate, and the collector's lists name only identities: before 8.9, an unset ALLOW_READ admitted
    everyone. It is a warning where users of another host or domain may submit.
    """
    condor = cluster.system(HTCondor)
    queries: dict[Member, list[Member]] = defaultdict(list)
    for member in (each for each in condor.sound if "SCHEDD" in each.daemons and not each.is_windows):
        yield from _submitting(cluster, member)
        for manager in condor.pools.managers_of(member) if member not in condor.pools.strays else ():
            queries[manager].append(member)
    for manager, submitters in queries.items():
        if "COLLECTOR" in manager.daemons and not manager.config.fatals:
            yield from _querying(cluster, manager, submitters)


def _submitting(cluster: Cluster, member: Member) -> Iterator[Finding]:
    client, server = side(member, "SUBMIT", "CLIENT"), side(member, "SCHEDD", "WRITE")
    if not client.is_known or not server.is_known:
        return
    usable = [each for each in server.usable_methods if each in client.methods and each != "PASSWORD"]
    if not usable:
        name, value = (server if set(server.usable_methods) <= {"PASSWORD"} else client).method_setting
        yield Finding(
            at=member.at(value.origin),
            message=f"{name} leaves users no method by which to authenticate to the schedd.",
            fix=manual("add FS to the list"),
            symptom=NOT_AUTHENTICATED,
            follows=topic(name),
        )
        return
    is_mapped = member.config.value("CERTIFICATE_MAPFILE", "SCHEDD").origin
    domain = member.value("UID_DOMAIN", "SCHEDD").known if usable == ["FS"] and not is_mapped else None
    access = AccessLists(member, "SCHEDD", cluster.names, partial(_admits_a_person, domain and domain.lower()))
    refusal, listed = access.refusal("WRITE", member), access.lists("ALLOW", "WRITE")[0]
    is_local = any(host.startswith(("127.", "localhost")) for _, host in listed.entries)
    if refusal and refusal.is_certain and not refusal.is_denial and not is_local:
        admits_others = any(_admits_a_person(None, user) for user, _ in listed.entries)
        state = "admits" if listed.entries else "is not set, so the schedd admits"
        yield Finding(
            at=_places(member, access, listed)[0],
            message=f"{listed.name} {state} no user of this host, and none of them can submit.",
            severity=Severity.WARNING if admits_others else None,
            fix=manual(f"add the users to {listed.name}, as in *@$(UID_DOMAIN)"),
            symptom="Failed to connect to local queue manager",
            follows=topic(listed.name),
        )


def _admits_a_person(domain: str | None, pattern: str) -> bool:
    user, at, own_domain = pattern.partition("@")
    return user not in _NOT_PEOPLE and (domain is None or not at or fits(own_domain, domain))


def _querying(cluster: Cluster, manager: Member, submitters: list[Member]) -> Iterator[Finding]:
    def is_anonymous(member: Member) -> bool:
        ends = side(member, "TOOL", "CLIENT"), side(manager, "COLLECTOR", "READ")
        demands = {end.demand(feature) for end in ends for feature in FEATURES}
        return all(end.is_known for end in ends) and demands.isdisjoint(("REQUIRED", "PREFERRED"))

    admits: Callable[[str], bool] = partial(_fits_any, (_NOBODY,))
    by_host, access = (AccessLists(manager, "COLLECTOR", cluster.names, each) for each in (None, admits))
    refusals = (each for each in submitters if is_anonymous(each) and not by_host.refusal("READ", each))
    refused = [each for each in refusals if (refusal := access.refusal("READ", each)) and refusal.is_certain]
    if refused:
        listed = access.lists("ALLOW", "READ")[0]
        state = "names" if listed.entries else "is not set, and the other lists name"
        at, *related = _places(manager, access, listed)
        yield Finding(
            at=at,
            message=f"{listed.name} {state} only identities, so the collector refuses users' queries, which have none.",
            related=[*related, *(each.host.at() for each in refused[:3])],
            fix=manual(f"list the pool's hosts in {listed.name}"),
            symptom="PERMISSION DENIED to unauthenticated@unmapped",
            follows=topic(listed.name),
        )
