"""OpenPBS as a system: pbs.conf gives each host its roles and its server."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from muster.formats.torque import needs, pbs_conf
from muster.formats.uses import Use
from muster.model.claims import Claim, Reader, claims_of
from muster.model.cluster import Need
from muster.model.host import Host
from muster.model.permissions import status_of
from muster.model.scheduler_view import View
from muster.model.settings import in_force, shown
from muster.model.terms import Answer
from muster.model.units import Daemon
from muster.systems.openpbs.model.install import OpenPbsInstall
from muster.systems.openpbs.model.mom import OpenPbsMom
from muster.systems.openpbs.model.server import OpenPbsServer
from muster.systems.torque import Install, Named, Pbs, if_there, views_of

_STARTED = {"SERVER": "pbs_server.bin", "SCHED": "pbs_sched", "COMM": "pbs_comm", "MOM": "pbs_mom"}
_CUT_OFF_BY = (
    *("openpbs-conf-invalid", "openpbs-conf-misread", "openpbs-conf-differs", "openpbs-server-mismatch"),
    *("openpbs-directive-unknown", "openpbs-node-not-created"),
)
_NAME_FAULTS = ("name-on-loopback", "hostname-wrong", "address-shared")


class OpenPbs(Pbs):
    """Its hosts take TORQUE's role names."""

    name = "openpbs"
    title = "OpenPBS"
    cut_off_by = _CUT_OFF_BY
    install_type = OpenPbsInstall
    mom_type = OpenPbsMom
    server_type = OpenPbsServer

    @cached_property
    def own_installs(self) -> dict[Host, OpenPbsInstall]:
        """`installs`, with their own type. So are the next two."""
        return cast("dict[Host, OpenPbsInstall]", self.installs)

    @property
    def own_moms(self) -> dict[Host, OpenPbsMom]:
        return cast("dict[Host, OpenPbsMom]", self.moms)

    @property
    def own_servers(self) -> dict[Host, OpenPbsServer]:
        return cast("dict[Host, OpenPbsServer]", self.servers)

    def looks_like_server(self, install: Install) -> bool:
        return self.own_installs[install.host].starts("SERVER")

    def looks_like_mom(self, install: Install) -> bool:
        own = self.own_installs[install.host]
        return own.starts("MOM") if own.value("PBS_START_MOM").isdecimal() else super().looks_like_mom(install)

    def server_id(self, host: Host) -> Named | None:
        """What a host's commands put after a job's number."""
        return next(iter(self.own_installs[host].hosts_in("PBS_SERVER")), None)

    def leaf_names(self, host: Host) -> list[Named]:
        """The names by whose addresses a server registers with pbs_comm. Not known in a failover pair."""
        install = self.own_installs[host]
        if install.value("PBS_PRIMARY"):
            return []
        return install.hosts_in("PBS_LEAF_NAME") or install.hosts_in(install.server_setting)

    def registers_as(self, host: Host) -> Named | None:
        return next(iter(self.leaf_names(host)), None)

    def settings(self, host: Host) -> dict[str, Any]:
        described = super().settings(host)
        if host in self.installs:
            described["settings"] |= shown(in_force(pbs_conf.SETTINGS, self.own_installs[host].conf_lines))
        return described

    def make_views(self) -> Iterator[View]:
        return views_of(self, "pbs_comm", (*_CUT_OFF_BY, *_NAME_FAULTS))

    def other_claims(self, install: Install) -> tuple[Claim[Use], ...]:
        host = install.host
        parts = dict.fromkeys((pbs_conf.MOM, pbs_conf.DAEMON), needs.MOM) if host in self.moms else {}
        parts |= {pbs_conf.DAEMON: needs.SERVER} if host in self.servers else {}
        written = [each for each in self.own_installs[host].conf_lines if pbs_conf.SETTINGS.row(each.name).uses]
        return tuple(claims_of(pbs_conf.SETTINGS, in_force(pbs_conf.SETTINGS, written), Reader(parts, needs.COMMANDS)))

    def advertised(self, host: Host) -> Iterator[Need]:
        registered = self.registers_as(host) if host in self.servers else None
        for need in super().advertised(host):
            yield replace(need, survives_loopback=False) if registered and need.place == registered.place else need

    def daemons_on(self, host: Host) -> list[Daemon]:
        """One script starts all of its daemons."""
        return [
            Daemon("pbs_init.d", "pbs", Answer.YES if host in self.servers or host in self.moms else Answer.UNKNOWN)
        ]

    def daemons_to_run(self, host: Host) -> list[Daemon]:
        """Those that pbs.conf has the script start."""
        return [
            Daemon(
                program,
                "pbs",
                Answer.YES,
                called=(program.removesuffix(".bin"),),
                is_server=program != "pbs_mom",
                start_hazard="one script starts all of OpenPBS, and its pbs_mom ends the node's jobs unless given -p",
                restart_advice=("restart pbs_mom",) if program == "pbs_mom" else (),
            )
            for name, program in _STARTED.items()
            if self.own_installs[host].starts(name)
        ]

    def needs_on(self, install: Install) -> Iterator[needs.Need]:
        is_filled = status_of(install.host, f"{install.home}/{needs.OPENPBS_STAMP}").is_there
        setting = install.pbs_conf.value
        homes = {needs.SERVER: setting("PBS_HOME"), needs.MOM: setting("PBS_MOM_HOME") or setting("PBS_HOME")}
        for need in self.daemons_needs(install, needs.OPENPBS_NEEDS):
            is_moved = need.path == needs.ENVIRONMENT and (setting("PBS_ENVIRONMENT") or setting("PBS_MOM_HOME"))
            home = install.mom_home if need.by == needs.MOM else install.home
            if homes[need.by].rstrip("/") in ("", home) and not is_moved:
                placed = need._replace(path=f"{home}/{need.path}")
                yield placed if is_filled else if_there(placed)
        if setting("PBS_EXEC").startswith("/") and setting("PBS_AUTH_METHOD") in ("", "resvport"):
            yield needs.IFF._replace(path=setting("PBS_EXEC") + needs.IFF.path)
