"""Options that a release lacks, that can't stand together, or that refer to nothing."""

from collections.abc import Iterator

from muster.formats import resolv_conf
from muster.formats.sssd import back_ends
from muster.formats.sssd.kinds import words
from muster.formats.sssd.servers import BY_DNS
from muster.formats.sssd.settings import DOMAIN, kind_of, table
from muster.formats.sssd.sssd_loading import Assignment
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.setting_faults import Flaw, SettingFault, fault_of_name
from muster.model.settings import Written
from muster.rules.findings import Finding, Requirement, Severity, rule
from muster.rules.fixes import manual
from muster.systems.access.messages import NO_START, NO_SUCH_USER
from muster.systems.access.model.claims import has_name_servers
from muster.systems.access.model.identities import sources
from muster.systems.access.model.sssd import options, responders
from muster.systems.access.model.sssd.config import Config, Domain, version_of
from muster.systems.access.model.sssd.spelling import nearest_option
from muster.systems.access.model.system import Sssd
from muster.systems.access.rules import ADMITS, LOADS, edits, option_topic
from muster.systems.access.rules.repairs import Repairs

VERSION_KNOWN = Requirement(lambda _, host: version_of(host) is not None, "SSSD's version is not known", True)
_NAME_DOMAINS = (("sssd", "default_domain_suffix"), ("sssd", "domain_resolution_order"), ("pam", "pam_public_domains"))
# Installers wrote these for years, and what they asked for is now always so or is of no account.
_HARMLESS_ONCE_REMOVED = ("config_file_version", "reconnection_retries", "sbus_timeout", "debug_to_files")


@rule("sssd-option-release", Severity.INFO, system=Sssd, needs=(VERSION_KNOWN,))
def options_fit_the_release(cluster: Cluster) -> Iterator[Finding]:
    """The host's release of SSSD has dropped an option, or does not have it yet, and ignores it.

    That is advice, since distributions bring options back to older releases. It is a warning where
    the option has a new name, which the repair writes, or would decide who is admitted.
    """
    repairs = Repairs(cluster)
    for config, hosts in repairs.sssd.hosts_by_config.items():
        for section, settings in config.loaded.sections.items():
            kind = kind_of(section)
            for key, setting in settings.items():
                if not kind or not table(kind).knows(key) or key in _HARMLESS_ONCE_REMOVED:
                    continue
                if fault := fault_of_name(table(kind), Written(key, setting.value), config.version):
                    is_free = bool(fault.instead) and fault.instead not in settings
                    yield from (_of_other_release(repairs, host, setting, fault, is_free) for host in hosts)


def _of_other_release(repairs: Repairs, host: Host, setting: Assignment, fault: SettingFault, renames: bool) -> Finding:
    key, release = fault.line.name, ".".join(map(str, fault.release or ()))
    at = host.at(*setting.place)
    if fault.flaw is Flaw.TOO_NEW:
        message = f"{key} came with SSSD {release}, and an earlier release ignores it."
        severity = Severity.WARNING if key in options.DECIDING else None
        return Finding(at, message, manual("remove it, or upgrade SSSD"), severity)
    message = f"SSSD {release} dropped {key}, and ignores it."
    if not (renames and fault.instead):
        return Finding(at, message, manual("remove it"))
    rewrite = edits.rewrite(setting.path, setting.line, edits.option(fault.instead, setting.value))
    return Finding(at, message, repairs.fix(host, f"write {fault.instead} =", [rewrite]), Severity.WARNING)


@rule("sssd-options-conflict", Severity.ERROR, NO_START, system=Sssd, stops=("sssd",))
def options_stand_together(cluster: Cluster) -> Iterator[Finding]:
    """Options of a domain can't stand together, or one lacks another that it needs.

    An id range is empty or too small for its slices, a provider lacks its realm, library or PAM
    service, or `domains` has a name twice. It is a warning where SSSD starts and ignores one of them.
    """
    for config, hosts in cluster.system(Sssd).hosts_by_config.items():
        listing = config.setting("sssd", "domains")
        conflicts = [(domain, each) for domain in config.domains for each in domain.conflicts]
        for host in hosts:
            if listing and config.listed_twice:
                message = f"`domains` has {config.listed_twice} twice, so SSSD does not start."
                yield Finding(host.at(*listing.place), message, manual("list it once"), explains=[ADMITS, LOADS])
            for domain, each in conflicts:
                topics = [option_topic(line.name) for line in (each.line, *each.related)]
                yield Finding(
                    at=host.at(each.line.path, each.line.line),
                    message=each.reason,
                    severity=None if each.is_fatal else Severity.WARNING,
                    symptom=None if each.is_fatal else "",
                    related=[host.at(line.path, line.line) for line in each.related if line.path],
                    fix=manual("correct one of them, or add what is missing"),
                    explains=[*topics, ADMITS] if each.is_fatal else [],
                    follows=_missing_topic(domain, each),
                )


def _missing_topic(domain: Domain, conflict: SettingFault) -> tuple[str, str] | None:
    """Another rule may report the option that is missing: as misspelt or, if SSSD starts, as one that peers have."""
    names = next(each.names for each in table(DOMAIN).conflicts if each.message == conflict.reason)
    missing = [name for name in names if name not in domain.settings and name in conflict.reason]
    misspelt = {nearest_option(DOMAIN, key) for key in domain.settings if not table(DOMAIN).knows(key)}
    return next((option_topic(name) for name in missing if name in misspelt or not conflict.is_fatal), None)


