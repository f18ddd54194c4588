"""Who is admitted where, for reports."""

from dataclasses import dataclass, field

from muster.model.cluster import Cluster
from muster.systems.access.model.host_access import HostAccess, ServiceAccess
from muster.systems.access.model.overview import Access
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.sssd.options import ACCESS, AD_FILTER, FILTER, LISTS, PROVIDER
from muster.systems.access.model.sssd.providers import admits
from muster.systems.access.model.sssd.server_rules import is_left_to_server
from muster.systems.access.model.sssd.shells import lacks_own_shell
from muster.systems.access.model.system import Sssd
from muster.systems.access.model.users.conditions import Condition
from muster.systems.slurm import Slurm

_PLAIN_MODULES = frozenset({"pam_access", "pam_listfile", "pam_slurm", "pam_slurm_adopt", "pam_succeed_if"})


@dataclass(frozen=True)
class Admitted:
    description: str  # Text from nodes, which must be escaped.
    users: tuple[str, ...] | None  # The directory's users who surely are. None without a directory.
    undecided: tuple[str, ...] = ()  # Those who may be. Its other users are refused.
    lines: tuple[tuple[str, int], ...] = field(default=(), compare=False)  # SSSD's rules, on the group's first host.


@dataclass(frozen=True)
class Admission:
    hosts: list[str]
    login: Admitted  # By SSH, with no job on the host.
    job: Admitted | None  # By slurmd's `su -`. None on a host that is no Slurm compute node.


def who_is_admitted(cluster: Cluster) -> list[Admission]:
    """One entry for each group of hosts that use SSSD and admit alike, in the order of their first hosts."""
    sssd, nodes = cluster.system(Sssd), cluster.system(Slurm).compute_nodes
    described: dict[HostAccess, tuple[Admitted, Admitted]] = {}
    groups: dict[tuple[Admitted, Admitted | None], list[str]] = {}
    by_kind: dict[tuple[HostAccess, bool], list[str]] = {}
    for host in sssd.configs:
        host_access = sssd.access.on(host)
        if host_access not in described:
            described[host_access] = _admitted(sssd.access, host_access.login), _admitted(sssd.access, host_access.job)
        if (host_access, host in nodes) not in by_kind:
            login, job = described[host_access]
            by_kind[host_access, host in nodes] = groups.setdefault((login, job if host in nodes else None), [])
        by_kind[host_access, host in nodes].append(host.name)
    return [Admission(hosts, login, job) for (login, job), hosts in groups.items()]


def _admitted(access: Access, service: ServiceAccess) -> Admitted:
    lines = tuple(domain.where(*ACCESS).place for domain in service.identities.domains)
    if access.directory is None:
        return Admitted(_describe(access, service), None, (), lines)
    users, names = access.directory.users(service.admits), access.directory.names
    return Admitted(
        _describe(access, service), tuple(names(users.sure)), tuple(names(users.possible & ~users.sure)), lines
    )


def _describe(access: Access, service: ServiceAccess) -> str:
    identities = service.identities

    def differ(passed: Condition, failed: Condition) -> bool:
        found = access.difference(passed & ~lacks_own_shell(), failed, identities.is_local)
        return found.exists or found.is_open

    if identities.failure:
        return f"local accounts only: {identities.failure.text}"
    by_sssd = identities.admitted_by_sssd(service.request)
    rule = "; ".join(_rule(each, service) for each in identities.domains if each.has_directory) or "local accounts only"
    if not differ(service.admits, by_sssd) and not differ(by_sssd, service.admits):
        return rule
    if not differ(identities.in_sssd, service.admits):
        return "every user of the directory, whatever SSSD's access provider says"
    names = [step.module for step in service.stack.modules() if step.module in _PLAIN_MODULES]
    return f"{rule}, as changed by {', '.join(dict.fromkeys(names)) or 'PAM, sshd or nsswitch.conf'}"


def _rule(domain: Domain, service: ServiceAccess) -> str:
    if admits(domain, service.request).is_constant and not domain.uses_filter:
        return "every user of the directory" if domain.provider in ("permit", "simple") else "nobody"
    if domain.provider == "ldap":
        return " and ".join(domain.value(FILTER) if rule == "filter" else f"the {rule} rule" for rule in domain.rules)
    if domain.provider == "simple":
        return ", ".join(f"{key} = {domain.value(key)}" for key in LISTS if key in domain.settings)
    if domain.provider == "ipa" and service.request.hbac is not None:
        return f"the HBAC rules {', '.join(rule.name for rule in service.request.hbac)}"
    if domain.provider == "ad" and not is_left_to_server(domain, service.request):
        return domain.value(AD_FILTER) or "every user of the directory whose account is enabled"
    return f"decided on the server ({PROVIDER} = {domain.provider})"
