"""How rules repair pbs.conf, which the daemons read only as they start."""

import re

from muster.formats.torque.products import PBS_CONF
from muster.rules.fixes import Edit, Fix, FixClass, append, manual, replace, text
from muster.systems.openpbs.model.install import OpenPbsInstall

_PLAIN = re.compile(r"[\w.,:/@+-]+", re.ASCII)  # The start script runs the file as shell, and as root.


def conf_fix(install: OpenPbsInstall, summary: str, *changes: Edit) -> Fix:
    has_daemon = any(map(install.starts, ("SERVER", "SCHED", "COMM", "MOM")))
    afterwards = "restart PBS when the host is idle" if has_daemon else ""
    return Fix(FixClass.REVIEW, summary, "torque_mom", changes, afterwards=afterwards, needs_restart=has_daemon)


def assign(install: OpenPbsInstall, name: str, value: str, in_place_of: str = "") -> Fix:
    """Write NAME=value over the setting's line, or another's, with that line's comment above it."""
    if not _PLAIN.fullmatch(value):
        return manual(f"write {name}=VALUE, with no quotes, blanks, variables or comment")
    old, new = install.assignments.get(in_place_of or name), text("assignment", name=name, value=value)
    if old is None:
        return conf_fix(install, f"{name}={value}", append(PBS_CONF, new))
    comments = [text("comment", comment=old.comment)] if old.comment else []
    return conf_fix(install, f"{name}={value}", replace(install.host.at(PBS_CONF, old.line), *comments, new))
