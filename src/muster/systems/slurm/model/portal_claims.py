"""What a portal's files claim of its host. The portal runs as each user in turn."""

import posixpath
from collections.abc import Iterator

from muster.formats.secrets.digests import MARK
from muster.formats.slurm import portal_server
from muster.formats.uses import EVERY_USER, HostUse, Node, PathUse, Use
from muster.model.claims import Claim
from muster.model.settings import Written
from muster.node.slurm.portal import SUBMIT_COMMAND
from muster.systems.slurm.facts import SlurmFacts
from muster.systems.slurm.messages import NO_PORTAL_CLUSTER
from muster.systems.slurm.model.portal import ERB, ClusterFile, Portal, entries

_PORTAL = "Open OnDemand"
_CLUSTER_FILE = PathUse(Node.FILE, user=EVERY_USER, symptom=NO_PORTAL_CLUSTER)
_CONF = PathUse(Node.FILE, user=EVERY_USER)
_COMMAND = PathUse(Node.PROGRAM, user=EVERY_USER)
_SUBMIT_HOST = HostUse(is_fatal=False)  # ssh may know it by an alias.
_COMMANDS = (SUBMIT_COMMAND, "sacct", "sacctmgr", "scancel", "scontrol", "sinfo", "squeue")


def claims_of_portal(portal: Portal) -> Iterator[Claim[Use]]:
    for name, named, number in (portal.host.facts_of(SlurmFacts) or SlurmFacts()).portal_paths:
        if name in portal_server.USES:
            yield Claim(portal_server.USES[name], (named,), _PORTAL, Written(name, named, portal_server.PATH, number))
    for path, file in portal.slurm_files.items():
        yield Claim(_CLUSTER_FILE, (path,), _PORTAL)
        yield from (each for each in _of_job(path, file) if MARK not in each.named[0] and not ERB.search(each.named[0]))


def _of_job(path: str, file: ClusterFile) -> Iterator[Claim[Use]]:
    def line(key: str) -> Written:
        return Written(key, file.value(key) or "", path, file.job[key].line)

    if relay := file.value("submit_host"):  # The commands run there.
        yield Claim(_SUBMIT_HOST, (relay.rpartition("@")[2],), _PORTAL, line("submit_host"))
        return
    overrides = entries(file.node_at("v2", "job", "bin_overrides"))
    for name, entry in overrides.items():
        if name in _COMMANDS and entry.value and entry.value.startswith("/"):
            yield Claim(_COMMAND, (entry.value,), _PORTAL, Written("bin_overrides", entry.value, path, entry.line))
    directory, conf = file.value("bin") or "", file.value("conf") or ""
    if directory.startswith("/") and SUBMIT_COMMAND not in overrides:
        yield Claim(_COMMAND, (posixpath.join(directory, SUBMIT_COMMAND),), _PORTAL, line("bin"))
    if conf.startswith("/"):
        yield Claim(_CONF, (conf,), _PORTAL, line("conf"))
