"""What SSSD's answers on a host rest on, beside its files. Hosts that differ in these are judged apart."""

from muster.model.host import Host
from muster.model.resolution import resolve
from muster.systems.access.model.sssd.checks import Request
from muster.systems.access.model.sssd.config import Config, Domain
from muster.systems.access.model.users.directory import Directory


def completed(request: Request, host: Host, config: Config | None, directory: Directory | None) -> Request:
    """The request, with what the access providers need to know of this host."""
    domains = config.domains if config else []
    hostname = host.hostname or host.name
    if any("host" in domain.rules for domain in domains):
        found = resolve(host, hostname)
        request = request._replace(hostname=hostname, canonical_name=None if found.doubt else found.canonical)
    of_ipa = [domain for domain in domains if domain.provider == "ipa"]
    if directory and len(of_ipa) == 1:
        request = request._replace(hbac=directory.hbac.rules(_name_in_ipa(of_ipa[0], hostname), request.service))
    return request


def _name_in_ipa(domain: Domain, hostname: str) -> str:
    name = domain.value("ipa_hostname", hostname)
    return name if "." in name else f"{name}.{domain.value('ipa_domain', domain.name)}"
