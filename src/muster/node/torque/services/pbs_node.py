"""Add a node to a running pbs_server, which keeps its own list and would undo an edit."""

import os
import re
from typing import Dict, Tuple

from ... import machine, programs
from ...files import Refusal
from ...services import Service
from ...survey import Json

FORESEEN = "foreseen_nodes"
NODE_NAME = re.compile(r"[a-z][a-z0-9._-]*")
_TIME_LIMIT = 60


class PbsNode(Service):
    """Options: `name`, and `attributes`, such as np=16."""

    format_version = 4

    def __init__(self, options: Dict[str, str], state_directory: str = "") -> None:
        super().__init__(options, state_directory)
        self._name, attributes = options["name"], options.get("attributes", "")
        if not NODE_NAME.fullmatch(self._name) or not re.fullmatch(r"(np=[0-9]+)?", attributes):
            raise ValueError("the service pbs_node can't create {} {}".format(self._name, attributes))
        self._creation = " ".join(filter(None, ("create node", self._name, attributes)))

    def intent(self) -> str:
        return "run qmgr -c '{}'".format(self._creation)

    def foresee(self, facts: Json) -> None:
        facts["torque"][FORESEEN] = [*facts["torque"].get(FORESEEN, ()), self._name]

    def observe(self) -> Json:
        answers, said = self._qmgr("list server")
        if not answers:
            raise Refusal("qmgr does not answer: " + said)
        return {"was_listed": self._listing()[0]}

    def reads(self, path: str) -> bool:
        return False

    def is_in_force(self) -> bool:
        return bool(self.before["was_listed"])

    def reload(self) -> str:
        return "" if self._listing()[0] else self._must(self._creation)

    def restore(self) -> str:
        is_listed, said = self._listing()
        if self.before["was_listed"] or not is_listed:
            return ""
        if re.search(r"\bjobs = \S", said):
            raise Refusal("{} has jobs, so it was not deleted: drain it, and delete it with qmgr".format(self._name))
        return self._must("delete node " + self._name)

    def _listing(self) -> Tuple[bool, str]:
        succeeded, said = self._qmgr("list node " + self._name)
        return succeeded and bool(re.search(r"(?i)^Node \S", said)), said

    def _must(self, directive: str) -> str:
        succeeded, said = self._qmgr(directive)
        if not succeeded:
            raise Refusal("qmgr refused to {}: {}".format(directive, said))
        return "ran qmgr -c '{}'".format(directive)

    def _qmgr(self, directive: str) -> Tuple[bool, str]:
        server = machine.daemon("pbs_server") or machine.daemon("pbs_server.bin")
        prefix = os.path.dirname(os.path.dirname(machine.executable(server.pid))) if server else ""
        program = programs.find("qmgr", [prefix + "/bin"]) if server else None
        if not program:
            return False, "pbs_server is not running, or qmgr is not installed"
        succeeded, output = programs.run([program, "-c", directive], _TIME_LIMIT)
        return succeeded, " ".join(output.split())[:2000]
