"""A slurm.conf that Slurm refuses, that is missing, or that differs between hosts."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cache, partial

from muster.formats.etc_hosts import is_ipv4
from muster.formats.slurm.settings import GENERAL
from muster.formats.slurm.slurm_nodes import Assignment
from muster.formats.spelling import slip_for
from muster.model import units
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.reference import NoVote, Right, Tie, decide
from muster.model.running import daemon_topic
from muster.model.terms import Answer, Place, each_of
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Fix, FixClass, create, manual, once_manual, text
from muster.rules.joining import supply
from muster.rules.joining.copying import texts_of
from muster.rules.joining.newcomers import Newcomers
from muster.rules.requirements import SERVER_READ
from muster.systems.slurm.messages import BAD_CONFIG, DIFFERENT_CONFIG, NO_CONFIG, NO_CONTROLLER
from muster.systems.slurm.model.config import Config, place_on
from muster.systems.slurm.model.faults.fault import Concern, Harm
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.layout import Fault
from muster.systems.slurm.model.meaning import Mismatch, has_incomparable_secret, mismatches
from muster.systems.slurm.model.member import Member
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.rules import ROLE
from muster.systems.slurm.rules.declared import drifted_keys
from muster.systems.slurm.rules.settings import findings_about
from muster.systems.slurm.rules.titles import title_of
from muster.variables.general import ROLES

_MOST_TOLD = 3  # Mismatches in one message.
_MOST_MEANINGS = 8  # To compare each file with every other would take too long.
_PACKAGED = "/etc/slurm/slurm.conf"
_NOT_FOUND = "it has Slurm, and no slurm.conf was found on it: muster_slurm_conf says where"


@rule(
    "slurm-conf-refused",
    Severity.ERROR,
    BAD_CONFIG,
    system=Slurm,
)
def slurm_can_read_its_config(cluster: Cluster) -> Iterator[Finding]:
    """Slurm refuses a line of slurm.conf, of a file beside it, or of one that they include.

    Its commands then fail on that host, and its daemons exit at their next start. Muster finds text
    that is not Key=value, an Include that is missing, has a wildcard or leads back to itself, a
    broken range, and a node that is defined twice.
    """
    slurm = cluster.system(Slurm)
    for host, member in slurm.members.items():
        # The refused line may be the one that names the controller, and no host is then in a cluster.
        is_in_use = slurm.installation_of(host) or (not slurm.installations and host.variable(ROLES) != [])
        if not member.config or not is_in_use:
            continue
        if fault := next((each for each in member.config.faults if each.is_refused), None):
            message = f"Slurm refuses this line: {fault.reason}."
            fix, stopped = manual("correct the line"), [daemon_topic("slurmctld"), daemon_topic("slurmd")]
            yield Finding(place_on(host, fault), message, fix, detail=_hint(member.config, fault), explains=stopped)
    yield from findings_about(cluster, Concern.SYNTAX)


def _hint(config: Config, fault: Fault) -> str:
    """A misspelt NodeName makes the rest of its line a leftover."""
    key = next((each.key for each in config.all_settings if (each.path, each.line) == (fault.path, fault.line)), "")
    meant = None if GENERAL.find(key) else slip_for(key, GENERAL.names())
    return f"Slurm has no key {key}. The nearest is {meant}." if meant else ""


@rule(
    "slurm-conf-missing", Severity.ERROR, NO_CONFIG, system=Slurm, needs=(SERVER_READ,), stops=("slurmctld", "slurmd")
)
def nodes_have_a_config(cluster: Cluster) -> Iterator[Finding]:
    """A node, or a host with Slurm's commands, has no slurm.conf, and its controller does not hand one out.

    A configless node is healthy where the controller has `SlurmctldParameters=enable_configless`.
    If no other node has the file either, it is probably somewhere that Muster did not look, and is
    reported as unknown: `muster_slurm_conf` gives its path.
    """
    slurm = cluster.system(Slurm)
    for host, member in slurm.members.items():
        if member.has_slurm and not member.configs and not slurm.installation_of(host) and host.variable(ROLES) is None:
            if finding := _unconfigured(slurm, member):
                yield finding
            elif not cluster.part(Newcomers).to(Slurm, host):
                host.undecided(_NOT_FOUND)
    for installation in slurm.installations:
        config = installation.config
        if config.has_flag("slurmctldparameters", "configless") or not config.is_whole:
            continue
        members = [slurm.members[host] for host in dict.fromkeys([*installation.nodes, *installation.controllers])]
        usual = next((each.local.path for each in members if each.local and each.host in installation.nodes), None)
        if (
            usual is None
            and all(
                each.facts.programs.get("slurmd", "").startswith("/usr/sbin/") for each in members if not each.local
            )
            and config.path == _PACKAGED
        ):
            usual = config.path
        parameters = config.settings.get("slurmctldparameters")
        source = place_on(installation.source, parameters) if parameters else installation.source.at(config.path)
        for member in (each for each in members if each.is_configless):
            host = member.host
            if member.facts.conf_server and installation.source in installation.controllers:
                message = "slurmd asks the controller for slurm.conf, and the controller does not hand it out."
                fix = manual("add enable_configless to the controller's SlurmctldParameters")
                yield Finding(source, message, fix, subject=host.name, related=[host.at()])
            elif usual and not member.cache and not member.facts.is_running and host.exists(usual) is Answer.NO:
                message = "This node has no slurm.conf, and the controller does not hand one out."
                if host in installation.controllers:
                    message = "This controller has no slurm.conf."
                advice = "restore it" if host in installation.controllers else "copy the controller's"
                yield _missing(cluster, host.at(usual), message, advice, source)
            elif not member.cache:
                host.undecided(_NOT_FOUND)


def _unconfigured(slurm: Slurm, member: Member) -> Finding | None:
    """For a host outside every cluster whose packaged Slurm has nowhere else to look than /etc/slurm."""
    host, facts = member.host, member.facts
    if facts.conf_server or facts.is_running or facts.servers_running or host.exists(_PACKAGED) is Answer.YES:
        return None
    if not slurm.installations:
        unit = units.find(host, "slurmctld")
        if host.is_live and unit and unit.is_enabled is Answer.YES:
            message = "slurmctld is enabled, and there is no slurm.conf."
            return Finding(host.at(_PACKAGED), message, manual("restore it"), severity=Severity.WARNING)
        return None
    configs = [each.config for each in slurm.installations]
    if any(each.has_flag("slurmctldparameters", "configless") or each.path != _PACKAGED for each in configs):
        return None
    if facts.sets_conf_variable is not False or host in slurm.portals:
        return None
    message = "This host has Slurm's commands and no slurm.conf, and no controller hands one out."
    source = slurm.installations[0].source.at(_PACKAGED)
    return _missing(slurm.cluster, host.at(_PACKAGED), message, "copy the controller's", source)


def _missing(cluster: Cluster, place: Place, message: str, advice: str, source: Place) -> Finding:
    host = cluster.inventory[place.host]
    fix = once_manual(supply.repair(cluster, Slurm, host) or manual(advice))
    return Finding(place, message, fix, related=[source], explains=supply.topics(cluster, Slurm, host))


@rule(
    "slurm-conf-differs", Severity.WARNING, each_of(DIFFERENT_CONFIG, NO_CONTROLLER), system=Slurm, needs=(SERVER_READ,)
)
def hosts_have_one_config(cluster: Cluster) -> Iterator[Finding]:
    """A host's slurm.conf means something else than its controller's.

    Comments, order, letter case, a default written out, the way in which ranges are written, and
    the way in which lines are shared among included files are no difference. A configless node is
    judged by the copy that it fetched. Separate clusters are not compared. A controller that
    differs from every other host is itself the one reported.

    It is an error where the hosts can't work together: another controller, port, authentication or
    SlurmUser, or a node that its own file lacks. Other differences are advice where the controller
    has `DebugFlags=NO_CONF_HASH`, which says that they are meant. The repair writes the right files
    in the place of the host's own, unless the host is the controller.
    """
    slurm = cluster.system(Slurm)
    for installation in slurm.installations:
        yield from _drift(slurm, installation)


def _drift(slurm: Slurm, installation: Installation) -> Iterator[Finding]:
    members = [slurm.members[host] for host in installation.hosts]
    stopped = _stopped_by_own_fault(slurm, members)
    members = [each for each in members if each.host not in stopped]
    configs = {each.host: each.config for each in members if each.config and each.config.is_whole}
    releases = {version and version[:2] for version in map(slurm.version, configs)}
    compare = cache(partial(mismatches, release=releases.pop() if len(releases) == 1 else None))
    first_alike = _first_alike(list(dict.fromkeys(configs.values())), compare)

    def vote_of(host: Host) -> Hashable:
        if host in configs:
            return first_alike[configs[host]]
        config = slurm.members[host].config
        is_refused = host in stopped or (config and any(fault.is_refused for fault in config.faults))
        return NoVote.ABSTAINS if is_refused else NoVote.UNREAD

    question = slurm.peers.question(installation, "slurm.conf", "a host with a slurm.conf", vote_of)
    is_incomparable = cache(has_incomparable_secret)
    for member in members:
        host, judged = member.host, _files_to_judge(member)
        right = decide(question, host) if judged else None
        if isinstance(right, Tie) and host in configs:
            message = "These hosts differ in slurm.conf, and neither a controller nor a majority says which is right."
            yield Finding(host.at(configs[host].path), message, manual("give them all the controller's"))
        if not isinstance(right, Right) or not right.witness:
            continue
        wanted = configs[right.witness]
        if host in configs and is_incomparable(configs[host], wanted):
            host.undecided("a password in slurm.conf was read under another digest key")
        for config in judged:
            if found := _untold(compare(config, wanted), slurm, host, right.witness):
                finding = _differs(installation, member, config, found, right, right.witness, wanted)
                can_copy = config is member.local and not member.is_configless and host is not installation.source
                if can_copy and finding.severity is not Severity.INFO:
                    finding = replace(finding, fix=_copy(host, config, right, right.witness, wanted) or finding.fix)
                yield finding


def _copy(host: Host, own: Config, right: Right, witness: Host, wanted: Config) -> Fix | None:
    """Write the right slurm.conf, and what it includes, in the place of the host's own."""
    paths = [path for path in (wanted.path, *wanted.included) if host.file(path).content != witness.file(path).content]
    if own.path != wanted.path or not all(path.startswith("/etc/") or own.has_file(path) for path in paths):
        return None
    changes = (create(path, text("file", path=path, lines=witness.peek(path, texts_of))) for path in paths)
    summary = f"replace it with that of {witness.name}"
    return once_manual(Fix(FixClass.REVIEW, summary, ROLE, tuple(changes), right=right))


