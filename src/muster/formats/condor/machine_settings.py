"""The paths, accounts and hosts that HTCondor's programs need on a host, and what they do with each.

Which settings name one depends on other settings, such as DAEMON_LIST, so the rows are worked out for a configuration.
A node looks at what they name, and the controller makes its claims from the same rows.
"""

import posixpath
import re
from typing import Callable, FrozenSet, Iterator, List, NamedTuple, Optional

from ..uses import EVERY_USER, ROOT, AccountUse, Guard, Holds, HostUse, IfAbsent, Node, PathUse, Use
from .hosts import collector_names, is_host_name
from .reader import TOOL, Reading
from .statements import items

CONDOR = "condor"  # Stands for the daemons' account, which CONDOR_IDS may make another.
_NOT_DAEMONS = (TOOL, "SUBMIT", "DAGMAN", "GRIDMANAGER")
_WITH_LOGS = "MASTER SHARED_PORT COLLECTOR NEGOTIATOR SCHEDD STARTD SHADOW CREDD DEFRAG GANGLIAD HAD JOB_ROUTER ROOSTER"
_MADE_BY_MASTER = ("LOCK", "RUN", "SPOOL")
_MAKES_DIRECTORIES = (8, 9)  # An earlier master makes only the one for its lock.
_HOOK = re.compile(
    r"(\w+)_HOOK_(?:PREPARE_JOB\w*|UPDATE_JOB_INFO|JOB_EXIT|FETCH_WORK|REPLY_FETCH|EVICT_CLAIM)(?<!ARGS)"
)

_OWN_DIRECTORY = PathUse(Node.DIRECTORY, "w", user=CONDOR, own_mode=0o755)
_MADE_DIRECTORY = _OWN_DIRECTORY._replace(if_absent=IfAbsent.MAKES_IT, made_by=ROOT)
# The startd sets the mode itself, which only the owner can.
_EXECUTE = _MADE_DIRECTORY._replace(guard=Guard((CONDOR,), any_owner_with=0o1777), holds_programs=True)
_WRITTEN = PathUse(Node.FILE, "w", user=CONDOR, if_absent=IfAbsent.MAKES_IT, own_mode=0o644)
_PROGRAM = PathUse(Node.PROGRAM, user=CONDOR, is_run_without_shell=True)
_KEY = PathUse(Node.FILE, if_absent=IfAbsent.GOES_ON, guard=Guard((ROOT,)), own_mode=0o600)
_MAP = PathUse(Node.FILE, is_fatal=False)


class Need(NamedTuple):
    setting: str
    program: str  # The subsystem that has the need.
    use: Use
    named: str


