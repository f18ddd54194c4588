"""Families of rules that many symptoms share. `*` stands for any text, so a new rule of a family needs no edit."""

PATHS = ("path-*",)
MOUNTS = ("mount-*",)
CERTIFICATES = ("certificate-*",)
KEYTABS = ("keytab-*",)
ACCOUNTS = ("account-*",)
USERS = ("user-missing", "uid-mismatch")
NAMES = ("name-unresolved", "name-wrong-address", "name-on-loopback", "endpoint-unresolved")
CLONES = ("address-shared", "hostname-shared", "hostname-wrong")
LOOKUPS = ("nsswitch-lacks-sss", "sssd-config-*", "sssd-no-domain", "sssd-bad-value", "sssd-file-mode")

# The running system.
DAEMONS = ("daemon-*", "scheduler-not-answering")
CLOCKS = ("clock-*",)
DISKS = ("disk-*",)
PORTS = ("endpoint-not-served", "port-*")
NODES = ("node-down", "node-unavailable")
OFFLINE = ("sssd-offline", "sssd-lookup-*")
NOLOGIN = ("nologin-*",)
RUNNING = (*DAEMONS, *CLOCKS, *DISKS, *PORTS, *NODES, *OFFLINE, *NOLOGIN)

# What can keep any daemon from working. Every symptom that names a daemon has these.
STOP_ANY_DAEMON = (*PATHS, *DAEMONS, *DISKS, "account-missing", "unit-cannot-start", "unit-not-enabled")
# A finding of these explains only a message about its own path.
ABOUT_ONE_PATH = (*PATHS, *MOUNTS, *CERTIFICATES, *KEYTABS, "usecp-target-*")
