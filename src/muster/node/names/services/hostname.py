"""Set the running hostname."""

import socket

from ...running.daemons import TOPIC
from ...running.state import SECTION
from ...services import Service
from ...survey import Json

RENAMED = "daemons take the new name at their next start: restart them when the node is idle"


class Hostname(Service):
    order = 10  # Daemons are told last, when all else is in place.

    def intent(self) -> str:
        return "set the running hostname to " + self.options["name"]

    def foresee(self, facts: Json) -> None:
        facts["hostname"] = self.options["name"]
        for state in facts.get(SECTION, {}).get(TOPIC, {}).values():
            if isinstance(state, dict) and "pid" in state:
                state["left_to_do"] = [*state.get("left_to_do", ()), RENAMED]

    def observe(self) -> Json:
        return {"name": socket.gethostname()}

    def reads(self, path: str) -> bool:
        return False

    def is_in_force(self) -> bool:
        return socket.gethostname() == self.options["name"]

    def reload(self) -> str:
        socket.sethostname(self.options["name"])
        return self.intent()

    def restore(self) -> str:
        if socket.gethostname() != self.options["name"]:
            return ""
        socket.sethostname(self.before["name"])
        return "set the running hostname back to " + str(self.before["name"])
