"""What a blank host needs to become a Slurm node or a submit host."""

import re
from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from functools import cached_property

from muster.formats.slurm import needs
from muster.formats.slurm.companions import SLURMDBD
from muster.model.host import Host
from muster.model.peers import likeness
from muster.model.resolution import resolve
from muster.model.terms import Answer
from muster.rules.fixes import text
from muster.rules.joining.outfitter import Kit, Outfitter
from muster.rules.joining.supply import drop_ins
from muster.systems.slurm.facts import SlurmFacts
from muster.systems.slurm.model import own_keys
from muster.systems.slurm.model.installation import Installation
from muster.systems.slurm.model.member import Member
from muster.systems.slurm.model.roles import COMPUTE, SUBMIT_HOST
from muster.systems.slurm.model.system import Slurm
from muster.systems.slurm.variables import CONF, MUNGE_KEY_FILE
from muster.variables.general import ROLES
from muster.variables.schema import Variable

_CONFIGLESS = "/etc/systemd/system/slurmd.service.d/muster-configless.conf"
_OF_KEYS = ("munge_key", "own_key_directory", "key_set")
_SERVERS = re.compile(r"[\w.:,\[\]-]*", re.ASCII)
_PACKAGES = {"slurmd": "slurmd", "sbatch": "Slurm's commands", "munged": "munge"}


