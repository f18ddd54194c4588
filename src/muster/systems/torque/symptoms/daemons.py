"""What TORQUE's daemons say when they don't start, or don't find each other."""

from muster.symptoms.catalogue import Symptom
from muster.symptoms.causes import (
    CLONES,
    DISKS,
    NAMES,
    NODES,
    PATHS,
    PORTS,
)
from muster.systems.torque.messages import NO_SERVER, NODE_DOWN, SERVER_EXITS
from muster.systems.torque.symptoms.programs import MOM, PBS, SERVER, TRQAUTHD

NODE_IS_DOWN = Symptom(
    NODE_DOWN,
    PBS,
    "The server has had no report from the node's MOM, or has left the node out.",
    (
        "state = down",
        "could not create node",
        "setting node ... down",
        "state = state-unknown",
        "failures in close proximity, marking offline",
        "node down: communication closed",
        "not detected in ... seconds, marking node down",
        "Could not contact any of the servers to send an update",
        "Status update not successfully sent",
        "Cannot resolve host ... for pbs_server",
        "Couldn't send update to server",
        "Status not successfully updated for",
        "Bad entry in mom_hierarchy file",
        "Could not send mom hierarchy to host",
        "Can not open connection to mom",
    ),
    (
        *("torque-server-*", "openpbs-server-*", *NAMES, *CLONES, "mom-not-listed", "openpbs-node-not-created"),
        *("spool-mode", "node-boards-mismatch", *PORTS, *NODES),
    ),
    ("See that pbs_mom runs on the node, and read the end of its mom_logs.", "Run momctl -d 3 -h NODE."),
    daemons=(MOM,),
)
NODE_NOT_FOUND = Symptom(
    "process_host_name_part",
    PBS,
    "The server could not resolve a name of its nodes file, and left that node out.",
    ("host ... not found ... pbsd_init", "no valid IP addresses found for"),
    ("node-unresolved", "node-dropped", *NAMES),
    ("Run getent hosts NAME on the server.",),
)
SERVER_NOT_FOUND = Symptom(
    NO_SERVER,
    PBS,
    "A command could not reach the server that server_name names, or could not prove who runs it.",
    (
        "Cannot resolve default server host",
        "Unable to communicate with ... (",
        "cannot connect to server",
        "Cannot connect to specified server host",
        "No server specified",
        "Error communicating with",
        "cannot connect to host",
        "pbs_connect: ... failed",
    ),
    (*NAMES, *PORTS, *PATHS),
    ("See that pbs_server runs and, from 4.0, that trqauthd runs on this host.", "See whether PBS_DEFAULT is set."),
    daemons=(SERVER, TRQAUTHD),
)
NOT_VOUCHED = Symptom(
    "could not connect to trqauthd",
    PBS,
    "The command could not prove its user to the server. From 4.0 that needs trqauthd on this host; before "
    "that, and in OpenPBS, pbs_iff must be setuid root.",
    (
        "socket_connect_unix failed",
        "trqauthd unable to authenticate",
        "pbs_iff:",
        "No Permission.",
        "cannot connect to server ... (errno=15007)",
        "munge executable not found, unable to authenticate",
    ),
    (*PATHS, "server-name-wrong", *NAMES),
    ("Run pgrep trqauthd, or ls -l on pbs_iff. A file system that is mounted nosuid takes that right away.",),
    daemons=(TRQAUTHD,),
)
CLIENT_GONE = Symptom(
    "trqauthd unable to authorize user",
    PBS,
    "trqauthd vouched for a connection that the server did not have. The command may have given up while the "
    "server was slow or suspended.",
    (),
    (),
    ("Run the command again. If it still fails, read the end of client_logs on its host.",),
    daemons=(SERVER, TRQAUTHD),
)
MOM_CANT_LOCK = Symptom(
    "mlockall(): Cannot allocate memory",
    PBS,
    "pbs_mom locks itself in memory when it starts, and exits if it may not.",
    (),
    (),
    ("Give it CAP_IPC_LOCK, which a container lacks by default, or an unlimited LimitMEMLOCK.",),
    daemons=(MOM,),
)
SPOOL_FULL = Symptom(
    "torque spool filesystem full",
    PBS,
    "pbs_mom found its spool full, and took the node out. Without a $node_check_script, it never takes that back.",
    (),
    DISKS,
    ("Make room in the spool, and restart pbs_mom.",),
)
SERVER_WONT_START = Symptom(
    SERVER_EXITS,
    PBS,
    "pbs_server could not load its nodes file or its database, or one runs already.",
    (
        "invalid character in token",
        "doesn't start with alpha",
        "duplicate node",
        "in error on line ... of file nodes",
        "pbsd_init failed",
        "Unable to read server database",
        "another server running",
        "unable to determine local server hostname",
        "Unable to get my host name",
    ),
    (),
    ("Run pbs_server -D, which stays in the foreground, and read the end of server_logs.",),
    daemons=(SERVER,),
)
INSECURE = Symptom(
    "chk_file_sec",
    PBS,
    "A daemon checks each of its directories and every one above them. One is missing, is not root's or is "
    "writable by others, or its disk is full.",
    (
        'Security violation with "',
        "Security violation ... resolves to",
        "unable to change to directory",
        "cannot open lock file",
        "cannot write job command file",
        "pbs_mom did not start",
    ),
    (*PATHS, *DISKS, "spool-mode", "mom-config-insecure"),
    ("Run namei -l on the path.",),
    blames_its_path=True,
)
MOM_CONFIG = Symptom(
    "config file(s) parsing failed",
    PBS,
    "pbs_mom did not take a line of mom_priv/config. TORQUE goes on without that line, and OpenPBS exits.",
    (
        "special command name ... not found",
        "special command ... failed with",
        "command name ... not found",
        "invalid host specification",
        "specification missing destination path",
        "$tmpdir option is set to",
    ),
    (
        "mom-directive-*",
        "mom-value-invalid",
        "mom-settings-conflict",
        "mom-missing-dollar",
        "mom-line-too-long",
        "mom-config-*",
        "usecp-malformed",
    ),
    ("Compare the line with man pbs_mom on that node, which is of its own release.",),
)
LAYOUT = Symptom(
    "Unable to read the layout file",
    PBS,
    "This pbs_mom was built for NUMA, and needs a mom.layout that agrees with num_node_boards in the server's "
    "nodes file.",
    ("Could not read layout file", "read_layout_file", "mom.layout ... nodeboard"),
    ("node-boards-mismatch", *PATHS),
    ("For an ordinary node, mom.layout is the one line nodes=0, with num_node_boards=1.",),
    blames_its_path=True,
)
