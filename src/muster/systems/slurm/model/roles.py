"""Who is a compute node, a submit host or a portal of each cluster."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from muster.model.host import Host, short
from muster.model.names import Names
from muster.model.peers import likeness
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.member import Member
from muster.systems.slurm.model.membership import Membership
from muster.systems.slurm.model.portal import Portal
from muster.variables.general import ROLES

CONTROLLER, COMPUTE, SUBMIT_HOST, PORTAL = "slurm_controller", "slurm_compute", "slurm_submit_host", "slurm_portal"


class Roles:
    def __init__(
        self, members: Mapping[Host, Member], membership: Membership, portals: Mapping[Host, Portal], names: Names
    ) -> None:
        self._members, self._membership, self._portals, self._names = members, membership, portals, names

    def assign(self) -> None:
        """Fill in each installation's lists of hosts."""
        for installation in self._membership.installations:
            for host in installation.hosts:
                roles = self._roles_in(installation, host)
                if COMPUTE in roles:
                    installation.compute_nodes.append(host)
                if SUBMIT_HOST in roles:
                    installation.submit_hosts.append(host)
        for host, portal in self._portals.items():
            for installation in dict.fromkeys(self._served_by(portal)):
                installation.portals.append(host)

    @cached_property
    def unlisted(self) -> set[Host]:
        """Hosts that are like a cluster's nodes, and that no NodeName stands for."""
        found = set()
        for each in self._membership.installations:
            others = set(each.hosts) - {*each.nodes, *each.controllers, *each.dynamic_nodes, *self._portals}
            kinds = {likeness(host) for host in each.nodes if each.partitions_of(host)} if others else set()
            found |= {host for host in others if host.variable(ROLES) is None and likeness(host) in kinds}
            found |= {host for host in others if COMPUTE in (host.variable(ROLES) or ())}
        return found

    def _roles_in(self, installation: Installation, host: Host) -> list[str]:
        declared: list[str] | None = host.variable(ROLES)
        if declared is not None:
            return declared
        partitions = installation.partitions_of(host)
        # A login host may register itself to fetch the configuration, in a partition that only root may use.
        is_login = host in installation.dynamic_nodes and all(each.is_root_only for each in partitions)
        if partitions and not is_login:
            return [COMPUTE]
        keeps_accounts = short(installation.config.value("accountingstoragehost")) in self._names.of(host)
        # With configless, a login host may be a node only so that its slurmd fetches the configuration.
        is_configless = installation.config.has_flag("slurmctldparameters", "configless")
        is_spare_node = host in installation.nodes and not is_configless
        is_other = keeps_accounts or is_spare_node or host in installation.controllers or host in self._portals
        return [] if is_other or host in self.unlisted else [SUBMIT_HOST]

    def _served_by(self, portal: Portal) -> Iterator[Installation]:
        """The installations that a portal submits jobs to."""
        host, member = portal.host, self._members[portal.host]
        own = self._membership.of.get(host)
        for file in portal.slurm_files.values():
            by_name = [each for each in self._membership.installations if each.config.name == file.value("cluster")]
            submit_host = file.value("submit_host")
            relay = self._names.identify(host, submit_host) if submit_host else None
            config = member.configs.get(file.value("conf") or "")
            if len(by_name) == 1:
                yield by_name[0]
            elif relay and relay in self._membership.of:
                yield self._membership.of[relay]
            elif found := (self._membership.named_by(host, config) if config else own):
                yield found
        if own and not portal.slurm_files:
            yield own
