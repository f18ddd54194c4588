"""SSSD, PAM and nsswitch.conf: who may log in, and whose jobs may start."""

from muster.systems.access.messages import ADMITS as ADMITS

LOADS = "which files SSSD loads"


def option_topic(key: str) -> tuple[str, str]:
    return "sssd", key
