"""Say where a repair will not outlast a boot."""

from collections.abc import Iterable
from dataclasses import replace

from muster.model import storage
from muster.model.cluster import Cluster
from muster.model.host_ranges import fold
from muster.rules.findings import Finding
from muster.rules.issues import Issue


def note_stateless_hosts(issues: Iterable[Issue], cluster: Cluster) -> None:
    """It goes in the detail, which is no part of an id, and names the hosts, since a report shows only one detail."""
    for issue in issues:
        if names := {each.at.host for each in issue.findings if _is_lost_at_boot(each, cluster)}:
            note = (
                f"On {fold(names)} the root is in memory or on NFS, as a stateless node's is, so a repair is lost at "
                "the next boot. Repair the image too, as a tree."
            )
            issue.findings = [replace(each, detail=f"{each.detail} {note}".strip()) for each in issue.findings]


def _is_lost_at_boot(finding: Finding, cluster: Cluster) -> bool:
    host = cluster.inventory.get(finding.at.host)
    if host is None or host.file(storage.MOUNTS).error:  # No answer needs the mounts here, so their lack is no gap.
        return False
    paths = [change.path for change in finding.fix.changes] or filter(None, [finding.at.path])
    return any(storage.is_from_image(host, path) for path in paths)
