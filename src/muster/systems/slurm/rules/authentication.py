"""Slurm's own ways to authenticate, in place of munge."""

from collections.abc import Iterator

from muster.formats.slurm import needs
from muster.model.cluster import Cluster
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.systems.slurm.model import own_keys
from muster.systems.slurm.model.config import place_on
from muster.systems.slurm.model.system import Slurm


@rule("slurm-key-set-refused", Severity.ERROR, "token received for expired key", system=Slurm)
def key_sets_can_be_used(cluster: Cluster) -> Iterator[Finding]:
    """With `AuthType=auth/slurm`, slurm.jwks is one at which the daemons exit, or the key that signs has expired.

    Each key needs a `kid` of its own, `kty` oct, `alg` HS256 and a `k` of 16 bytes or more. The key with
    `"use": "default"` signs, or else the first. A file that is not strict JSON is unknown.
    """
    slurm = cluster.system(Slurm)
    for installation in slurm.installations:
        if installation.config.value("authtype").lower().rpartition("/")[2] != "slurm":
            continue
        for host in installation.hosts:
            member = slurm.members[host]
            path, key_set = own_keys.path_on(member, installation, slurm.version(host)), member.facts.key_set
            if not path.endswith(".jwks"):
                continue
            if key_set is None:
                host.skip_rule(f"{path} could not be read as strict JSON, so its keys were not checked")
            elif "fault" in key_set:
                yield Finding(host.at(path), f"Slurm refuses slurm.jwks: {key_set['fault']}.", manual("correct it"))
            elif 0 < (key_set["expires"] or 0) < (host.record.taken or cluster.snapshot.taken):
                message = "The default key of slurm.jwks has expired, so this host refuses what is signed with it."
                yield Finding(host.at(path), message, manual("make a newer key the default on every host"))


@rule("slurm-auth-none", Severity.INFO, system=Slurm)
def requests_are_authenticated(cluster: Cluster) -> Iterator[Finding]:
    """`AuthType=auth/none` lets whoever can reach Slurm's ports act as any user, root included.

    No key is needed for it. Jobs' steps still need munged on the controller and the nodes, unless
    `CredType` names another plugin.
    """
    for installation in cluster.system(Slurm).installations:
        if needs.is_unauthenticated(installation.config.value("authtype")):
            yield Finding(
                at=place_on(installation.source, installation.config.settings["authtype"]),
                message="With auth/none, whoever can reach Slurm's ports can run jobs as any user.",
                fix=manual("use auth/munge or auth/slurm"),
            )
