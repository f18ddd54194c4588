"""/etc/pbs.conf. The start script runs it as shell, and the programs read it in a plainer way of their own."""

import re
from typing import Iterator, List, NamedTuple, Optional

from .. import lines
from ..settings import Agreement, BadValue, Kind, Setting, Table
from ..uses import EVERY_USER, HostUse, Node, PathUse
from ..versions import Version

REQUIRED = ("PBS_SERVER", "PBS_HOME", "PBS_EXEC")
SERVER_PORT, COMM_PORT = 15001, 17001
MOM, DAEMON = "pbs_mom", "daemon"  # Whose use of a setting it is.
_PLACEHOLDER = "CHANGE_THIS_TO_PBS_SERVER_HOSTNAME"
_LOOSE = re.compile(r"""[\s\ufeff]*(?:export\s+)?(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;]*))""")


class _Hosts(Kind):
    def __init__(self, takes_ports: bool = True, is_list: bool = False) -> None:
        super().__init__("host", str.lower)
        one = r"[\w.-]+" + ("(?::[0-9]+)?" if takes_ports else "")
        self._pattern = re.compile("{0}(?:,{0})*".format(one) if is_list else one)

    def fault(self, value: str, release: Optional[Version]) -> Optional[BadValue]:
        if value == _PLACEHOLDER:
            return BadValue("is the installer's placeholder")
        return None if self._pattern.fullmatch(value) else BadValue("is no host name")

    def named(self, value: str) -> List[str]:
        return [] if self.fault(value, None) else hosts_in(value)


class _Number(Kind):
    def __init__(self, most: int = 2**32 - 1) -> None:
        super().__init__("number")
        self._most = most

    def fault(self, value: str, release: Optional[Version]) -> Optional[BadValue]:
        digits = re.match(r"[0-9]{1,10}", value)
        if digits and int(digits.group()) <= self._most:
            return None
        return BadValue("is no number up to {}, and is passed over".format(self._most), is_fatal=False)


class _Switch(Kind):
    def fault(self, value: str, release: Optional[Version]) -> Optional[BadValue]:
        if value.isdecimal():
            return None
        meant = {"true": "1", "yes": "1", "on": "1", "false": "0", "no": "0", "off": "0"}.get(value.lower())
        return BadValue("is not 1 or 0, so the daemon is not started", meant, is_fatal=meant == "1")


def _rows(kind: Kind, names: str, agreement: Agreement = Agreement.PEERS) -> List[Setting]:
    return [Setting("PBS_" + name, kind, agreement=agreement, restart=True) for name in names.split()]


SWITCH, NUMBER, PORT = _Switch("switch"), _Number(), _Number(65535)
HOST, _BARE_HOST, _HOST_LIST = _Hosts(), _Hosts(takes_ports=False), _Hosts(is_list=True)
PATH, _TEXT = Kind("path", lambda value: value.rstrip("/")), Kind("text")
_COPIER = PathUse(Node.PROGRAM, on=(MOM,), user=EVERY_USER, is_fatal=False, symptom="Post job file processing error")

SETTINGS = Table(
    [
        Setting("PBS_SERVER", HOST, aliases=("PBS_DEFAULT",), restart=True, controls_access=True),
        Setting("PBS_LEAF_ROUTERS", _HOST_LIST, restart=True, uses=(HostUse(on=(DAEMON,)),)),
        Setting("PBS_BATCH_SERVICE_PORT", PORT, str(SERVER_PORT), agreement=Agreement.REQUIRED, restart=True),
        Setting("PBS_AUTH_METHOD", _TEXT, "resvport", restart=True, controls_access=True),
        Setting("PBS_SUPPORTED_AUTH_METHODS", _TEXT, "resvport", restart=True, controls_access=True),
        *(Setting(name, PATH, restart=True, uses=(_COPIER,)) for name in ("PBS_SCP", "PBS_RCP", "PBS_CP")),
        *_rows(SWITCH, "START_SERVER START_SCHED START_COMM START_MOM"),
        *_rows(PATH, "HOME EXEC MOM_HOME ENVIRONMENT TMPDIR GSS_USER_CREDENTIALS_BIN"),
        *_rows(HOST, "PRIMARY SECONDARY DATA_SERVICE_HOST"),
        *_rows(_BARE_HOST, "SERVER_HOST_NAME PUBLIC_HOST_NAME MAIL_HOST_NAME OUTPUT_HOST_NAME SMTP_SERVER_NAME"),
        *_rows(_BARE_HOST, "MOM_NODE_NAME", Agreement.NONE),
        *_rows(_HOST_LIST, "LEAF_NAME COMM_NAME COMM_ROUTERS", Agreement.NONE),
        *_rows(PORT, "BATCH_SERVICE_PORT_DIS MOM_SERVICE_PORT MANAGER_SERVICE_PORT DATA_SERVICE_PORT"),
        *_rows(NUMBER, "LOCALLOG SYSLOG SYSLOGSEVR USE_COMPRESSION USE_MCAST COMM_THREADS COMM_LOG_EVENTS"),
        *_rows(NUMBER, "SCHEDULER_MODIFY_EVENT LOG_HIGHRES_TIMESTAMP SCHED_THREADS"),
        *_rows(_TEXT, "SCP_ARGS CORE_LIMIT INSTALL_MODE REMOTE_VIEWER ENCRYPT_METHOD AUTH_SERVICE_USERS"),
        *_rows(_TEXT, "INTERACTIVE_AUTH_METHOD INTERACTIVE_ENCRYPT_METHOD PRIVILEGED_AUTH_USER"),
        *_rows(_TEXT, "DAEMON_SERVICE_USER DAEMON_SERVICE_AUTH_USER"),
    ],
    fold=str,
)


class Assignment(NamedTuple):
    line: int
    name: str
    value: str  # As it was meant: without quotes, blanks or a comment.
    read: Optional[str]  # What the programs take for the value. None: they take the line for another name's.
    comment: str


class PbsConf(NamedTuple):
    lines: List[lines.Line]
    assignments: List[Assignment]


def parse(data: bytes) -> PbsConf:
    all_lines = lines.split(data)
    return PbsConf(all_lines, list(_assignments(all_lines)))


def hosts_in(value: str) -> List[str]:
    """The names in `HOST[:PORT],...`."""
    return [each.partition(":")[0] for each in value.split(",") if each]


def _assignments(all_lines: List[lines.Line]) -> Iterator[Assignment]:
    for line in all_lines:
        match = _LOOSE.match(line.text)
        if match:
            name, _, read = line.text.strip().partition("=")
            value = next(each for each in match.groups()[1:] if each is not None)
            comment = lines.trailing_comment(line.text[match.end() :])
            yield Assignment(line.number, match.group(1), value, read if name == match.group(1) else None, comment)
