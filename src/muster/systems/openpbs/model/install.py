"""One host's OpenPBS, as its pbs.conf describes it."""

from functools import cached_property

from muster.formats.torque import pbs_conf, products
from muster.formats.torque.pbs_conf import Assignment
from muster.formats.torque.products import PBS_CONF
from muster.model.settings import Written
from muster.model.terms import Answer, Place
from muster.systems.torque import Install, Named


class OpenPbsInstall(Install):
    product = products.OPENPBS

    @cached_property
    def version(self) -> None:
        """OpenPBS numbers its releases apart from TORQUE, so nothing that depends on a TORQUE release applies."""
        return None

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        """The last line for each setting, by the table's name for it."""
        return {pbs_conf.SETTINGS.key(each.name): each for each in self.host.peek(PBS_CONF, pbs_conf.parse).assignments}

    @cached_property
    def conf_lines(self) -> tuple[Written, ...]:
        """Those with a value that is written out. What the shell fills in is not known."""
        plain = (each for each in self.assignments.values() if each.value and not set(each.value) & set("$`"))
        return tuple(Written(each.name, each.value, PBS_CONF, each.line) for each in plain)

    def value(self, name: str) -> str:
        """What was meant, even by a line that the programs misread: that is one fault, and has one rule."""
        return self.assignments[name].value if name in self.assignments else ""

    def place_of(self, name: str) -> Place:
        return self.host.at(PBS_CONF, self.assignments[name].line if name in self.assignments else None)

    def hosts_in(self, name: str) -> list[Named]:
        return [Named(each, self.place_of(name)) for each in pbs_conf.hosts_in(self.value(name))]

    def starts(self, daemon: str) -> bool:
        """`daemon` is SERVER, SCHED, COMM or MOM."""
        value = self.value(f"PBS_START_{daemon}")
        return value.isdecimal() and bool(value.strip("0"))

    @property
    def server_setting(self) -> str:
        """PBS_SERVER is a mere id where another setting names the server's host."""
        return "PBS_SERVER_HOST_NAME" if self.value("PBS_SERVER_HOST_NAME") else "PBS_SERVER"

    @cached_property
    def default_servers(self) -> list[Named]:
        return [each for name in (self.server_setting, "PBS_PRIMARY", "PBS_SECONDARY") for each in self.hosts_in(name)]

    @property
    def has_failover(self) -> bool:
        return bool(self.value("PBS_PRIMARY") and self.value("PBS_SECONDARY"))

    def has_read_default_servers(self) -> bool:
        return self.host.needs(PBS_CONF)

    @property
    def has_scheduler(self) -> Answer:
        """Queues in a partition have a scheduler of their own, beside the one that the server calls."""
        has_partitions = " partition = " in (self.qmgr_output or "")
        return Answer.YES if self.starts("SCHED") and not has_partitions else Answer.UNKNOWN
