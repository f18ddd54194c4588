"""What a blank host needs to become an execute host or a submit host."""

from collections.abc import Collection, Hashable, Iterable
from functools import cached_property

from muster.model.host import Host
from muster.model.terms import Answer
from muster.node.htcondor.condor_survey import BUILT_INS
from muster.rules.fixes import text
from muster.rules.joining.outfitter import Kit, Outfitter
from muster.rules.joining.supply import drop_ins
from muster.systems.htcondor import settings
from muster.systems.htcondor.model.config import Config
from muster.systems.htcondor.model.facts import HTCondorFacts
from muster.systems.htcondor.model.meaning import meaning
from muster.systems.htcondor.model.member import Member
from muster.systems.htcondor.model.outliers import general_text
from muster.systems.htcondor.model.security import link
from muster.systems.htcondor.model.system import DAEMON_OF, EXECUTE, SUBMIT, HTCondor
from muster.systems.htcondor.variables import MANAGER, PASSWORD_FILE, SETTINGS

_KEY_OF = {"PASSWORD": "SEC_PASSWORD_FILE", "IDTOKENS": "SEC_TOKEN_POOL_SIGNING_KEY_FILE"}
_DECLARED = "50-muster.conf"


class HTCondorOutfitter(Outfitter):
    system_type = HTCondor
    system: HTCondor
    packages = "HTCondor"

    @property
    def role_names(self) -> Collection[str]:
        return SUBMIT, EXECUTE

    def equipped(self) -> Iterable[Host]:
        pools = self.system.pools
        sound = (each for each in self.system.sound if each not in pools.strays and not each.config.files.unread)
        return [each.host for each in sound if _has_daemons(each) and not self._is_personal(each)]

    def is_blank(self, host: Host) -> bool:
        member = self.system.members.get(host)
        if member is None:
            facts = host.facts_of(HTCondorFacts)
            return not host.record.is_partial and (facts is None or host.exists(facts.root) is Answer.NO)
        if member.config.fatals or member.config.files.unread or member.value("DAEMON_LIST", "MASTER").doubt:
            return False
        named = self.system.pools.named.get(member)
        if self._is_personal(member):
            return True
        return not _has_daemons(member) and named is not None and all(each.member is member for each in named)

    def _is_personal(self, member: Member) -> bool:
        """Whether it is a pool by itself, as minicondor makes one, and has no file that names a real manager."""
        pools = self.system.pools
        names_itself = all(each.member is member for each in pools.named.get(member, ()))
        is_alone = member in pools.named and names_itself and not pools.followers.get(member)
        has_all = set(DAEMON_OF.values()) <= set(member.daemons)
        return is_alone and has_all and bool(self._pool_files) and self._pool_files.isdisjoint(_files_of(member))

    @cached_property
    def _pool_files(self) -> set[str]:
        """Those, but for a first file, in which members name their manager."""
        followers = {each.config: each for found in self.system.pools.followers.values() for each in found}.values()
        origins = ((each, each.value("CONDOR_HOST").origin) for each in followers)
        return {origin.path for each, origin in origins if origin and origin.path and origin.path != each.root_path}

    def kit_of(self, model: Host, host: Host) -> Kit:
        member = self.system.members[model]
        files = list(dict.fromkeys([*_files_of(member), *drop_ins(model, ["condor"])]))
        blank = self.system.members.get(host) if host is not model else None
        own, facts = host.facts_of(HTCondorFacts), member.facts
        found = {
            "root": facts.root,
            "version": own.version if own else facts.version,
            "is_windows": facts.is_windows,
            "detected": {**facts.detected, **(own.detected if own else {})},
            "places": {**(own.places if own else {}), **facts.places},
            "keys": {**(own.keys if own else {}), **facts.keys},
        }
        looked_at = (*facts.places.values(), *facts.keys.values())
        assumed = [path for path in looked_at if path not in host.record.files and model.file(path).kind != "file"]
        key, caveat = self._key_of(member)
        return Kit(
            member.root_path,
            model,
            files,
            keys={key: PASSWORD_FILE} if key else {},
            facts={HTCondorFacts.section: found},
            assumed=[BUILT_INS, *assumed],
            stale=[path for path in (_files_of(blank) if blank else ()) if path not in files],
            caveat=caveat,
        )

    def meaning(self, model: Host) -> tuple[Hashable, Collection[str]]:
        member = self.system.members[model]
        if member.config not in self._meanings:
            names = filter(settings.is_known, member.config.reading().macros.assigned)
            values = ((name, meaning(name, general_text(member, name), self.cluster.names)) for name in names)
            self._meanings[member.config] = frozenset(values)
        return self._meanings[member.config], _files_of(member)

    @cached_property
    def _meanings(self) -> dict[Config, Hashable]:
        return {}

    def _key_of(self, member: Member) -> tuple[str | None, str]:
        """The key by which a member proves itself to its manager, or else what someone must give a new one."""
        manager = next(iter(self.system.pools.managers_of(member)), None)
        connection = link(member, manager)
        method = next(iter(connection.common_methods), "") if connection else ""
        if not connection or method not in _KEY_OF:
            return None, ""
        path = member.key_path(_KEY_OF[method], connection.daemon) or ""
        pools = manager and manager.host.file(manager.key_path(_KEY_OF[method], "COLLECTOR") or "").secret
        if method == "PASSWORD" or (pools and pools == member.host.file(path).secret):
            return path, ""
        tokens = member.key_path("SEC_TOKEN_SYSTEM_DIRECTORY", connection.daemon)
        has_token = tokens and member.host.paths_in(tokens)
        return None, "It needs a token too, from condor_token_create on the central manager." if has_token else ""

    def kit_without_peers(self, host: Host, roles: Collection[str]) -> Kit | None:
        """A file in the directory that its package's configuration reads."""
        member, managers = self.system.members.get(host), host.variable(MANAGER)
        directory = member and member.config.files.locate(member.value("LOCAL_CONFIG_DIR").text)
        if not managers or not directory or host.file(directory).kind != "directory":
            return None
        declared = {"CONDOR_HOST": ", ".join(managers), **(host.variable(SETTINGS) or {})}
        daemons = ", ".join(["MASTER", *sorted(DAEMON_OF[role] for role in roles)])
        path = f"{directory}/{_DECLARED}"
        return Kit(path, declared={path: text("pool", settings={"DAEMON_LIST": daemons, **declared})})

    def readers(self, kit: Kit, changed: Collection[str]) -> Collection[str]:
        return ("condor_master",)


def _files_of(member: Member) -> list[str]:
    return [path for path in member.config.reading().paths if member.host.file(path).content]


def _has_daemons(member: Member) -> bool:
    return not set(DAEMON_OF.values()).isdisjoint(member.daemons)
