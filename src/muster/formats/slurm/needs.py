"""What Slurm's daemons need of the machine beside what a row says: keys, scripts, state files and sockets.

The probe asks about each, and the controller makes a claim of each, so both work from here.
"""

import posixpath
import re
from typing import Callable, Iterator, Mapping, NamedTuple, Optional, Tuple

from ..settings import Table
from ..uses import EVERY_USER, ROOT, Guard, IfAbsent, Node, PathUse
from ..versions import Version
from .machine_settings import (
    COMMANDS,
    SLURM_USER,
    SLURMCTLD,
    SLURMD,
    SLURMD_USER,
    SLURMDBD,
    STARTER,
    is_plugin,
    program,
)

ValueOf = Callable[[str], str]  # Gives a setting's value, or else its default, or else "".

CLUSTER_NAME_FILE = "clustername"
# slurmctld starts without what it can't read of these, and so forgets it.
_STATE_FILES = ("assoc_usage", "job_state", "node_state", "part_state", "qos_usage", "resv_state", "trigger_state")
# By setting: the first release that looks for a script without a directory beside slurm.conf.
_BESIDE_SINCE = {"Prolog": (23, 11), "Epilog": (23, 11), "TaskProlog": (25, 11), "TaskEpilog": (25, 11)}
# These are opened in the working directory, which is / under systemd.
_FROM_TOP = ("StateSaveLocation", "SlurmSchedLogFile", "ArchiveDir")
SOCKET_SETTINGS = ("AuthInfo", "AccountingStoragePass")
GLOBBED = ("Prolog", "Epilog")
PER_HOST = ("SlurmdLogFile", "SlurmdPidFile", "SlurmdSpoolDir")  # %h and %n are filled in.

_CONTROLLER_FILE = PathUse(Node.FILE, "r", (SLURMCTLD,), SLURM_USER)
_NODE_FILE = PathUse(Node.FILE, "r", (SLURMD,), SLURMD_USER)
# A plugin, and a file beside slurm.conf that it can't start without.
_PLUGINS_FILES = (
    ("JobSubmitPlugins", "lua", "job_submit.lua", _CONTROLLER_FILE),
    ("JobCompType", "lua", "jobcomp.lua", _CONTROLLER_FILE._replace(fatal_since=(23, 2))),
    ("BurstBufferType", "lua", "burst_buffer.lua", _CONTROLLER_FILE._replace(fatal_since=(23, 2))),
    ("CliFilterPlugins", "lua", "cli_filter.lua", PathUse(Node.FILE, "r", (COMMANDS,), EVERY_USER)),
    ("NodeFeaturesPlugins", "helpers", "helpers.conf", _CONTROLLER_FILE._replace(on=(SLURMCTLD, SLURMD))),
    ("AcctGatherProfileType", "hdf5", "acct_gather.conf", _NODE_FILE),
    ("AcctGatherProfileType", "influxdb", "acct_gather.conf", _NODE_FILE),
    ("JobContainerType", "tmpfs", "job_container.conf", _NODE_FILE),
)


class Need(NamedTuple):
    use: PathUse
    path: str
    setting: str = ""  # The one that brings the need about.
    shown: str = ""  # What messages say for the path, where several make one finding.


def path_meant(setting: str, named: str, directory: str, release: Optional[Version]) -> str:
    """The path that Slurm uses for one that is written. `directory` is slurm.conf's."""
    if named.startswith("/"):
        return named
    if setting in _BESIDE_SINCE and (release is None or release >= _BESIDE_SINCE[setting]):
        return posixpath.join(directory, named)
    return "/" + named if setting in _FROM_TOP else named


def is_glob(path: str) -> bool:
    return path.startswith("/") and bool(re.search(r"[*?\[]", path))


def with_defaults(table: Table, values: Mapping[str, str]) -> ValueOf:
    """`values` are by the table's keys."""
    return lambda name: values.get(table.key(name)) or table.row(name).default or ""


def cluster_name_file(state: str) -> str:
    return posixpath.join("/", state, CLUSTER_NAME_FILE)


def option(value: str, name: str) -> str:
    """Of `name=...` in a list with commas."""
    found = re.search(r"(?i)(?:\A|,){}=([^,]*)".format(name), value)
    return found.group(1) if found else ""


def munge_socket(auth_info: str) -> str:
    """The socket that AuthInfo names, or "". A value without any = is taken for one."""
    return option(auth_info, "socket") if "=" in auth_info else auth_info


def is_munge(auth_type: str) -> bool:
    return auth_type.lower().rpartition("/")[2] in ("", "munge")


def is_unauthenticated(auth_type: str) -> bool:
    return auth_type.lower().rpartition("/")[2] == "none"


