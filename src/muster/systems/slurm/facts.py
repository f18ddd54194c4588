"""What the Slurm probe records about a host."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from muster.model.facts import FactGroup
from muster.node.slurm.probe import MUNGE_KEY


class Munged(TypedDict):
    uid: int


class KeySet(TypedDict, total=False):
    """slurm.jwks. It has `fault` alone if Slurm refuses it."""

    fault: str
    digests: Mapping[str, str]  # By each key's id.
    default: str  # The id of the key that the host signs with.
    expires: float | None  # Of that key.


@dataclass(frozen=True)
class SlurmFacts(FactGroup):
    """A host has these if it has any sign of Slurm, munge or Open OnDemand."""

    section = "slurm"

    config: str | None = None  # The path of its own slurm.conf.
    cache: str | None = None  # The path of the slurm.conf that a configless slurmd fetched.
    files: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By slurm.conf: that file and its includes.
    # By each file beside a slurm.conf: that file and its includes. None: they were not looked for.
    companions: Mapping[str, Sequence[str]] | None = None
    conf_server: str | None = None  # slurmd's --conf-server.
    node_name: str | None = None  # slurmd's -N.
    is_dynamic: bool = False  # slurmd registers the node by itself.
    node_line: tuple[str, str, int] | None = None  # slurmd's --conf, with the path and line that give it.
    features: Sequence[str] | None = None  # Those that `slurmd -Z` registers with. None: not known.
    future_feature: str | None = None  # With `slurmd -F`: the feature that it asks for, which may be empty.
    own_key_directory: str | None = None  # Where slurm.key or slurm.jwks was found.
    key_set: KeySet | None = None  # None: there is no slurm.jwks, or it is not strict JSON.
    is_running: bool = False  # Of slurmd. Never true on a tree.
    tmp_disk_mib: int | None = None  # The size of the file system of TmpFS, where a node line has TmpDisk.
    has_mig: bool = False  # A GPU is cut into instances.
    portal_paths: Sequence[tuple[str, str, int]] = ()  # Of ood_portal.yml: each setting, its path and its line.
    has_client: bool = False
    version: str | None = None
    munge_key: str = MUNGE_KEY  # The key's path.
    is_munge_forced: bool = False  # With --force, munged checks no owner or mode.
    munged: Munged | None = None  # The running daemon.
    munge_options: Mapping[str, str] | None = None  # By long name. None: the paths that Slurm needs were not looked at.
    is_munge_key_short: bool = False
    programs: Mapping[str, str] = field(default_factory=dict)  # The path of each daemon, and of sbatch.
    plugin_directory: str | None = None  # The build's default.
    libraries: Sequence[str] = ()  # Those of Slurm's own that its programs link.
    libmunge: str | None = None
    expansions: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Of each path with %h, %n or a wildcard.
    servers_running: Sequence[str] | None = None  # Of slurmctld and slurmdbd. None on a tree.
    has_database: bool | None = None  # MySQL or MariaDB is set up, runs, or is stood in for. None on a tree.
    sets_conf_variable: bool | None = None  # In logins. Looked for only where there are commands, and no slurm.conf.
