"""The plugins that Slurm's daemons and commands load, by their files' names."""

import re
from typing import Iterator, List, NamedTuple, Optional, Tuple

from ..versions import Version
from .machine_settings import COMMANDS, SLURMCTLD, SLURMD, SLURMDBD
from .needs import ValueOf

_DAEMONS, _ALL = (SLURMCTLD, SLURMD), (SLURMCTLD, SLURMD, COMMANDS)
_NONE_HAS_NO_FILE = (23, 11)  # Except for auth, cred and tls.
CGROUP_PLUGINS = {"cgroup/v1": (21, 8), "cgroup/v2": (22, 5)}  # Each with its first release.


class Loaded(NamedTuple):
    file: str
    on: Tuple[str, ...]
    setting: str  # Empty for a plugin that no setting chooses.
    is_default: bool


class _Family(NamedTuple):
    setting: str
    prefix: str
    on: Tuple[str, ...]
    defaults: Tuple[Tuple[Version, str], ...] = (((), "none"),)  # Each from a release on. "" loads nothing.


_FAMILIES = (
    _Family("AuthType", "auth", _ALL, (((), "munge"),)),
    _Family("AuthAltTypes", "auth", (SLURMCTLD,), ()),
    _Family("CredType", "cred", _DAEMONS, (((), "munge"),)),
    _Family("HashPlugin", "hash", _ALL, (((22, 5), "k12"),)),
    _Family("TLSType", "tls", (SLURMCTLD,), (((24, 5), "none"),)),
    _Family("AccountingStorageType", "accounting_storage", (SLURMCTLD, COMMANDS)),
    _Family("AcctGatherEnergyType", "acct_gather_energy", _DAEMONS),
    _Family("AcctGatherFilesystemType", "acct_gather_filesystem", _DAEMONS),
    _Family("AcctGatherInterconnectType", "acct_gather_interconnect", _DAEMONS),
    _Family("AcctGatherProfileType", "acct_gather_profile", _DAEMONS),
    _Family("BurstBufferType", "burst_buffer", (SLURMCTLD,), ()),
    _Family("CliFilterPlugins", "cli_filter", (COMMANDS,), ()),
    _Family("CoreSpecPlugin", "core_spec", (SLURMD,)),
    _Family("ExtSensorsType", "ext_sensors", (SLURMCTLD,)),
    _Family("JobAcctGatherType", "jobacct_gather", _DAEMONS),
    _Family("JobCompType", "jobcomp", (SLURMCTLD,), ()),
    _Family("JobContainerType", "job_container", (SLURMD,)),
    _Family("JobSubmitPlugins", "job_submit", (SLURMCTLD,), ()),
    _Family("MCSPlugin", "mcs", (SLURMCTLD,)),
    _Family("MpiDefault", "mpi", (SLURMD, COMMANDS)),
    _Family("NamespaceType", "namespace", (SLURMD,), ()),
    _Family("NodeFeaturesPlugins", "node_features", _DAEMONS, ()),
    _Family("PreemptType", "preempt", (SLURMCTLD,)),
    _Family("PrEpPlugins", "prep", _DAEMONS, (((), "script"),)),
    _Family("PrioritySiteFactorPlugin", "site_factor", (SLURMCTLD,), ()),
    _Family("PriorityType", "priority", (SLURMCTLD,), (((), "basic"), ((23, 11), "multifactor"))),
    _Family("ProctrackType", "proctrack", (SLURMD,), (((), "cgroup"),)),
    _Family("RoutePlugin", "route", _DAEMONS, (((), "default"),)),
    _Family("SchedulerType", "sched", (SLURMCTLD,), (((), "backfill"),)),
    _Family("SelectType", "select", _DAEMONS, (((), "linear"), ((23, 11), "cons_tres"))),
    _Family("SwitchType", "switch", _DAEMONS),
    _Family("TaskPlugin", "task", (SLURMD,)),
    _Family("TopologyPlugin", "topology", _DAEMONS, (((), "none"), ((23, 11), "default"), ((25, 5), "flat"))),
)
_OF_SLURMDBD = (
    _Family("AuthType", "auth", (SLURMDBD,), (((), "munge"),)),
    _Family("AuthAltTypes", "auth", (SLURMDBD,), ()),
    _Family("HashPlugin", "hash", (SLURMDBD,), (((24, 5), "k12"),)),
    _Family("StorageType", "accounting_storage", (SLURMDBD,), ()),
)
# From these releases on, Slurm takes the setting and loads no plugin by its name.
_NOT_LOADED_SINCE = {"CoreSpecPlugin": (23, 11), "ExtSensorsType": (23, 11), "RoutePlugin": (23, 11)}
_NOT_LOADED_SINCE.update(JobContainerType=(25, 11))
_RENAMED = "topology_default"  # From 25.05, Slurm loads topology_flat for it.


def loaded_by_slurm_conf(value_of: ValueOf, release: Optional[Version]) -> Iterator[Loaded]:
    for family in _FAMILIES:
        yield from _loaded(family, value_of(family.setting), release)
    if "gpu" in value_of("GresTypes").split(",") and release and release >= (24, 11):
        yield Loaded("gpu_generic.so", (SLURMD,), "GresTypes", is_default=True)


def loaded_by_slurmdbd(value_of: ValueOf, release: Optional[Version]) -> Iterator[Loaded]:
    return (each for family in _OF_SLURMDBD for each in _loaded(family, value_of(family.setting), release))


def directories(setting: str, default: Optional[str]) -> List[str]:
    """Where plugins are looked for, in order. `setting` is the value of PluginDir, or is empty."""
    return [each for each in (setting or default or "").split(":") if each.startswith("/")]


def file_of(plugin: str) -> str:
    return plugin.replace("/", "_") + ".so"


def defaults_of(setting: str, release: Optional[Version]) -> List[str]:
    """The plugin that a setting has where no line sets it. With no release, that of each."""
    family = next((each for each in _FAMILIES if each.setting == setting), None)
    names = [name for since, name in family.defaults if release is None or since <= release] if family else []
    return names if release is None else names[-1:]


def _loaded(family: _Family, written: str, release: Optional[Version]) -> Iterator[Loaded]:
    """`written` is "" where no line sets it. With no release, only what every release would load."""
    if family.setting in _NOT_LOADED_SINCE and (release is None or release >= _NOT_LOADED_SINCE[family.setting]):
        return
    if release is None:
        default = family.defaults[0][1] if len(family.defaults) == 1 and not family.defaults[0][0] else ""
    else:
        default = next((name for since, name in reversed(family.defaults) if since <= release), "")
    for each in (written or default).split(","):
        name = each.rpartition("/")[2]
        file = "auth_slurm" if (family.prefix, name) == ("cred", "slurm") else "{}_{}".format(family.prefix, name)
        is_new = release is None or release >= _NONE_HAS_NO_FILE
        is_built_in = name.lower() == "none" and is_new and family.prefix not in ("auth", "cred", "tls")
        if re.fullmatch(r"\w+", name) and not is_built_in and not (written and file == _RENAMED):
            yield Loaded(file + ".so", family.on, family.setting, not written)
