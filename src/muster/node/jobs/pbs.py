"""The commands of TORQUE and OpenPBS."""

import re
from typing import Dict, List, Optional

from .. import programs
from .client import ENDED, FAILED, STUCK, WAITING, Client, CommandFailed, Status, in_short

_DIRECTORIES = ("/opt/torque/bin", "/usr/local/torque/bin", "/opt/pbs/bin")
_GONE = re.compile(r"Unknown Job Id|Job has finished", re.IGNORECASE)


class TorqueClient(Client):
    commands = ("qsub", "qstat", "qdel")
    one_node = "nodes={}"

    def find(self, name: str) -> Optional[str]:
        return programs.find(name, [*self.request["directories"], *_DIRECTORIES])

    def submit(self, script: str, output: str, node: str, queue: str) -> str:
        options = ["-N", self.job_name, "-j", "oe", "-o", output, "-m", "n", "-S", "/bin/sh"]
        said = self.run("qsub", *options, "-l", self.one_node.format(node), "-l", "walltime=00:02:00", script)
        match = re.search(r"(?m)^[0-9]+(\.[\w.-]+)?$", said)
        if not match:
            raise CommandFailed("qsub printed no job id: " + in_short(said))
        return match.group()

    def statuses(self, ids: List[str]) -> Dict[str, Status]:
        """One at a time, since qstat fails if any job has left the queue."""
        found = {}
        for id in ids:
            try:
                found[id] = _status(self.run("qstat", "-f", id))
            except CommandFailed as failure:
                if not _GONE.search(str(failure)):
                    raise
        return found

    def cancel(self, ids: List[str]) -> None:
        if ids:
            self.run("qdel", *ids)


class OpenPbsClient(TorqueClient):
    one_node = "select=1:host={}"


def _status(listing: str) -> Status:
    """qstat continues a long value on lines that start with a tab."""
    told = {name.lower(): value for name, value in re.findall(r"(?m)^ +(\w+) = (.*)", listing.replace("\n\t", ""))}
    state, status = told.get("job_state", ""), told.get("exit_status", "0")
    reason = in_short(", ".join(filter(None, ("state " + state, told.get("comment"), told.get("sched_hint")))))
    if state in ("C", "F"):
        has_failed = status != "0" or "sched_hint" in told  # A MOM says there that it could not deliver the output.
        return Status(FAILED, "{}, exit status {}".format(reason, status)) if has_failed else Status(ENDED)
    return Status(STUCK if state == "H" else WAITING, reason)
