"""The faults that only OpenPBS has."""

from collections.abc import Iterator

from muster.model.cluster import Cluster
from muster.model.host import short
from muster.model.terms import Answer
from muster.rules.findings import Finding, Severity, name_topic, rule
from muster.rules.fixes import FixClass, manual
from muster.systems.openpbs import directives
from muster.systems.openpbs.model import OpenPbs, refused_entries
from muster.systems.torque import MOM, SERVER, Pbs, Trust, disable, mom_fix, rewrite, topic


@rule(
    "openpbs-directive-unknown",
    Severity.ERROR,
    "config file(s) parsing failed",
    system=OpenPbs,
    roles=(MOM,),
    stops=("pbs_mom",),
    omits="config.d, a value that a directive refuses, and a name that is like none of OpenPBS's or TORQUE's",
)
def directives_are_openpbss(cluster: Cluster) -> Iterator[Finding]:
    """mom_priv/config has a directive of TORQUE's or a misspelt one, at which OpenPBS's MOM exits.

    Letter case counts. A MOM that is running exits on its next SIGHUP, so no repair sends it one.
    """
    for mom in cluster.system(OpenPbs).moms.values():
        for entry in refused_entries(mom):
            if meant := directives.meant_by(entry.name):
                fix = mom_fix(
                    mom, FixClass.REVIEW, f"spell it ${meant}", rewrite(mom, entry, ("$" + meant, entry.value))
                )
            else:
                fix = mom_fix(mom, FixClass.REVIEW, "comment out the line", disable(mom, entry))
            yield Finding(
                at=mom.at(entry),
                message=f"pbs_mom exits at ${entry.name}, which is " + (f"not ${meant}." if meant else "TORQUE's."),
                fix=fix,
                explains=[topic(mom, entry.key), topic(mom, f"${meant or entry.name}")],
            )


@rule(
    "openpbs-server-on-localhost",
    Severity.ERROR,
    "Could not find any usable IP address for host",
    system=OpenPbs,
    roles=(SERVER,),
    stops=("pbs_server", "pbs_server.bin"),
)
def servers_have_a_real_name(cluster: Cluster) -> Iterator[Finding]:
    """A server's pbs.conf calls it localhost. OpenPBS takes no loopback address, so its daemons exit."""
    openpbs = cluster.system(OpenPbs)
    for host in openpbs.servers:
        named = openpbs.registers_as(host)
        if named and (short(named.name) == "localhost" or named.name.startswith("127.")):
            fix = manual("give the name by which the nodes reach this host")
            message = f"The server calls itself {named.name}, and OpenPBS takes no loopback address."
            yield Finding(named.place, message, fix, explains=[name_topic(host)])


@rule("openpbs-server-spelling", Severity.WARNING, "job_state = H ... depend =", system=OpenPbs)
def hosts_spell_the_server_alike(cluster: Cluster) -> Iterator[Finding]:
    """PBS_SERVER has the domain on one host, and lacks it on the server, or the other way round.

    qsub completes a job's id with its own PBS_SERVER, and the server compares ids as text. So a job that is
    submitted there and depends on another is never released.
    """
    openpbs = cluster.system(OpenPbs)
    for host in openpbs.found_on():
        own, servers = openpbs.server_id(host), openpbs.servers_of(host)
        theirs = openpbs.server_id(servers[0].host) if len(servers) == 1 else None
        if own and theirs and short(own.name) == short(theirs.name) and ("." in own.name) != ("." in theirs.name):
            message = f"PBS_SERVER is {own.name} here and {theirs.name} on the server, so dependencies never match."
            yield Finding(own.place, message, manual(f"set PBS_SERVER={theirs.name}"), related=[theirs.place])


@rule("openpbs-server-mismatch", Severity.WARNING, system=OpenPbs)
def hosts_name_the_declared_server(cluster: Cluster) -> Iterator[Finding]:
    """pbs.conf names another server than `muster_torque_server` does.

    A declared server that runs TORQUE is passed over, since one inventory may hold both.
    """
    openpbs = cluster.system(OpenPbs)
    trust = Trust(openpbs)
    others = {host for pbs in cluster.systems_of(Pbs) if pbs is not openpbs for host in pbs.servers}
    for host, install in openpbs.installs.items():
        declared = [each for each in trust.expected(host) if each.is_declared]
        names = install.default_servers
        if not declared or not names or any(cluster.names.identify(host, each.name) in others for each in declared):
            continue
        answer = trust.any_means(host, names, declared)
        wanted = " and ".join(each.name for each in declared)
        if answer is Answer.UNKNOWN:
            host.skip_rule(f"whether {names[0].name} is {wanted} is unknown")
        elif answer is Answer.NO:
            message = f"pbs.conf names the server {names[0].name}, and the inventory declares {wanted}."
            yield Finding(names[0].place, message, manual("correct pbs.conf, and restart OpenPBS"))
