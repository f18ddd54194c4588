"""Ask submit hosts for test jobs, and put their answers in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from muster import discovery
from muster.model import running
from muster.model.cluster import Cluster
from muster.model.host import Host, short
from muster.node.jobs.running import Ending, seconds_to_run
from muster.node.main import RUN_JOBS
from muster.node.survey import Json
from muster.readiness.judging import HostReadiness, JobResult, State
from muster.readiness.submitter import Guard, Origin, Submitter

DEFAULT_TIME_LIMIT = 180  # Seconds. HTCondor's negotiator comes round every 60.


@dataclass(frozen=True)
class Job:
    host: str
    hostname: str  # What the job must find that its node is called.
    system: str


@dataclass
class Batch:
    """The jobs that one host submits to one scheduler."""

    origin: str
    request: Json
    jobs: list[Job] = field(default_factory=list)  # In the order of the request's.

    def results(self, answer: Json) -> Iterator[tuple[str, JobResult]]:
        """Each node's name and its result, from the origin's answer."""
        failed = {"ending": Ending.NOT_SENT, "reason": answer.get("failure", "")}
        for job, told in zip(self.jobs, answer.get("jobs") or [failed] * len(self.jobs), strict=True):
            state, text = self._in_words(job, told)
            yield job.host, JobResult(state, job.system, self.origin, told.get("id", ""), text)

    def _in_words(self, job: Job, told: Json) -> tuple[State, str]:
        opening, ending = f"A job from {self.request['user']} on {self.origin}", told["ending"]
        reason = f": {told['reason'].rstrip('.')}." if told.get("reason") else "."
        left = f" It could not be cancelled: {told['left'].rstrip('.')}." if told.get("left") else ""
        if ending == Ending.NOT_SENT:
            return State.UNKNOWN, f"{opening} could not be tried{reason}"
        if ending == Ending.RAN and short(told["hostname"]) != short(job.hostname):
            return State.NOT_READY, f"{opening} ran on {told['hostname']}, and not on this node."
        if ending == Ending.RAN:
            return State.READY, f"{opening} ran as {told['user']}, and its output arrived."
        what = {
            Ending.REFUSED: "was refused",
            Ending.FAILED: "failed",
            Ending.LATE: f"had not ended after {self.request['seconds']} s",
            Ending.SILENT: f"ended, and its output did not arrive within {self.request['seconds']} s",
        }
        return State.NOT_READY, f"{opening} {what[ending]}{reason}{left}"


def plan_jobs(cluster: Cluster, hosts: Iterable[HostReadiness], user: str, seconds: int) -> list[Batch]:
    """A job for each node that is ready. A node that no host can submit for is given that as its result."""
    kinds = discovery.subclasses(Submitter, "submitting")
    submitters = [kind(system) for kind in kinds for system in cluster.systems_of(kind.scheduler)]
    guards = discovery.instances(Guard, "submitting")
    chosen: dict[Origin, list[tuple[Submitter, Host]]] = defaultdict(list)
    for readiness in [each for each in hosts if each.state is State.READY]:
        host = cluster.inventory[readiness.name]
        own = [each for each in submitters if each.system.node_role in each.system.roles(host)]
        if not own:
            readiness.notes.append("It runs no jobs, so none was sent to it.")
        elif objections := [text for each in guards if (text := each.objection(cluster, user, host))]:
            readiness.missing += [f"No job was submitted: {each}." for each in objections]
            continue
        for submitter in own:
            origin = next((each for each in submitter.origins(host) if _is_running(each.host)), None)
            if origin and _is_running(host) and any(submitter.pins(host)):
                chosen[origin].append((submitter, host))
            else:
                text = f"No job was submitted: {_obstacle(host, origin)}."
                readiness.jobs.append(JobResult(State.UNKNOWN, submitter.system.name, "", "", text))
    return [_batch(origin, nodes, user, seconds) for origin, nodes in chosen.items()]


def _is_running(host: Host) -> bool:
    return host.is_live and running.has_state(host)


def _obstacle(host: Host, origin: Origin | None) -> str:
    if not _is_running(host):
        return "only its files were read"
    return "no server lists it" if origin else "no running host that was read can submit to it"


def _batch(origin: Origin, nodes: list[tuple[Submitter, Host]], user: str, seconds: int) -> Batch:
    pins = [(submitter, host, pin) for submitter, host in nodes for pin in submitter.pins(host)]
    request = {
        "operation": RUN_JOBS,
        "user": user,
        "seconds": seconds,
        "more_time": seconds_to_run(len(pins), seconds),
        "client": origin.client,
        "directories": list(origin.directories),
        "environment": dict(origin.environment),
        "cluster": origin.cluster,
        "jobs": [{"node": pin.node, "queues": list(pin.queues)} for _, _, pin in pins],
    }
    jobs = [Job(host.name, host.hostname or host.name, submitter.system.name) for submitter, host, _ in pins]
    return Batch(origin.host.name, request, jobs)
