"""What rules on TORQUE need, beside a host's own files."""

from muster.model import hardware
from muster.model.cluster import System
from muster.model.host import Host
from muster.rules.findings import Requirement
from muster.systems.torque.model.pbs import Pbs
from muster.systems.torque.model.system import Torque


def _cpus_are_known(system: System, host: Host) -> bool:
    server = system.cluster.system(Torque).servers.get(host)
    return server is None or all(node.facts.cpus for node in server.node_of)


def _gpus_are_known(system: System, host: Host) -> bool:
    server = system.cluster.system(Torque).servers.get(host)
    nodes = server.node_of.items() if server else ()
    return all(hardware.of(each).gpus is not None for each, node in nodes if node.entry.number("gpus"))


def _qmgr_was_read(system: System, host: Host) -> bool:
    server = system.servers.get(host) if isinstance(system, Pbs) else None
    return server is None or server.listing is not None


def _queues_were_read(system: System, host: Host) -> bool:
    server = system.servers.get(host) if isinstance(system, Pbs) else None
    return server is None or (server.queues is not None and server.queues.are_known)


def _layout_was_read(system: System, host: Host) -> bool:
    install = system.cluster.system(Torque).installs.get(host)
    return install is None or install.is_layout_known


def _qsub_config_was_read(system: System, host: Host) -> bool:
    install = system.cluster.system(Torque).installs.get(host)
    return install is None or host.has_read(install.qsub_config_path)


QMGR_READ = Requirement(_qmgr_was_read, "qmgr's settings are known only from a running server", is_optional=True)
QUEUES_READ = Requirement(_queues_were_read, "the queues are known only from a running server", is_optional=True)
LAYOUT_READ = Requirement(_layout_was_read, "the source does not show mom_priv/mom.layout", is_optional=True)
QSUB_CONFIG_READ = Requirement(_qsub_config_was_read, "torque.cfg was not read", is_optional=True)
NODE_GPUS = Requirement(_gpus_are_known, "the devices of some nodes are not known", is_optional=True)
NODE_CPUS = Requirement(_cpus_are_known, "the CPUs of some nodes are not known", is_optional=True)
