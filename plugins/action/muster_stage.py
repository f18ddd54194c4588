"""Render one role's repairs for one host. Nothing is written to it yet."""

from pathlib import Path

from muster.node.survey import Json
from muster.plan.stage import stage
from muster.play.action import MusterAction


class ActionModule(MusterAction):
    _VALID_ARGS = frozenset[str]()

    def act(self) -> Json:
        plan, role = self.directory.get("plan", self.host_name), Path(self.variables["role_path"])
        staged = stage(plan, role.name, role / "templates") if plan else []
        if staged:
            earlier = self.directory.get("staged", self.host_name) or []
            self.directory.put("staged", self.host_name, earlier + staged)
        return {"rules": sorted({each.repair.rule for each in staged})}
