"""Mark one host as failed or unreachable in the play's recap."""

from typing import ClassVar

from muster.failure import MusterError
from muster.node.survey import Json
from muster.play.action import MusterAction
from muster.report.terminal import printable


class ActionModule(MusterAction):
    ARGUMENT_SPEC: ClassVar[Json] = {"fail_on_errors": {"type": "bool", "default": True}}
    IS_FOR_ONE_HOST = True

    def act(self) -> Json:
        results = self.directory.get("host_results")
        if results is None:
            raise MusterError("muster_verdict must come after muster_judge")
        errors, unread = results
        if self.host_name in errors and self.arguments["fail_on_errors"]:
            return {"failed": True, "reported": True, "msg": ", ".join(dict.fromkeys(errors[self.host_name]))}
        # Unreachable is the recap's only word for a host that is neither healthy nor broken.
        if self.host_name in unread:
            return {"unreachable": True, "reported": True, "msg": printable(unread[self.host_name])}
        return {}
