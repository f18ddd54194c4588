"""Read the hosts that are behind relays, and save the snapshot if one is wanted."""

import time
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from muster.model.facts import Facts
from muster.node.survey import Json
from muster.plan.target import Target
from muster.play.gathering import RelayRequest, gather
from muster.play.piping import terminate_children
from muster.play.reading import ReadingAction
from muster.play.site_variables import AllHosts
from muster.snapshot import store
from muster.variables.general import SNAPSHOT_FILE

if TYPE_CHECKING:
    from muster.play.relay import Relay

_HOSTS_IN_A_JOB = 500  # This bounds the memory, and the work that is lost if a relay fails.


class ActionModule(ReadingAction):
    def act(self) -> Json:
        self.record_scope()
        by_relay: dict[str, list[RelayRequest]] = defaultdict(list)
        for request in self.directory.all("relay_request"):
            by_relay[request.route.relay].append(request)
        if by_relay:
            self._read_through_all(by_relay)
            self.directory.clear("relay_request")
        if words := frozenset().union(*self.directory.all("words_for_hostvars")):
            hosts = AllHosts(self._templar, self.variables["hostvars"])
            self.directory.put("hostvars", "", {f"{name}": each.among(words) for name, each in hosts.items()})
        if path := self.settings.get(SNAPSHOT_FILE.name):
            store.save(gather(self.directory), Path(path))
        return {}

    def _read_through_all(self, by_relay: dict[str, list[RelayRequest]]) -> None:
        relays = {name: self.relay(name) for name in by_relay}
        one_host = self.with_time_limit({})
        limit = max(relays[name].seconds_for([one_host] * len(requests)) for name, requests in by_relay.items())
        deadline = time.monotonic() + limit
        with ThreadPoolExecutor(len(by_relay)) as pool:
            jobs = [pool.submit(self._read_through, relays[name], requests) for name, requests in by_relay.items()]
            while wait(jobs, max(1, deadline - time.monotonic())).not_done:
                terminate_children()
        for job in jobs:
            job.result()

    def _read_through(self, relay: "Relay", requests: list[RelayRequest]) -> None:
        routes = {each.host.name: each.route for each in requests}

        def ask(by_host: Mapping[str, Json]) -> dict[str, Json]:
            return relay.ask({name: self.with_time_limit(each) for name, each in by_host.items()}, routes)

        reader = self.reader(ask)
        for start in range(0, len(requests), _HOSTS_IN_A_JOB):
            reader.read([each.host for each in requests[start : start + _HOSTS_IN_A_JOB]])
        for host in (each.host for each in requests if each.recovers):
            if Facts.read(host.facts).interrupted:
                target = Target(host.name, connection=partial(reader.ask_one, host.name), inventory=self.inventory)
                outcome = target.recover()
                self.directory.put("recovery", host.name, outcome)
                host.facts.pop("interrupted")  # A second reading adds facts, and removes none.
                reader.read([host])
