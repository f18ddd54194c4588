"""A site's own rule: `muster check --rules examples/memlock.py -e muster_extra_files=/etc/security/limits.conf`."""

from collections.abc import Iterator

from muster.extend import Cluster, Finding, Severity, lines_of, manual, rule

LIMITS = "/etc/security/limits.conf"


@rule("site-memlock", Severity.WARNING, symptom="ibv_create_cq: Cannot allocate memory")
def nodes_can_pin_memory(cluster: Cluster) -> Iterator[Finding]:
    """A compute node limits locked memory, which InfiniBand needs."""
    for host in cluster.hosts:
        if "torque_mom" not in cluster.roles(host):
            continue
        for line in lines_of(host, LIMITS) or []:
            words = line.text.partition("#")[0].split()
            if words[2:3] == ["memlock"] and words[3:] != ["unlimited"]:
                yield Finding(host.at(LIMITS, line.number), "Locked memory is limited.", manual("set it to unlimited"))
