"""pbs.conf: lines that the programs misread, values that they can't use, and what a host must share with its server."""

from collections.abc import Iterator

from muster.formats.spelling import slip_for
from muster.formats.torque import pbs_conf
from muster.formats.torque.pbs_conf import SETTINGS, Assignment
from muster.formats.torque.products import PBS_CONF
from muster.model.cluster import Cluster
from muster.model.running import daemon_topic
from muster.model.setting_faults import fault_of_value
from muster.model.terms import Answer
from muster.rules.commands import command
from muster.rules.findings import Finding, Severity, rule
from muster.rules.fixes import manual
from muster.rules.requirements import SERVER_READ
from muster.systems.openpbs.model.install import OpenPbsInstall
from muster.systems.openpbs.model.system import OpenPbs
from muster.systems.openpbs.rules.edits import assign

_NOT_FOUND = "pbs conf variables not found"
_VITAL = (*pbs_conf.REQUIRED, "PBS_MOM_HOME", "PBS_SERVER_HOST_NAME", "PBS_LEAF_NAME", "PBS_LEAF_ROUTERS")
_STOPPED = [daemon_topic(each) for each in ("pbs_mom", "pbs_server.bin", "pbs_sched", "pbs_comm")]


def conf_topic(name: str) -> tuple[str, str]:
    return "pbs.conf", SETTINGS.key(name)


def _installs(cluster: Cluster) -> Iterator[OpenPbsInstall]:
    """Those whose pbs.conf is there, and was read."""
    openpbs = cluster.system(OpenPbs)
    for host in openpbs.installs:
        if host.exists(PBS_CONF) is Answer.YES and host.needs(PBS_CONF):
            yield openpbs.own_installs[host]


@rule("openpbs-conf-misread", Severity.ERROR, _NOT_FOUND, system=OpenPbs)
def lines_are_read_as_meant(cluster: Cluster) -> Iterator[Finding]:
    """A line of pbs.conf is written as for a shell, and OpenPBS's programs read it otherwise.

    They keep quotes, a comment, a variable and a blank after `=` in the value. `export NAME=x` and
    `NAME = x` set nothing. It is an error for the server's name and the homes, and otherwise a
    warning. Lines that end in CR stop the start script, which runs the file as shell.
    """
    for install in _installs(cluster):
        host = install.host
        has_daemon = any(map(install.starts, ("SERVER", "SCHED", "COMM", "MOM")))
        ends = [line.number for line in host.peek(PBS_CONF, pbs_conf.parse).lines if line.ending == "\r\n"]
        if has_daemon and any(install.assignments[name].line in ends for name in install.assignments.keys() & _VITAL):
            message = "The lines of pbs.conf end in CR, so the start script finds none of its directories."
            yield Finding(host.at(PBS_CONF, ends[0]), message, manual(command("dos2unix", PBS_CONF)), explains=_STOPPED)
        for key, each in install.assignments.items():
            if SETTINGS.knows(key) and (effect := _misreading(each, host.line_text(PBS_CONF, each.line) or "")):
                yield Finding(
                    at=install.place_of(key),
                    message=f"OpenPBS's programs {effect}.",
                    severity=None if key in _VITAL else Severity.WARNING,
                    fix=assign(install, each.name, each.value, key),
                    explains=[conf_topic(key), *(_STOPPED if key in _VITAL else ())],
                )


def _misreading(assignment: Assignment, line: str) -> str | None:
    name, value, read = assignment.name, assignment.value, assignment.read
    kind = SETTINGS.row(name).kind
    if kind is pbs_conf.SWITCH:  # These are for the start script alone.
        return None if f"{name}={value}" in line.replace('"', "").replace("'", "") else f"can't read {name} with blanks"
    if read is None:
        return f"do not take this line for {name}, which must stand alone before the ="
    if kind in (pbs_conf.NUMBER, pbs_conf.PORT):
        return None if read.lstrip().startswith(value) else f"take the quotes for a part of {name}"
    if name == "PBS_SCP_ARGS":  # It has blanks in it.
        return None
    if set(value) & set("$`"):
        return f"fill in no variable in {name}"
    return None if read == value else f"take all that follows the = for {name}, with its quotes, blanks or comment"


