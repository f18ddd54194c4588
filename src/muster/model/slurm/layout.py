"""The nodes and partitions that a slurm.conf describes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from muster.formats import hostlist, slurm_nodes
from muster.formats.slurm_nodes import Machine, Record, Setting

Described = tuple[tuple[Setting, ...], ...]

_MOST_MEMBERS = 16 * hostlist.MOST_NAMES  # In all partitions and node sets together.


@dataclass(frozen=True)
class Fault:
    path: str
    line: int | None
    reason: str
    is_refused: bool = True  # By Slurm. Otherwise it is Muster that could not read it.


class Layout:
    def __init__(self, described: Described) -> None:
        self.described = described
        self.faults: list[Fault] = []
        self.nodes: dict[str, Machine] = {}
        self._room = _MOST_MEMBERS
        for record in slurm_nodes.records(described, "nodename"):
            self._add_nodes(record)
        self._sets: dict[str, frozenset[str]] = {}
        self._sets = {each.head.value: self._node_set(each) for each in slurm_nodes.records(described, "nodeset")}
        # A partition that is named twice takes the options, and the nodes, of both lines.
        self.partitions: dict[str, Record] = {}
        self.members: dict[str, frozenset[str]] = {}
        for record in slurm_nodes.records(described, "partitionname"):
            name = record.head.value
            first = self.partitions.get(name, record)
            self.partitions[name] = Record(first.head, first.options | record.options)
            nodes = self._nodes(record.options.get("nodes"))
            self.members[name] = self.members[name] | nodes if name in self.members else nodes

    @cached_property
    def by_hostname(self) -> dict[str, list[Machine]]:
        found = defaultdict(list)
        for node in self.nodes.values():
            found[node.hostname.lower()].append(node)
        return dict(found)

    def _add_nodes(self, record: Record) -> None:
        try:
            nodes = slurm_nodes.nodes_of(record, hostlist.MOST_NAMES - len(self.nodes)) if self._is_in_bounds else []
        except ValueError as error:
            self._refuse(record.head, error)
            return
        for node in nodes:
            if self.nodes.setdefault(node.name, node) is not node:
                self.faults.append(Fault(record.head.path, record.head.line, f"the node {node.name} is defined twice"))
                self._room -= len(nodes)
                return

    @property
    def _is_in_bounds(self) -> bool:
        return self._room > 0

    @cached_property
    def _all(self) -> frozenset[str]:
        return frozenset(self.nodes)

    @cached_property
    def _by_feature(self) -> dict[str, frozenset[str]]:
        found = defaultdict(set)
        for node in self.nodes.values():
            for feature in (
                node.record.options["features"].value.split(",") if "features" in node.record.options else ()
            ):
                found[feature].add(node.name)
        return {feature: frozenset(names) for feature, names in found.items()}

    def _node_set(self, record: Record) -> frozenset[str]:
        feature = record.options.get("features")
        return self._nodes(record.options.get("nodes")).union(
            self._by_feature.get(feature.value, ()) if feature else ()
        )

    def _nodes(self, setting: Setting | None) -> frozenset[str]:
        if setting is None or not self._is_in_bounds:
            return frozenset()
        if setting.value.upper() == "ALL":
            return self._all
        try:
            if "{" in setting.value:
                raise hostlist.TooLong("Muster does not evaluate host list functions")
            names = hostlist.expand(setting.value, min(self._room, hostlist.MOST_NAMES))
        except ValueError as error:
            self._refuse(setting, error)
            return frozenset()
        found = frozenset(member for name in set(names) for member in self._sets.get(name, (name,)))
        self._room = max(1, self._room - len(found))
        return found

    def _refuse(self, setting: Setting, error: ValueError) -> None:
        is_refused = isinstance(error, hostlist.BadList)
        self.faults.append(Fault(setting.path, setting.line, f"{setting.key} can't be read: {error}", is_refused))
        if not is_refused and "{" not in setting.value:
            self._room = 0
