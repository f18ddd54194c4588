"""HTCondor's commands."""

import re
from typing import Dict, List, Optional

from ..htcondor import condor_tools
from .client import ENDED, FAILED, STUCK, WAITING, Client, CommandFailed, Status, in_short

# A machine is known by its full name, which ends in a domain that only its own startd can tell.
_DESCRIPTION = """\
executable = {script}
output = {output}
error = {output}.error
batch_name = {name}
notification = never
requirements = TARGET.Machine == "{node}" || substr(TARGET.Machine, 0, {length}) == "{node}."
queue
"""
_REMOVED, _COMPLETED, _HELD = "3", "4", "5"


class CondorClient(Client):
    commands = ("condor_submit", "condor_q", "condor_rm")

    def find(self, name: str) -> Optional[str]:
        return condor_tools.find(name)

    @property
    def _own_jobs(self) -> List[str]:
        return ["-constraint", 'JobBatchName == "{}"'.format(self.job_name)]

    def submit(self, script: str, output: str, node: str, queue: str) -> str:
        text = _DESCRIPTION.format(script=script, output=output, name=self.job_name, node=node, length=len(node) + 1)
        said = self.run("condor_submit", "-terse", "-", text=text)
        match = re.search(r"(?m)^([0-9]+\.[0-9]+) - ", said)
        if not match:
            raise CommandFailed("condor_submit printed no job id: " + in_short(said))
        return match.group(1)

    def statuses(self, ids: List[str]) -> Dict[str, Status]:
        said = self.run("condor_q", *self._own_jobs, "-af:t", "ClusterId", "ProcId", "JobStatus", "HoldReason")
        rows = re.findall(r"(?m)^([0-9]+)\t([0-9]+)\t([0-9]+)\t(.*)", said)
        return {cluster + "." + process: _status(state, reason) for cluster, process, state, reason in rows}

    def explain(self, id: str, node: str) -> str:
        """The last failure to match, and the lines of the analysis that count a machine."""
        said = self.run("condor_q", "-analyze", id)
        lines = re.findall(r"(?m)^(Reason for last match failure.*|\s+[1-9][0-9]* [a-z].*)", said)
        return "; ".join(map(in_short, lines))

    def cancel(self, ids: List[str]) -> None:
        self.run("condor_rm", *self._own_jobs)


def _status(state: str, reason: str) -> Status:
    if state == _HELD:
        return Status(STUCK, "held, " + in_short(reason))
    if state == _REMOVED:
        return Status(FAILED, "removed")
    return Status(ENDED) if state == _COMPLETED else Status(WAITING, "idle" if state == "1" else "running")
