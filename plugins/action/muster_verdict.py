"""Put one host's standing into the play's recap."""

from muster.failure import MusterError
from muster.node.survey import Json
from muster.play.action import MusterAction
from muster.report.terminal import printable


class ActionModule(MusterAction):
    _VALID_ARGS = frozenset({"fail_on_errors"})

    def act(self) -> Json:
        standings = self.directory.get("standing")
        if standings is None:
            raise MusterError("muster_verdict must come after muster_judge")
        errors, unread = standings
        if self.host_name in errors and self._task.args.get("fail_on_errors", True):
            return {"failed": True, "reported": True, "msg": ", ".join(dict.fromkeys(errors[self.host_name]))}
        # Unreachable is the recap's only word for a host that is neither healthy nor broken.
        if self.host_name in unread:
            return {"unreachable": True, "reported": True, "msg": printable(unread[self.host_name])}
        return {}
