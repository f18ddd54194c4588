"""Where the test jobs of TORQUE and OpenPBS come from, and how each is kept to its node."""

from collections.abc import Iterator
from functools import cached_property

from muster.model.host import Host
from muster.readiness.submitter import Origin, Pin, Submitter
from muster.systems.torque.model.pbs import Pbs
from muster.systems.torque.model.server import Server


class PbsSubmitter(Submitter):
    scheduler = Pbs
    system: Pbs

    def origins(self, host: Host) -> Iterator[Origin]:
        for server in self.system.servers_of(host):
            yield from self._origins[server]

    @cached_property
    def _origins(self) -> dict[Server, list[Origin]]:
        servers = self.system.servers.values()
        return {server: [self._origin(host) for host in self.system.origins(server)] for server in servers}

    def _origin(self, host: Host) -> Origin:
        installed_in = self.system.installs[host].pbs_conf.value("PBS_EXEC")
        return Origin(host, self.system.name, (f"{installed_in}/bin",) if installed_in else ())

    def pins(self, host: Host) -> Iterator[Pin]:
        """OpenPBS keeps its nodes in a database, and selects one by its short hostname."""
        listed = [server.node_of[host].name for server in self.system.listing(host)]
        yield Pin(listed[0] if listed else (host.hostname or host.name).partition(".")[0])
