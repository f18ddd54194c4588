"""With slurmd's su let past the filter, the job runs and the nodes stay closed."""

from lab.cluster import Cluster
from lab.jobs import Jobs


def test_the_same_job_completes_with_the_users_environment(cluster: Cluster) -> None:
    jobs = Jobs(cluster)
    jobs.resume("c1")
    (job,) = jobs.release_held()
    assert jobs.outcome(job) == "COMPLETED None"
    assert jobs.output("user1", job) == "user1 /home/user1\n"


def test_the_user_still_cannot_log_in_to_a_node_and_an_admin_can(cluster: Cluster) -> None:
    for node in ("c1", "c2", "c3"):
        assert [cluster.ssh(node, "id -un", user=user).stdout for user in ("user1", "admin1")] == ["", "admin1\n"]
