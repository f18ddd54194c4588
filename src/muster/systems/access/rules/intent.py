"""Access rules that do nothing, or that shut everyone out."""

from collections.abc import Iterator
from functools import cache, partial

from muster.formats.sssd.kinds import words
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.rules.findings import Explained, Finding, Severity, comparison
from muster.rules.fixes import Fix, manual
from muster.systems.access.messages import DENIED
from muster.systems.access.model import unused_rules
from muster.systems.access.model.sssd import providers
from muster.systems.access.model.sssd.aspects import ADMISSION
from muster.systems.access.model.sssd.checks import Request
from muster.systems.access.model.sssd.config import Domain
from muster.systems.access.model.sssd.options import AD_FILTER, EXPIRY, FILTER, LISTS, ORDER, PROVIDER
from muster.systems.access.model.sssd.server_rules import SERVER_DECIDES, ad_filter, is_left_to_server
from muster.systems.access.model.system import Sssd
from muster.systems.access.model.users import filters
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY
from muster.systems.access.model.users.directory import Directory
from muster.systems.access.model.users.traits import MEMBER_OF, Trait
from muster.systems.access.rules import ADMITS, LOADS, edits, option_topic
from muster.systems.access.rules.repairs import Repairs
from muster.systems.access.rules.wanted import Wanted, WantedValues, unused_options

_PROVIDER_THAT_READS = {FILTER: "ldap", **dict.fromkeys(LISTS, "simple"), AD_FILTER: "ad"}


def _has_known_fault(explained: Explained, host: Host) -> bool:
    return any(explained.covers(host.name, topic) for topic in (LOADS, *map(option_topic, (FILTER, PROVIDER, ORDER))))


def _fix_options(repairs: Repairs, host: Host, domain: Domain, wanted: dict[str, str]) -> Fix:
    return repairs.fix(
        host, edits.describe(wanted), edits.set_options(host, repairs.sssd.configs[host], domain, wanted)
    )


