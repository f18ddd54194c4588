"""What the commands of every scheduler have to do for a test job."""

import subprocess
from typing import Dict, List, NamedTuple, Optional, Sequence

from .. import programs
from ..survey import Json

COMMAND_LIMIT = 20  # Seconds.
_LONGEST_QUOTE = 400
# A job that is WAITING may be running. One that is STUCK has failed, and stays in the queue until it is cancelled.
WAITING, STUCK, FAILED, ENDED = "waiting", "stuck", "failed", "ended"


class CommandFailed(Exception):
    """The command's own words."""


class Status(NamedTuple):
    phase: str
    reason: str = ""


def in_short(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_QUOTE]


class Client:
    """It runs as the job's owner, in the jobs' directory. No command goes through a shell."""

    commands: Sequence[str] = ()  # The first submits.
    can_drain = False  # A job that fails to start may take its node out of service.

    def __init__(self, request: Json, environment: Dict[str, str], job_name: str) -> None:
        self.request = request
        self.job_name = job_name  # All jobs of one request have it, and no other does.
        self._environment = environment
        self.programs = {name: self.find(name) for name in self.commands}

    def find(self, name: str) -> Optional[str]:
        return programs.find(name, self.request["directories"])

    def submit(self, script: str, output: str, node: str, queue: str) -> str:
        """Submit a script for one node, and give the job's id. Both files are named without a directory."""
        raise NotImplementedError

    def statuses(self, ids: List[str]) -> Dict[str, Status]:
        """Of the jobs that the scheduler still knows."""
        raise NotImplementedError

    def explain(self, id: str, node: str) -> str:
        """What more the scheduler says of a job that did not run."""
        return ""

    def cancel(self, ids: List[str]) -> None:
        """Cancel these jobs and, where the scheduler can select by name, any whose id never came back."""
        raise NotImplementedError

    def run(self, name: str, *arguments: str, text: str = "") -> str:
        """What a command prints, when it is given `text` to read."""
        program = self.programs[name]
        if not program:
            raise CommandFailed(name + " is not installed")
        try:
            done = subprocess.run(
                [program, *arguments],
                input=text.encode(),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=self._environment,
                timeout=COMMAND_LIMIT,
            )
        except subprocess.TimeoutExpired:
            raise CommandFailed("{} gave no answer in {} s".format(name, COMMAND_LIMIT)) from None
        except OSError as error:
            raise CommandFailed("{}: {}".format(program, error.strerror)) from None
        if done.returncode:
            said = (done.stderr or done.stdout).decode("utf-8", "replace")
            raise CommandFailed(in_short(said) or name + " failed, and said nothing")
        return done.stdout.decode("utf-8", "replace")
