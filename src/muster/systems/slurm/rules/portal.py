"""Open OnDemand's cluster files."""

import re
from collections.abc import Iterator

from muster.formats.spelling import slip_for
from muster.model.cluster import Cluster
from muster.model.host import Host
from muster.node import secrets
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Fix, FixClass, disabled, manual, replace
from muster.rules.requirements import SERVER_READ
from muster.systems.slurm.messages import ENV_HELD, NO_PORTAL_CLUSTER, UNKNOWN_CLUSTER
from muster.systems.slurm.model import portal_layout
from muster.systems.slurm.model.portal import ERB, ClusterFile
from muster.systems.slurm.model.roles import PORTAL
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.rules import ROLE

_OFF = ("false", "no", "off", "", "~", "null")
_ALONE_ON_ITS_LINE = re.compile(r"""\s*copy_environment:\s+["']?\w+["']?\s*(#.*)?""")


@rule("portal-copy-environment", Severity.WARNING, ENV_HELD, system=Slurm, roles=(PORTAL,))
def copy_environment_is_where_it_works(cluster: Cluster) -> Iterator[Finding]:
    """An Open OnDemand cluster file turns on `copy_environment` under `v2.job`, where nothing reads it.

    The setting belongs to a job's script: `script.copy_environment` in an app's submit.yml.erb. The
    portal goes on passing `--export=NONE`, so slurmd fetches each user's environment with `su`. If
    the line was meant to cure held jobs, their cause is that `su` is refused on the compute nodes.
    The repair comments the line out, which changes no job.
    """
    for host, portal in cluster.system(Slurm).portals.items():
        for path, file in portal.slurm_files.items():
            entry = file.job.get("copy_environment")
            if entry is None or (entry.value is not None and entry.value.lower() in _OFF):
                continue
            place, line = host.at(path, entry.line), host.line_text(path, entry.line) or ""
            summary = "set it in each app's submit.yml.erb if jobs need it, and take this line out"
            is_plain = _ALONE_ON_ITS_LINE.fullmatch(line) and secrets.MARK not in line
            fix = Fix(FixClass.REVIEW, "comment the line out", ROLE, (replace(place, disabled(line)),))
            yield Finding(
                at=place,
                message="copy_environment does nothing here: the portal's jobs still get --export=NONE.",
                detail="It works only as script.copy_environment, in an app's submit.yml.erb.",
                fix=fix if is_plain else manual(summary),
            )


def _cluster_files(cluster: Cluster) -> Iterator[tuple[Host, str, ClusterFile]]:
    for host, member in cluster.system(Slurm).members.items():
        if not member.portal:
            continue
        for path, file in member.portal.files.items():
            yield host, path, file


@rule("portal-file-invalid", Severity.ERROR, "The cluster is missing from the portal", system=Slurm, roles=(PORTAL,))
def cluster_files_are_yaml(cluster: Cluster) -> Iterator[Finding]:
    """A file in Open OnDemand's clusters.d is not YAML that the portal loads, so it can't offer that cluster.

    The portal runs no ERB there. An alias, a symbol, a date or a Ruby object makes its loader raise,
    so that every cluster is lost. Muster does not see a file with a secret whole, so it reports the
    syntax error of such a file as unknown.
    """
    for host, path, file in _cluster_files(cluster):
        if file.error:
            message = f"Open OnDemand can't read this cluster file: {file.error.value}."
            yield Finding(host.at(path, file.error.line), message, manual("correct the YAML"))
        elif file.refused:
            message = f"Open OnDemand refuses {file.refused.value}, and then loads none of its clusters."
            fix = manual("write each value out as plain text, in quotes if it starts with a colon or is a date")
            yield Finding(host.at(path, file.refused.line), message, fix)


@rule("portal-file-misread", Severity.ERROR, NO_PORTAL_CLUSTER, system=Slurm)
def cluster_files_have_what_the_portal_reads(cluster: Cluster) -> Iterator[Finding]:
    """A cluster file is valid YAML, and has a misplaced, misspelt or missing key, an unknown adapter, or ERB.

    Open OnDemand passes over what it does not know, without a word. It is an error where the
    portal then can't load the file or submit to the cluster, and otherwise a warning. A key that
    is like no known one is healthy, since apps may read their own, and so is a file for logins only.
    """
    for host, path, file in _cluster_files(cluster):
        for fault in portal_layout.faults_of(file):
            severity = None if fault.is_fatal else Severity.WARNING
            yield Finding(host.at(path, fault.line), fault.message, manual(fault.cure), severity)


@rule("portal-cluster-unknown", Severity.ERROR, UNKNOWN_CLUSTER, system=Slurm, roles=(PORTAL,), needs=(SERVER_READ,))
def named_clusters_can_be_found(cluster: Cluster) -> Iterator[Finding]:
    """A cluster file sets `v2.job.cluster`, and Slurm's commands can't look that cluster up.

    The portal passes it as `-M`, which always asks slurmdbd, even for the local cluster. It is a
    warning where the cluster has slurmdbd and the name is one slip away from its ClusterName, or is
    that of no known cluster and the portal offers no other.
    """
    slurm = cluster.system(Slurm)
    names = {each.config.name for each in slurm.installations}
    for host, portal in slurm.portals.items():
        member = slurm.members[host]
        for path, file in portal.slurm_files.items():
            name = file.value("cluster")
            config = member.configs.get(file.value("conf") or "") if file.value("conf") else member.config
            if not name or name in portal_layout.NULLS or ERB.search(name) or file.value("submit_host") or not config:
                continue
            if not config.is_whole or file.node_at("v2", "job", "bin_overrides"):  # A wrapper may do anything.
                continue
            at = host.at(path, file.job["cluster"].line)
            if not config.value("accountingstoragetype").endswith("slurmdbd"):
                message = "cluster makes the portal's commands ask slurmdbd, and slurm.conf uses none."
                yield Finding(at, message, manual("remove the line"), related=[host.at(config.path)])
            elif name.lower() in names:
                continue
            elif not slip_for(name, [config.name]) and len(portal.slurm_files) > 1:
                host.skip_rule(f"only slurmdbd knows whether there is a cluster {name}")
            else:
                message = f"The portal asks for the cluster {name}, and ClusterName is {config.name}."
                yield Finding(at, message, manual("correct the name, or remove the line"), Severity.WARNING)
