"""Write all that the roles have staged for one host, in one call."""

from muster.node.survey import Json
from muster.plan.apply import apply, preview
from muster.play.action import MusterAction
from muster.report import diffs
from muster.report.terminal import printable


class ActionModule(MusterAction):
    _VALID_ARGS = frozenset[str]()

    def act(self) -> Json:
        directory, host = self.directory, self.host_name
        plan, staged = directory.get("plan", host), directory.get("staged", host)
        if not staged:
            return {}
        directory.drop("staged", host)
        if self._task.check_mode:
            outcome = preview(plan, staged)
        else:
            outcome = apply(plan, staged, directory.get("run id"), self.ask_node)
        directory.put("outcome", host, outcome)
        notes = [printable(each) for each in diffs.remarks_on(outcome)]
        if outcome.refused:
            return {"failed": True, "msg": notes[0]}
        for each in outcome.afterwards:
            self._display.warning(printable(f"{host}: {each}"))
        result = {
            "changed": not outcome.is_empty,
            "files": [printable(change.path) for change in outcome.changes],
            "backup": outcome.backup,
            "notes": notes,
        }
        return result | ({"diff": {"prepared": diffs.of_hosts([outcome])}} if self._task.diff else {})
