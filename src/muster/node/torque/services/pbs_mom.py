"""A MOM gets SIGHUP and is never restarted, so that no running job dies."""

import os
import signal
import time
from typing import Optional

from ... import machine
from ...files import Refusal, replace
from ...root import Root
from ...services import Service
from ...survey import Json
from ..openpbs_check import reasons_to_exit

_RELOAD_TIME = 1.5  # Seconds. The signal ends the daemon's wait, and the daemon reads its config at once.


class PbsMom(Service):
    """Options: `pid_file` and, for OpenPBS, `config` and `has_whole_table`."""

    def intent(self) -> str:
        return "send SIGHUP to pbs_mom, if it is running"

    def foresee(self, facts: Json) -> None:
        daemon = facts.get("torque", {}).get("daemons", {}).get("pbs_mom")
        if daemon:
            daemon["reloaded"] = float("inf")

    def observe(self) -> Json:
        return {"was_running": self._pid() is not None}

    def check(self) -> None:
        reason = self._reason_to_exit() if self.before["was_running"] else None
        if reason:
            raise Refusal("pbs_mom would exit on SIGHUP: " + reason)

    def reload(self) -> str:
        pid = self._pid()
        if pid is None:
            return "pbs_mom is not running, so it was not reloaded"
        reason = self._reason_to_exit()  # An undo comes here without a check.
        if reason:
            return "pbs_mom was not reloaded, since it would exit: " + reason
        os.kill(pid, signal.SIGHUP)
        replace(os.path.join(self.state_directory, "pbs_mom.reloaded"), b"", 0o600)
        return "sent SIGHUP to pbs_mom"

    def probe(self) -> None:
        if self.before["was_running"]:
            time.sleep(_RELOAD_TIME)
            if self._pid() is None:
                raise Refusal("pbs_mom stopped after its SIGHUP: start it with -p, which keeps its jobs")

    def _reason_to_exit(self) -> Optional[str]:
        if "config" not in self.options:
            return None
        return next(reasons_to_exit(self.options["config"], self.options.get("has_whole_table") == "yes"), None)

    def _pid(self) -> Optional[int]:
        """The process in the lock file, and no other: a daemon's children share its name, and run the jobs."""
        pid = b"".join(Root().read_or_nothing(self.options["pid_file"]).split()[:1])
        process = machine.process(int(pid), "pbs_mom") if pid.isdigit() else None
        return process.pid if process and not machine.process(process.parent, "pbs_mom") else None
