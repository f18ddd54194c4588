"""The messages of SSSD and PAM that rules name as their symptoms."""

DENIED = "pam_sss(sshd:account): Access denied for user"
NO_SUCH_USER = ("no such user", "User not known to the underlying authentication module")
NO_START = "Failed to start sssd.service"
BAD_MODE = ("File ownership and permissions check failed", "Permission check on config file failed")
OFFLINE = ("Backend is offline", "Authentication service cannot retrieve authentication info")

ADMITS = "whom the host admits"  # The topic of a fault that lets users in, or keeps them out.
MODULE_MISSING = "a module that PAM can't load"
