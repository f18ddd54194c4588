"""Read one host, live or from its tree, into the run's directory."""

from pathlib import Path

from muster.failure import MusterError
from muster.formats.etc_hosts import is_ipv4
from muster.node.survey import Json
from muster.play.action import MusterAction
from muster.snapshot.records import HostRecord, absorb, collect_request
from muster.snapshot.tree import read_root
from muster.variables.general import ROOT


class ActionModule(MusterAction):
    _VALID_ARGS = frozenset({"only_if_repaired"})

    def act(self) -> Json:
        """It never fails: what went wrong is told once for all hosts, by the task that judges."""
        if self.host_name == self.variables["ansible_play_batch"][0]:
            self.note_hosts()
        if self._task.args.get("only_if_repaired"):
            outcome = self.directory.get("outcome", self.host_name)
            if not (outcome and outcome.is_applied):
                return {}
        try:
            if self.variables["groups"].get("all") or self.host_name != "localhost":
                self._collect()
        except MusterError as error:
            self.directory.put("problem", self.host_name, str(error))
        return {}

    def _collect(self) -> None:
        groups = sorted(f"{group}" for group in self.variables["group_names"] if group != "ungrouped")
        host = HostRecord(self.host_name, groups, self.muster_variables())
        root = host.variables.pop(ROOT.name, None)
        if root:
            contents = read_root(host, Path(self.variables.get("inventory_dir") or "", Path(root).expanduser()))
        else:
            contents = self._read_node(host)
        self.directory.put_host(host, contents)

    def _read_node(self, host: HostRecord) -> dict[str, bytes]:
        answer = self.ask_node(collect_request(host))
        if "failure" in answer:
            host.failure = answer["failure"]
            return {}
        contents = absorb(host, answer)
        address = f"{self.value_of('ansible_host') or host.name}"
        if is_ipv4(address):
            host.facts["reached_at"] = address
        # Only a server is sent every name: for all hosts, that would grow with the square of their number.
        names = {f"{name}".lower() for name in self.variables["groups"]["all"]} if host.is_server else set()
        if names := names - host.facts["lookups"].keys():
            host.facts["lookups"] |= self.ask_node({"operation": "resolve", "names": sorted(names)}).get("lookups", {})
        return contents
