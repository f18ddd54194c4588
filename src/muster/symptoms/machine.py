"""What systemd, the loader and the C library say for any daemon."""

from muster.symptoms.catalogue import Symptom
from muster.symptoms.causes import (
    DAEMONS,
    DISKS,
    LOOKUPS,
    MOUNTS,
    NAMES,
    OFFLINE,
    PATHS,
    PORTS,
)

UNIT_FAILED = Symptom(
    "Main process exited",
    (),
    "systemd reports that the daemon ended or never came up. It does not know why: the daemon's own lines "
    "before this one do.",
    (
        "Control process exited, code=",
        "Failed with result '",
        "failed because the control process exited",
        "Active: failed",
        "entered failed state",
        "Start request repeated too quickly",
        "A dependency job for ... failed",
        "Active: inactive (dead)",
        "dead but pid file exists",
        "dead but subsys locked",
        "failed because a fatal signal was delivered",
        "Scheduled restart job, restart counter",
    ),
    ("unit-cannot-start", "unit-on-wrong-host"),
    ("Run journalctl -u UNIT -b, or read the daemon's own log, and give that to muster explain.",),
    is_of_named_daemon=True,
)
NOT_RUNNING = Symptom(
    "is not running",
    (),
    "The daemon was never started, was stopped, or exited. Its own log says which.",
    (
        "is stopped",
        "won't start",
        "does not start",
        "fails to start",
        "failed to start",
        "Dependency failed for",
        "Failed to listen on",
        "dumped core",
        "segfault at",
    ),
    (),
    ("Start it, and give the end of its log to muster explain.",),
    is_of_named_daemon=True,
    is_general=True,
)
UNIT_TIMES_OUT = Symptom(
    "failed because a timeout was exceeded",
    (),
    "systemd waited in vain for the daemon to fork, to write its PID file or to say that it is ready. The unit "
    "may expect another PID file or type, or the daemon may be waiting for a server.",
    (
        "start operation timed out",
        "Can't open PID file",
        "not readable (yet?) after start",
        "Failed with result 'timeout'",
        "Failed with result 'protocol'",
        "did not take the steps required by its unit configuration",
        "Refusing to accept PID outside of service",
        "New main PID ... does not exist",
    ),
    ("unit-cannot-start", *NAMES, *PORTS),
    ("Run systemctl cat UNIT, and compare Type= and PIDFile= with the daemon's options and its own setting.",),
    is_of_named_daemon=True,
)
UNIT_CANNOT_RUN = Symptom(
    "Failed at step ... spawning",
    (),
    "systemd could not get as far as running the daemon: its program, user, directory or environment file is "
    "missing or closed to it.",
    (
        "Unable to locate executable",
        "Failed to locate executable",
        ".service: Failed to execute",
        "status=203/EXEC",
        "status=217/USER",
        "status=216/GROUP",
        "status=200/CHDIR",
        "Failed to determine user credentials",
        "Failed to determine group credentials",
        "Failed to load environment files",
        "Failed to set up special execution directory",
    ),
    ("unit-cannot-start", "account-missing", *PATHS, "selinux-denial"),
    ("Run systemctl cat UNIT. With SELinux, a program outside the usual directories may need a label.",),
    is_of_named_daemon=True,
    blames_its_path=True,
)
UNIT_SKIPPED = Symptom(
    "unmet condition check",
    (),
    "systemd did not try to start the daemon: the unit is masked, absent or malformed, or a file that it has as "
    "a condition is missing.",
    (
        "Condition check resulted in",
        "start condition failed",
        "start condition unmet",
        "ConditionPathExists= ... was not met",
        ".service is masked",
        ".service not found",
        ".service could not be found",
        "has a bad unit file setting",
        "has more than one ExecStart=",
    ),
    ("unit-*", "slurm-conf-missing", "sssd-config-*"),
    ("Run systemctl status UNIT, which names the condition.",),
    is_of_named_daemon=True,
)
UNIT_LINE = Symptom(
    "Unknown key name",
    (),
    "systemd passed over a line of a unit or a drop-in.",
    (
        "Unknown lvalue",
        "Assignment outside of section",
        "Unknown key ... in section",
        "Ignoring invalid environment assignment",
    ),
    ("unit-line-ignored",),
    ("Run systemd-analyze verify UNIT.",),
    is_of_named_daemon=True,
)
LIBRARY = Symptom(
    "error while loading shared libraries",
    (),
    "A library that the program or one of its plugins needs is missing, unreadable, or of another release.",
    ("cannot open shared object file", "symbol lookup error"),
    (*PATHS, *MOUNTS),
    ("Run ldd on the program or plugin, and ldconfig if the library is outside the usual directories.",),
    is_general=True,
    blames_its_path=True,
)
NO_FILE = Symptom(
    "No such file or directory",
    (),
    "A path is missing, or a directory above it, or the file system that it is on. For a script, it may be the "
    "interpreter.",
    ("Not a directory", "bad interpreter"),
    ("path-missing", "mount-missing"),
    ("Run namei -l PATH on the host that said it.",),
    is_general=True,
    blames_its_path=True,
)
NO_PERMISSION = Symptom(
    "Permission denied",
    (),
    "The user may not use a path or a directory above it, its file system is mounted noexec, or a login was refused.",
    ("Operation not permitted",),
    (
        "path-denied",
        "path-mount-forbids",
        "uid-mismatch",
        "sssd-admits-nobody",
        "sssd-serves-nobody",
        "login-admits-nobody",
        "pam-stack-broken",
        "pam-guard-missing",
        "pam-ignores-sssd",
        "nsswitch-lacks-sss",
    ),
    (
        "For a path, run namei -l PATH. Root has no rights on an NFS export with root_squash, and SELinux logs to "
        "audit.log.",
        "For a login, run muster why USER HOST.",
    ),
    is_general=True,
    blames_its_path=True,
)
READ_ONLY = Symptom(
    "Read-only file system",
    (),
    "The file system is mounted or exported read-only, the kernel made it so after a disk error, or the unit's "
    "ProtectSystem= does.",
    (),
    ("path-mount-forbids", "mount-differs", "usecp-target-read-only"),
    ("Run findmnt -T PATH, and read dmesg.",),
    is_general=True,
    blames_its_path=True,
)
FULL = Symptom(
    "No space left on device",
    (),
    "The file system is out of room or of inodes, or the user is over a quota. From a cgroup, it means that a "
    "cpuset has no CPUs or memory.",
    ("Disk quota exceeded",),
    DISKS,
    ("Run df and df -i on the path, and quota -u USER.",),
    is_general=True,
)
STALE_MOUNT = Symptom(
    "Stale file handle",
    (),
    "A network file system's server does not answer, or no longer exports what the host mounted.",
    (
        "Stale NFS file handle",
        "nfs: server ... not responding",
        "mount.nfs: access denied by server",
        "Transport endpoint is not connected",
    ),
    MOUNTS,
    ("Run showmount -e SERVER, and mount it again while no job runs.",),
    is_general=True,
)
NO_LISTENER = Symptom(
    "Connection refused",
    (),
    "The other end was not reached. Its daemon is stopped or on another port, its name leads elsewhere, or a "
    "firewall is between the two.",
    ("No route to host", "Connection timed out", "Network is unreachable"),
    (*NAMES, *PORTS, *DAEMONS),
    ("Run ss -ltnp on the server, and getent hosts SERVER on the client.",),
    is_general=True,
)
PORT_TAKEN = Symptom(
    "Address already in use",
    (),
    "Another process has the port: an older copy of the daemon, or another daemon that is given the same port.",
    (),
    (*PORTS, "unit-on-wrong-host"),
    ("Run ss -ltnp, which names the process.",),
    is_general=True,
)
NO_NAME = Symptom(
    "Name or service not known",
    (),
    "The host could not turn a name into an address.",
    (
        "Temporary failure in name resolution",
        "Could not resolve hostname",
        "Host name lookup failure",
        "Unable to resolve",
        "No address associated with hostname",
    ),
    (*NAMES, "name-servers-differ", "name-disagreement"),
    ("Run getent hosts NAME there. dig and host pass over /etc/hosts.",),
    is_general=True,
)
NO_ACCOUNT = Symptom(
    "Invalid user",
    (),
    "The host does not know the account.",
    ("invalid group", "Unknown user"),
    ("account-missing", "user-missing", *LOOKUPS, *OFFLINE),
    ("Run getent passwd NAME there.",),
    is_general=True,
)
MEMLOCK = Symptom(
    "RLIMIT_MEMLOCK is",
    (),
    "A job could not lock or get memory. Jobs inherit the limits of the daemon that starts them or, under "
    "Slurm, of the submit host, and not those of limits.conf.",
    (
        "error registering openib memory",
        "Cannot allocate memory",
        "Can't propagate RLIMIT_",
        "max locked memory",
        "Please set max locked memory",
    ),
    ("unit-memlock-low", "unit-limits-differ"),
    ("Run ulimit -l inside a job, and read /proc/PID/limits of the node's daemon.",),
    is_general=True,
)
