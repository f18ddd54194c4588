"""Read live nodes, sending for only those contents that the controller lacks."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from muster.node.survey import Json
from muster.play.gathering import put_contents
from muster.play.run_directory import RunDirectory
from muster.snapshot.records import HostRecord, absorb, collect_request
from muster.state.memory import Memory

Ask = Callable[[Mapping[str, Json]], Mapping[str, Json]]  # Requests and answers, by host.


@dataclass(frozen=True)
class LiveReader:
    directory: RunDirectory
    memory: Memory
    key: str
    inventory: Iterable[str]
    ask: Ask

    def read(self, hosts: list[HostRecord]) -> None:
        answers = self.ask({host.name: collect_request(host, self.key) | {"held": self._held(host)} for host in hosts})
        for host in hosts:
            answer = answers[host.name]
            host.failure = answer.get("failure")
            if not host.failure:
                contents = absorb(host, answer)
                host.taken = time.time()
                self._resolve_the_rest(host)
                put_contents(self.directory, contents)
                self.memory.keep(host, contents)
                if not host.is_server and not self.directory.has("example"):
                    self.directory.put("example", "", _digests(host))
            self.directory.put("host", host.name, host)

    def ask_one(self, name: str, request: Json) -> Json:
        return self.ask({name: request})[name]

    def _held(self, host: HostRecord) -> list[str]:
        """What it had last time or, if it is new, what the first node of this run has."""
        last = self.memory.host(host.name)
        held = []
        for digest in _digests(last) if last else self.directory.get("example") or ():
            if not self.directory.has("content", digest) and (data := self.memory.content(digest)) is not None:
                put_contents(self.directory, {digest: data})
            held += [digest] if self.directory.has("content", digest) else []
        return held

    def _resolve_the_rest(self, host: HostRecord) -> None:
        """Only a server is sent every name: for all hosts, that would grow with the square of their number."""
        names = {f"{name}".lower() for name in self.inventory} if host.is_server else set()
        if names := names - host.facts["lookups"].keys():
            answer = self.ask_one(host.name, {"operation": "resolve", "names": sorted(names)})
            host.facts["lookups"] |= answer.get("lookups", {})


def _digests(host: HostRecord) -> list[str]:
    return sorted({file.content for file in host.files.values() if file.content})
