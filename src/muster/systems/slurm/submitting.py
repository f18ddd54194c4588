"""Where Slurm's test jobs come from, and how each is kept to its node."""

from collections.abc import Iterator

from muster.model.host import Host, short
from muster.readiness.submitter import Origin, Pin, Submitter
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.system import Slurm


class SlurmSubmitter(Submitter):
    scheduler = Slurm
    system: Slurm

    def origins(self, host: Host) -> Iterator[Origin]:
        installation = self.system.compute_nodes[host]
        for portal in installation.portals:
            yield from self._of_portal(portal, installation)
        for each in (*installation.submit_hosts, *installation.controllers):
            yield self._origin(each)

    def _of_portal(self, portal: Host, installation: Installation) -> Iterator[Origin]:
        """A file whose commands run elsewhere, or through wrappers, is passed over for a submit host."""
        files = self.system.portals[portal].slurm_files.values()
        serves_one = sum(portal in each.portals for each in self.system.installations) == 1
        for file in files:
            is_own = serves_one or file.value("cluster") == installation.config.name
            if is_own and not file.refused and not {"submit_host", "bin_overrides"} & file.job.keys():
                yield self._origin(portal, file.value("bin"), file.value("conf"), file.value("cluster"))

    def _origin(
        self, host: Host, directory: str | None = None, conf: str | None = None, cluster: str | None = None
    ) -> Origin:
        local = self.system.members[host].local
        conf = conf or (local.path if local else None)
        environment = (("SLURM_CONF", conf),) if conf else ()
        return Origin(host, "slurm", (directory,) if directory else (), environment, cluster or "")

    def pins(self, host: Host) -> Iterator[Pin]:
        installation = self.system.compute_nodes[host]
        partitions = sorted(
            installation.partitions_of(host),
            key=lambda each: (each.is_closed, each.value("Default").upper() != "YES"),
        )
        if host in installation.dynamic_nodes:
            yield Pin(short(host.hostname or host.name), tuple(each.name for each in partitions))
        for node in installation.nodes.get(host, ()):
            yield Pin(node.name, tuple(each.name for each in partitions))
