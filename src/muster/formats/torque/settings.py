"""The table of settings for TORQUE's pbs_mom.

TORQUE's rows come from the list of directives in each release branch, and from the changelog for
releases that have no branch. Where a backport is possible, the earliest release stands, and a series
that lacked a directive between two that had it is not recorded: a doubt never raises an alarm.
"""

import re

from ..settings import Agreement, Conflict, Setting, Table
from ..uses import EVERY_USER, HostUse, IfAbsent, Node, PathUse
from .kinds import BOOLEAN, COMMAND, HOST, NUMBER, PATH, POSITIVE, TEXT, Boolean, Number
from .mom_config import parse_boolean

SERVERS, USECP = "$pbsserver", "$usecp"

_BOOLEAN_WITHOUT_YES = Boolean(misread_initials=("y",))
_BOOLEAN_WITHOUT_ON = Boolean(misread_initials=("1", "o"))

# pbs_mom logs a script that is missing, or that its owner can't run, and goes on without it.
_SCRIPT = PathUse(Node.PROGRAM, is_fatal=False)
_JOB_STARTER = PathUse(
    Node.PROGRAM,
    user=EVERY_USER,
    if_absent=IfAbsent.GOES_ON,
    when=lambda value_of: not parse_boolean(value_of("$job_starter_run_privileged")),
)
_USERS_TOOL = PathUse(Node.PROGRAM, user=EVERY_USER, is_fatal=False)
_ONLY_COPIER = _USERS_TOOL._replace(
    is_fatal=True, symptom="Post job file processing error", when=lambda value_of: not value_of(USECP)
)
_TEMPORARY = PathUse(Node.DIRECTORY, "w", user=EVERY_USER)  # A job's directory is made there as its own user.
_LOGS = PathUse(Node.DIRECTORY, "w", own_mode=0o755, is_fatal=False)
_PRESETUP = PathUse(Node.PROGRAM, is_run_without_shell=True, is_fatal=False)
_TRUSTED = HostUse(is_fatal=False)

