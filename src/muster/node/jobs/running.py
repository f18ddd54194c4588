"""Submit test jobs as a user, wait for their output, and leave nothing behind."""

import binascii
import contextlib
import os
import pwd
import re
import shutil
import tempfile
import time
from typing import Dict, List

from ...formats.secrets.masking import mask_texts, stars
from ..dag.owner import as_user
from ..root import Root
from ..survey import Json
from .client import COMMAND_LIMIT, ENDED, FAILED, STUCK, WAITING, Client, CommandFailed, Status
from .htcondor import CondorClient
from .pbs import OpenPbsClient, TorqueClient
from .slurm import SlurmClient

CLIENTS = {"slurm": SlurmClient, "htcondor": CondorClient, "torque": TorqueClient, "openpbs": OpenPbsClient}
_PATH = "/usr/local/bin:/usr/bin:/bin"
_SCRIPT_NAME = "job.sh"
_SCRIPT = '#!/bin/sh\nPATH=/usr/bin:/bin\necho {} "$(uname -n)" "$(id -un 2>/dev/null)"\n'
_LONGEST_OUTPUT = 1 << 16  # A prolog or a login script may print too.
_LONGEST_PAUSE = 5  # Seconds.


class Ending:
    NOT_SENT, REFUSED, RAN, FAILED, LATE, SILENT = "not sent", "refused", "ran", "failed", "late", "silent"


def _seconds_to_submit(count: int) -> int:
    return COMMAND_LIMIT + count


def seconds_to_run(count: int, time_limit: int) -> int:
    """The longest that a request takes: a canary, the others, asking why and cancelling, each with a hung command."""
    return 2 * _seconds_to_submit(count) + 3 * time_limit + 10 * COMMAND_LIMIT


def run_jobs(root: Root, request: Json) -> Json:
    name = request["user"]
    try:
        account = pwd.getpwnam(name)
    except KeyError:
        return {"failure": "the host has no user " + name}
    if account.pw_uid == 0:
        return {"failure": "{} is root by another name".format(name)}
    if os.geteuid() not in (0, account.pw_uid):
        return {"failure": "only root can act as {} (set ansible_become, or use --become)".format(name)}
    own = {"HOME": account.pw_dir, "USER": name, "LOGNAME": name, "SHELL": account.pw_shell, "PATH": _PATH}
    job_name = "muster-" + binascii.hexlify(os.urandom(4)).decode()  # PBS takes 15 characters.
    client = CLIENTS[request["client"]](request, dict(request["environment"], **own), job_name)
    if not client.programs[client.commands[0]]:
        return {"failure": client.commands[0] + " is not installed"}
    limit = seconds_to_run(len(request["jobs"]), request["seconds"])
    return as_user(account.pw_uid, lambda: _in_own_directory(client, account.pw_dir), limit)


def _in_own_directory(client: Client, home: str) -> Json:
    """A portal keeps a job's files in its owner's home."""
    os.setsid()  # So that it tidies up even if the connection is lost.
    try:
        directory = tempfile.mkdtemp(prefix="muster-ready-", dir=home)
    except OSError as error:
        return {"failure": "no directory can be made in {}: {}".format(home, error.strerror)}
    try:
        os.chdir(directory)
        with open(_SCRIPT_NAME, "w") as script:
            script.write(_SCRIPT.format(client.job_name))
        os.chmod(_SCRIPT_NAME, 0o755)
        return {"jobs": mask_texts([job.answer for job in _Jobs(client).run()], stars)}
    finally:
        os.chdir("/")
        shutil.rmtree(directory, ignore_errors=True)


class _Job:
    def __init__(self, number: int, wanted: Json) -> None:
        self.node: str = wanted["node"]
        self.queues: List[str] = wanted["queues"] or [""]
        self.output = "{}.out".format(number)
        self.is_tried = False
        self.id = ""
        self.status = Status(WAITING)
        self.printed: Dict[str, str] = {}
        self.answer: Json = {"ending": Ending.NOT_SENT, "reason": "submitting the others took too long"}

    @property
    def is_settled(self) -> bool:
        return self.status.phase in (STUCK, FAILED) or (self.status.phase == ENDED and bool(self.printed))


