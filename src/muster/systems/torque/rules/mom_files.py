"""The owners, modes and age of the files that the daemons check."""

from collections.abc import Iterator
from dataclasses import replace

from muster.model.cluster import Cluster
from muster.model.running import stale_topic
from muster.model.terms import Answer
from muster.rules.claims.paths import path_topic
from muster.rules.commands import command
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import Access, Fix, FixClass, manual
from muster.rules.requirements import LIVE_NODE
from muster.systems.torque.messages import NODE_DOWN, POST_JOB
from muster.systems.torque.model.pbs import MOM, SERVER, Pbs, all_moms
from muster.systems.torque.model.system import Torque
from muster.systems.torque.rules.mom_edits import REFUSED_CONFIG, ROLE, mom_fix

_SPOOL_MODE = 0o1777


@rule("mom-config-insecure", Severity.ERROR, NODE_DOWN, system=Torque, roles=(MOM,), stops=("pbs_mom",))
def config_is_roots_alone(cluster: Cluster) -> Iterator[Finding]:
    """pbs_mom refuses its config because someone other than root could change it.

    Neither the file nor a directory above it may be world-writable, writable by a group whose gid
    is above 9, or owned by a uid above 10. The repair closes the file and gives it to root, but
    sends no SIGHUP: read what others may have written there, then reload. It leaves directories
    above TORQUE's home to you.
    """
    for mom in cluster.system(Torque).moms.values():
        if mom.host.exists(mom.path) is Answer.YES and mom.host.file(mom.path).mode is None:
            mom.host.skip_rule(f"the owner and mode of {mom.path} are not known, so they were not checked")
        for each in mom.insecure_paths:
            mode = (mom.host.file(each.path).mode or 0) & ~0o022
            summary = f"chown root, and chmod {mode:04o}"
            change = Access(each.path, mode, give_to_root=True)
            is_in_home = each.path.startswith(mom.install.home)
            yield Finding(
                at=mom.host.at(each.path),
                message=f"pbs_mom refuses its config, because {each.path} is {' and '.join(each.faults)}.",
                related=[mom.at()] if each.path != mom.path else [],
                fix=Fix(FixClass.SAFE, summary, ROLE, (change,)) if is_in_home else manual(summary),
                explains=[path_topic(each.path)],
            )


@rule("spool-mode", Severity.ERROR, POST_JOB, system=Torque, roles=(MOM, SERVER), stops=("pbs_mom", "pbs_server"))
def spools_are_open_and_sticky(cluster: Cluster) -> Iterator[Finding]:
    """`spool` or `undelivered` is not a directory of root's with mode 1777.

    Jobs write their output there as their own users. pbs_mom checks both directories, and
    pbs_server checks `spool`: from 2.2.0, with any other mode the daemon exits at its next start.
    """
    torque = cluster.system(Torque)
    for host, install in torque.installs.items():
        is_mom = host in torque.moms
        paths = []
        if is_mom or host in torque.servers:
            paths.append(f"{install.home}/spool")
        if is_mom and not install.is_before(2, 2):
            paths.append(f"{install.home}/undelivered")
        for path in paths:
            mode = host.file(path).mode
            is_owned_by_a_user = host.owner_is_above(path, 10) is Answer.YES
            if mode is None and is_mom and host.is_live and host.exists(path) is Answer.NO:
                create = command("install", "-d", "-m", "1777", path)
                yield Finding(host.at(path), f"{path} is missing.", manual(create), explains=[path_topic(path)])
            elif mode is None and is_mom:
                host.skip_rule(f"the owner and mode of {path} are not known, so they were not checked")
            elif mode is not None and (mode & _SPOOL_MODE != _SPOOL_MODE or is_owned_by_a_user):
                fault = "is not root's" if mode & _SPOOL_MODE == _SPOOL_MODE else f"has mode {mode:04o}"
                change = Access(path, _SPOOL_MODE, give_to_root=True)
                fix = Fix(FixClass.SAFE, "chown root, and chmod 1777", ROLE, (change,))
                yield Finding(
                    at=host.at(path),
                    message=f"{path} {fault}, and TORQUE needs it to be root's, with mode 1777.",
                    fix=fix if is_mom else replace(fix, role="torque_server"),
                )


@rule("mom-config-stale", Severity.WARNING, POST_JOB, system=Pbs, roles=(MOM,), needs=(LIVE_NODE,))
def daemon_has_read_its_config(cluster: Cluster) -> Iterator[Finding]:
    """mom_priv/config changed after the running pbs_mom last read it.

    The file may be right while the daemon still runs on the old one, as when `$usecp` was added
    and nobody reloaded. Muster compares the file's time with the daemon's start, the reloads in
    mom_logs, and its own. The repair is a SIGHUP, which ends no job. It needs review, because it
    puts someone's edit into effect.
    """
    for _, mom in all_moms(cluster):
        if mom.is_stale and not mom.logs_reloads:
            mom.host.skip_rule("its config is newer than pbs_mom, and its $logevent keeps reloads out of the log")
        elif mom.is_stale:
            fix = mom_fix(mom, FixClass.REVIEW, "send pbs_mom SIGHUP")
            yield Finding(
                at=mom.at(),
                message="The config is newer than the running pbs_mom, which shows no sign of having reloaded it.",
                fix=manual("mend the owner and mode, then send pbs_mom SIGHUP") if mom.insecure_paths else fix,
                explains=[stale_topic("pbs_mom")],
                follows=REFUSED_CONFIG,
            )