class SlurmOutfitter(Outfitter):
    system_type = Slurm
    system: Slurm
    packages = "Slurm"

    @property
    def role_names(self) -> Collection[str]:
        return COMPUTE, SUBMIT_HOST

    def equipped(self) -> Iterable[Host]:
        members = (self.system.members[host] for each in self.system.installations for host in each.hosts)
        return [each.host for each in members if _is_configured(each) and not self._has_foreign_file(each)]

    def is_blank(self, host: Host) -> bool:
        member = self.system.members.get(host)
        if member is None or host.record.is_partial or member.facts.servers_running or member.facts.sets_conf_variable:
            return False
        if self._has_foreign_file(member):
            return True
        has_file = any(host.exists(path) is not Answer.NO for path in member.configs)
        return not (has_file or member.facts.conf_server or member.facts.is_running or member.portal)

    def _has_foreign_file(self, member: Member) -> bool:
        """Whether its slurm.conf is a package's, or an image's from a cluster that it is no part of."""
        host, config, own = member.host, member.local, self.system.installation_of(member.host)
        if not config or member.is_configless or member.facts.servers_running or member.portal:
            return False
        if [each.hostname for each in config.controllers] == ["localhost"]:
            return set(config.layout.by_hostname) <= {"localhost"}
        if own is None or (
            own.controllers and (host in own.nodes or host in own.controllers or host in own.dynamic_nodes)
        ):
            return False
        if host in own.nodes and not all(resolve(host, each.address).is_missing for each in config.controllers):
            return False  # Its controller is outside the inventory.
        homes = self._homes.get(likeness(host), set())
        is_lost = not own.controllers and COMPUTE in (host.variable(ROLES) or ()) and bool(self._homes)
        return is_lost or (bool(homes) and own not in homes)

    @cached_property
    def _homes(self) -> dict[Hashable, set[Installation]]:
        """By likeness: the clusters that have such nodes, and a controller."""
        found: dict[Hashable, set[Installation]] = {}
        for each in self.system.installations:
            for host in each.nodes if each.controllers and len(each.hosts) > 1 else ():
                found.setdefault(likeness(host), set()).add(each)
        return found

    def listed_roles(self, host: Host) -> set[str]:
        own = self.system.installation_of(host)
        is_served = own and (own.source is not host and (own.controllers or not self.system.members[host].local))
        return {COMPUTE} if own and is_served and own.partitions_of(host) else set()

    def kit_of(self, model: Host, host: Host) -> Kit | None:
        member = self.system.members[model]
        keys, facts = self._keys(member), {name: getattr(member.facts, name) for name in _OF_KEYS}
        if member.facts.is_dynamic or not _SERVERS.fullmatch(member.facts.conf_server or ""):
            return Kit(_CONFIGLESS, model, keys=keys, obstacle=f"give its slurmd the options that {model.name}'s has")
        if member.is_configless and not member.facts.conf_server:
            return None  # DNS leads it to its controller.
        if member.is_configless:
            option = text("configless", servers=member.facts.conf_server)
            facts["conf_server"] = member.facts.conf_server or ""
            stale = [own.path] if (own := self.system.members[host].local) and host is not model else []
            facts = {SlurmFacts.section: facts | {"config": None, "files": {}}}
            return Kit(_CONFIGLESS, model, declared={_CONFIGLESS: option}, keys=keys, facts=facts, stale=stale)
        main = member.facts.config or ""
        beside = {
            path: files for path, files in (member.facts.companions or {}).items() if not path.endswith("/" + SLURMDBD)
        }
        named = [*member.facts.files[main], *(path for files in beside.values() for path in files)]
        files = [path for path in dict.fromkeys([*named, *drop_ins(model, ["slurmd"])]) if model.file(path).content]
        found = {"config": main, "files": {main: member.facts.files[main]}, "companions": beside}
        is_elsewhere = host.variable(CONF) not in (None, main)
        obstacle = f"correct {CONF.name}: {model.name} has {main}" if is_elsewhere else ""
        # DNS may lead it to a controller that hands the files out. A live node would then have them, or be stopped.
        may_fetch = not host.is_live and bool(
            member.local and member.local.has_flag("slurmctldparameters", "configless")
        )
        facts = {SlurmFacts.section: facts | found}
        return Kit(main, model, files, keys=keys, facts=facts, obstacle=obstacle, is_in_doubt=may_fetch)

    def kit_without_peers(self, host: Host, roles: Collection[str]) -> Kit | None:
        """The controller's files, unless it hands them out, or the host's Slurm may look for them elsewhere."""
        facts = self.system.members[host].facts
        is_packaged = any(
            facts.programs.get(each, "").startswith(("/usr/sbin/", "/usr/bin/")) for each in ("slurmd", "sbatch")
        )
        if not is_packaged and host.exists(facts.munge_key) is not Answer.NO:
            return None
        own = self.system.installation_of(host)
        known = [each for each in self.system.installations if each.source in self.equipped()]
        installation = own if own in known else known[0] if len(known) == 1 else None
        if not installation or installation.config.has_flag("slurmctldparameters", "configless"):
            return None
        kit = self.kit_of(installation.source, host)
        return kit and replace(kit, is_of_a_server=True)

    def _keys(self, member: Member) -> dict[str, Variable]:
        installation = self.system.installation_of(member.host)
        if not installation or needs.is_munge((member.config or installation.config).value("authtype")):
            return {member.facts.munge_key: MUNGE_KEY_FILE}
        return {own_keys.path_on(member, installation, self.system.version(member.host)): MUNGE_KEY_FILE}

    def missing_packages(self, host: Host, model: Host | None) -> str:
        if host.record.is_copy or model is None:
            return ""
        own, wanted = (self.system.members[each].facts.programs for each in (host, model))
        is_node = self.system.compute_nodes.get(model) or self.listed_roles(host)
        needed = ("slurmd" if is_node else "sbatch", "munged")
        return " and ".join(_PACKAGES[each] for each in needed if each in wanted and each not in own)

    def readers(self, kit: Kit, changed: Collection[str]) -> Collection[str]:
        return ("slurmd",) + (() if kit.keys.keys().isdisjoint(changed) else ("munged",))

    def unlisted(self) -> Collection[Host]:
        return [host for each in self.system.installations for host in self.system.unlisted(each)]


def _is_configured(member: Member) -> bool:
    if member.is_configless:
        return bool(member.facts.conf_server or member.cache or member.facts.is_running)
    return bool(member.local and member.local.is_whole and member.local.controllers)