@rule("sssd-unknown-domain", Severity.WARNING, system=Sssd)
def named_domains_exist(cluster: Cluster) -> Iterator[Finding]:
    """An option or a section names a domain that SSSD does not have, and so does nothing.

    That is `default_domain_suffix`, `domain_resolution_order`, `pam_public_domains`, a `[certmap/...]`
    and a trusted domain's section. An `ad` or `ipa` domain learns of others from its server, so with
    one of those the names in options are not judged.
    """
    for config, hosts in cluster.system(Sssd).hosts_by_config.items():
        for setting, message in _dangling(config):
            for host in hosts:
                yield Finding(host.at(*setting.place), message, manual("correct the name, or remove it"), follows=LOADS)


def _dangling(config: Config) -> Iterator[tuple[Assignment, str]]:
    applications = (name.partition("/")[2] for name in config.loaded.sections if name.startswith("application/"))
    known = {*config.sections, *applications, "implicit_files", "all", "none"}
    has_trusts = any({"ad", "ipa"} & back_ends.loaded(domain.value).keys() for domain in config.domains)
    if not config.domains:
        return
    for section, key in () if has_trusts else _NAME_DOMAINS:
        setting = config.setting(section, key)
        unknown = [name for name in words(setting.value if setting else "") if name.lower() not in known]
        if setting and unknown:
            yield setting, f"{key} names {unknown[0]}, and there is no such domain."
    for section, header in config.loaded.headers.items():
        kind, _, rest = section.partition("/")
        parent, is_nested, _ = rest.partition("/")
        if kind in ("domain", "certmap") and is_nested and parent not in known and config.loaded.sections[section]:
            yield header, f"There is no domain {parent}, so SSSD ignores [{header.key}]."


@rule("sssd-serves-nobody", Severity.WARNING, NO_SUCH_USER, system=Sssd)
def domains_can_find_users(cluster: Cluster) -> Iterator[Finding]:
    """SSSD starts, and its options leave it no way to a user.

    A domain names no server, and resolv.conf has no name server to ask for one. Or it maps ids
    from SIDs, and its schema has no attribute for them. Or every domain is of the type `application`.
    """
    for config, hosts in cluster.system(Sssd).hosts_by_config.items():
        domains = [each for each in config.domains if not each.failure]
        for host in hosts:
            for domain in domains:
                keys = [key for key in options.SERVERS if key in domain.settings]
                is_by_dns = domain.servers == [] and all(domain.value(key).lower() == BY_DNS for key in keys)
                if is_by_dns and has_name_servers(host) is False:
                    yield Finding(
                        at=host.at(*domain.where(*keys, "id_provider").place),
                        message=f"The domain {domain.name} names no server, and there is no name server to ask.",
                        related=[host.at(resolv_conf.PATH)],
                        fix=manual("name its servers, or give resolv.conf the site's name servers"),
                        follows=option_topic("ldap_uri"),
                    )
                if _maps_ids_without_sids(domain):
                    yield Finding(
                        at=host.at(*domain.where("ldap_id_mapping").place),
                        message=f"Ids are mapped from SIDs, and the schema {domain.schema} has no attribute for them.",
                        fix=manual("remove ldap_id_mapping, or set ldap_schema = ad or ldap_user_objectsid"),
                        follows=option_topic("ldap_id_mapping"),
                    )
            if domains and all(each.value("domain_type").lower() == "application" for each in config.domains):
                message = "Every domain is of the type application, so SSSD serves no user who could log in."
                yield Finding(host.at(*domains[0].where("domain_type").place), message, manual("remove domain_type"))


def _maps_ids_without_sids(domain: Domain) -> bool:
    maps = domain.value("id_provider") == "ldap" and domain.flag("ldap_id_mapping")
    return maps and domain.schema != "ad" and "ldap_user_objectsid" not in domain.settings


@rule("sssd-responder-missing", Severity.ERROR, NO_SUCH_USER, system=Sssd)
def needed_responders_start(cluster: Cluster) -> Iterator[Finding]:
    """nsswitch.conf or PAM asks SSSD, and nothing starts the responder that would answer.

    `services` does not list `nss` or `pam`, and its socket unit is not enabled. A copy may not show
    the units, so there it is a warning, and only where `services` lists one of the two.
    """
    repairs = Repairs(cluster)
    for config, hosts in repairs.sssd.hosts_by_config.items():
        if config.failure or not config.domain():
            continue
        for host in hosts:
            unstarted = responders.unstarted(host, config)
            if lacking := [name for name in unstarted.names if _is_asked(repairs, host, name)]:
                yield _without_responder(repairs, host, config, lacking, unstarted.is_proved)


def _is_asked(repairs: Repairs, host: Host, responder: str) -> bool:
    if responder == "nss":
        return "sss" in (sources(host, "passwd") or ())
    return any(step.module == "pam_sss" for step in repairs.access.on(host).login.stack.modules())


def _without_responder(repairs: Repairs, host: Host, config: Config, lacking: list[str], is_proved: bool) -> Finding:
    listing, header = config.setting("sssd", "services"), config.loaded.headers.get("sssd")
    value = ", ".join([*words(listing.value if listing else ""), *lacking])
    fix = manual(f"add [sssd], with services = {value}")
    if listing:
        fix = repairs.fix(host, f"services = {value}", [edits.rewrite(*listing.place, edits.option("services", value))])
    elif header:
        fix = repairs.fix(host, f"services = {value}", [edits.add_option(host, config, header, "services", value)])
    lost = "this host knows none of the directory's users" if "nss" in lacking else "pam_sss gets no answer"
    condition = "" if is_proved else ", unless its socket unit is enabled"
    return Finding(
        at=host.at(*(listing or header or config.domains[0].header).place),
        message=f"`services` does not list {' or '.join(lacking)}, so {lost}{condition}.",
        severity=None if is_proved else Severity.WARNING,
        fix=fix,
        follows=option_topic("services"),
        explains=[ADMITS],
    )
