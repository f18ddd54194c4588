"""SELinux's mode, and the denials in the audit log."""

import re
from typing import NamedTuple, Optional

CONFIG, ENFORCE, AUDIT_LOG = "/etc/selinux/config", "/sys/fs/selinux/enforce", "/var/log/audit/audit.log"

_DENIAL = re.compile(r"audit\((\d+\.\d+):\d+\): avc: +denied +\{ ([\w ]+) \} for (.*)")
_FIELD = re.compile(r'(\w+)=("[^"]*"|\S+)')


class Denial(NamedTuple):
    time: float
    command: str  # At most 15 characters. systemd puts it in brackets until it has started the program.
    access: str
    target: str  # A path, a file's name, a port, or else the class of the object.
    label: str  # The target's type.


def type_of(context: str) -> str:
    """`etc_t`, of `system_u:object_r:etc_t:s0`."""
    return "".join(context.rstrip("\0").split(":")[2:3])


def denial_in(line: str) -> Optional[Denial]:
    """None for any other record, and for an access that a permissive domain was given all the same."""
    match = _DENIAL.search(line)
    if not match:
        return None
    fields = dict(_FIELD.findall(match.group(3)))
    if fields.get("permissive") == "1":
        return None
    port = fields.get("src") or fields.get("dest")
    target = _text(fields.get("path") or fields.get("name") or "") or ("port " + port if port else fields.get("tclass"))
    command, label = _text(fields.get("comm", "")), type_of(fields.get("tcontext", ""))
    return Denial(float(match.group(1)), command, match.group(2), target or "", label)


def _text(value: str) -> str:
    """The kernel quotes a name, or writes it in hexadecimal if it has a space or a quote."""
    if re.match(r"(?:[0-9A-F]{2})+\Z", value):
        return bytes.fromhex(value).decode(errors="replace")
    return value.strip('"')