_DIRECTIVES = (
    Setting("$alias_server_name", HOST, since=(2, 4, 9), controls_access=True, uses=(_TRUSTED,)),
    Setting("$alloc_par_cmd", TEXT, since=(2, 2, 0)),
    Setting("$apbasil_path", TEXT, since=(4, 0, 0)),
    Setting("$apbasil_protocol", TEXT, since=(4, 0, 0)),
    Setting("$attempt_to_make_dir", _BOOLEAN_WITHOUT_YES, since=(2, 5, 8)),
    Setting("$auto_ideal_load", TEXT, since=(2, 2, 0)),
    Setting("$auto_max_load", TEXT, since=(2, 2, 0)),
    Setting("$check_poll_time", POSITIVE, default="45", since=(1, 2, 0, 6)),
    Setting("$checkpoint_interval", NUMBER, since=(2, 3, 1)),
    Setting("$checkpoint_run_exe", TEXT, since=(2, 3, 0), uses=(_SCRIPT,)),
    Setting("$checkpoint_script", TEXT, since=(1, 2, 0, 4), uses=(_SCRIPT,)),
    Setting("$clienthost", HOST, since=(1, 0, 0), alias_of=SERVERS, adds_up=True, controls_access=True),
    Setting("$configversion", TEXT, since=(1, 1, 0, 4)),
    Setting("$cputmult", NUMBER, default="1", since=(1, 0, 0)),
    Setting("$cray_check_rur", BOOLEAN, since=(6, 0, 2)),
    Setting("$cuda_visible_devices", BOOLEAN, since=(4, 2, 10)),
    Setting("$down_on_error", BOOLEAN, since=(1, 2, 0, 6)),
    Setting("$enablemomrestart", BOOLEAN, default="false", since=(2, 1, 0, 0), controls_access=True),
    Setting("$exec_with_exec", _BOOLEAN_WITHOUT_YES, since=(2, 5, 12)),
    Setting("$ext_pwd_retry", NUMBER, since=(2, 5, 9)),
    Setting("$force_overwrite", BOOLEAN, since=(6, 0, 3)),
    Setting("$get_cray_taskstats", BOOLEAN, since=(6, 1, 2)),
    Setting(
        "$headnode",
        HOST,
        since=(1, 2, 0, 6),
        removed=(2, 0, 0, 2),
        alias_of=SERVERS,
        adds_up=True,
        controls_access=True,
    ),
    Setting("$ideal_load", Number(least=0), since=(1, 0, 0), agreement=Agreement.SAME_HARDWARE),
    Setting("$igncput", BOOLEAN, default="false", since=(2, 3, 8)),
    Setting("$ignmem", BOOLEAN, default="false", since=(2, 3, 8)),
    Setting("$ignvmem", BOOLEAN, default="false", since=(2, 3, 6)),
    Setting("$ignwalltime", BOOLEAN, default="false", since=(2, 0, 0, 3)),
    Setting("$job_exit_wait_time", NUMBER, since=(4, 1, 6)),
    Setting("$job_oom_score_adjust", Number(-1000, 1000), since=(2, 5, 13)),
    Setting("$job_output_file_umask", TEXT, since=(2, 3, 0)),
    Setting("$job_starter", TEXT, since=(2, 5, 6), uses=(_SCRIPT, _JOB_STARTER)),
    Setting("$job_starter_run_privileged", BOOLEAN, since=(6, 0, 0), controls_access=True),
    Setting("$jobdirectory_sticky", BOOLEAN, since=(4, 2, 7)),
    Setting("$jobstartblocktime", NUMBER, since=(1, 2, 0, 1)),
    Setting("$log_directory", TEXT, since=(2, 2, 0), uses=(_LOGS,)),
    Setting("$log_file_max_size", NUMBER, since=(2, 1, 2)),
    Setting("$log_file_roll_depth", POSITIVE, default="1", since=(2, 1, 2)),
    Setting("$log_file_suffix", TEXT, since=(2, 2, 0)),
    Setting("$log_keep_days", NUMBER, since=(2, 3, 7)),
    Setting("$logevent", NUMBER, default="0x1ff", since=(1, 0, 0)),
    Setting("$login_node", _BOOLEAN_WITHOUT_ON, since=(4, 0, 0), controls_access=True),
    Setting("$loglevel", Number(least=0), default="0", since=(1, 1, 0, 5)),
    Setting("$max_conn_timeout_micro_sec", Number(least=0), since=(2, 3, 7)),
    Setting("$max_join_job_wait_time", NUMBER, since=(4, 1, 6)),
    Setting("$max_load", Number(least=0), since=(1, 0, 0), agreement=Agreement.SAME_HARDWARE),
    Setting("$max_physical_memory", TEXT, since=(6, 0, 4)),
    Setting("$max_swap_memory", TEXT, since=(6, 0, 4)),
    Setting("$max_updates_before_sending", NUMBER, since=(4, 0, 0)),
    Setting("$memory_pressure_duration", NUMBER, since=(3, 0, 0)),
    Setting("$memory_pressure_threshold", NUMBER, since=(3, 0, 0)),
    Setting("$mom_hierarchy_retry_time", NUMBER, since=(4, 2, 6)),
    Setting("$mom_host", TEXT, since=(2, 2, 0), controls_access=True),
    Setting("$mom_oom_immunize", BOOLEAN, since=(2, 5, 13)),
    Setting("$node_check_interval", TEXT, since=(1, 0, 0)),
    Setting("$node_check_on_job_end", BOOLEAN, since=(6, 1, 2)),
    Setting("$node_check_on_job_start", BOOLEAN, since=(6, 1, 2)),
    Setting("$node_check_script", TEXT, since=(1, 0, 0), uses=(_SCRIPT,)),
    Setting("$nodefile_suffix", TEXT, since=(2, 2, 0)),
    Setting("$nospool_dir_list", TEXT, since=(2, 2, 0)),
    Setting("$pbsclient", HOST, since=(2, 0, 0, 1), adds_up=True, controls_access=True, uses=(_TRUSTED,)),
    Setting("$pbsserver", HOST, since=(1, 2, 0, 0), adds_up=True, controls_access=True),
    Setting("$preexec", TEXT, since=(2, 3, 0)),
    Setting("$presetup_prologue", PATH, since=(6, 1, 0), uses=(_PRESETUP,)),
    Setting("$prologalarm", POSITIVE, default="300", since=(1, 0, 0)),
    Setting("$rcpcmd", COMMAND, since=(2, 1, 1), aliases=("$rcp_cmd",), uses=(_USERS_TOOL, _ONLY_COPIER)),
    Setting("$reduce_prolog_checks", _BOOLEAN_WITHOUT_YES, since=(2, 5, 9), controls_access=True),
    Setting("$reject_job_submission", _BOOLEAN_WITHOUT_YES, default="false", since=(4, 0, 0), controls_access=True),
    Setting("$remote_checkpoint_dirs", TEXT, since=(2, 3, 7), adds_up=True),
    Setting("$remote_reconfig", BOOLEAN, default="false", since=(2, 1, 10), controls_access=True),
    Setting("$reporter_mom", _BOOLEAN_WITHOUT_ON, since=(4, 0, 0), controls_access=True),
    Setting("$resend_join_job_wait_time", NUMBER, since=(4, 1, 6)),
    Setting("$restart_script", TEXT, since=(2, 3, 0), uses=(_SCRIPT,)),
    Setting("$restricted", HOST, since=(1, 0, 0), adds_up=True, controls_access=True),
    Setting("$rpp_throttle", NUMBER, since=(2, 5, 6), removed=(4, 2, 0)),
    Setting("$source_login_batch", BOOLEAN, default="true", since=(2, 3, 1)),
    Setting("$source_login_interactive", BOOLEAN, default="true", since=(2, 3, 1)),
    Setting("$spool_as_final_name", BOOLEAN, default="false", since=(2, 4, 1)),
    Setting("$status_update_time", POSITIVE, default="45", since=(1, 2, 0, 6)),
    Setting("$thread_unlink_calls", _BOOLEAN_WITHOUT_YES, since=(2, 5, 7)),
    Setting("$timeout", NUMBER, since=(1, 0, 0)),
    Setting("$tmpdir", PATH, since=(2, 0, 0, 1), uses=(_TEMPORARY,)),
    Setting("$use_smt", BOOLEAN, since=(3, 0, 2)),
    Setting("$usecp", TEXT, since=(1, 0, 0), adds_up=True),
    Setting("$varattr", TEXT, since=(2, 2, 0), adds_up=True),
    Setting("$wallmult", NUMBER, default="1", since=(1, 0, 0)),
    Setting("$xauthpath", PATH, since=(2, 1, 2), uses=(_USERS_TOOL,)),
)

# A line with no `$` is a static resource, and may have any name.
RESOURCES = (
    Setting("ncpus", TEXT, adds_up=True, agreement=Agreement.SAME_HARDWARE),
    Setting(r"(?s)(?!\$).*", TEXT, adds_up=True),
)


def fold_name(name: str) -> str:
    """Directives ignore case, and resources don't."""
    return name.lower() if name.startswith("$") else name


def _is_above(one: str, other: str) -> bool:
    return all(re.fullmatch(r"[0-9]+\.?[0-9]*", each) for each in (one, other)) and float(one) > float(other)


_LOADS = Conflict(
    ("$ideal_load", "$max_load"),
    _is_above,
    "$ideal_load is above $max_load, so a node whose load is between them is free and busy by turns.",
    is_fatal=False,
)


TORQUE_MOM = Table(_DIRECTIVES, families=RESOURCES, fold=fold_name, conflicts=[_LOADS])