def _stopped_by_own_fault(slurm: Slurm, members: list[Member]) -> set[Host]:
    """The hosts whose slurm.conf has a fatal fault that another host's lacks. That fault is their difference."""
    fatal = {
        each.host: {
            fault.message
            for fault in slurm.faults.of.get(each.host, ())
            if fault.harm is Harm.FATAL and each.local.has_file(fault.lines[0].path)
        }
        for each in members
        if each.local and not each.is_configless
    }
    shared = set.intersection(*fatal.values()) if fatal else set()
    return {host for host, messages in fatal.items() if messages - shared}


def _untold(found: list[Mismatch], slurm: Slurm, host: Host, witness: Host) -> list[Mismatch]:
    """The mismatches that are not at a line which has a finding of its own, on either host."""
    if found and (drifted := drifted_keys(slurm, host) | drifted_keys(slurm, witness)):
        found = [each for each in found if each.is_vital or each.key not in drifted]
    own, wanted = _faulty_lines(slurm, host), _faulty_lines(slurm, witness)
    if own == wanted:
        return found
    return [each for each in found if each.own not in own - wanted and each.wanted not in wanted - own]


def _faulty_lines(slurm: Slurm, host: Host) -> set[Assignment]:
    return {line for each in slurm.faults.of.get(host, ()) if each.harm is not Harm.NONE for line in each.lines}