class _Jobs:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._jobs = [_Job(*each) for each in enumerate(client.request["jobs"])]

    def run(self) -> List[_Job]:
        try:
            if not self._client.can_drain or self._passes_canary():
                self._submit([job for job in self._jobs if not job.is_tried])
                self._wait([job for job in self._submitted if not job.is_settled])
            self._conclude()
        finally:
            self._cancel()
        return self._jobs

    @property
    def _submitted(self) -> List[_Job]:
        return [job for job in self._jobs if job.id]

    def _passes_canary(self) -> bool:
        """Send jobs one at a time until one has run, so that a user whom the nodes refuse drains only one."""
        deadline = time.monotonic() + self._client.request["seconds"]
        for job in self._jobs:
            if time.monotonic() > deadline:
                break
            self._submit([job])
            self._wait([job] if job.id else [])
            if job.printed:
                return True
            if job.id:
                break
        for job in self._jobs:
            if not job.is_tried:
                job.answer["reason"] = "the first node's job did not run, and one that can't start drains its node"
        return False

    def _submit(self, jobs: List[_Job]) -> None:
        deadline = time.monotonic() + _seconds_to_submit(len(jobs))
        for job in jobs:
            job.is_tried = True
            # A scheduler's own syntax could make more than one node's name of anything else.
            if not re.fullmatch(r"\w[\w.-]*", job.node, re.ASCII):
                job.answer["reason"] = "the node's name is not plain"
                continue
            for queue in job.queues:
                if job.id or time.monotonic() > deadline:
                    break
                try:
                    job.id = self._client.submit(_SCRIPT_NAME, job.output, job.node, queue)
                except CommandFailed as failure:
                    if job.answer["ending"] != Ending.REFUSED:  # The first queue is the likeliest.
                        job.answer = {"ending": Ending.REFUSED, "reason": str(failure)}

    def _wait(self, jobs: List[_Job]) -> None:
        deadline, pause = time.monotonic() + self._client.request["seconds"], 0.3
        while jobs and time.monotonic() < deadline:
            time.sleep(max(0, min(pause, deadline - time.monotonic())))
            pause = min(pause * 1.3, _LONGEST_PAUSE)
            self._look(jobs)
            jobs = [job for job in jobs if not job.is_settled]

    def _look(self, jobs: List[_Job]) -> None:
        try:
            known = self._client.statuses([job.id for job in jobs])
            otherwise = Status(ENDED)
        except CommandFailed as failure:  # A busy server may answer the next time.
            known, otherwise = {}, Status(WAITING, str(failure))
        present = set(os.listdir("."))  # NFS remembers that a name was missing until its directory is read again.
        for job in jobs:
            job.status = known.get(job.id, otherwise)
            if job.output in present:
                job.printed = self._printed_in(job.output)

    def _printed_in(self, path: str) -> Dict[str, str]:
        with contextlib.suppress(OSError), open(path, "rb") as file:
            text = file.read(_LONGEST_OUTPUT).decode("utf-8", "replace")
            match = re.search(self._client.job_name + r" (?P<hostname>\S+) (?P<user>.*)\n", text)
            return match.groupdict() if match else {}
        return {}

    def _conclude(self) -> None:
        deadline = time.monotonic() + _seconds_to_submit(len(self._jobs))
        for job in self._submitted:
            phase, reasons = job.status.phase, [job.status.reason]
            if job.printed and phase in (WAITING, ENDED):
                job.answer = dict(job.printed, id=job.id, ending=Ending.RAN)
                continue
            if phase != ENDED and time.monotonic() < deadline:
                with contextlib.suppress(CommandFailed):
                    reasons.append(self._client.explain(job.id, job.node))
            ending = {WAITING: Ending.LATE, ENDED: Ending.SILENT}.get(phase, Ending.FAILED)
            reason = ". ".join(each.rstrip(".") for each in reasons if each)
            job.answer = {"id": job.id, "ending": ending, "reason": reason}

    def _cancel(self) -> None:
        """A submission that seemed to fail may have gone through."""
        queued = [job for job in self._submitted if job.status.phase in (WAITING, STUCK)]
        if not queued and all(job.id or not job.is_tried for job in self._jobs):
            return
        try:
            self._client.cancel([job.id for job in queued])
        except CommandFailed as failure:
            for job in queued:
                job.answer["left"] = str(failure)
