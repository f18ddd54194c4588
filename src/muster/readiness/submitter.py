"""What a scheduler says about its test jobs. Subclass `Submitter` in the system's `submitting`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.scheduler import Scheduler


@dataclass(frozen=True)
class Origin:
    """A host that can submit, and how to run its commands. Nodes with equal origins are tested together."""

    host: Host
    client: str  # A key of `CLIENTS` in node/jobs/running.py.
    directories: tuple[str, ...] = ()  # Where its commands may be, beside the usual places.
    environment: tuple[tuple[str, str], ...] = ()
    cluster: str = ""  # For a client that can submit to several.


@dataclass(frozen=True)
class Pin:
    """How to send a job to one node."""

    node: str  # The scheduler's name for it.
    queues: tuple[str, ...] = ()  # Tried in turn until one takes the job. Empty: the default.


@dataclass(frozen=True)
class Guard:
    """Keeps back a user's job that is known to fail on a node, where that would do the node harm."""

    objection: Callable[[Cluster, str, Host], str]  # Of a user and a node. Empty: there is none.


class Submitter:
    scheduler: ClassVar[type[Scheduler]]

    def __init__(self, system: Scheduler) -> None:
        self.system = system

    def origins(self, host: Host) -> Iterator[Origin]:
        """Where a node's jobs come from, the most like a portal first."""
        raise NotImplementedError

    def pins(self, host: Host) -> Iterator[Pin]:
        """One for each node that the host stands for."""
        raise NotImplementedError
