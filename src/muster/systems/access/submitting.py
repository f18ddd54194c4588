"""Keep a test job from a Slurm node that is known to refuse its owner."""

from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.model.terms import Answer
from muster.readiness.submitter import Guard
from muster.systems.access.model.inquiry import Inquiry
from muster.systems.slurm import Slurm


def _objection(cluster: Cluster, user: str, host: Host) -> str:
    """slurmd drains its node when it holds a job whose environment it can't fetch."""
    slurm = cluster.system(Slurm)
    if host not in slurm.compute_nodes or slurm.environment_fetch(host).holds_job is Answer.NO:
        return ""
    if Inquiry(cluster, user, host).job().answer is not Answer.NO:
        return ""
    return f"it does not take {user}'s jobs, and trying one could drain it. `muster why` shows the line"


REFUSED_USER = Guard(_objection)
