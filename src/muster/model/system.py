"""What each system, such as TORQUE, tells the rules that belong to none."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from muster.model.host import Host
from muster.model.terms import Place, Service

if TYPE_CHECKING:
    from muster.model.cluster import Cluster


@dataclass(frozen=True)
class Need:
    """A daemon or a client on `viewer` must resolve `name`, and reach `target` by it."""

    viewer: Host
    name: str
    target: Host
    place: Place  # Where the name is written.
    symptom: str
    survives_loopback: bool = False  # Others reach it by their own idea of the name.


class System:
    """Subclass it anywhere below muster.model."""

    name: ClassVar[str]  # As in `muster show ... NAME`.
    role_names: ClassVar[tuple[str, ...]]

    def __init__(self, cluster: "Cluster") -> None:
        self.cluster = cluster

    def roles(self, host: Host) -> set[str]:
        raise NotImplementedError

    def settings(self, host: Host) -> dict[str, Any]:
        """What `muster show` prints."""
        raise NotImplementedError

    def pool(self, host: Host) -> str | None:
        """Which installation the host belongs to, where an inventory holds several."""
        return None

    def needs(self) -> Iterable[Need]:
        return ()

    def advertised(self, host: Host) -> Iterable[Need]:
        """The names by which its daemons tell others to reach them."""
        return ()

    def after_name_change(self, host: Host) -> Iterable[Service]:
        return ()
