"""The error messages that only OpenPBS has. TORQUE's symptoms hold those that the two share."""

from muster.symptoms.catalogue import Symptom
from muster.symptoms.causes import (
    ACCOUNTS,
    DAEMONS,
    DISKS,
    NAMES,
    PATHS,
    PORTS,
)

_OPENPBS = ("openpbs",)

NO_ADDRESS = Symptom(
    "Could not find any usable IP address for host",
    _OPENPBS,
    "The host's own name, or PBS_LEAF_NAME, leads only to a loopback address or to none, and the daemons can't "
    "register with pbs_comm by it.",
    ("Failed to resolve address", "Invalid local hostname", "tpp_init failed", "rpp_init failed"),
    (*NAMES, "hostname-wrong", "openpbs-server-*"),
    ("Run pbs_hostn -v NAME, and give the name a real address in /etc/hosts.",),
)
NO_COMM = Symptom(
    "Connection to pbs_comm ... down",
    _OPENPBS,
    "A daemon lost pbs_comm, or never reached it. It is stopped, port 17001 is closed, or the two know each "
    "other by other addresses.",
    ("TPP ... Dest not found", "received noroute to dest"),
    (*NAMES, *PORTS, *DAEMONS, "openpbs-server-*", "openpbs-conf-*"),
    ("Run /etc/init.d/pbs status on the server, and read comm_logs.",),
)
VNODE_NAME = Symptom(
    "Could not find hostname ... in vnode_list",
    _OPENPBS,
    "The node was created under another name than its MOM has for itself.",
    ("Could not find ... in vnode_list",),
    ("openpbs-node-name-differs", "hostname-wrong", *NAMES),
    ("Set PBS_MOM_NODE_NAME in pbs.conf, or create the node under its short hostname.",),
)
DEPENDENCY = Symptom(
    "job_state = H ... depend =",
    _OPENPBS,
    "The job waits for another. If that one has ended, the server may not have known its own name in the other "
    "job's id: PBS_SERVER is long on one host and short on another.",
    ("Invalid Job Dependency",),
    ("openpbs-server-*", "name-disagreement", *NAMES),
    ("Compare PBS_SERVER in every pbs.conf with the suffix of the job ids.",),
)
DATASTORE = Symptom(
    "Failed to start PBS dataservice",
    _OPENPBS,
    "The server's PostgreSQL did not start or did not answer. Its account is missing, the datastore is not that "
    "account's, the disk is full, or it is of another release.",
    (
        "Could not connect to PBS data service",
        "Failed to initialize PBS dataservice",
        "PBS data service not running",
        "PBS Data Service user ... does not exist",
        "Error creating PBS datastore",
        "Connection to PBS dataservice failed",
        "Error initializing the PBS dataservice",
        "Error starting PBS Data Service",
    ),
    (*PATHS, *ACCOUNTS, *DISKS, "name-unresolved"),
    ("Run pbs_dataservice status, and read the newest file in datastore/pg_log or datastore/log.",),
)
NO_CONF = Symptom(
    "pbsconf error: pbs conf variables not found",
    _OPENPBS,
    "pbs.conf is missing or unreadable, or lacks PBS_SERVER, PBS_HOME or PBS_EXEC.",
    ("PBS_HOME ... does not exist",),
    (*PATHS, "openpbs-conf-*"),
    ("See whether PBS_CONF_FILE is set.",),
)
