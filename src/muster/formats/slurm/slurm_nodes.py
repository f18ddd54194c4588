"""What slurm.conf says about machines: its controllers, and its nodes with their DEFAULT lines applied."""

import re
from typing import Container, Dict, Iterable, List, NamedTuple, Tuple

from .. import hostlist
from .settings import OPTIONS
from .slurm_conf import RECORD_KEYS, Step

_MOST_OPTIONS = 100  # Slurm knows fewer, and refuses the file.
_OLD_CONTROLLER_KEYS = (("controlmachine", "controladdr"), ("backupcontroller", "backupaddr"))


class Assignment(NamedTuple):
    """One `Key=value`, and where it is written."""

    key: str
    value: str
    path: str
    line: int


Options = Dict[str, Assignment]  # By the table's key: the name in lower case, and never an alias.


class Record(NamedTuple):
    """A line that describes nodes, a node set or a partition, with the options of DEFAULT lines above it."""

    head: Assignment
    options: Options


class Machine(NamedTuple):
    """A node or a controller."""

    name: str
    hostname: str  # What the host must call itself.
    address: str  # The name or address by which others reach the host.
    record: Record

    @property
    def state(self) -> str:
        return self.record.options["state"].value.upper() if "state" in self.record.options else ""

    @property
    def may_be_absent(self) -> bool:
        """A cloud node exists only while it has jobs, and a future one not yet."""
        return self.state in ("CLOUD", "FUTURE", "EXTERNAL")


def sort_out(
    steps: Iterable[Step], record_keys: Container[str] = RECORD_KEYS
) -> Tuple[List[Assignment], List[Tuple[Assignment, ...]]]:
    """The settings of the whole cluster, and the lines that describe nodes, partitions and the like."""
    settings: List[Assignment] = []
    described = []
    for step in steps:
        found = [Assignment(pair.key, pair.value, step.path, pair.line) for pair in step.statement.pairs]
        if found and found[0].key.lower() in record_keys:
            described.append(tuple(found))
        else:
            settings += found
    return settings, described


def records(described: Iterable[Tuple[Assignment, ...]], key: str) -> List[Record]:
    """The lines of one kind. Each DEFAULT line adds to the defaults of the lines below it."""
    found, table = [], OPTIONS[key]
    defaults: Options = {}
    for head, *rest in described:
        if head.key.lower() == key:
            options = dict(defaults)
            options.update((table.key(each.key), each) for each in rest)
            if len(options) > _MOST_OPTIONS:
                options = {}
            if head.value.upper() == "DEFAULT":
                defaults = options
            else:
                found.append(Record(head, options))
    return found


def nodes_of(record: Record, room: int = hostlist.MOST_NAMES) -> List[Machine]:
    """The nodes of a NodeName line, which pairs its three host lists by position."""
    columns = [hostlist.expand(record.head.value, room)]
    for key in ("nodehostname", "nodeaddr"):
        given = record.options.get(key)
        values = hostlist.expand(given.value) if given else columns[-1]
        if given and len(values) not in (1, len(columns[0])):
            raise hostlist.BadList("it names {} nodes, and its {} {}".format(len(columns[0]), given.key, len(values)))
        columns.append(values * len(columns[0]) if len(values) == 1 else values)
    return [Machine(name, hostname, address, record) for name, hostname, address in zip(*columns)]


def controllers(settings: List[Assignment]) -> List[Machine]:
    """The primary, then its backups."""
    found = []
    for each in settings:
        if each.key.lower() == "slurmctldhost":
            for name, address in re.findall(r"([^\s,()]+)(?:\(([^()]*)\))?", each.value):
                found.append(Machine(name, name, address or name, Record(each, {})))
    if found:
        return found
    last = {each.key.lower(): each for each in settings}
    for name_key, address_key in _OLD_CONTROLLER_KEYS:
        if name_key not in last:
            continue
        for name in last[name_key].value.split(","):
            address = last[address_key].value if address_key in last else name
            found.append(Machine(name, name, address, Record(last[name_key], {})))
    return found
