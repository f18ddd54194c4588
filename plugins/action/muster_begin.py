"""Let roles that follow one another in a play share one reading, one plan and one report."""

from typing import ClassVar

from muster.node.survey import Json
from muster.play.action import MusterAction
from muster.play.neighbours import next_beginning
from muster.variables.general import PLAN_FILE


class ActionModule(MusterAction):
    ARGUMENT_SPEC: ClassVar[Json] = {"role": {"type": "str"}, "repairs": {"type": "bool", "default": True}}

    def act(self) -> Json:
        # Each earlier role that has left its work to this one. None stands for every role.
        earlier = self.directory.get("left_to", self._task._uuid) or []
        self.directory.clear("left_to")
        if not self.arguments["repairs"]:
            return {"is_read": bool(earlier) and self._is_reading_current()}
        roles = [*earlier, self.arguments["role"] and f"{self.arguments['role']}"]
        following = next_beginning(self._task, self.variables)
        if following:
            self.directory.put("left_to", following._uuid, roles)
        next_repairs = bool(following and following.args.get("repairs", True))
        return {"plans": not next_repairs, "reports": not following, "roles": roles if all(roles) else []}

    def _is_reading_current(self) -> bool:
        """A repair of one host may change what is true of another, and a saved plan reads only its own hosts."""
        has_changed = not self._task.check_mode and self.directory.count("host_plan")
        return not has_changed and PLAN_FILE.name not in self.settings
