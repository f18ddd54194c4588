"""What users and PAM say when a login or a job's user is refused."""

from muster.symptoms.catalogue import Symptom
from muster.symptoms.causes import (
    CERTIFICATES,
    CLOCKS,
    KEYTABS,
    LOOKUPS,
    MOUNTS,
    NOLOGIN,
    OFFLINE,
    PATHS,
    USERS,
)
from muster.systems.access.messages import DENIED
from muster.systems.access.symptoms.programs import ACCESS, SSSD
from muster.systems.slurm import ENV_HELD

_REFUSALS = (
    "sssd-admits-nobody",
    "sssd-serves-nobody",
    "login-admits-nobody",
    "sssd-bad-value",
    "pam-stack-broken",
    "netgroup-lacks-sss",
)

JOB_HELD = Symptom(
    ENV_HELD,
    ("slurm",),
    "The job did not carry its whole environment, so slurmd ran `su - USER` to fetch one, and that failed. Open "
    "OnDemand submits such jobs, which is why the same job from a login host runs. A launch also fails if the "
    "prolog does, or if the node does not know the user.",
    (
        "launch failed requeued held",
        "Job env setup error",
        "Unable to get user's local environment",
        "Failed to load current user environment variables",
        "user env retrieval failed",
        "user_env_retrieval_failed",
        "launch_failed_requeued_held",
        "timeout waiting for /bin/su to complete",
        "Failed to get current user environment variables",
    ),
    ("sssd-drift", *_REFUSALS, *LOOKUPS, *USERS, *OFFLINE, "mount-missing", "account-id-differs"),
    (
        "Run muster why USER HOST, which prints the lines that decide.",
        "On the node, as root, run su - USER -c true. A login script that hangs or exits fails a job in the same way.",
        "Once it is mended, run scontrol release JOB, and resume any node that was drained.",
    ),
    daemons=(SSSD,),
)
ACCESS_DENIED = Symptom(
    DENIED,
    ACCESS,
    "The user was identified, and PAM's account stack refused them: by SSSD's access provider, or by another module.",
    (
        ":account): Access denied for user",
        "by PAM account configuration",
        "su: Permission denied",
        "access denied for user ... from",
        "pam_acct_mgmt ... Permission denied",
        "PAM account management error",
        "pam_succeed_if ... requirement ... not met",
        "pam_listfile ... Refused user",
        "All domain users will be denied",
        "Access denied by HBAC rules",
        "GPO access check failed",
        "User account has expired",
        "Your account has expired",
    ),
    ("sssd-drift", "sssd-job-refused", *_REFUSALS, "pam-guard-missing", "sssd-unknown-option", *OFFLINE),
    (
        "Run muster why USER HOST, which prints the lines that decide.",
        "On the host, run sssctl user-checks USER --action acct --service sshd.",
    ),
)
NO_JOB_HERE = Symptom(
    "you have no active jobs on this node",
    ("slurm", "sssd"),
    "pam_slurm or pam_slurm_adopt found no job of the user's. There is none, the job has no extern step for "
    "want of PrologFlags=Contain, or the module could not ask slurmd.",
    (
        "Access denied by pam_slurm_adopt",
        "has no active jobs on this node",
        "pam_slurm_adopt ... Failed to adopt",
        "send_user_msg: Access denied",
    ),
    ("pam-stack-broken", "pam-guard-missing", "slurm-settings-conflict", "slurm-conf-missing", "uid-mismatch"),
    ("Run squeue -u USER -w NODE. pam_systemd in sshd's stack undoes the adoption.",),
)
LOGIN_FAILED = Symptom(
    "Permission denied, please try again",
    ACCESS,
    "sshd tells the client no more than this. The password or key is wrong, the host can't look the user up or "
    "reach the directory, or PAM refuses the user.",
    (
        "Permission denied (publickey",
        "Permission denied (gssapi",
        "Permission denied (password",
        "Permission denied (keyboard",
        "Connection closed by ... port 22",
        "Failed password for",
        ":auth): authentication failure",
        "su: Authentication failure",
        "PAM: Authentication failure",
        ":auth): received for user",
        "Connection closed by authenticating user",
        "Authentication refused: bad ownership or modes",
        "AuthorizedKeysCommand ... failed",
    ),
    (
        *_REFUSALS,
        *LOOKUPS,
        *OFFLINE,
        *CERTIFICATES,
        *KEYTABS,
        *CLOCKS,
        *NOLOGIN,
        "pam-guard-missing",
        "pam-ignores-sssd",
        "pam-password-unchecked",
        "sssd-drift",
        "sssd-secret-differs",
        "sssd-cleartext-password",
        "mount-missing",
        "uid-mismatch",
    ),
    (
        "Read the server's /var/log/secure or auth.log for that second, and give it to muster explain.",
        "Run muster why USER HOST, which prints the lines that decide.",
    ),
    daemons=(SSSD,),
)
SSHD_REFUSES = Symptom(
    "not allowed because not listed in AllowUsers",
    ACCESS,
    "sshd's own lists refuse the user, or the host does not know the group that they name, or the user's shell "
    "is not installed.",
    (
        "not allowed because none of user's groups are listed in AllowGroups",
        "not allowed because listed in DenyUsers",
        "not allowed because a group is listed in DenyGroups",
        "not allowed because shell",
        "not allowed because not in any group",
        "This account is currently not available",
    ),
    ("login-admits-nobody", *LOOKUPS, *OFFLINE, "sssd-job-refused"),
    ("Run muster why USER HOST, and id USER on the host.",),
)
BOOTING = Symptom(
    "System is booting up",
    ACCESS,
    "/run/nologin or /etc/nologin exists. The host is starting or stopping, a mount holds its boot up, or the "
    "file was left behind.",
    ("Unprivileged users are not permitted to log in yet", "pam_nologin", "System is going down"),
    (*NOLOGIN, "mount-missing"),
    ("Run systemctl list-jobs, and systemctl status systemd-user-sessions.",),
)
PAM_BROKEN = Symptom(
    "PAM unable to dlopen",
    ACCESS,
    "A line of the PAM stack is malformed, or names a module or a file that is not installed.",
    (
        "PAM adding faulty module",
        "Module is unknown",
        "PAM: initialisation failed",
        "PAM ... illegal module type",
        "PAM pam_parse: expecting",
        "_pam_load_conf_file: unable to open",
        "PAM unable to resolve symbol",
        "Critical error - immediate abort",
        "no module name supplied",
        "PAM bad jump in stack",
    ),
    ("pam-stack-broken", *PATHS),
    ("Keep a root shell open while you mend it.",),
    blames_its_path=True,
)
USER_UNKNOWN = Symptom(
    "User not known to the underlying authentication module",
    ACCESS,
    "The host can't look the user up. The name is wrong, nsswitch.conf does not ask SSSD, SSSD is stopped or "
    "offline, or its search leaves the user out.",
    (
        "no such user",
        "does not exist or the user entry does not contain",
        "cannot find name for group ID",
        "cannot find name for user ID",
        "I have no name!",
        "Invalid user ... from",
        "Failed password for invalid user",
        "check pass; user unknown",
        "could not identify user",
        "No user exists for uid",
        "you do not exist in the passwd database",
        "su: user ... does not exist",
        "No passwd entry for user",
        "sudo: unknown user",
        "error retrieving information about user",
        "You don't exist, go away",
        "filtered out! (id out of range)",
        "sudo: unknown uid",
    ),
    (
        "sssd-drift",
        "sssd-secret-differs",
        "sssd-syntax",
        "sssd-serves-nobody",
        *LOOKUPS,
        "user-missing",
        *OFFLINE,
        *CERTIFICATES,
        "endpoint-unresolved",
    ),
    ("Run getent passwd USER, and then getent -s sss passwd USER, which leaves nsswitch.conf out.",),
    daemons=(SSSD,),
)
NO_HOME = Symptom(
    "Could not chdir to home directory",
    (),
    "The home is not mounted on this host, was never made, or belongs to another uid.",
    (
        "cannot change directory to",
        "No directory, logging in with HOME=/",
        "Home directory not found",
        "Unable to create and initialize directory",
    ),
    (*MOUNTS, "uid-mismatch", "sssd-drift"),
    ("Run getent passwd USER and ls -ldn on the home, on that host.",),
    blames_its_path=True,
)
