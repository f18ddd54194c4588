"""Pool passwords and signing keys, compared by keyed digest."""

from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.peers import PeerGroup, as_one_group, majority
from muster.model.reference import Basis, NoVote, Question, Right, Tie, decide
from muster.model.secrets import are_same
from muster.model.terms import Answer
from muster.rules import delivery
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Access, Fix, FixClass, manual, once_manual
from muster.rules.joining import supply
from muster.rules.requirements import KEY_MODES, SERVER_READ
from muster.systems.htcondor.messages import NOT_AUTHENTICATED
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.pools import HTCONDOR_HOST
from muster.systems.htcondor.model.security import Link, link
from muster.systems.htcondor.model.system import HTCondor
from muster.systems.htcondor.model.tokens import is_proved_absent
from muster.systems.htcondor.rules.authentication import links_to_managers
from muster.systems.htcondor.rules.edits import condor_fix, topic
from muster.systems.htcondor.variables import PASSWORD_FILE


class _KeyType(NamedTuple):
    setting: str  # The one that gives the file's path.
    noun: str


class _Key(NamedTuple):
    path: str
    digest: str | None  # None if the file was not read, or is missing.
    is_missing: bool = False


_BY_METHOD = {
    "PASSWORD": _KeyType("SEC_PASSWORD_FILE", "pool password"),
    "IDTOKENS": _KeyType("SEC_TOKEN_POOL_SIGNING_KEY_FILE", "signing key"),
}
_KEY_DIRECTORY = "SEC_PASSWORD_DIRECTORY"


@rule("condor-secret-differs", Severity.ERROR, NOT_AUTHENTICATED, system=HTCondor, needs=(SERVER_READ,))
def members_share_their_secret(cluster: Cluster) -> Iterator[Finding]:
    """A host's pool password, or its token signing key, is missing or is not its pool's.

    It is checked where PASSWORD or IDTOKENS is the first method that a host and its central manager have in
    common. The right key is the golden host's, or else the manager's. Where most members agree, and none with the
    manager, the manager is blamed. Where the manager was not read, members that have no method but PASSWORD are
    compared with each other. A host that has a token needs no signing key, so its own counts only where most
    members hold the same. Secrets are compared by keyed digest, and the repair takes the key from
    `muster_htcondor_password_file`.
    """
    condor = cluster.system(HTCondor)
    for manager, links in links_to_managers(condor):
        for method in _BY_METHOD:
            users = {one: each for one, each in links.items() if each.common_methods[:1] == [method] and not each.clash}
            if users:
                yield from _PoolKey(cluster, manager, users, method).findings()
        token_users = {one: each for one, each in links.items() if "IDTOKENS" in each.common_methods}
        yield from _compare_named_keys(cluster, manager, token_users)
    for users in _password_users_without_manager(condor):
        yield from _PoolKey(cluster, None, users, "PASSWORD").findings()


def _password_users_without_manager(condor: HTCondor) -> Iterator[dict[Member, Link]]:
    """For each pool whose manager was not read, the members that can only authenticate by the pool password."""
    for members in condor.pools.members_of.values():
        members = [each for each in members if not each.config.fatals and not condor.pools.managers_of(each)]
        examples = {each.config: each for each in members}
        links = {config: link(example, None) for config, example in examples.items()}
        yield {one: each for one in members if (each := links[one.config]) and each.common_methods == ["PASSWORD"]}