class Needs:
    def __init__(self, programs: FrozenSet[str], reading_of: Callable[[str], Reading]) -> None:
        self._programs, self._reading_of = programs, reading_of
        self._names = list(dict.fromkeys(name.rpartition(".")[2] for name in reading_of("MASTER").macros.assigned))

    def all(self) -> List[Need]:
        """A directory comes before what is in it, so that a finding blames the directory's line."""
        parts: List[Iterator[Need]] = [
            self._directories(),
            self._logs(),
            self._daemons(),
            map(_absolute_or_warned_of, self._security()),
            self._hosts(),
        ]
        if "COLLECTOR" in self._programs:
            parts.append(self._collector())
        if "SCHEDD" in self._programs:
            parts.append(self._schedd())
        if "STARTD" in self._programs:
            parts.append(self._startd())
        return [need for part in parts for need in part]

    def _text(self, name: str, program: str) -> str:
        """Empty where the value is unknown, or is spoilt by quotes or a comment, which have rules of their own."""
        text = (self._reading_of(program).value(name).known or "").strip()
        return "" if re.search(r"[\"'\n]|\s#", text) else text

    def _is_on(self, name: str, program: str) -> bool:
        return bool(self._reading_of(program).is_true(name))

    def _is_sites_own(self, name: str, program: str) -> bool:
        """Whether a line of the site's sets it, and not a default, a template or the packaged first file."""
        reading = self._reading_of(program)
        origin = reading.value(name).origin
        return bool(origin and origin.path and not origin.template and origin.path not in reading.paths[:1])

    def _need(self, name: str, program: str, use: Use) -> Iterator[Need]:
        text, release = self._text(name, program), self._reading_of(program).version
        if isinstance(use, PathUse) and use.made_by and name != "LOCK" and release and release < _MAKES_DIRECTORIES:
            use = use._replace(if_absent=IfAbsent.FAILS)
        if text and program in self._programs:
            yield Need(name, program, use, text)

    def _is_own_directory(self, directory: str, program: str) -> bool:
        own = (self._text(name, program) for name in ("LOG", *_MADE_BY_MASTER))
        return posixpath.normpath(directory) in map(posixpath.normpath, own)

    def _written(self, name: str, program: str, use: PathUse = _WRITTEN) -> Iterator[Need]:
        """A file that is opened for writing. In one of HTCondor's own directories, it need only be usable if there."""
        if self._is_own_directory(posixpath.dirname(self._text(name, program)), program):
            use = use._replace(if_absent=IfAbsent.GOES_ON)
        return self._need(name, program, use)

    def _replaced(self, name: str, program: str, is_fatal: bool = True) -> Iterator[Need]:
        """A file or a pipe that is made anew at each start, so that only its directory matters."""
        directory = posixpath.dirname(self._text(name, program))
        if program in self._programs and not self._is_own_directory(directory, program):
            yield Need(name, program, _OWN_DIRECTORY._replace(own_mode=None, is_fatal=is_fatal), directory)

    def _directories(self) -> Iterator[Need]:
        # The master opens its log before it makes any directory.
        yield from self._need("LOG", "MASTER", _OWN_DIRECTORY._replace(must_be_absolute=True))
        yield from self._need("LOCK", "MASTER", _MADE_DIRECTORY)
        lock = self._text("LOCK", "MASTER")
        if lock and not self._text("MASTER_INSTANCE_LOCK", "MASTER"):
            use = _WRITTEN._replace(if_absent=IfAbsent.GOES_ON)
            yield Need("LOCK", "MASTER", use, posixpath.join(lock, "InstanceLock"))
        yield from self._written("MASTER_INSTANCE_LOCK", "MASTER")
        if self._is_on("USE_PROCD", "MASTER"):
            if posixpath.dirname(self._text("PROCD_ADDRESS", "MASTER")) == self._text("RUN", "MASTER").rstrip("/"):
                yield from self._need("RUN", "MASTER", _MADE_DIRECTORY)
            yield from self._replaced("PROCD_ADDRESS", "MASTER")
            yield from self._written("PROCD_LOG", "MASTER", _WRITTEN._replace(user=ROOT))
            yield from self._need("PROCD", "MASTER", _PROGRAM._replace(user=ROOT, must_be_absolute=True))
        for program, state in (("SCHEDD", "JOB_QUEUE_LOG"), ("NEGOTIATOR", "ACCOUNTANT_DATABASE_FILE")):
            # Each goes on with the file that it has, though it can make no other.
            yield from self._need(
                "SPOOL", program, _MADE_DIRECTORY._replace(goes_on_with=(self._text(state, program),))
            )
        yield from self._written("ACCOUNTANT_DATABASE_FILE", "NEGOTIATOR", _WRITTEN._replace(access="rw"))
        yield from self._replaced("SHARED_PORT_DAEMON_AD_FILE", "SHARED_PORT")

    def _logs(self) -> Iterator[Need]:
        for program in _WITH_LOGS.split():
            if program in self._programs and not self._is_on("LOG_TO_SYSLOG", program):
                yield from self._written(program + "_LOG", program)
        yield from self._written("NEGOTIATOR_MATCH_LOG", "NEGOTIATOR")
        yield from self._replaced("STARTER_LOG", "STARTER")  # Each slot adds its own ending to the name.
        for need in self._need("STARTER_LOG", "STARTER", _WRITTEN._replace(if_absent=IfAbsent.GOES_ON)):
            yield need._replace(named=need.named + ".testing")  # The startd tries its starter out as it starts.

    def _daemons(self) -> Iterator[Need]:
        """The master tests each daemon's program as the daemons' user, though it then runs it as root."""
        for program in sorted(self._programs.difference(_NOT_DAEMONS)):
            parent = {"SHADOW": "SCHEDD", "STARTER": "STARTD"}.get(program, "MASTER")
            use = _PROGRAM._replace(user=CONDOR if parent == "MASTER" else ROOT, must_be_absolute=True)
            if program != "MASTER" or self._is_sites_own(program, parent):  # It is needed only to restart.
                yield from self._need(program, parent, use._replace(is_fatal=program != "MASTER", is_run_by_root=True))

    def _collector(self) -> Iterator[Need]:
        yield from self._replaced("COLLECTOR_ADDRESS_FILE", "COLLECTOR")  # The master waits for this file.
        if self._is_on("KEEP_POOL_HISTORY", "COLLECTOR"):
            yield from self._need("POOL_HISTORY_DIR", "COLLECTOR", _OWN_DIRECTORY)

    def _schedd(self) -> Iterator[Need]:
        yield from self._written("JOB_QUEUE_LOG", "SCHEDD", _WRITTEN._replace(access="rw", own_mode=0o600))
        yield from self._replaced("SCHEDD_ADDRESS_FILE", "SCHEDD", is_fatal=False)
        for name in ("HISTORY", "EVENT_LOG"):
            yield from self._written(name, "SCHEDD", _WRITTEN._replace(is_fatal=False))
        yield from self._need("PER_JOB_HISTORY_DIR", "SCHEDD", _OWN_DIRECTORY._replace(own_mode=None, is_fatal=False))
        if not self._text("DAGMAN_CONFIG_FILE", "DAGMAN").endswith("|"):
            yield from self._need("DAGMAN_CONFIG_FILE", "DAGMAN", _MAP._replace(user=EVERY_USER))
        if self._methods("SCHEDD", "WRITE")[:1] == ["FS"]:
            yield from self._need("FS_LOCAL_DIR", "SUBMIT", PathUse(Node.DIRECTORY, "w", user=EVERY_USER))
        yield from self._cron_jobs("SCHEDD")

    def _startd(self) -> Iterator[Need]:
        own = [name for name in self._names if re.fullmatch(r"SLOT\d+_EXECUTE", name)]
        for name in own:
            use = _EXECUTE._replace(if_absent=IfAbsent.FAILS, is_fatal=name == "SLOT1_EXECUTE")
            yield from self._need(name, "STARTD", use) if self._may_have_slot(name) else []
        for need in self._need("EXECUTE", "STARTD", _EXECUTE._replace(is_fatal="SLOT1_EXECUTE" not in own)):
            yield need
            way_in = PathUse(Node.DIRECTORY, "", user=EVERY_USER, if_absent=IfAbsent.GOES_ON, is_fatal=not own)
            yield Need("EXECUTE", "STARTER", way_in, posixpath.dirname(need.named.rstrip("/")))
        yield from self._written("STARTD_HISTORY", "STARTD", _WRITTEN._replace(is_fatal=False))
        yield from self._need("USER_JOB_WRAPPER", "STARTER", _PROGRAM._replace(user=EVERY_USER, must_be_absolute=True))
        libexec = self._text("LIBEXEC", "STARTD")
        for plugin in items(self._text("FILETRANSFER_PLUGINS", "STARTER")):
            if posixpath.dirname(plugin) != libexec:  # The default names some that not every package has.
                yield Need("FILETRANSFER_PLUGINS", "STARTER", _PROGRAM._replace(user=ROOT, is_fatal=False), plugin)
        yield from self._inventories(libexec)
        yield from self._cron_jobs("STARTD")
        yield from self._hooks()
        is_always = self._reading_of("STARTER").is_true("STARTER_ALLOW_RUNAS_OWNER") is False
        for name in self._names:
            if re.fullmatch(r"SLOT\d+(_\d+)?_USER", name) and self._may_have_slot(name):
                yield from self._need(name, "STARTER", AccountUse(is_fatal=is_always and name == "SLOT1_USER"))

    def _may_have_slot(self, name: str) -> bool:
        """A file for every node may provide for more slots than this one has CPUs."""
        cpus = self._text("NUM_CPUS", "STARTD")
        return max(map(int, re.findall(r"\d{1,9}", name))) <= (int(cpus[:9]) if cpus.isdecimal() else 1)

    def _inventories(self, libexec: str) -> Iterator[Need]:
        for name in self._names:
            command = self._text(name, "STARTD").split() if name.startswith("MACHINE_RESOURCE_INVENTORY_") else []
            if command:
                yield Need(name, "STARTD", _PROGRAM._replace(is_run_without_shell=False), command[0])
        reading = self._reading_of("STARTD")
        has_own = any(reading.value("MACHINE_RESOURCE_" + each).known != "" for each in ("GPUS", "INVENTORY_GPUS"))
        is_detecting = self._text("STARTD_DETECT_GPUS", "STARTD").lower() not in ("", "false", "0", "true", "1")
        if libexec and is_detecting and not has_own:
            yield Need("LIBEXEC", "STARTD", _PROGRAM, libexec + "/condor_gpu_discovery")

    def _cron_jobs(self, program: str) -> Iterator[Need]:
        for job in items(self._text(program + "_CRON_JOBLIST", program).upper()):
            name = "{}_CRON_{}_EXECUTABLE".format(program, job)
            origin = self._reading_of(program).value(name).origin
            if origin and not origin.template:
                yield from self._need(name, program, _PROGRAM._replace(is_fatal=False))

    def _hooks(self) -> Iterator[Need]:
        """Only those that every job gets. A job may ask for others, on the nodes that have them."""
        choices = ("STARTD_JOB_HOOK_KEYWORD", "STARTER_JOB_HOOK_KEYWORD", "STARTER_DEFAULT_JOB_HOOK_KEYWORD")
        keywords = [self._text(name, "STARTER").upper() for name in choices]
        for match in filter(None, map(_HOOK.fullmatch, self._names)):
            if match.group(1) in keywords and not match.group().endswith("TIMEOUT"):
                use = _PROGRAM._replace(user=ROOT, guard=Guard(forbidden=0o002))
                yield from self._need(match.group(), "STARTER", use)

    def _methods(self, program: str, level: str) -> List[str]:
        names = ("SEC_{}_AUTHENTICATION_METHODS".format(each) for each in (level, "DEFAULT"))
        listed = next(filter(None, (self._text(name, program) for name in names)), "FS, IDTOKENS")
        return items(listed.upper())

    def _security(self) -> Iterator[Need]:
        program = next((each for each in ("COLLECTOR", "SCHEDD", "STARTD") if each in self._programs), "MASTER")
        level = "DAEMON" if program == "COLLECTOR" else "CLIENT"
        remote = [each for each in self._methods(program, level) if each != "FS"]
        if "PASSWORD" in remote:
            yield from self._need("SEC_PASSWORD_FILE", program, _KEY._replace(is_fatal=remote == ["PASSWORD"]))
        if any("TOKEN" in each and "SCI" not in each for each in remote):
            is_fatal = program == "COLLECTOR" and len(remote) == 1
            yield from self._need("SEC_TOKEN_POOL_SIGNING_KEY_FILE", program, _KEY._replace(is_fatal=is_fatal))
        if "SSL" in remote:
            yield from self._certificates(program, remote)
        if "FS_REMOTE" in remote:
            yield from self._need(
                "FS_REMOTE_DIR", program, PathUse(Node.DIRECTORY, "", is_fatal=remote == ["FS_REMOTE"])
            )
        if program in ("COLLECTOR", "SCHEDD") and self._is_sites_own("CERTIFICATE_MAPFILE", program):
            yield from self._need("CERTIFICATE_MAPFILE", program, _MAP)
        if "KERBEROS" in remote:
            yield from self._need("KERBEROS_MAP_FILE", program, _MAP)
        for each in ("COLLECTOR", "NEGOTIATOR", "SCHEDD", "STARTD"):
            for name in items(self._text(each + "_CLASSAD_USER_MAP_NAMES", each).upper()):
                yield from self._need("CLASSAD_USER_MAPFILE_" + name, each, _MAP)

    def _certificates(self, program: str, remote: List[str]) -> Iterator[Need]:
        """A setting that lists several files needs only one of them, and is not judged."""
        wanted = {"CLIENT_CAFILE": Holds.AUTHORITIES}
        if program == "COLLECTOR" and not self._is_on("COLLECTOR_BOOTSTRAP_SSL_CERTIFICATE", program):
            wanted.update(SERVER_CERTFILE=Holds.CERTIFICATE, SERVER_KEYFILE=Holds.PRIVATE_KEY)
        elif program != "COLLECTOR":
            wanted.update(CLIENT_CERTFILE=Holds.CERTIFICATE, CLIENT_KEYFILE=Holds.PRIVATE_KEY)
        for ending, holds in wanted.items():
            name = "AUTH_SSL_" + ending
            is_fatal = remote == ["SSL"] and (program != "COLLECTOR" or ending.startswith("SERVER"))
            is_in_use = remote[0] == "SSL" or self._is_sites_own(name, program)
            if is_in_use and len(items(self._text(name, program))) == 1:
                yield from self._need(name, program, PathUse(Node.FILE, holds=holds, is_fatal=is_fatal))

    def _hosts(self) -> Iterator[Need]:
        """A value is passed on whole, since each of its entries may have a port."""
        main = next((each for each in ("STARTD", "SCHEDD") if each in self._programs), "MASTER")
        rows = (
            ("CCB_ADDRESS", main, HostUse(served_by="condor_collector")),
            ("TCP_FORWARDING_HOST", main, HostUse()),
            ("FLOCK_COLLECTOR_HOSTS", "SCHEDD", HostUse(served_by="condor_collector", is_fatal=False)),
            ("CONDOR_VIEW_HOST", "COLLECTOR", HostUse(served_by="condor_collector", is_fatal=False)),
            ("CREDD_HOST", main, HostUse(is_fatal=False)),
            ("CM_IP_ADDR", main, HostUse(is_fatal=False)),  # A collector waits for this name as it starts.
        )
        for name, program, use in rows:
            yield from self._need(name, program, use)


def _absolute_or_warned_of(need: Need) -> Need:
    """A daemon looks for a relative path below LOG, where it may be, and a command below its working directory."""
    if isinstance(need.use, PathUse) and not need.named.startswith("/"):
        return need._replace(use=need.use._replace(must_be_absolute=True, is_fatal=False))
    return need


def host_names(value: str) -> List[str]:
    return [name for name in collector_names(value) if is_host_name(name)]


def daemons_user(reading: Reading) -> Optional[str]:
    """The account that the daemons of a master started by root run as. None where that is not known."""
    ids = reading.value("CONDOR_IDS").known
    if not ids:
        return None if ids is None else CONDOR
    match = re.match(r"(\d{1,10})\.\s*\d", ids, re.ASCII)
    return str(int(match.group(1))) if match else None
