"""The daemons and commands of every PBS, and the rules whose errors stop each."""

from muster.symptoms.catalogue import Program

PBS = ("torque", "openpbs")

SERVER = Program("pbs_server", PBS, ("pbsserver",), "torque_server", ("nodes-file-fatal", "name-on-loopback"))
MOM = Program(
    "pbs_mom",
    PBS,
    ("mom", "momctl"),
    "torque_mom",
    (
        "mom-config-insecure",
        "mom-value-invalid",
        "mom-settings-conflict",
        "node-boards-mismatch",
        "openpbs-conf-*",
        "openpbs-directive-*",
        "spool-mode",
        "name-on-loopback",
    ),
)
SCHEDULER = Program("pbs_sched", PBS, ("maui", "moab"), "torque_server", ("scheduling-off",))
TRQAUTHD = Program("trqauthd", PBS, stopped_by=("server-name-wrong",))
COMMANDS = Program("pbs", PBS, ("torque", "qsub", "qstat", "qmgr", "qdel", "qrun", "pbsnodes", "pbs_iff", "pbs_comm"))