@comparison("sssd-access-ignored", Severity.ERROR, system=Sssd)
def access_rules_are_in_force(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """A domain has a filter or an allow list that its access provider never reads, so everyone is let in.

    `ldap_access_filter` needs `access_provider = ldap`, and `filter` in `ldap_access_order`. The
    `simple_` lists need `access_provider = simple`. Where another provider was chosen in so many words,
    and not by one odd host, the finding is a warning, and only advice if that provider restricts access
    itself. It is advice too where the rule would refuse nobody, and where PAM or sshd, as with `pam_slurm`,
    keeps out whoever it would refuse, unless the inventory or the host's peers have it in force. Where
    group policy is enforced, or no export has FreeIPA's HBAC rules, who is admitted is reported as unknown.
    """
    repairs = Repairs(cluster)
    wanted_values = WantedValues(repairs.sssd)
    refuses_nobody = cache(partial(unused_rules.refuses_nobody, repairs.access))
    is_left = cache(is_left_to_server)
    is_guarded = cache(partial(unused_rules.is_guarded_otherwise, repairs.access))

    def why_harmless(host: Host, domain: Domain, key: str) -> str:
        if refuses_nobody(domain, key):
            return "It would refuse nobody."
        if is_guarded(repairs.access.on(host), domain, key):
            wanted = wanted_values.wanted(host, domain, ADMISSION)
            if not isinstance(wanted, Wanted) or wanted.is_advice:
                return "Those whom it would refuse can't log in here, unless they have a job running."
        return ""

    for config, hosts in repairs.sssd.hosts_by_config.items():
        for domain in config.domains:
            unused = unused_options(domain)
            overrides_filter = domain.value(PROVIDER) == "permit" and FILTER in unused
            for host in hosts:
                host_access = repairs.access.on(host)
                if is_left(domain, host_access.login.request) or is_left(domain, host_access.job.request):
                    host.undecided(SERVER_DECIDES.format(domain.provider))
                if unused and not _has_known_fault(explained, host):
                    key = next((each for each in unused if not why_harmless(host, domain, each)), unused[0])
                    is_exception = overrides_filter and wanted_values.should_use_filter(host, domain)
                    yield _ignored(repairs, host, domain, key, is_exception, why_harmless(host, domain, key))


def _ignored(repairs: Repairs, host: Host, domain: Domain, key: str, is_exception: bool, why_harmless: str) -> Finding:
    """`is_exception`: this filter should be in force, as on other hosts, so the domain's `permit` is no policy."""
    needed = _PROVIDER_THAT_READS[key]
    wanted = {PROVIDER: needed} if domain.provider != needed else {}
    if key == FILTER and "filter" not in domain.access_order:
        wanted[ORDER] = f"filter, {domain.value(ORDER)}"
    is_chosen = PROVIDER in wanted and PROVIDER in domain.settings and not is_exception
    admitted = providers.admits(domain, Request("sshd", host.name, 1))
    is_replaced = is_chosen and domain.provider in ("ldap", "simple", "deny") and admitted is not EVERYONE
    if "expire" in words(wanted.get(ORDER, "")) and EXPIRY not in domain.settings:
        wanted[EXPIRY] = _usual_expiry(domain)
    lack = f"access_provider is {domain.provider}" if PROVIDER in domain.settings else "there is no access_provider"
    lack = lack if PROVIDER in wanted else f"{ORDER} lacks filter"
    result = ", so every user of the directory is let in" if admitted is EVERYONE else ""
    at, *related = dict.fromkeys(host.at(*domain.where(each, key).place) for each in (key, PROVIDER, ORDER))
    advice = manual(f"remove it, or set {edits.describe(wanted)}")
    if why_harmless:
        message = f"{key} has no effect, because {lack}."
        return Finding(at, message, advice, Severity.INFO, detail=why_harmless, related=related, follows=ADMITS)
    message = f"{key} has no effect, because {lack}{result}."
    if not is_chosen:
        fix = _fix_options(repairs, host, domain, wanted)
        return Finding(at, message, fix, related=related, explains=[ADMITS, option_topic(FILTER)])
    return Finding(
        at=at,
        message=message,
        severity=Severity.INFO if is_replaced else Severity.WARNING,
        related=related,
        fix=advice,
        explains=[ADMITS] if admitted is EVERYONE else [],
        follows=ADMITS,
    )


def _usual_expiry(domain: Domain) -> str:
    schema = domain.value("ldap_schema", domain.value("id_provider")).lower()
    return schema if schema in ("ad", "ipa") else "shadow"


@comparison("sssd-admits-nobody", Severity.ERROR, DENIED, system=Sssd)
def someone_is_admitted(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """The ldap or ad access provider refuses every user of the directory.

    It does so with no `ldap_access_filter`, with the `expire` rule and no
    `ldap_account_expire_policy`, and with a filter that nothing can match, such as a `memberOf` that is
    no DN. SSSD passes over an `ad_access_filter` with a matching rule, unless `DOM:NAME:` precedes it.
    A filter whose group is not in the directory's export is a warning, since an export may be
    partial. The repair takes the filter from the inventory, the golden host or the peers. To shut
    everyone out on purpose, use `access_provider = deny`.
    """
    repairs = Repairs(cluster)
    wanted_values = WantedValues(repairs.sssd, lambda host, aspect: explained.covers(host.name, ADMITS))
    for config, hosts in repairs.sssd.hosts_by_config.items():
        for domain in config.domains:
            key, message, is_proven = _why_nobody(domain, repairs.access.directory)
            for host in hosts:
                if not key or _has_known_fault(explained, host):
                    continue
                wanted, evidence = wanted_values.wanted(host, domain, ADMISSION), ""
                if isinstance(wanted, Wanted) and not wanted.is_advice:
                    fix = _fix_options(repairs, host, domain, wanted.values)
                    evidence = f"It should have {edits.describe(wanted.values)}. {wanted.evidence}"
                elif key == AD_FILTER:
                    fix = manual(f"correct the filter, and put DOM:{domain.name}: before one that has a colon in it")
                elif key == ORDER:
                    fix = _fix_options(repairs, host, domain, {EXPIRY: _usual_expiry(domain)})
                else:
                    fix = manual("write the filter, or declare muster_sssd_access_filter")
                yield Finding(
                    at=host.at(*domain.where(key).place),
                    message=message,
                    detail=evidence,
                    severity=None if is_proven else Severity.WARNING,
                    fix=fix,
                    explains=[ADMITS, option_topic(FILTER)],
                )


def _why_nobody(domain: Domain, directory: Directory | None) -> tuple[str, str, bool]:
    """The option to blame, if any, why, and whether that is certain."""
    if "filter" in domain.rules and not domain.uses_filter:
        return PROVIDER, f"With no {FILTER}, access_provider = ldap refuses every user.", True
    if "expire" in domain.rules and EXPIRY not in domain.settings:
        return ORDER, f"With no {EXPIRY}, the expire rule refuses every user.", True
    if domain.provider == "ad" and AD_FILTER in domain.settings and ad_filter(domain) is NOBODY:
        return AD_FILTER, f"{AD_FILTER} has no filter that SSSD takes for this domain, so every user is refused.", True
    passes = filters.condition(domain.value(FILTER)) if domain.uses_filter else EVERYONE
    if passes is NOBODY:
        return FILTER, "No entry can match this filter, so every user is refused.", True
    if directory and not directory.users(passes).possible:
        tests = (each for each in passes.questions if isinstance(each, Trait) and each.attribute == MEMBER_OF)
        for group in sorted(name for each in tests for name in each.values if directory.lacks_group(name)):
            return FILTER, f"The directory has no group {group}, so this filter refuses every user.", False
    return "", "", False
