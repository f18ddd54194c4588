"""The nodes and partitions that a slurm.conf describes."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from muster.formats import hostlist
from muster.formats.slurm import slurm_nodes
from muster.formats.slurm.slurm_nodes import Assignment, Machine, Record

Described = tuple[tuple[Assignment, ...], ...]

MOST_MEMBERS = 1_000_000  # Of all partitions, node sets and features together.


@dataclass(frozen=True)
class Fault:
    """A line of slurm.conf that could not be understood."""

    path: str
    line: int | None
    reason: str
    is_refused: bool = True  # By Slurm. Otherwise it is Muster that could not read it.


class Layout:
    def __init__(self, described: Described) -> None:
        self.faults: list[Fault] = []
        self.nodes: dict[str, Machine] = {}
        self.partitions: dict[str, Record] = {}
        self.members: dict[str, set[str]] = defaultdict(set)  # By partition.
        self.undefined: set[str] = set()  # Names in a partition or a node set that no NodeName has.
        self.takes_any: set[str] = set()  # The partitions that every node is in, even one that registers itself.
        self.takes_features: dict[str, set[str]] = defaultdict(set)  # By partition: those of its node sets.
        self._set_records: dict[str, Record] = {}
        self._sets: dict[str, set[str]] = {}
        self._room = MOST_MEMBERS
        adders = {"nodename": self._add_nodes, "nodeset": self._add_set, "partitionname": self._add_partition}
        for key, add in adders.items():
            for record in slurm_nodes.records(described, key):
                try:
                    add(record)
                except (hostlist.BadList, hostlist.TooLong, _HostListFunction) as error:
                    line = record.options.get("nodes", record.head)
                    self.faults.append(Fault(line.path, line.line, str(error), isinstance(error, hostlist.BadList)))
                    if not isinstance(error, _HostListFunction):
                        return

    @cached_property
    def by_hostname(self) -> dict[str, list[Machine]]:
        found = defaultdict(list)
        for node in self.nodes.values():
            found[node.hostname.lower()].append(node)
        return dict(found)

    @cached_property
    def in_no_partition(self) -> set[str]:
        return set(self.nodes).difference(*self.members.values())

    def future_nodes(self, feature: str) -> set[str]:
        """Those whose place `slurmd -F` may take. With no feature, any."""
        return self._future.intersection(self._by_feature.get(feature, ())) if feature else self._future

    @cached_property
    def _future(self) -> set[str]:
        return {name for name, node in self.nodes.items() if node.state == "FUTURE"}

    def _add_nodes(self, record: Record) -> None:
        for node in slurm_nodes.nodes_of(record, hostlist.MOST_NAMES - len(self.nodes)):
            if self.nodes.setdefault(node.name, node) is not node:
                raise hostlist.BadList(f"the node {node.name} is defined twice")

    def _add_set(self, record: Record) -> None:
        feature = record.options.get("feature")
        featured = self._by_feature.get(feature.value, []) if feature else []
        self._count_members(len(featured))
        self._set_records[record.head.value] = record
        self._sets[record.head.value] = self._nodes(record).union(featured)

    def _add_partition(self, record: Record) -> None:
        """A partition that is named twice takes the options, and the nodes, of both lines."""
        name = record.head.value
        first = self.partitions.get(name, record)
        self.partitions[name] = Record(first.head, first.options | record.options)
        self.members[name] |= self._nodes(record)
        sets = [self._set_records[each] for each in hostlist.expand(_listed(record)) if each in self._set_records]
        if any(_listed(each).upper() == "ALL" for each in (record, *sets)):
            self.takes_any.add(name)
        self.takes_features[name].update(each.options["feature"].value for each in sets if "feature" in each.options)

    @cached_property
    def _by_feature(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for node in self.nodes.values():
            features = node.record.options.get("features")
            if not features:
                continue
            for feature in features.value.split(","):
                self._count_members(1)
                found[feature].append(node.name)
        return found

    def _nodes(self, record: Record) -> set[str]:
        text = _listed(record)
        if "{" in text:
            raise _HostListFunction("Muster does not evaluate host list functions")
        names = set(self.nodes if text.upper() == "ALL" else hostlist.expand(text))
        self._count_members(len(names))
        for name in names & self._sets.keys():
            self._count_members(len(self._sets[name]))
            names |= self._sets[name]
        self.undefined.update(name for name in names if name not in self.nodes and name not in self._sets)
        return self.nodes.keys() & names

    def _count_members(self, count: int) -> None:
        self._room -= count
        if self._room < 0:
            raise hostlist.TooLong(f"partitions, node sets and features have over {MOST_MEMBERS:,} members in all")


def _listed(record: Record) -> str:
    return record.options["nodes"].value if "nodes" in record.options else ""


class _HostListFunction(ValueError):
    """A list such as `feature{gpu}`. The rest of the file can be read without it."""
