"""How rules repair /etc/hosts."""

from collections.abc import Sequence

from muster.formats.etc_hosts import Entry, is_loopback
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.resolution import HOSTS
from muster.model.terms import Answer
from muster.rules.fixes import Edit, Fix, FixClass, Text, append, disabled, manual, replace, text

ROLE = "host_trust"


def hosts_line(address: str, names: Sequence[str], comment: str = "") -> Text:
    return text("hosts_line", address=address, names=list(names), comment=comment)


def _fix(cluster: Cluster, viewer: Host, kind: FixClass, summary: str, changes: Sequence[Edit]) -> Fix:
    services = tuple(step for system in cluster.systems for step in system.after_name_change(viewer))
    afterwards = "a server daemon may keep the old address until it is restarted" if viewer.record.is_server else ""
    return Fix(kind, summary, ROLE, tuple(changes), services, afterwards, needs_restart=viewer.record.is_server)


def misplaced_names(cluster: Cluster, viewer: Host, entry: Entry) -> list[str]:
    """The names on a line that belong to a host which doesn't have its address."""

    def is_misplaced(name: str) -> bool:
        owners = cluster.names.owners.get(name.lower(), [])
        if is_loopback(entry.ipv4 or ""):
            return bool(owners) and (viewer not in owners or bool(cluster.advertised(viewer)))
        return bool(owners) and all(owner.has_address(entry.ipv4) is Answer.NO for owner in owners)

    return [name for name in entry.names if is_misplaced(name)]


def repoint(
    cluster: Cluster,
    viewer: Host,
    owner: Host,
    entries: Sequence[Entry],
    address: str | None,
    kind: FixClass = FixClass.REVIEW,
    aliases: Sequence[str] = (),
) -> Fix:
    """Take the owner's names off wrong lines, and see that they lead to `address`."""
    own = {*cluster.names.of(owner), *(alias.lower() for alias in aliases)}
    if not address or not entries:
        return manual(f"give {owner.name} its own address in {'/etc/hosts' if entries else 'the name service'}")
    named = viewer.hosts_table.named
    changes: list[Edit] = []
    to_append: dict[str, None] = {}  # Names that no remaining line would resolve.
    for entry in entries:
        place = viewer.at(HOSTS, entry.line)
        # Every misplaced name goes at once, so that two findings on one line agree on the edit.
        gone = [name for name in entry.names if name.lower() in own or name in misplaced_names(cluster, viewer, entry)]
        kept = [name for name in entry.names if name not in gone]
        lost = [name for name in gone if name.lower() in own and all(each in entries for each in named(name.lower()))]
        is_owners_line = all(name.lower() in own or name.lower() not in cluster.names.owners for name in entry.names)
        if lost and is_owners_line and not is_loopback(entry.ipv4 or "") and not to_append:
            changes.append(replace(place, hosts_line(address, entry.names, entry.comment)))
            continue
        if any(name.lower() not in own for name in gone):
            kind = FixClass.REVIEW
        to_append |= dict.fromkeys(lost)
        new = (
            hosts_line(entry.address, kept, entry.comment)
            if kept
            else disabled(viewer.line_text(HOSTS, entry.line) or "")
        )
        changes.append(replace(place, new))
    if to_append:
        changes.append(append(HOSTS, hosts_line(address, sorted(to_append, key=lambda name: "." not in name))))
    return _fix(cluster, viewer, kind, "give the name its host's own address", changes)


def add_name(cluster: Cluster, viewer: Host, owner: Host, name: str, address: str | None) -> Fix:
    """Make a name resolve, on the line that its address already has, if there is one."""
    table = viewer.hosts_table
    if not address or viewer.exists(HOSTS) is not Answer.YES:
        return manual(f"add {name} to the name service")
    missing = (each for each in {name.lower(), *cluster.names.of(owner)} if not table.named(each))
    names = sorted(missing, key=lambda each: ("." not in each, each))
    entry = next(iter(table.at(address)), None)
    if entry and not misplaced_names(cluster, viewer, entry):
        # The first name is the canonical one, and other programs rely on it: it changes only if it is not the owner's.
        is_own = entry.names[0].lower() in cluster.names.of(owner)
        merged = [*entry.names, *names] if is_own else [*names, *entry.names]
        change = replace(viewer.at(HOSTS, entry.line), hosts_line(entry.address, merged, entry.comment))
    else:
        change = append(HOSTS, hosts_line(address, names))
    return _fix(cluster, viewer, FixClass.REVIEW, "add the name to /etc/hosts", [change])
