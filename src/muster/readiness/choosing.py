"""Turn names, ranges and groups into the cluster's hosts."""

import re

from muster.failure import MusterError, suggestion
from muster.formats import hostlist
from muster.model.cluster import Cluster
from muster.model.host import Host


def hosts_named(cluster: Cluster, pattern: str) -> list[Host]:
    """A host outranks a group of the same name. A range may be Slurm's `n[1-4]` or Ansible's `n[1:4]`."""
    groups: dict[str, list[Host]] = {"all": []}
    for host in cluster.inventory.values():
        for group in {"all", *host.record.groups}:
            groups.setdefault(group, []).append(host)
    known = groups | {name: [host] for name, host in cluster.inventory.items()}
    found: set[Host] = set()
    for name in [pattern] if pattern in known else _expand(pattern):
        if name not in known:
            raise MusterError(f"there is no host or group {name}{suggestion(name, known)}")
        found.update(known[name])
    if not found:
        raise MusterError("name at least one host or group")
    return [host for host in cluster.inventory.values() if host in found]


def _expand(pattern: str) -> list[str]:
    try:
        return hostlist.expand(re.sub(r"\[[^\]]*\]", lambda match: match[0].replace(":", "-"), pattern))
    except ValueError as error:
        raise MusterError(f"the hosts {pattern} can't be read: {error}") from None