def _files_to_judge(member: Member) -> list[Config]:
    """The file that the daemon reads and, on a configless host, a local one that commands still read."""
    configs = (member.cache, member.local) if member.is_configless else (member.local,)
    return [config for config in configs if config and config.is_whole]


def _first_alike(configs: list[Config], compare: Callable[[Config, Config], list[Mismatch]]) -> dict[Config, Config]:
    """For each file, the first that has the same meaning. Past a few meanings, a file stands for itself."""
    found: dict[Config, Config] = {}
    firsts: list[Config] = []
    for config in configs:
        found[config] = next((first for first in firsts if not compare(config, first)), config)
        if found[config] is config and len(firsts) < _MOST_MEANINGS:
            firsts.append(config)
    return found


def _misses_controller(installation: Installation, config: Config) -> bool:
    """Whether a slurm.conf gives the controller an address that no controller has."""
    address = next((each.address for each in config.controllers), "")
    if not is_ipv4(address) or not installation.controllers:
        return False
    is_shared = address in (each.address for each in installation.config.controllers)  # It may be a floating one.
    return not is_shared and all(host.has_address(address) is Answer.NO for host in installation.controllers)


def _differs(
    installation: Installation,
    member: Member,
    config: Config,
    found: list[Mismatch],
    right: Right,
    witness: Host,
    wanted: Config,
) -> Finding:
    host, first = member.host, found[0]
    own_nodes = {node.name for node in installation.nodes.get(host, ())}
    is_cut_off = first.is_vital or _misses_controller(installation, config)
    is_vital = is_cut_off or any(own_nodes & each.nodes for each in found)
    if is_vital:
        severity = Severity.ERROR
    else:
        severity = Severity.INFO if wanted.has_flag("debugflags", "no_conf_hash") else Severity.WARNING
    what, advice = "slurm.conf", "copy the right file here, then run `scontrol reconfigure`"
    if config is member.cache:
        what, advice = "The slurm.conf that this node fetched", "run `scontrol reconfigure`"
        is_in_use = config.path.startswith("/run/") or member.facts.is_running
        severity = Severity.WARNING if is_in_use else Severity.INFO  # slurmd fetches it anew when it starts.
    elif member.is_configless:
        what, advice = "slurmd fetches its configuration, but commands here read this file, which", "remove the file"
        severity = Severity.WARNING if is_vital else Severity.INFO
    elif host is installation.source:
        advice = "undo the change or, if it is meant, give it to every host and run `scontrol reconfigure`"
    told = "; ".join(each.description for each in found[:_MOST_TOLD])
    more = f"; and {len(found) - _MOST_TOLD} more" if len(found) > _MOST_TOLD else ""
    others = [place_on(host, each.own) for each in found[1:_MOST_TOLD] if each.own]
    return Finding(
        at=place_on(host, first.own) if first.own else host.at(config.path),
        message=f"{what} differs from that of {title_of(right.basis, witness)}: it has {told}{more}.",
        detail=right.caveat.strip(),
        severity=severity,
        symptom=NO_CONTROLLER if is_cut_off else DIFFERENT_CONFIG,
        related=[place_on(witness, first.wanted) if first.wanted else witness.at(wanted.path), *others],
        fix=manual(advice),
    )