class _PoolKey:
    """The one key that a manager and its members should share for a method."""

    def __init__(self, cluster: Cluster, manager: Member | None, links: dict[Member, Link], method: str) -> None:
        self._cluster, self._manager, self._links, self._method = cluster, manager, links, method
        self._noun = _BY_METHOD[method].noun
        self._keys = {manager: _read_key(manager, method, "COLLECTOR")} if manager else {}
        self._keys |= {member: _read_key(member, method, each.daemon) for member, each in links.items()}

    def findings(self) -> Iterator[Finding]:
        keys = self._keys
        if len({(key.digest, key.is_missing) for key in keys.values()}) < 2:
            yield from self._missing_everywhere()
            return
        with_token = {one for one, each in self._links.items() if self._method == "IDTOKENS" and _has_token(one, each)}
        digests = {member: keys[member].digest for member in self._links}
        copied = _copied_key(self._cluster, digests, self._noun)
        # A host that has a token may have a signing key that is simply its own.
        pool_keys = {copied, keys[self._manager].digest if self._manager else None}
        voters = [one for one, key in keys.items() if key.digest and (one not in with_token or key.digest in pool_keys)]
        question = _question(self._cluster, self._noun, self._manager, {one: keys[one].digest for one in keys}, voters)
        for member, key in keys.items():
            if member in with_token and not (key.digest and copied):
                continue
            if not key.digest and not key.is_missing:
                continue
            right = decide(question, member.host)
            if isinstance(right, Tie) and member.host in question.votes:
                yield self._tie(member)
                continue
            witness = self._witness(right, key)
            if not witness or key.digest == keys[witness].digest:
                continue
            if member in with_token and keys[witness].digest != copied:
                continue
            if self._is_known_to_differ(member, witness, question):
                detail = _detail(right) if isinstance(right, Right) else ""
                client = witness if member is self._manager else member
                yield self._finding(member, witness, detail, has_token=client in with_token)

    def _missing_everywhere(self) -> Iterator[Finding]:
        """Where the source proves it: a copy may just leave the keys out."""
        for member, connection in self._links.items():
            key, (setting, noun) = self._keys[member], _BY_METHOD[self._method]
            if self._method == "PASSWORD" and key.is_missing and is_proved_absent(member, key.path):
                can_go_on = self._has_other_method(member, connection) or not connection.must_authenticate
                yield Finding(
                    at=member.host.at(key.path),
                    message=f"This host has no {noun}.",
                    severity=Severity.WARNING if can_go_on else None,
                    related=[member.at(each) for each in member.value(setting, connection.daemon).sources[:1]],
                    fix=manual(f"make a {noun} with condor_store_cred, and copy it to each host by a secure route"),
                    follows=topic(setting),
                )

    def _witness(self, right: Right | Tie | None, key: _Key) -> Member | None:
        if isinstance(right, Right) and right.witness:
            return self._cluster.system(HTCondor).members[right.witness]
        # To have no key is a fault whichever key is right.
        if key.is_missing and self._manager and self._keys[self._manager].digest:
            return self._manager
        is_managers = self._method == "PASSWORD" and self._manager and key is self._keys[self._manager]
        if is_managers and self._manager and key.is_missing and is_proved_absent(self._manager, key.path):
            return next((member for member in self._links if self._keys[member].digest), None)
        return None

    def _is_known_to_differ(self, member: Member, witness: Member, question: Question) -> bool:
        key, right = self._keys[member], self._keys[witness].digest
        is_managers_alone = witness is self._manager and question.counts[right] == 1
        if key.is_missing and is_managers_alone and not member.host.is_live:
            member.host.skip_rule(f"its {self._noun} was not compared: no member's copy has one")
            return False
        if not key.is_missing and are_same(key.digest, right) is Answer.UNKNOWN:
            member.host.skip_rule(f"its {self._noun} was not compared: it was read under another digest key")
            return False
        return True

    def _finding(self, member: Member, witness: Member, detail: str, has_token: bool) -> Finding:
        key, (setting, noun) = self._keys[member], _BY_METHOD[self._method]
        connection = self._links.get(member) or self._links[witness]
        whose = "the pool's members'" if member is self._manager else "its pool's"
        can_go_on = has_token or self._has_other_method(member, connection) or not connection.must_authenticate
        path_lines = member.value(setting, connection.daemon).sources[:1]
        return Finding(
            at=member.host.at(key.path),
            message=f"This host has no {noun}." if key.is_missing else f"This host's {noun} is not {whose}.",
            detail=detail,
            severity=Severity.WARNING if can_go_on else None,
            related=[*map(member.at, path_lines), witness.host.at(self._keys[witness].path)],
            fix=self._delivery(member, witness),
            explains=[topic(setting), topic("SEC_PASSWORD_FILE")],
            follows=topic(setting),
        )

    def _delivery(self, member: Member, witness: Member) -> Fix:
        host, path, right = member.host, self._keys[member].path, self._keys[witness]
        if obstacle := delivery.obstacle(host, PASSWORD_FILE, right.digest, witness.host):
            by_hand = f"copy the pool's {self._noun} here by a secure route, as root's and with mode 0600"
            return manual(f"{by_hand}; or {obstacle}")
        access = supply.key_access(host, witness.host, right.path, path)
        changes = delivery.key_file(path, PASSWORD_FILE, right.digest or "", access)
        return once_manual(condor_fix(member, FixClass.REVIEW, f"deliver the pool's {self._noun}", changes))

    def _has_other_method(self, member: Member, connection: Link) -> bool:
        """Whether the site has listed a later method that does not use this same file."""
        path = self._keys[member].path
        others = [
            each
            for each in connection.common_methods[1:]
            if each not in _BY_METHOD or _read_key(member, each, connection.daemon).path != path
        ]
        return bool(others and connection.client.method_setting[1].origin)

    def _tie(self, member: Member) -> Finding:
        return Finding(
            at=member.host.at(self._keys[member].path),
            message=f"These hosts differ in their {self._noun}, and none has a majority.",
            severity=Severity.WARNING,
            fix=manual(f"compare each with the central manager's {self._noun}, or name a muster_golden_host"),
            follows=topic(_BY_METHOD[self._method].setting),
        )


def _read_key(member: Member, method: str, daemon: str) -> _Key:
    path = member.key_path(_BY_METHOD[method].setting, daemon)
    if not path:
        return _Key("", None)
    if member.host.exists(path) is Answer.NO:
        return _Key(path, None, is_missing=True)
    digest = member.host.file(path).secret
    if not digest:
        member.host.undecided(f"its {_BY_METHOD[method].noun} was not compared: {path} was not read")
    return _Key(path, digest)


