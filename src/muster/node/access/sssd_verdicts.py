"""What the running SSSD tells pam_sss about a user's account.

The question goes straight to SSSD's PAM responder. The stack's other modules are not run, since pam_exec runs a
program, pam_faillock resets its count, and pam_slurm_adopt moves its caller into a job.
"""

import os
import socket
import struct
from typing import List, Mapping, Optional, Tuple

from ..survey import Json, Survey
from ..waiting import within_time

TOPIC, VARIABLE = "sssd_verdicts", "muster_sssd_ask_about"
_SOCKET = "/var/lib/sss/pipes/pam"
_SERVICES = ("sshd", "su-l")
_ASKS_A_SERVER = ("ad", "ipa", "ldap", "simple")
_MOST_USERS = 5

_GET_VERSION, _ACCOUNT_CHECK, _VERSION = 0x01, 0xF3, 3
_USER, _SERVICE, _CLIENT_PID = 1, 2, 9
_START, _END = 0x4D415049, 0x4950414D
_HEADER = struct.Struct("=4I")  # The whole length, the command, a status, and a spare.
_CODES = {0: "success", 4: "system_err", 6: "perm_denied", 10: "user_unknown", 13: "acct_expired"}


def ask(survey: Survey, domains: Mapping[str, Mapping[str, str]]) -> None:
    users = survey.variables.get(VARIABLE, [])[:_MOST_USERS]
    providers = {options.get("access_provider", "permit") for options in domains.values()}
    # The proxy provider runs a PAM stack of the site's.
    if users and not providers.isdisjoint(_ASKS_A_SERVER) and "proxy" not in providers:
        survey.ask(TOPIC, lambda seconds: _verdicts(users, seconds))


def _verdicts(users: List[str], seconds: float) -> Json:
    def of_user(user: str) -> Json:
        return {service: verdict(user, service, seconds / 2) for service in _SERVICES}

    return within_time(of_user, users, seconds)


def verdict(user: str, service: str, seconds: float, path: str = _SOCKET) -> Optional[str]:
    """PAM's name for the answer. None if there was none, or it is not about the account."""
    items = (
        (_USER, user.encode() + b"\0"),
        (_SERVICE, service.encode() + b"\0"),
        (_CLIENT_PID, _number(os.getpid())),
    )
    body = b"".join(_number(kind) + _number(len(value)) + value for kind, value in items)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(seconds)
            connection.connect(path)
            if _exchange(connection, _GET_VERSION, _number(_VERSION)) != (0, _VERSION):
                return None
            status, code = _exchange(connection, _ACCOUNT_CHECK, _number(_START) + body + _number(_END))
    except (OSError, struct.error):
        return None
    return None if status else _CODES.get(code)


def _exchange(connection: socket.socket, command: int, body: bytes) -> Tuple[int, int]:
    """The reply's status, and the number that its body starts with."""
    connection.sendall(_HEADER.pack(_HEADER.size + len(body), command, 0, 0) + body)
    with connection.makefile("rb") as reply:
        length, _, status, _ = _HEADER.unpack(reply.read(_HEADER.size))
        return status, struct.unpack_from("=I", reply.read(max(0, length - _HEADER.size)))[0]


def _number(value: int) -> bytes:
    return struct.pack("=I", value)
