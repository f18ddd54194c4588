"""Judge whether hosts are ready, run their test jobs, and print the verdict."""

from collections import defaultdict
from pathlib import Path
from typing import ClassVar

from muster.failure import MusterError
from muster.model.cluster import Cluster
from muster.node.survey import Json
from muster.play.action import MusterAction
from muster.play.gathering import gather
from muster.readiness.choosing import hosts_named
from muster.readiness.jobs import DEFAULT_TIME_LIMIT, Batch, plan_jobs
from muster.readiness.judging import State
from muster.report import formats, json_report
from muster.report.readiness import Readiness
from muster.rules.engine import judge
from muster.variables.general import REPORT_FILE
from muster.variables.readiness import JOB_AS, JOB_TIME_LIMIT, READY_HOSTS


class ActionModule(MusterAction):
    ARGUMENT_SPEC: ClassVar[Json] = {"step": {"type": "str", "required": True, "choices": ["judge", "jobs", "report"]}}

    def act(self) -> Json:
        steps = {"judge": self._judge, "jobs": self._run_jobs, "report": self._report}
        if self.arguments["step"] not in steps:
            raise MusterError(f"muster_ready needs a step: {', '.join(steps)}")
        return steps[self.arguments["step"]]()

    def _judge(self) -> Json:
        scope = self.record_scope()
        self.directory.clear("readiness", "job_batches", "job_answers")
        cluster = Cluster(gather(self.directory))
        pattern = self.settings.get(READY_HOSTS.name)
        if pattern is None and READY_HOSTS.name in self.variables:
            raise MusterError(f"{READY_HOSTS.name} is empty")
        hosts = [cluster.inventory[name] for name in scope.chosen] if pattern is None else hosts_named(cluster, pattern)
        readiness = Readiness.of(judge(cluster), hosts)
        if (user := self.settings.get(JOB_AS.name)) and self._task.check_mode:
            readiness.no_job = "No test job was submitted, since this is check mode."
        elif user:
            readiness.job_as = user
            seconds = self.settings.get(JOB_TIME_LIMIT.name, DEFAULT_TIME_LIMIT)
            by_origin: dict[str, list[Batch]] = defaultdict(list)
            for batch in plan_jobs(cluster, readiness.hosts, user, seconds):
                by_origin[batch.origin].append(batch)
            for origin, batches in by_origin.items():
                self.directory.put("job_batches", origin, batches)
        self.directory.put("readiness", "", readiness)
        return {}

    def _run_jobs(self) -> Json:
        if batches := not self._task.check_mode and self.directory.get("job_batches", self.host_name):
            self.directory.put("job_answers", self.host_name, [self.ask_node(batch.request) for batch in batches])
        return {}

    def _report(self) -> Json:
        readiness: Readiness | None = self.directory.get("readiness")
        if readiness is None:
            raise MusterError("muster_ready's step judge must come first")
        self._add_jobs(readiness)
        self.directory.put("readiness", "", readiness)
        text = readiness.as_text()
        self._display.display(f"\n{text}\n")
        if path := self.settings.get(REPORT_FILE.name):
            is_text = formats.name_for(path) == "text"
            formats.write_text(Path(path), (text if is_text else json_report.dumps(readiness.as_document())) + "\n")
        not_ready, unknown = readiness.named(State.NOT_READY), readiness.named(State.UNKNOWN)
        reasons = dict.fromkeys(unknown, "whether it is ready is not known")
        self.directory.put("host_results", "", ({name: ["not ready"] for name in not_ready}, reasons))
        result = {"ready": readiness.named(State.READY), "not_ready": not_ready, "unknown": unknown}
        if not {*not_ready, *unknown}.issubset(self.variables["ansible_play_hosts"]):  # No recap would show it.
            return result | {"failed": True, "msg": f"{READY_HOSTS.name} has a host that is not in this play"}
        return result

    def _add_jobs(self, readiness: Readiness) -> None:
        hosts = {host.name: host for host in readiness.hosts}
        for batches in self.directory.all("job_batches"):
            unasked = [{"failure": "the play did not ask that host"}] * len(batches)
            answers = self.directory.get("job_answers", batches[0].origin) or unasked
            for batch, answer in zip(batches, answers, strict=True):
                for name, result in batch.results(answer):
                    hosts[name].jobs.append(result)
        self.directory.clear("job_batches", "job_answers")
