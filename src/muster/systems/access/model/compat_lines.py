"""The + and - lines of /etc/passwd, by which `passwd: compat` takes only some of SSSD's users."""

import posixpath
from collections.abc import Iterator

from muster.formats import accounts, nsswitch
from muster.model.host import Host
from muster.systems.access.model.identities import NSSWITCH, PASSWD, Identities
from muster.systems.access.model.pam.netgroups import Netgroups
from muster.systems.access.model.sssd.checks import Check
from muster.systems.access.model.sssd.config import Cause
from muster.systems.access.model.sssd.shells import NO_SHELLS
from muster.systems.access.model.users.conditions import EVERYONE, NOBODY, has
from muster.systems.access.model.users.traits import NAME, Match


def checks(host: Host, identities: Identities, netgroups: Netgroups) -> Iterator[Check]:
    """The first line that names a user decides, and a + line may give another shell."""
    databases = host.peek(NSSWITCH, nsswitch.parse).databases
    direct, behind = (
        [each.name for each in databases[key].sources] if key in databases else []
        for key in ("passwd", "passwd_compat")
    )
    if "compat" not in direct or "sss" in direct or "sss" not in behind:
        return
    found = [line for line in host.peek(PASSWD, accounts.parse).lines if line.text.startswith(("+", "-"))]
    left = identities.in_sssd & ~identities.is_local if found else NOBODY
    for line in found:
        fields = line.text[1:].split(":")
        name, shell = fields[0], "".join(fields[6:7])
        if name.startswith("@"):
            named = netgroups.has_user(name[1:])
        elif name:
            named = has(NAME, Match.IS, [name])
        else:
            named = EVERYONE if line.text[0] == "+" else NOBODY
        if line.text[0] == "-":
            yield Check(~(left & named), Cause(PASSWD, line.number, "this line hides the user"))
        elif posixpath.basename(shell) in NO_SHELLS:
            yield Check(~(left & named), Cause(PASSWD, line.number, "this line gives the user no shell"))
        left &= ~named
    yield Check(~left, Cause(PASSWD, None, "no + line names the user"))