@rule("openpbs-conf-invalid", Severity.ERROR, _NOT_FOUND, system=OpenPbs)
def settings_can_be_used(cluster: Cluster) -> Iterator[Finding]:
    """pbs.conf lacks PBS_SERVER, PBS_HOME or PBS_EXEC, or has a misspelt name or a value that can't be used.

    The installer's placeholder for the server is such a value. A name that is like no known one is
    healthy, since sites and PBS Professional add their own.
    """
    for install in _installs(cluster):
        slips = {name: _meant(name) for name in install.assignments if not SETTINGS.knows(name)}
        slips = {name: meant for name, meant in slips.items() if meant not in install.assignments}
        for name, meant in slips.items():
            if meant:
                yield Finding(
                    at=install.place_of(name),
                    message=f"Nothing reads {name}, which is not {meant}.",
                    severity=None if meant in pbs_conf.REQUIRED else Severity.WARNING,
                    fix=assign(install, meant, install.value(name), name),
                    explains=[conf_topic(meant)],
                )
        for name in pbs_conf.REQUIRED:
            if not install.value(name) and name not in slips.values():
                message = f"pbs.conf does not set {name}, without which no program of OpenPBS starts."
                yield Finding(install.place_of(name), message, manual("set it"), explains=[conf_topic(name), *_STOPPED])
        for line in install.conf_lines:
            if fault := fault_of_value(SETTINGS, line, None):
                yield Finding(
                    at=install.host.at(PBS_CONF, line.line),
                    message=f"{line.name}={line.value} {fault.reason}.",
                    severity=None if fault.is_fatal else Severity.WARNING,
                    symptom="",
                    fix=assign(install, line.name, fault.instead) if fault.instead else manual("correct the value"),
                    explains=[conf_topic(line.name), *(_STOPPED if fault.is_fatal else ())],
                )


def _meant(name: str) -> str | None:
    """TORQUE's start scripts had these names in lower case, which may be left in the file."""
    return slip_for(name, SETTINGS.names()) if name.isupper() else None


@rule("openpbs-conf-differs", Severity.ERROR, "cannot connect to server", system=OpenPbs, needs=(SERVER_READ,))
def hosts_speak_as_their_server_does(cluster: Cluster) -> Iterator[Finding]:
    """A host's pbs.conf has another port for the server, or a way to authenticate that the server does not take.

    A port that is set on only one of the two is a warning, since /etc/services may give it on the other.
    """
    openpbs = cluster.system(OpenPbs)
    for install in _installs(cluster):
        servers = openpbs.servers_of(install.host)
        if len(servers) != 1 or not servers[0].host.has_read(PBS_CONF):
            continue
        server = openpbs.own_installs[servers[0].host]
        yield from _other_port(install, server)
        method = _in_force(install, "PBS_AUTH_METHOD")
        # Before release 20, the server took its own method and no other.
        taken = server.value("PBS_SUPPORTED_AUTH_METHODS").lower() or f"resvport,{_in_force(server, 'PBS_AUTH_METHOD')}"
        if method not in taken.split(",") and method != "resvport":
            yield Finding(
                at=install.place_of("PBS_AUTH_METHOD"),
                message=f"This host authenticates by {method}, which its server does not take.",
                related=[server.place_of("PBS_SUPPORTED_AUTH_METHODS")],
                fix=manual("add the method to the server's PBS_SUPPORTED_AUTH_METHODS, or use one of those"),
            )


def _in_force(install: OpenPbsInstall, name: str) -> str:
    return install.value(name).lower() or SETTINGS.row(name).default or ""


def _other_port(install: OpenPbsInstall, server: OpenPbsInstall) -> Iterator[Finding]:
    name = "PBS_BATCH_SERVICE_PORT"
    own, wanted = _in_force(install, name), _in_force(server, name)
    has_port_in_name = any(":" in each.value("PBS_SERVER") for each in (install, server))
    if own != wanted and own.isdecimal() and wanted.isdecimal() and not has_port_in_name:
        yield Finding(
            at=install.place_of(name),
            message=f"This host looks for its server on port {own}, and the server listens on {wanted}.",
            severity=None if install.value(name) and server.value(name) else Severity.WARNING,
            related=[server.place_of(name)],
            fix=assign(install, name, wanted),
        )
