"""SSSD."""

DENIED = "Access denied for user; or Permission denied; or Connection closed by"
NO_SUCH_USER = "no such user; or Invalid user; or User not known to the underlying authentication module"
NO_START = "SSSD couldn't load the configuration database; or Failed to start sssd.service"
BAD_MODE = "File ownership and permissions check failed; or Permission check on config file failed"
OFFLINE = "Backend is offline; or Authentication service cannot retrieve authentication info"
