"""Lines of mom_priv/config and config.d that OpenPBS's MOM exits at, or misreads."""

from collections.abc import Hashable, Iterator

from muster.formats.torque import openpbs_mom as directives
from muster.formats.torque.openpbs_mom import PARSING_FAILED, Fault
from muster.formats.torque.settings import TORQUE_MOM, USECP
from muster.model.cluster import Cluster
from muster.model.running import daemon_topic
from muster.model.terms import Answer
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import FixClass, manual
from muster.systems.openpbs.model.mom import OpenPbsMom
from muster.systems.openpbs.model.system import OpenPbs
from muster.systems.torque import MOM, REFUSED_CONFIG, disable, mom_fix, rewrite, topic


@rule(
    "openpbs-directive-unknown",
    Severity.ERROR,
    PARSING_FAILED,
    system=OpenPbs,
    roles=(MOM,),
    omits="a name like none of OpenPBS's or TORQUE's, unless the release is known to be from 20 to 23",
)
def directives_are_openpbss(cluster: Cluster) -> Iterator[Finding]:
    """mom_priv/config, or a file of config.d, has a directive that OpenPBS's MOM lacks, and exits at.

    Letter case counts. A MOM that is running exits on its next SIGHUP, so no repair sends it one.
    """
    for mom in cluster.system(OpenPbs).own_moms.values():
        for entry in (fault.entry for fault in mom.faults if fault.bad is None):
            if meant := directives.meant_by(entry.name):
                what, summary, change = (
                    f"not ${meant}",
                    f"spell it ${meant}",
                    rewrite(mom, entry, ("$" + meant, entry.value)),
                )
            else:
                what = "TORQUE's" if TORQUE_MOM.knows(entry.key) else "no directive"
                summary, change = "comment out the line", disable(mom, entry)
            yield Finding(
                at=mom.at(entry),
                message=f"pbs_mom exits at ${entry.name}, which is {what}.",
                fix=mom_fix(mom, FixClass.REVIEW, summary, change),
                explains=[topic(mom, entry.key), topic(mom, f"${meant or entry.name}"), *_topics_of_exit(mom)],
            )


@rule(
    "openpbs-directive-invalid",
    Severity.ERROR,
    PARSING_FAILED,
    system=OpenPbs,
    roles=(MOM,),
    omits="a fault in a file of vnodes, and directives that conflict",
)
def directives_have_usable_values(cluster: Cluster) -> Iterator[Finding]:
    """A directive has a value at which OpenPBS's MOM exits, or a comment that becomes a part of its value.

    Unlike TORQUE's, this MOM takes only a line that starts with `#` for a comment. The repair moves
    the comment to a line of its own.
    """
    for mom in cluster.system(OpenPbs).own_moms.values():
        for fault in mom.faults:
            # usecp-malformed reports a $usecp that lacks a part.
            if fault.bad and (fault.is_of_comment or fault.entry.key != USECP):
                yield _bad_value(mom, fault, fault.bad.reason, fault.bad.instead)


def _topics_of_exit(mom: OpenPbsMom) -> list[Hashable]:
    """A MOM that still runs has not read the line, so the line is not why its node may be down."""
    is_running = mom.install.is_running("pbs_mom") is Answer.YES
    return [REFUSED_CONFIG] if is_running else [REFUSED_CONFIG, daemon_topic("pbs_mom")]


def _bad_value(mom: OpenPbsMom, fault: Fault, reason: str, instead: str | None) -> Finding:
    entry = fault.entry
    message = f"pbs_mom exits at {f'{entry.key} {entry.value}'.strip()}, since the value {reason}."
    fix = manual("correct the value, or remove the line")
    if fault.is_of_comment:
        effect = "and exits" if fault.is_fatal else "so the line does not do what it says"
        message = f"pbs_mom takes the comment after {entry.key} for a part of the value, {effect}."
        if entry.comment and f"{entry.value}#" not in (mom.host.line_text(entry.path, entry.line) or ""):
            change = rewrite(mom, entry, (entry.key, entry.value))
            fix = mom_fix(mom, FixClass.REVIEW, "move the comment to a line of its own", change)
    elif instead:
        fix = mom_fix(mom, FixClass.REVIEW, f"{entry.key} {instead}", rewrite(mom, entry, (entry.key, instead)))
    stopped = _topics_of_exit(mom) if fault.is_fatal else []
    symptom = None if fault.is_fatal else ""
    return Finding(mom.at(entry), message, fix, symptom=symptom, explains=[topic(mom, entry.key), *stopped])
