"""One host's file, as another should have it: with its own name and address where the file is about its host."""

import re
from collections.abc import Hashable
from functools import cache
from itertools import islice

from muster.formats import lines
from muster.model.cluster import Cluster
from muster.model.host import OWN_ADDRESS, OWN_NAME, Host, short, without_self
from muster.model.names import is_host_local

_MOST_COMPARED = 3
_ADDRESS = re.compile(r"\d+(\.\d+){3}")


class NoAddress(Exception):
    """A line has its host's address, and it is not known which of the new host's takes its place."""


def own_label(cluster: Cluster, host: Host) -> str:
    """The short name that a host has or, if it bears another's, should have."""
    return short(next(iter(cluster.names.of(host)), host.name))


def address_beside(cluster: Cluster, host: Host, address: str) -> str | None:
    """The host's one address on the network of another's."""
    own = (each for each in host.interfaces or () if not is_host_local(host, each))
    near = [each for each in own if cluster.names.holders[each] == [host] and host.is_on_network_of(each, address)]
    return near[0] if len(near) == 1 else None


def renamed(cluster: Cluster, text: str, model: Host, host: Host) -> str:
    """The text with the host's name and address in place of the model's."""
    addresses = (match[0] for match in _ADDRESS.finditer(text) if match[0] in (model.interfaces or ()))
    text = without_self(model, text).replace(OWN_NAME, own_label(cluster, host))
    for address in addresses:
        if not (own := address_beside(cluster, host, address)):
            raise NoAddress(f"give {host.name} one address on the network of {address}")
        text = text.replace(OWN_ADDRESS, own, 1)
    return text


class Copier:
    """A line that another host has too is about the cluster, whatever host it names. So slurm.conf keeps its nodes."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._holders = cache(self._find_holders)

    def lines_for(self, host: Host, model: Host, path: str) -> list[str]:
        common = self._common_lines(model, path)
        texts = model.peek(path, texts_of)
        return [each if each in common else renamed(self._cluster, each, model, host) for each in texts]

    def meaning(self, model: Host, path: str) -> Hashable:
        """Equal for files that differ only in comments, blanks and their hosts' own names."""
        statements = model.peek(path, _statements)
        if len(self._holders(path).get(model.file(path).content, ())) > 1:
            return statements
        common = {" ".join(each.split()) for each in self._common_lines(model, path)}
        return tuple(each if each in common else without_self(model, each) for each in statements)

    def _common_lines(self, model: Host, path: str) -> set[str]:
        holders = self._holders(path)
        if len(holders.get(model.file(path).content, ())) > 1:
            return set(model.peek(path, texts_of))
        others = (hosts[0] for hosts in islice(holders.values(), _MOST_COMPARED))
        return {line for each in others if each is not model for line in each.peek(path, texts_of)}

    def _find_holders(self, path: str) -> dict[str | None, list[Host]]:
        """By content. A clone that bears its original's name is no second witness."""
        found: dict[str | None, dict[str, Host]] = {}
        for host in self._cluster.hosts:
            if content := host.file(path).content:
                found.setdefault(content, {}).setdefault(short(host.hostname or host.name), host)
        return {content: list(hosts.values()) for content, hosts in found.items()}


def texts_of(data: bytes) -> tuple[str, ...]:
    return tuple(line.text for line in lines.split(data))


def _statements(data: bytes) -> tuple[str, ...]:
    words = (each.split() for each in texts_of(data))
    return tuple(" ".join(each) for each in words if each and not each[0].startswith(("#", ";")))
