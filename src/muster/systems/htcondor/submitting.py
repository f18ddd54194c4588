"""Where HTCondor's test jobs come from, and how each is kept to its node."""

from collections.abc import Iterator
from functools import cached_property

from muster.model.host import Host
from muster.readiness.submitter import Origin, Pin, Submitter
from muster.systems.htcondor.model.system import HTCondor


class CondorSubmitter(Submitter):
    scheduler = HTCondor
    system: HTCondor

    def origins(self, host: Host) -> Iterator[Origin]:
        return (each for each in self._origins if self.system.pool(each.host) == self.system.pool(host))

    @cached_property
    def _origins(self) -> list[Origin]:
        return [
            Origin(member.host, "htcondor", environment=(("CONDOR_CONFIG", member.root_path),))
            for member in self.system.members.values()
            if "SCHEDD" in member.daemons
        ]

    def pins(self, host: Host) -> Iterator[Pin]:
        member = self.system.members[host]
        yield Pin(member.value("NETWORK_HOSTNAME", "STARTD").known or member.short_name)