def _has_token(member: Member, connection: Link) -> bool:
    """True too where the directory of tokens was not read."""
    directory = member.key_path("SEC_TOKEN_SYSTEM_DIRECTORY", connection.daemon)
    return not directory or bool(member.host.file(directory).error) or bool(member.host.paths_in(directory))


def _copied_key(cluster: Cluster, digests: Mapping[Member, str | None], noun: str) -> str | None:
    """The key that most members hold, if it is the site's practice to copy one to all."""
    votes = {member.host: digest for member, digest in digests.items()}
    most = majority(votes, as_one_group(cluster, votes).unread)
    if most:
        return most.value
    of_those_read = majority(votes)
    if of_those_read and of_those_read.value:
        for host, digest in votes.items():
            if digest and digest != of_those_read.value:
                report = host.not_read if cluster.skipped else host.skip_rule
                report(f"peers differ in their {noun}, and too few were read to say which are right")
    return None


def _question(
    cluster: Cluster, noun: str, manager: Member | None, digests: Mapping[Member, str | None], voters: list[Member]
) -> Question:
    """`digests` has every host that should hold the key. Those that are not `voters` count against a majority."""
    hosts = [member.host for member in digests]
    votes = {member.host: digests[member] for member in voters}
    peers = PeerGroup(list(votes), as_one_group(cluster, hosts).unread + len(hosts) - len(votes))
    members = cluster.system(HTCondor).members

    def vote_of(host: Host) -> Hashable:
        if host in votes:
            return votes[host]
        member = members.get(host)
        is_unread = bool(member and member.config.fatals) or any(gap.is_unread for gap in host.gaps)
        return NoVote.UNREAD if is_unread else NoVote.NO_PEER

    authorities = [manager.host] if manager else []
    return Question(cluster, f"their {noun}", HTCONDOR_HOST, peers, vote_of, authorities, golden_set_on=hosts)


def _detail(right: Right) -> str:
    return "It differs from the golden host's." if right.basis is Basis.GOLDEN else right.caveat.lstrip()


def _compare_named_keys(cluster: Cluster, manager: Member, users: dict[Member, Link]) -> Iterator[Finding]:
    """The manager's other signing keys, where most members that have one of the same name have the manager's."""
    directory = manager.key_path(_KEY_DIRECTORY, "COLLECTOR")
    if not directory:
        return
    pool_key = manager.key_path(_BY_METHOD["IDTOKENS"].setting, "COLLECTOR")
    for path in manager.host.paths_in(directory):
        if path != pool_key and manager.host.file(path).secret:
            yield from _compare_named_key(cluster, manager, users, path)


def _compare_named_key(cluster: Cluster, manager: Member, users: dict[Member, Link], path: str) -> Iterator[Finding]:
    name, managers_digest = path.rpartition("/")[2], manager.host.file(path).secret
    paths = {member: f"{member.key_path(_KEY_DIRECTORY, each.daemon)}/{name}" for member, each in users.items()}
    digests = {member: member.host.file(own).secret for member, own in paths.items()}
    digests = {one: each for one, each in digests.items() if are_same(each, managers_digest) is not Answer.UNKNOWN}
    if len(set(digests.values())) < 2 or _copied_key(cluster, digests, f"signing key {name}") != managers_digest:
        return
    paths[manager], digests[manager] = path, managers_digest
    question = _question(cluster, f"signing key {name}", manager, digests, list(digests))
    for member, digest in digests.items():
        right = decide(question, member.host)
        if not isinstance(right, Right) or not right.witness or digest == question.votes[right.witness]:
            continue
        connection, witness = users.get(member), cluster.system(HTCondor).members[right.witness]
        is_needed = connection and connection.common_methods == ["IDTOKENS"] and not _has_token(member, connection)
        yield Finding(
            at=member.host.at(paths[member]),
            message=f"This host's signing key {name} is not its pool's.",
            detail=_detail(right),
            severity=None if is_needed else Severity.WARNING,
            related=[witness.host.at(paths[witness])],
            fix=manual("copy the pool's key here by a secure route, as root's and with mode 0600"),
        )


@rule(
    "condor-secret-exposed", Severity.ERROR, "file must not be readable by others", system=HTCondor, needs=(KEY_MODES,)
)
def keys_are_private(cluster: Cluster) -> Iterator[Finding]:
    """A pool password or a signing key is open to others than its owner. HTCondor then refuses to read it.

    Whoever has read it can pose as the pool's daemons, so consider replacing it too.
    """
    for member in cluster.system(HTCondor).sound:
        if member.is_windows:
            continue
        paths = (member.key_path(each.setting, member.subsystem) for each in _BY_METHOD.values())
        for path in dict.fromkeys(filter(None, paths)):
            file = member.host.file(path)
            if file.kind == "file" and (file.mode or 0) & 0o077:
                yield Finding(
                    at=member.host.at(path),
                    message=f"This key has mode {file.mode:04o}, and HTCondor reads none that others may open.",
                    fix=condor_fix(member, FixClass.REVIEW, "chmod 0600", [Access(path, 0o600)]),
                )
