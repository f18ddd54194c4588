"""What the probes of SSSD and PAM record about a host, beside its files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from muster.model.facts import FactGroup


@dataclass(frozen=True)
class SssdFacts(FactGroup):
    """A host has these if it has an sssd.conf or a snippet."""

    section = "sssd"

    are_needs_recorded: bool = False  # An older snapshot has none of the facts below.
    is_installed: bool = False  # The source shows some of the package's own directories.
    libraries: str = ""  # The directory of the back ends.
    programs: str = ""  # The directory of the responders and helpers.
    nss_library: str = ""  # Where libnss_sss is, or should be.
    proxy_libraries: Mapping[str, str] = field(default_factory=dict)  # Likewise, by proxy_lib_name.
    suspect_libraries: Mapping[str, Sequence[str]] = field(default_factory=dict)  # As `Linker.suspects`.
    obfuscated_at: Sequence[Sequence[str | int]] | None = None  # The path and line of each such password.
    sockets: Sequence[str] | None = None  # The responders that systemd starts on demand.
    kerberos_files: Sequence[str] = ()  # krb5.conf and what it includes, where a domain uses Kerberos.
    may_serve_ldap: bool | None = None  # Asked only where ldap_uri leads to the host itself.


@dataclass(frozen=True)
class SssdCacheFacts(FactGroup):
    """A host has these if it has no sssd.conf, and SSSD has left the cache of a domain."""

    section = "sssd_cache"

    domains: Sequence[str] = ()


@dataclass(frozen=True)
class PamFacts(FactGroup):
    """A host has these if its PAM and sshd files were looked for, as they are where SSSD, Slurm or the like is."""

    section = "pam"

    files: Sequence[str] = ()  # The PAM stacks, sshd's configuration, and the files that they consult.
    authselect: Sequence[str] = ()  # The paths that are links to authselect's own files.
    are_needs_recorded: bool = False
    suspect_libraries: Mapping[str, Sequence[str]] = field(default_factory=dict)  # As `Linker.suspects`.
    is_logind_masked: bool = False
    is_selinux_enforcing: bool | None = None
    module_directory: str = ""
    modules_elsewhere: Mapping[str, str] = field(default_factory=dict)  # Those that PAM finds in an older directory.

    def path_of(self, module: str) -> str | None:
        """Where a module is, or should be. None where the source does not show PAM's own."""
        return (
            self.modules_elsewhere.get(module, f"{self.module_directory}/{module}") if self.module_directory else None
        )
