"""Read the hosts that are behind relays, and save the snapshot if one is wanted."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from muster.node.survey import Json
from muster.plan.target import Target
from muster.play.gathering import Order, gather
from muster.play.piping import end_children
from muster.play.reading import ReadingAction
from muster.snapshot import store
from muster.variables.general import SNAPSHOT_FILE

if TYPE_CHECKING:
    from muster.play.relay import Relay

_HOSTS_IN_A_JOB = 500  # This bounds the memory, and what a lost relay takes with it.


class ActionModule(ReadingAction):
    _VALID_ARGS = frozenset[str]()

    def act(self) -> Json:
        self.note_scope()
        shares: dict[str, list[Order]] = defaultdict(list)
        for order in self.directory.all("order"):
            shares[order.route.relay].append(order)
        if shares:
            self._read_all(shares)
            self.directory.clear("order")
        if path := self.settings.get(SNAPSHOT_FILE.name):
            store.save(gather(self.directory), Path(path))
        return {}

    def _read_all(self, shares: dict[str, list[Order]]) -> None:
        relays = {name: self.relay(name) for name in shares}
        limit = max(relays[name].seconds_for([self.limited({})] * len(orders)) for name, orders in shares.items())
        deadline = time.monotonic() + limit
        with ThreadPoolExecutor(len(shares)) as pool:
            jobs = [pool.submit(self._read_share, relays[name], orders) for name, orders in shares.items()]
            while wait(jobs, max(1, deadline - time.monotonic())).not_done:
                end_children()
        for job in jobs:
            job.result()

    def _read_share(self, relay: "Relay", orders: list[Order]) -> None:
        routes = {order.host.name: order.route for order in orders}
        reader = self.reader(lambda requests: relay.ask({n: self.limited(r) for n, r in requests.items()}, routes))
        for start in range(0, len(orders), _HOSTS_IN_A_JOB):
            reader.read([order.host for order in orders[start : start + _HOSTS_IN_A_JOB]])
        for order in orders:
            if order.recovers and order.host.facts.pop("interrupted", None):
                name = order.host.name
                outcome = Target(name, connection=partial(reader.ask_one, name)).recover()
                self.directory.put("recovery", name, outcome)
                reader.read([order.host])
