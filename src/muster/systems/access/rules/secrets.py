"""Bind passwords and keys that differ between hosts."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from muster.formats.secrets.digests import PATTERN
from muster.model.cluster import Cluster
from muster.model.host import Host, short
from muster.model.peers import as_one_group
from muster.model.reference import Basis, NoVote, Question, Right, decide
from muster.model.secrets import are_same
from muster.model.terms import Answer, Place, each_of
from muster.rules import delivery
from muster.rules.findings import Explained, Finding, Severity, comparison, rule
from muster.rules.fixes import Fix, Secret, manual, once_manual
from muster.rules.requirements import PEERS_READ
from muster.systems.access.facts import SssdFacts
from muster.systems.access.messages import NO_START, OFFLINE
from muster.systems.access.model.sssd.aspects import BIND, SERVERS
from muster.systems.access.model.sssd.meanings import meaning
from muster.systems.access.model.sssd.options import BASE, BIND_DN, PASSWORD
from muster.systems.access.model.system import Sssd
from muster.systems.access.rules import LOADS, option_topic
from muster.systems.access.rules.edits import option, rewrite
from muster.systems.access.rules.repairs import Repairs
from muster.systems.access.rules.wanted import MEMBER
from muster.systems.access.variables import BIND_PASSWORD
from muster.systems.slurm import Slurm

_CERTIFICATE, _KEY = "ldap_tls_cert", "ldap_tls_key"
_FORM, _OBFUSCATED = f"{PASSWORD}_type", "obfuscated_password"
_REPLACE = manual("put the current one in place, and restart SSSD")


class _Secret(NamedTuple):
    digest: str  # Empty where the host has none.
    place: Place
    has_known_fault: bool = False  # Another rule reports why SSSD does not use it.


@comparison(
    "sssd-secret-differs", Severity.WARNING, each_of("Invalid credentials", OFFLINE), system=Sssd, needs=(PEERS_READ,)
)
def one_account_has_one_password(cluster: Cluster, explained: Explained) -> Iterator[Finding]:
    """Hosts bind as one DN with different passwords, or have one certificate and different keys.

    Only one can be right, whatever groups the hosts are in. A host with a stale password serves users
    from its cache for a while, and then loses them. Secrets are compared by keyed digests and never
    leave their nodes, so the repair takes the password from `muster_sssd_bind_password`.
    Obfuscated passwords are salted, and are not compared.
    Peers that were not read count against a majority.
    """
    sssd = cluster.system(Sssd)
    holders: dict[tuple[str, Hashable], dict[Host, _Secret]] = defaultdict(dict)
    for config, hosts in sssd.hosts_by_config.items():
        for domain in config.domains:
            # Where DNS finds the servers, only the search base tells two directories apart.
            account = BIND.meaning(domain), SERVERS.meaning(domain) or meaning(domain, BASE)
            is_comparable = BIND_DN in domain.settings and "obfuscated" not in domain.value(_FORM)
            for host in hosts:
                if is_comparable:
                    is_faulty = any(explained.covers(host.name, each) for each in (LOADS, option_topic(PASSWORD)))
                    place = host.at(*domain.where(PASSWORD, BIND_DN).place)
                    holders["bind password", account][host] = _Secret(domain.value(PASSWORD), place, is_faulty)
                certificate, key = (host.file(domain.value(each)).secret for each in (_CERTIFICATE, _KEY))
                if certificate and key:
                    holders["key for its certificate", certificate][host] = _Secret(key, host.at(domain.value(_KEY)))
    for (what, _), secrets in holders.items():
        if len({each.digest for each in secrets.values() if not each.has_known_fault}) > 1:
            yield from _differing(sssd, what, secrets)


@rule("sssd-password-form", Severity.ERROR, each_of("Invalid credentials", NO_START), system=Sssd)
def bind_passwords_have_their_stated_form(cluster: Cluster) -> Iterator[Finding]:
    """The bind password is obfuscated and `ldap_default_authtok_type` does not say so, or the other way round.

    SSSD then sends the obfuscated text as the password, or can't start the domain. Only the password's
    shape is looked at, on its node. A copy may have other text in its place, so there the second is not judged.
    """
    for config, hosts in cluster.system(Sssd).hosts_by_config.items():
        for domain in config.domains:
            password, kind = domain.settings.get(PASSWORD), domain.value(_FORM).lower()
            if not password or domain.value("id_provider") != "ldap" or "ldap_sasl_mech" in domain.settings:
                continue
            for host in hosts:
                places = (host.facts_of(SssdFacts) or SssdFacts()).obfuscated_at
                is_obfuscated = list(password.place) in (places or ())
                if is_obfuscated and kind != _OBFUSCATED:
                    message = f"The bind password is obfuscated, and {_FORM} does not say so."
                    fix = manual(f"set {_FORM} = {_OBFUSCATED}")
                elif kind == _OBFUSCATED and not is_obfuscated and places is not None and not host.record.is_copy:
                    message = "The bind password is said to be obfuscated and is not, so SSSD can't start this domain."
                    fix = manual(f"run sss_obfuscate, or remove {_FORM}")
                else:
                    continue
                at, related = host.at(*domain.where(_FORM, PASSWORD).place), [host.at(*password.place)]
                yield Finding(at, message, fix, related=related, explains=[option_topic(PASSWORD)])


def _differing(sssd: Sssd, what: str, secrets: dict[Host, _Secret]) -> Iterator[Finding]:
    # A host whose configuration was not read may have the same account or certificate.
    unread = [host for host in sssd.hosts if host not in sssd.configs]
    votes = dict.fromkeys(unread, NoVote.UNREAD) | _votes(what, secrets)
    peers = as_one_group(sssd.cluster, votes, listed=_unread_slurm_hosts(sssd, secrets))
    subject = "SSSD's " + what.replace("its ", "one ")
    question = Question(sssd.cluster, subject, MEMBER, peers, lambda host: votes.get(host, NoVote.NO_PEER))
    for host, digest in question.votes.items():
        right, place = decide(question, host), secrets[host].place
        if isinstance(right, Right):
            assert right.witness
            if digest != votes[right.witness]:
                whose = "the golden host's" if right.basis is Basis.GOLDEN else "that of most hosts"
                differs, lacks = f"The {what} differs from {whose}.", f"There is no {what}, and other hosts have one."
                related = [secrets[right.witness].place]
                yield Finding(
                    place,
                    differs if digest else lacks,
                    _delivery(sssd, host, place, digest, right.witness, str(votes[right.witness])),
                    detail=right.caveat.strip(),
                    related=related,
                    explains=[] if digest else [option_topic(PASSWORD)],
                )
        elif right:
            yield Finding(place, f"The {what} differs between these hosts, and there is no majority.", _REPLACE)


def _delivery(sssd: Sssd, host: Host, place: Place, own: Hashable, witness: Host, wanted: str) -> Fix:
    """Only a password is replaced, on the line that has the stale one."""
    if not own or not place.line or not PATTERN.fullmatch(wanted):
        return _REPLACE
    if obstacle := delivery.obstacle(host, BIND_PASSWORD, wanted, witness):
        return manual(f"{_REPLACE.summary}; or {obstacle}")
    path = place.path or ""
    fix = Repairs(sssd.cluster).fix(
        host, "deliver the bind password", [rewrite(path, place.line, option(PASSWORD, wanted))]
    )
    secret = Secret(path, BIND_PASSWORD.name, wanted)
    return once_manual(replace(fix, changes=(*fix.changes, secret))) if fix.changes else fix


def _unread_slurm_hosts(sssd: Sssd, holders: Container[Host]) -> set[Host]:
    """Where all that was read of a Slurm cluster has one account, so may the unread hosts that slurm.conf names."""
    if not sssd.cluster.unread:
        return set()
    names: set[str] = set()
    for installation in sssd.cluster.system(Slurm).installations:
        read = [host for host in installation.hosts if host in sssd.configs]
        if read and all(host in holders for host in read):
            config = installation.config
            names.update(short(each.name) for each in (*config.controllers, *config.layout.nodes.values()))
    return {host for host in sssd.cluster.unread if short(host.name) in names}


def _votes(what: str, secrets: dict[Host, _Secret]) -> dict[Host, Hashable]:
    """Only digests under one key can be compared. That of this run is chosen over that of a remembered host."""
    holders = (host for host, secret in secrets.items() if secret.digest and not secret.has_known_fault)
    newest = secrets[min(holders, key=lambda host: host.record.is_remembered)].digest
    votes: dict[Host, Hashable] = {}
    for host, secret in secrets.items():
        if secret.has_known_fault:
            votes[host] = NoVote.ABSTAINS
        elif secret.digest and are_same(secret.digest, newest) is Answer.UNKNOWN:
            host.skip_rule(f"its {what} was digested under another key, so it was not compared")
            votes[host] = NoVote.ABSTAINS
        else:
            votes[host] = secret.digest
    return votes
