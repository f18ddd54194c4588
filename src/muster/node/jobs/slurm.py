"""Slurm's commands, as Open OnDemand runs them."""

import re
from typing import Dict, List, Optional

from ..slurm import checking
from .client import ENDED, FAILED, STUCK, WAITING, Client, CommandFailed, Status, in_short

_OVER = ("COMPLETED", "COMPLETING")
_BROKEN = ("BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT")


class SlurmClient(Client):
    commands = ("sbatch", "squeue", "scancel", "sinfo")
    can_drain = True

    def find(self, name: str) -> Optional[str]:
        return super().find(name) if self.request["directories"] else checking.find(name)

    def _ask(self, name: str, *arguments: str, text: str = "") -> str:
        cluster = ["--clusters=" + self.request["cluster"]] if self.request["cluster"] else []
        return self.run(name, *cluster, *arguments, text=text)

    def submit(self, script: str, output: str, node: str, queue: str) -> str:
        # With no environment of its own, a job gets the one that slurmd fetches on the node by `su - USER`.
        options = ["--parsable", "--export=NONE", "--job-name=" + self.job_name, "--output=" + output, "--time=2"]
        options += ["--nodes=1", "--nodelist=" + node] + (["--partition=" + queue] if queue else [])
        with open(script) as file:
            said = self._ask("sbatch", *options, text=file.read())
        match = re.search(r"(?m)^([0-9]+)(;\S+)?$", said)
        if not match:
            raise CommandFailed("sbatch printed no job id: " + in_short(said))
        return match.group(1)

    def statuses(self, ids: List[str]) -> Dict[str, Status]:
        said = self._ask("squeue", "--noheader", "--all", "--states=all", "--name=" + self.job_name, "-o", "%i %T %r")
        rows = re.findall(r"(?m)^([0-9]+) (\S+) (.*)", said)
        return {id: _status(state, reason.strip()) for id, state, reason in rows}

    def explain(self, id: str, node: str) -> str:
        """slurmd drains its node when it can't start a job."""
        said = self._ask("sinfo", "--noheader", "--all", "--nodes=" + node, "-o", "%T|%E")
        out = re.search(r"(?m)^((?:drain|down|fail)\S*)\|(.*)", said)
        return "The node is now {}: {}".format(*out.groups()) if out else ""

    def cancel(self, ids: List[str]) -> None:
        self._ask("scancel", "--user=" + self.request["user"], "--name=" + self.job_name)


def _status(state: str, reason: str) -> Status:
    told = state if reason in ("", "None") else "{}, {}".format(state, reason)
    if state in _OVER:
        return Status(ENDED)
    if state in _BROKEN:
        return Status(FAILED, told)
    return Status(STUCK if "held" in reason.lower() or state == "REQUEUE_HOLD" else WAITING, told)
