"""The words and lines that the reports quote."""

from muster.model.cluster import Cluster
from muster.model.terms import Place
from muster.rules.findings import Finding


def where(place: Place) -> str:
    return (place.path or "") + (f":{place.line}" if place.line else "")


def line_at(cluster: Cluster, place: Place) -> str | None:
    host = cluster.inventory.get(place.host)
    return host.line_text(place.path, place.line) if host and place.path and place.line else None


def line_at_fault(cluster: Cluster, finding: Finding) -> str | None:
    return finding.quote or line_at(cluster, finding.at)


def sentences(finding: Finding) -> str:
    return " ".join(filter(None, (finding.message, finding.detail, finding.subject and f"Node: {finding.subject}.")))
