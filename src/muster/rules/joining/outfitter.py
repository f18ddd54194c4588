"""What a system tells the code that gives a blank host its files."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from muster.model.claims import DaemonSystem
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.terms import Place, Service
from muster.node.survey import Json
from muster.rules.fixes import Text
from muster.variables.schema import Variable


@dataclass(frozen=True)
class Kit:
    """All that a host needs of one system."""

    main: str  # The file whose lack is reported.
    model: Host | None = None  # Whose files, directories and keys these are. None: the inventory declares them.
    files: Sequence[str] = ()  # The model's.
    declared: Mapping[str, Text] = field(default_factory=dict)  # By path: files that a template writes from values.
    keys: Mapping[str, Variable] = field(default_factory=dict)  # By path: the variable that can deliver each.
    facts: Json = field(default_factory=dict)  # By section: what its probe will record once the files are there.
    evidence: Sequence[Place] = ()  # The host's own lines that show it to be blank.
    stale: Sequence[str] = ()  # The host's own files that would spoil these. They move into the run's backup.
    assumed: Sequence[str] = ()  # Paths that are not written, and that will be as on the model.
    services: tuple[Service, ...] = ()
    obstacle: str = ""  # What someone must do first.
    caveat: str = ""  # A sentence on what the host needs, and is not given.
    is_in_doubt: bool = False  # The host may work without these files, in a way that the source can't show.
    is_of_a_server: bool = False  # Where its files name the model, they mean it. Its directories are not a node's.


class Outfitter:
    system_type: ClassVar[type[DaemonSystem]]
    packages: ClassVar[str]  # What to install, as the start of a list.
    inline_secret: ClassVar[Variable | None] = None  # The one that its configuration files may hold.

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.system = cluster.system(self.system_type)

    @property
    def role_names(self) -> Collection[str]:
        """The roles that a blank host can be given. A server's state is not Muster's to make."""
        return ()

    @property
    def all_roles(self) -> Collection[str]:
        return self.system.role_names

    def equipped(self) -> Iterable[Host]:
        """The hosts that have a working configuration."""
        raise NotImplementedError

    def is_blank(self, host: Host) -> bool:
        """Whether the host surely has no configuration, or only what its packages wrote."""
        raise NotImplementedError

    def listed_roles(self, host: Host) -> set[str]:
        """The roles that a server gives a blank host."""
        return set()

    def is_declared(self, host: Host) -> bool:
        """For a system that gives no roles: whether the inventory declares enough to write its files."""
        return False

    def goes_by_peers(self, host: Host, is_new: bool) -> bool:
        """Whether a blank host should have what hosts like it have. `is_new`: it lacks a scheduler's files too."""
        return True

    def kit_of(self, model: Host, host: Host) -> Kit | None:
        """What makes `host` like `model`. None: it needs no file for that."""
        raise NotImplementedError

    def meaning(self, model: Host) -> tuple[Hashable, Collection[str]]:
        """What some of a peer's files mean, and their paths. Peers are compared by the text of the others."""
        return None, ()

    def kit_without_peers(self, host: Host, roles: Collection[str]) -> Kit | None:
        """From what the inventory declares, or from a server."""
        return None

    def missing_packages(self, host: Host, model: Host | None) -> str:
        is_needed = model.facts.installed.get(self.system.package) if model else True
        return self.packages if host.is_live and is_needed and not host.facts.installed.get(self.system.package) else ""

    def readers(self, kit: Kit, changed: Collection[str]) -> Collection[str]:
        """The daemons that must be restarted, if they run, once these paths have changed."""
        return ()

    def unlisted(self) -> Collection[Host]:
        """The configured nodes that their server does not list."""
        return ()
