"""Find the settings in which a host differs from its golden host, or from most of its peers."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from muster.formats.condor.macros import LACKS_DEFAULT, OWN_ADDRESS, OWN_NAME
from muster.formats.settings import Agreement
from muster.model.host import Host
from muster.model.peers import PeerGroup
from muster.model.reference import Basis, NoVote, Question, Right, Tie, decide
from muster.model.secrets import MASKED_APART, is_partly_masked
from muster.systems.htcondor import settings
from muster.systems.htcondor.model.config import ALWAYS_JUDGED
from muster.systems.htcondor.model.meaning import meaning
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.pools import HTCONDOR_HOST
from muster.systems.htcondor.model.system import HTCondor
from muster.systems.htcondor.variables import SETTINGS

_BY_HARDWARE = (Agreement.SAME_HARDWARE, Agreement.ADVISED_ON_SAME_HARDWARE)
_NO_PEERS = PeerGroup([], 0)
_Spelling = Callable[[Member, str], str]  # From a setting's name, the text of its value on that host.


@dataclass(frozen=True)
class Outlier:
    """A member's setting that is not what it should be."""

    member: Member
    name: str
    right: Right | None = None  # None in a tie, which has no witness or wanted value either.
    witness: Member | None = None
    wanted: str = ""
    is_advice: bool = False  # The member has fewer than two peers.


def is_declared(member: Member, name: str) -> bool:
    return name in (member.host.variable(SETTINGS) or ())


