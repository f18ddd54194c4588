"""One Slurm cluster: its hosts, and the configuration that counts."""

from dataclasses import dataclass, field
from functools import cached_property

from muster.formats.slurm.settings import PARTITION
from muster.formats.slurm.slurm_nodes import Machine, Record
from muster.model.host import Host
from muster.model.terms import Place
from muster.systems.slurm.facts import SlurmFacts
from muster.systems.slurm.model.config import Config, place_on


@dataclass(frozen=True, eq=False)
class Partition:
    name: str
    source: Host  # Whose slurm.conf this is read from.
    record: Record

    @property
    def place(self) -> Place:
        return place_on(self.source, self.record.head)

    def place_of(self, key: str) -> Place:
        """The line that sets an option, such as AllowGroups, which may be a DEFAULT line."""
        return place_on(self.source, self.record.options.get(key.lower(), self.record.head))

    def value(self, key: str) -> str:
        setting = self.record.options.get(key.lower())
        return setting.value if setting else ""

    def names(self, key: str) -> tuple[str, ...] | None:
        """A list option, such as AllowAccounts. None where it restricts nothing."""
        value = self.value(key)
        return None if value.upper() in ("", "ALL") else tuple(name for name in value.split(",") if name)

    @property
    def allow_groups(self) -> tuple[str, ...] | None:
        return self.names("AllowGroups")

    @property
    def is_root_only(self) -> bool:
        return self._is_on("RootOnly")

    @property
    def is_closed(self) -> bool:
        """Whether no ordinary user's job starts in the partition."""
        return self.is_root_only or self.value("State").upper() in ("DOWN", "DRAIN", "INACTIVE")

    @property
    def other_limits(self) -> list[str]:
        """The options that keep some users out by what Muster can't see: accounts, QOS, reservations, origin."""
        keys = ("AllowAccounts", "DenyAccounts", "AllowQos", "DenyQos", "AllocNodes")
        limits = [key for key in keys if self.names(key)]
        if self._is_on("ReqResv"):
            limits.append("ReqResv")
        return limits

    def _is_on(self, key: str) -> bool:
        kind = PARTITION.row(key).kind
        return kind.meaning(self.value(key)) == kind.meaning("YES")


@dataclass(eq=False)
class Installation:
    source: Host  # The primary controller or, where that was not read, a host with the commonest slurm.conf.
    config: Config
    controllers: list[Host] = field(default_factory=list)
    hosts: list[Host] = field(default_factory=list)  # Of every role.
    nodes: dict[Host, list[Machine]] = field(default_factory=dict)  # The hosts that a NodeName stands for.
    compute_nodes: list[Host] = field(default_factory=list)  # The hosts in a partition.
    submit_hosts: list[Host] = field(default_factory=list)  # Never a controller, a compute node or a portal.
    portals: list[Host] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.config.name or "this cluster"

    @cached_property
    def partitions(self) -> list[Partition]:
        return [Partition(name, self.source, record) for name, record in self.config.layout.partitions.items()]

    def partitions_of(self, host: Host) -> list[Partition]:
        if host in self.dynamic_nodes:
            return [each for each in self.partitions if self._takes(each.name, host.facts_of(SlurmFacts))]
        found = (each for node in self.nodes.get(host, ()) for each in self._by_node.get(node.name, ()))
        return list(dict.fromkeys(found))

    def _takes(self, partition: str, dynamic: SlurmFacts | None) -> bool:
        """A node whose features are not known is taken to have those that the partition asks for."""
        layout = self.config.layout
        if dynamic and dynamic.future_feature is not None:
            return not layout.members[partition].isdisjoint(layout.future_nodes(dynamic.future_feature))
        wanted = layout.takes_features[partition]
        shared = wanted.intersection(dynamic.features) if dynamic and dynamic.features is not None else wanted
        return partition in layout.takes_any or bool(shared)

    @cached_property
    def _by_node(self) -> dict[str, list[Partition]]:
        found: dict[str, list[Partition]] = {}
        for partition in self.partitions:
            for name in self.config.layout.members[partition.name]:
                found.setdefault(name, []).append(partition)
        return found

    @cached_property
    def dynamic_nodes(self) -> set[Host]:
        """The hosts that register themselves, and need no NodeName."""
        unlisted = (host for host in self.hosts if host not in self.nodes)
        return {host for host in unlisted if (facts := host.facts_of(SlurmFacts)) and facts.is_dynamic}