def of_slurm_conf(value_of: ValueOf, directory: str, release: Optional[Version]) -> Iterator[Need]:
    state = path_meant("StateSaveLocation", value_of("StateSaveLocation"), directory, release)
    kept = _CONTROLLER_FILE._replace(if_absent=IfAbsent.GOES_ON, own_mode=0o600)
    yield Need(kept._replace(user=STARTER, own_mode=0o644), cluster_name_file(state))
    for name in _STATE_FILES:
        yield Need(kept._replace(is_fatal=False), posixpath.join(state, name), shown="the state saved in " + state)
    scripts = kept._replace(node=Node.DIRECTORY, access="rw", own_mode=0o700, symptom="I/O error writing script")
    for digit in range(10):
        yield Need(scripts, posixpath.join(state, "hash.{}".format(digit)), shown=posixpath.join(state, "hash.*"))
    for setting, plugin, name, use in _PLUGINS_FILES:
        if is_plugin(setting, plugin)(value_of):
            yield Need(use, posixpath.join(directory, name), setting)
    yield from _job_records(value_of)
    yield from _reboot_program(value_of)
    yield from _keys(value_of, SLURMCTLD, release, posixpath.join(state, "jwt_hs256.key"))
    # The file may be missing, but a command must be able to see that it is.
    use = PathUse(Node.DIRECTORY, "x", (COMMANDS,), EVERY_USER, IfAbsent.GOES_ON, symptom="spank: Failed to open")
    yield Need(use, posixpath.dirname(value_of("PlugStackConfig")), "PlugStackConfig")


def of_slurmdbd_conf(value_of: ValueOf, path: str, release: Optional[Version]) -> Iterator[Need]:
    if release is None or release >= (20, 11):
        is_lenient = release is None or release >= (25, 11)
        owners = (SLURM_USER, ROOT) if is_lenient else (SLURM_USER,)
        guard = Guard(owners if value_of("SlurmUser") != ROOT else (), 0o137 if is_lenient else 0o177, 0o600)
        symptom = "slurmdbd.conf file"
        yield Need(PathUse(Node.FILE, "r", (SLURMDBD,), STARTER, guard=guard, own_mode=0o600, symptom=symptom), path)
    yield from _keys(value_of, SLURMDBD, release, "")


def _job_records(value_of: ValueOf) -> Iterator[Need]:
    path = value_of("JobCompLoc")
    if is_plugin("JobCompType", "script")(value_of) and path:
        yield Need(program(SLURMCTLD, SLURM_USER, True)._replace(fatal_since=(23, 2)), path, "JobCompLoc")
    elif is_plugin("JobCompType", "filetxt")(value_of):
        use = PathUse(Node.FILE, "w", (SLURMCTLD,), SLURM_USER, IfAbsent.MAKES_IT, own_mode=0o644)
        use = use._replace(must_be_absolute=True, is_fatal=not path or path.startswith("/"))
        yield Need(use, path or "/var/log/slurm_jobcomp.log", "JobCompLoc" if path else "JobCompType")


def _reboot_program(value_of: ValueOf) -> Iterator[Need]:
    is_central = "reboot_from_controller" in value_of("SlurmctldParameters").lower()
    use = program(SLURMCTLD, SLURM_USER) if is_central else program(SLURMD, SLURMD_USER)
    if value_of("RebootProgram"):
        path = value_of("RebootProgram").split(" ")[0]
        yield Need(use._replace(is_run_without_shell=is_central), path, "RebootProgram")


def _keys(value_of: ValueOf, daemon: str, release: Optional[Version], usual: str) -> Iterator[Need]:
    """The keys of auth/jwt. From 23.11, slurmctld reads them before it gives up root, and both check the mode."""
    if not is_plugin("AuthAltTypes", "jwt")(value_of):
        return
    is_checked = release is not None and release >= (23, 11)
    is_early = daemon == SLURMCTLD and (release is None or is_checked)
    use = PathUse(Node.FILE, "r", (daemon,), STARTER if is_early else SLURM_USER, symptom="auth/jwt")
    secret, public = (option(value_of("AuthAltParameters"), name) for name in ("jwt_key", "jwks"))
    if public:
        guard = Guard(forbidden=0o002) if is_checked else None
        yield Need(use._replace(guard=guard, must_be_absolute=True), public, "AuthAltParameters")
    if secret or (usual and not public):
        guard = Guard(forbidden=0o007) if is_checked else None
        use = use._replace(guard=guard, own_mode=0o600, must_be_absolute=True)
        yield Need(use, secret or usual, "AuthAltParameters" if secret else "AuthAltTypes")


def own_keys(directory: str) -> Tuple[str, str]:
    """The files of auth/slurm, which uses the first that exists."""
    return posixpath.join(directory, "slurm.jwks"), posixpath.join(directory, "slurm.key")
