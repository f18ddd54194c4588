"""Where a host's files depart from `muster_slurm_settings`."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from muster.formats.settings import Setting
from muster.formats.slurm.companions import ACCT_GATHER, CGROUP, JOB_CONTAINER, MPI
from muster.formats.slurm.slurm_nodes import Assignment
from muster.systems.slurm.model.companions import Companion
from muster.systems.slurm.model.config import Config
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.member import Member
from muster.systems.slurm.variables import SETTINGS, SLURM_CONF, TABLES, file_and_key

_READ_BY_NODES = (ACCT_GATHER, CGROUP, JOB_CONTAINER, MPI)

Declared = dict[tuple[str, str], list[str]]  # By file name and key: the value of each line.


@dataclass(frozen=True)
class Departure:
    name: str  # The file's, such as cgroup.conf.
    key: str
    wanted: Sequence[str]
    file: Config | Companion | None  # None: a node lacks it. For a configless node, it is the controller's.
    is_own: bool  # It is declared for this host, and not only for its controller.
    needs_controller: bool  # The host can't have the value unless its controller has, and that is not declared.

    @property
    def row(self) -> Setting:
        return TABLES[self.name].row(self.key)

    @property
    def lines(self) -> list[Assignment]:
        return _lines(self.file, self.name, self.key)


def departures(member: Member, installation: Installation | None, controller: Member | None) -> Iterator[Departure]:
    """`controller` has the slurm.conf that counts. What is declared for that file holds for its whole cluster."""
    own, central = _declared(member), _declared(controller) if controller else {}
    inherited = {each: values for each, values in central.items() if each[0] == SLURM_CONF}
    is_node = bool(installation and member.host in installation.nodes)
    may_differ = bool(installation and installation.config.has_flag("debugflags", "no_conf_hash"))
    for (name, key), wanted in (inherited | own).items():
        is_fetched = member.is_configless and (name == SLURM_CONF or name in _READ_BY_NODES)
        holder = controller if is_fetched else member
        file = _file(holder, name) if holder else None
        if file and not file.is_whole:
            member.host.skip_rule(f"{name} was not wholly understood")
        elif file or (holder and is_node and _lacks(holder, name)):
            meaning = _meaning(name, key, wanted)
            if _meaning_in(file, name, key) == meaning:
                continue
            is_agreed = controller is None or controller is member or _will_have(controller, name, key) == meaning
            if is_fetched and is_agreed and file:  # The controller's own finding covers it.
                continue
            must_agree = is_fetched or (name == SLURM_CONF and not may_differ)
            yield Departure(name, key, wanted, file, (name, key) in own, must_agree and not is_agreed)


def _declared(member: Member) -> Declared:
    """A remembered host has the variables of an earlier run, which may since have changed."""
    settings = {} if member.host.record.is_remembered else member.host.variable(SETTINGS) or {}
    return {file_and_key(label): value.split("\n") for label, value in settings.items()}


def _file(member: Member, name: str) -> Config | Companion | None:
    return member.local if name == SLURM_CONF else member.companions.get(name)


def _lacks(member: Member, name: str) -> bool:
    was_looked_for = member.local is not None and member.facts.companions is not None
    return name in _READ_BY_NODES and was_looked_for and not member.host.record.is_partial


def _will_have(member: Member, name: str, key: str) -> Hashable:
    declared = _declared(member).get((name, key))
    return _meaning(name, key, declared) if declared else _meaning_in(_file(member, name), name, key)


def _lines(file: Config | Companion | None, name: str, key: str) -> list[Assignment]:
    """Those that no later line overrides."""
    table = TABLES[name]
    lines = [each for each in file.all_settings if table.key(each.key) == table.key(key)] if file else []
    return lines if table.row(key).adds_up else lines[-1:]


def _meaning_in(file: Config | Companion | None, name: str, key: str) -> Hashable:
    return _meaning(name, key, [each.value for each in _lines(file, name, key)])


def _meaning(name: str, key: str, values: Sequence[str]) -> Hashable:
    """Slurm uses the lines of a repeatable setting in their order."""
    row = TABLES[name].row(key)
    return tuple(values) if row.adds_up else row.meaning(values) or None
