"""OpenPBS's pbs_mom: its config with config.d, and what it would exit at."""

import posixpath
from functools import cache, cached_property

from muster.formats import lines, mounts
from muster.formats.path_status import ABSENT
from muster.formats.torque import openpbs_mom as directives
from muster.formats.torque.mom_config import Entry, MomConfig
from muster.formats.torque.openpbs_mom import CLIENT_HOST, Fault
from muster.model.permissions import status_of
from muster.model.resolution import resolve
from muster.model.terms import Answer, Service, service
from muster.node.torque.openpbs import CGROUPS_HOOK
from muster.systems.openpbs.model.install import OpenPbsInstall
from muster.systems.torque import Mom, Named

_SYSTEM_EVENTS = 0x2  # The bit of $logevent under which a reload is logged.


class OpenPbsMom(Mom):
    install: OpenPbsInstall
    takes_trailing_comments = False
    with_bad_usecp = "can make pbs_mom exit"

    @cached_property
    def paths(self) -> list[str]:
        """Without a config, the MOM does not go on to config.d."""
        directory = posixpath.join(self.install.mom_home, "mom_priv/config.d")
        found = self.host.paths_in(directory) if self.host.exists(self.path) is not Answer.NO else []
        names = [posixpath.basename(path) for path in found if self.host.file(path).kind in ("file", "unknown")]
        return [self.path, *(f"{directory}/{name}" for name in directives.in_reading_order(names))]

    @cached_property
    def config(self) -> MomConfig | None:
        """None unless every file was read."""
        files = [self.host.read(path, directives.parse) for path in self.paths]
        return None if None in files else files[0]

    @cached_property
    def entries(self) -> list[Entry]:
        if self.config is None:
            return []
        more = ((path, self.host.peek(path, directives.parse)) for path in self.paths[1:])
        return [*self.config.entries, *(each._replace(path=path) for path, file in more for each in file.entries)]

    @cached_property
    def faults(self) -> list[Fault]:
        """None in a snapshot from before PBS_MOM_HOME was followed."""
        home = self.install.value("PBS_MOM_HOME") or self.install.value("PBS_HOME")
        if self.config is None or home.rstrip("/") != self.install.mom_home:
            return []
        parser = _FAULTS[self._has_whole_table]
        found = ((path, fault) for path in self.paths for fault in self.host.peek(path, parser))
        return [fault._replace(entry=fault.entry._replace(path=path)) for path, fault in found]

    @cached_property
    def _has_whole_table(self) -> bool:
        return directives.is_table_whole(self.install.version_text)

    @cached_property
    def servers(self) -> list[Named]:
        """A `$clienthost` line admits one more host, and names no server."""
        return self.install.default_servers

    @cached_property
    def advertised(self) -> Named | None:
        if leaves := self.install.hosts_in("PBS_LEAF_NAME"):
            return leaves[0]
        return Named(self.host.hostname, self.host.stored_hostname[1]) if self.host.hostname else None

    @property
    def node_name(self) -> str:
        """What the MOM and its hooks take the node's name to be."""
        given = [self.install.value("PBS_MOM_NODE_NAME"), *(each.value for each in self.directives("momname"))]
        return given[-1] or (self.host.hostname or "").partition(".")[0]

    @property
    def runs_cgroups_hook(self) -> Answer:
        """The server sends each MOM its hooks, which a copy of configuration files may leave out."""
        path = self.install.mom_home + CGROUPS_HOOK
        if not self.host.has_read(path) or (self.host.record.is_copy and self.host.exists(path) is Answer.NO):
            return Answer.UNKNOWN
        written = [line.text.strip() for line in self.host.peek(path, lines.split)]
        return Answer.of(bool(written) and "enabled=false" not in written)

    @property
    def logs_reloads(self) -> bool:
        masks = [self.table.row(each.key).kind.meaning(each.value) for each in self.directives("logevent")[-1:]]
        return all(not isinstance(mask, float) or int(mask) & _SYSTEM_EVENTS for mask in masks)

    def knows(self, key: str) -> bool:
        return not (key.startswith("$") and _is_refused(key[1:], self._has_whole_table))

    def why_refused(self, key: str, value: str) -> str | None:
        if key.startswith("$") and directives.is_refused(key[1:], has_whole_table=True):
            return "pbs_mom exits if it lacks that directive"
        if bad := self.table.row(key).kind.fault(value, None):
            return f"pbs_mom would exit, since that {bad.reason}"
        return f"make {value} resolve first" if key == CLIENT_HOST and resolve(self.host, value).is_missing else None

    @cached_property
    def reload_hazard(self) -> str | None:
        if any(fault.is_fatal for fault in self.faults):
            return "pbs_mom exits on SIGHUP at a line that it refuses"
        if any(resolve(self.host, each.value).is_missing for each in self.directives("clienthost")):
            return "pbs_mom exits on SIGHUP while a $clienthost does not resolve"
        needed = directives.directories_in(MomConfig([], self.entries))
        if any(status_of(self.host, mounts.normal(path)).kind == ABSENT for path in needed):
            return "pbs_mom exits on SIGHUP while a directory that its config names is missing"
        if any(each.path == self.path for each in self.insecure_paths):
            return "pbs_mom exits on SIGHUP while others than root may write to its config"
        return super().reload_hazard

    @property
    def reload(self) -> Service:
        """The node checks the files once more, just before the signal."""
        options = dict(super().reload.options, config=self.path)
        return service("pbs_mom", **options, has_whole_table="yes" if self._has_whole_table else "no")


_is_refused = cache(directives.is_refused)
# A function for each, since parses are shared by function.
_FAULTS = {
    True: lambda data: list(directives.faults_in(directives.parse(data), has_whole_table=True)),
    False: lambda data: list(directives.faults_in(directives.parse(data), has_whole_table=False)),
}