class OutlierSearch:
    """Only a setting whose text differs between two distinct configurations is put to a vote."""

    def __init__(
        self, condor: HTCondor, is_wanted: Callable[[str], bool], has_fault: Callable[[Member, str], bool]
    ) -> None:
        """Both functions take a setting's name. `has_fault` says whether another finding accounts for its value."""
        self._condor, self._is_wanted, self._has_fault = condor, is_wanted, has_fault
        self._has_new_masks = not all(host.record.has_old_masks for host in condor.members)
        self._meaning = cache(partial(meaning, names=condor.cluster.names))

    def outliers(self) -> Iterator[Outlier]:
        condor = self._condor
        judged: dict[PeerGroup, list[Member]] = defaultdict(list)
        for member in condor.sound:
            judged[condor.peers.get(member.host, _NO_PEERS)].append(member)
        # A finding on several hosts shows the first one's evidence, so the stronger evidence comes first.
        for peers in sorted(judged, key=lambda each: each.is_widened):
            yield from self._in_group(judged[peers], peers)

    def _in_group(self, members: list[Member], peers: PeerGroup) -> Iterator[Outlier]:
        """`members` are judged. They all have the same roles, and `peers` may hold other hosts too."""
        roles = self._condor.roles(members[0].host)
        everyone = [*members, *(self._condor.members[host] for host in peers.hosts), *self._goldens(members, roles)]
        examples = list({each.config: each for each in everyone}.values())
        for name in self._differing_names(examples):
            depends_on_cpus = _depends_on_cpus(examples, name)
            by_cpus: dict[int | None, list[Member]] = defaultdict(list)
            for member in members:
                by_cpus[member.host.facts.cpus if depends_on_cpus else None].append(member)
            for alike in by_cpus.values():
                yield from self._in_setting(alike, peers, name, depends_on_cpus)

    def _goldens(self, members: list[Member], roles: set[str]) -> list[Member]:
        """The members' golden hosts. A member whose golden host was not read is marked as undecided here."""
        vote_of = cache(lambda host: self._why_no_peer(host, roles) or "comparable")
        question = Question(self._condor.cluster, "their settings", HTCONDOR_HOST, _NO_PEERS, vote_of)
        rights = (decide(question, each.host) for each in members)
        return [self._condor.members[each.witness] for each in rights if isinstance(each, Right) and each.witness]

    def _why_no_peer(self, host: Host, roles: set[str]) -> NoVote | None:
        member = self._condor.members.get(host)
        if not member or member.config.fatals:
            return NoVote.UNREAD
        if self._condor.roles(host) == roles:
            return None
        return NoVote.UNREAD if member.value("DAEMON_LIST", "MASTER").doubt else NoVote.NO_PEER

    def _differing_names(self, examples: Sequence[Member]) -> Iterator[str]:
        if len(examples) < 2:
            return
        written = (settings.without_prefix(name) for each in examples for name in each.config.names)
        for name in dict.fromkeys([*written, *ALWAYS_JUDGED]):
            is_compared = settings.is_known(name) and settings.row(name).agreement is not Agreement.NONE
            if is_compared and self._is_wanted(name) and len({_text(each, name) for each in examples}) > 1:
                yield name

    def _in_setting(self, members: list[Member], peers: PeerGroup, name: str, by_cpus: bool) -> Iterator[Outlier]:
        condor, example = self._condor, members[0].host
        roles = condor.roles(example)
        alike = [host for host in peers.hosts if not by_cpus or host.facts.cpus == example.facts.cpus]
        known_peers = set(alike)
        is_advice = peers.is_widened or replace(peers, hosts=alike).is_small
        voters = replace(peers, hosts=[host for host in alike if not is_declared(condor.members[host], name)])

        @cache
        def why_no_vote(host: Host) -> NoVote | None:
            if host not in known_peers and (no_peer := self._why_no_peer(host, roles)):
                return no_peer
            if by_cpus and host.facts.cpus != example.facts.cpus:
                return NoVote.NO_PEER
            return self._why_no_value(condor.members[host], name)

        def asked_by(spelling: _Spelling) -> Question:
            def vote_of(host: Host) -> Hashable:
                return why_no_vote(host) or self._meaning(name, spelling(condor.members[host], name))

            return Question(condor.cluster, name, HTCONDOR_HOST, voters, cache(vote_of))

        # A list of all hosts is the same text on each, and a path with the host's name in it has the same form.
        spelling: _Spelling = _text
        question = asked_by(_text)
        if not question.majority and (by_form := asked_by(general_text)).lead > question.lead:
            spelling, question = general_text, by_form
        is_tie_a_fault = cache(partial(self._has_real_difference, question, name))
        for member in members:
            if why_no_vote(member.host) or is_declared(member, name):
                continue
            right = decide(question, member.host)
            if isinstance(right, Tie):
                # Where each of several hosts has a value of its own, that is the design.
                if (not right.is_per_host or len(question.votes) == 2) and is_tie_a_fault():
                    yield Outlier(member, name, is_advice=is_advice)
            elif right and right.witness and question.vote_of(member.host) != question.vote_of(right.witness):
                witness = condor.members[right.witness]
                if self._agree(member, witness, name):
                    continue
                if right.basis is Basis.GOLDEN:
                    yield Outlier(member, name, right, witness, _text(witness, name))
                else:
                    yield Outlier(member, name, right, witness, spelling(witness, name), is_advice)

    def _why_no_value(self, member: Member, name: str) -> NoVote | None:
        value = member.config.value(name, member.subsystem)
        if value.known is None and (value.doubt or "").startswith(LACKS_DEFAULT):
            member.host.undecided(f"{name} differs among its peers, and was not compared: {value.doubt}")
            return NoVote.UNREAD
        if self._has_new_masks and member.host.record.has_old_masks and is_partly_masked(value.text):
            member.host.undecided(f"{name} was not compared: {MASKED_APART}")
            return NoVote.ABSTAINS
        if value.known is None:
            has_unread_part = member.config.reading(member.subsystem).macros.why_incomplete
            return NoVote.UNREAD if has_unread_part else NoVote.ABSTAINS
        return NoVote.ABSTAINS if self._has_fault(member, name) else None

    def _has_real_difference(self, question: Question, name: str) -> bool:
        first, *others = (self._condor.members[host] for host in question.votes)
        return not all(self._agree(first, each, name) for each in others)

    def _agree(self, one: Member, other: Member, name: str) -> bool:
        """Whether the values are the same, either in form or once each host's own name is filled in."""
        general = {self._meaning(name, general_text(each, name)) for each in (one, other)}
        concrete = {self._meaning(name, each.value(name, each.subsystem).text) for each in (one, other)}
        return len(general) == 1 or len(concrete) == 1


def _text(member: Member, name: str) -> str:
    return member.config.value(name, member.subsystem).text


def general_text(member: Member, name: str) -> str:
    """With stand-ins for the host's own name and address, however they got there."""
    text = _text(member, name)
    for own, stand_in in ((member.short_name, OWN_NAME), (member.address, OWN_ADDRESS)):
        if own and own in text:
            text = re.sub(rf"(?<![A-Za-z0-9.]){re.escape(own)}(?![A-Za-z0-9])", stand_in, text)
    return text


def _depends_on_cpus(examples: Sequence[Member], name: str) -> bool:
    """Whether the setting is compared only between hosts with as many CPUs."""
    if settings.row(name).agreement in _BY_HARDWARE:
        return True
    lines = (line for each in examples for line in each.config.value(name).sources)
    return any(re.search("(?i)DETECTED_|NUM_CPUS", line.raw) for line in lines)
