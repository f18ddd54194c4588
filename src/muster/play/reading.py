"""Read a play's host, live or from its tree."""

import time
from pathlib import Path

from muster.formats.etc_hosts import is_ipv4
from muster.plan.target import Target
from muster.play.action import MusterAction
from muster.play.gathering import put_host
from muster.snapshot.records import HostRecord, absorb, collect_request
from muster.snapshot.tree import read_root
from muster.state.memory import Memory
from muster.variables.general import ROOT


class ReadingAction(MusterAction):
    def read_host(self) -> HostRecord:
        groups = sorted(f"{group}" for group in self.variables["group_names"] if group != "ungrouped")
        host = HostRecord(self.host_name, groups, self.muster_variables())
        root = self.root_of(host.variables.pop(ROOT.name, None), self.variables.get("inventory_dir"))
        put_host(self.directory, host, read_root(host, Path(root), self.key) if root else self._read_node(host))
        return host

    def target(self, host: HostRecord) -> Target:
        return Target(host.name, host.root, host.is_copy, self.ask_node)

    def _read_node(self, host: HostRecord) -> dict[str, bytes]:
        memory = Memory(self.state)
        last = memory.host(host.name)
        digests = {file.content for file in last.files.values() if file.content} if last else set()
        held = {digest: data for digest in digests if (data := memory.content(digest)) is not None}
        answer = self.ask_node(collect_request(host, self.key) | {"held": sorted(held)})
        if "failure" in answer:
            host.failure = answer["failure"]
            return {}
        contents = absorb(host, answer)
        contents |= {file.content: held[file.content] for file in host.files.values() if file.content in held}
        host.taken = time.time()
        address = f"{self.value_of('ansible_host') or host.name}"
        if is_ipv4(address):
            host.facts["reached_at"] = address
        # Only a server is sent every name: for all hosts, that would grow with the square of their number.
        names = {f"{name}".lower() for name in self.variables["groups"]["all"]} if host.is_server else set()
        if names := names - host.facts["lookups"].keys():
            host.facts["lookups"] |= self.ask_node({"operation": "resolve", "names": sorted(names)}).get("lookups", {})
        memory.keep(host, contents)
        return contents
