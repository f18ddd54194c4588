"""Slurm's configuration and version, munge's key, and Open OnDemand's cluster files."""

import os
import re
from typing import TYPE_CHECKING, Dict, List, Optional, Tuple

from ...formats import lines
from .. import installed, machine, programs, units
from ..root import Root
from ..survey import Json, Survey

if TYPE_CHECKING:
    from ...formats.slurm.slurm_conf import Step
    from ...formats.systemd import Unit

PORTAL_DIRECTORY = "/etc/ood/config/clusters.d"
PORTAL_SUFFIXES = (".yml", ".yaml")
MUNGE_KEY = "/etc/munge/munge.key"
DIRECTORIES = ("/etc/slurm", "/etc/slurm-llnl", "/usr/local/etc", "/opt/slurm/etc")
# A configless slurmd links the first to its cache. A stopped node, or an image, has only the cache.
CACHES = (
    "/run/slurm/conf",
    "/var/spool/slurmd/conf-cache",
    "/var/spool/slurm/d/conf-cache",
    "/var/spool/slurm/slurmd/conf-cache",
    "/var/lib/slurm/slurmd/conf-cache",
)
_PROGRAM_DIRECTORIES = ("/opt/slurm/sbin", "/opt/slurm/bin")
_LIBRARY_DIRECTORIES = ("/usr/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/local/lib")
# By the number in libslurm's file name.
_RELEASES = dict(enumerate(["20.11", "21.08", "22.05", "23.02", "23.11", "24.05", "24.11", "25.05", "25.11"], 36))
_ASSIGNMENT = re.compile(r"(?m)^[ \t]*(?:export[ \t]+)?(\w+)=([^#\r\n\0]*)")
_REGISTERS_ITSELF = re.compile("-[bcDMsv]*[ZF]")
_SIGNS = (
    "/etc/slurm",
    "/etc/slurm-llnl",
    "/etc/munge",
    "/etc/ood",
    "/run/slurm",
    "/usr/sbin/slurmd",
    "/usr/bin/sbatch",
)


def probe(survey: Survey) -> None:
    declared = survey.variables.get("muster_slurm_conf")
    signs = (*_SIGNS, "/usr/local/etc/slurm.conf", "/usr/local/etc/slurmdbd.conf", "/opt/slurm", "/var/spool/slurmd")
    if not declared and not any(survey.root.exists(path) for path in signs):
        return
    process = machine.daemon("slurmd") if survey.root.is_live else None
    defaults = _service_variables(survey, "slurmd")
    started = units.record(survey, "slurmd", "slurmctld", "slurmdbd", "munge")
    installed.record(survey, "slurm", ("slurmd", "slurmctld", "slurmdbd", "sbatch"), _PROGRAM_DIRECTORIES)
    arguments = _words(defaults.get("SLURMD_OPTIONS", ""))
    if "slurmd" in started:
        units.record_job_limits(survey)
        arguments = started["slurmd"].arguments + arguments
        defaults = {**{name: each.value for name, each in started["slurmd"].environment.items()}, **defaults}
    arguments = process.arguments if process else arguments
    arguments = arguments + _words(_service_variables(survey, "sackd").get("SACKD_OPTIONS", ""))
    facts: Json = survey.facts.setdefault("slurm", {})
    portal_configs = _read_portal(survey)
    chosen = [_option(arguments, "-f"), defaults.get("SLURM_CONF")]
    if "slurmctld" in started:
        variable = started["slurmctld"].environment.get("SLURM_CONF")
        chosen += [_option(started["slurmctld"].arguments, "-f"), variable.value if variable else None]
    usual = [directory + "/slurm.conf" for directory in DIRECTORIES]
    config = declared or _first_existing(survey, [*chosen, *usual, *portal_configs])
    cache = _first_existing(survey, [directory + "/slurm.conf" for directory in CACHES])
    facts.update(
        {
            "config": config,
            "cache": cache,
            "conf_server": _option(arguments, "--conf-server"),
            "node_name": _option(arguments, "-N"),
            "is_dynamic": any(map(_REGISTERS_ITSELF.match, arguments)),
            "has_client": survey.root.exists("/usr/bin/sbatch"),
            "files": {},  # By slurm.conf: the files that it includes.
        }
    )
    if facts["is_dynamic"]:
        _read_node_line(survey, started.get("slurmd"), arguments, bool(process))
    steps = {path: _read_config(survey, path) for path in dict.fromkeys([config, cache, *portal_configs]) if path}
    beside = _read_companions(survey, {path: steps[path] for path in (config, cache) if path})
    if not config and not cache:
        _read_leftovers(survey)
    _read_keys(survey, config, started.get("munge"))
    if config or cache or beside or facts["has_client"]:
        facts["version"] = _version(survey)
    if survey.root.is_live:
        facts["is_running"] = bool(process)
    hostname = survey.hostname()
    if config or cache:
        _ask_for_names(survey, steps[config or cache or ""], hostname)
    elif facts["has_client"]:
        facts["sets_conf_variable"] = _sets_conf_variable(survey.root)
    _ask_running_system(survey, config or cache, steps)
    _look_into_needs(survey, {**steps, **beside}, started, hostname)
    _look_at_hardware(survey, {path: steps[path] for path in (config, cache) if path}, beside)


def _ask_running_system(survey: Survey, config: Optional[str], steps: Dict[str, List["Step"]]) -> None:
    if config and survey.reads_running_state:
        from . import view

        view.ask_about(survey, config, steps[config])


def _look_into_needs(survey: Survey, files: Dict[str, List["Step"]], started: Dict[str, "Unit"], name: str) -> None:
    from . import needed

    needed.look_into_all(survey, files, started, name)
    if survey.reads_running_state:
        from . import watching

        watching.watch_all(survey, files, started, name)


def _sets_conf_variable(root: Root) -> bool:
    """Whether a login may be told where slurm.conf is, by SLURM_CONF or SLURM_CONF_SERVER."""
    scripts = ["/etc/profile.d/" + name for name in root.names_in("/etc/profile.d")]
    return any(b"SLURM_CONF" in root.read_or_nothing(path) for path in ("/etc/environment", "/etc/profile", *scripts))


def _look_at_hardware(survey: Survey, configs: Dict[str, List["Step"]], beside: Dict[str, List["Step"]]) -> None:
    from . import hardware

    for path, steps in configs.items():
        hardware.record(survey, path, steps, beside)


def _service_variables(survey: Survey, service: str) -> Dict[str, str]:
    """The variables in a systemd unit's environment files. The files may hold passwords, so they are not kept."""
    found: Dict[str, str] = {}
    for directory in ("/etc/sysconfig/", "/etc/default/"):
        for name, value in _ASSIGNMENT.findall(lines.decode(survey.root.read_or_nothing(directory + service))):
            found[name] = value.strip("\"' \t")
    return found


def _words(text: str) -> List[str]:
    return [word.strip("\"'") for word in lines.words(text)]


def _option(arguments: List[str], flag: str) -> Optional[str]:
    for argument, following in zip(arguments, [*arguments[1:], ""]):
        if argument.startswith(flag):
            return argument[len(flag) :].lstrip("=") or following
    return None


def _first_existing(survey: Survey, paths: List[Optional[str]]) -> Optional[str]:
    absolute = (path for path in paths if path and path.startswith("/"))
    for path in absolute:
        if survey.stat(path)["kind"] != "absent":
            return path
        del survey.files[path]  # Ten thousand hosts would each keep a record of every place that was tried.
    return None


def _read_portal(survey: Survey) -> List[str]:
    """The slurm.conf files that the cluster files name."""
    names = [name for name in survey.root.names_in(PORTAL_DIRECTORY) if name.endswith(PORTAL_SUFFIXES)]
    if not names:
        return []
    from ...formats.slurm import portal_secrets
    from . import portal

    portal.look_into_server(survey)
    found = []
    for name in names:
        if name.startswith("."):
            continue
        data = survey.read(PORTAL_DIRECTORY + "/" + name, lambda data: portal_secrets.redact(data, survey.hide))
        portal.look_into(survey, PORTAL_DIRECTORY + "/" + name, lines.decode(data))
        found += re.findall(r"""\bconf["']?:[ \t]+["']?(/[\w./+-]*\.conf)\b""", lines.decode(data))
    return [path for path in found if "slurm" in path and "slurmdbd" not in path and survey.root.exists(path)]


def _read_node_line(survey: Survey, unit: Optional["Unit"], arguments: List[str], is_running: bool) -> None:
    from . import node_line

    node_line.record(survey, unit)
    node_line.record_features(survey, arguments, is_running)


def _read_config(survey: Survey, main: str) -> List["Step"]:
    from . import companions

    steps, survey.facts["slurm"]["files"][main] = companions.read_with_includes(survey, main)
    return steps


def _read_companions(survey: Survey, configs: Dict[str, List["Step"]]) -> Dict[str, List["Step"]]:
    from . import companions

    return companions.read_companions(survey, configs, DIRECTORIES)


def _read_leftovers(survey: Survey) -> None:
    """A repair that gives the host a slurm.conf must know the files that it would find beside it."""
    from . import companions

    for directory in DIRECTORIES[:2]:
        for name in survey.root.names_in(directory):
            if name.endswith(".conf") and name != "slurmdbd.conf":
                companions.read_with_includes(survey, directory + "/" + name)
            elif name in ("slurm.key", "slurm.jwks"):
                survey.read_secret(directory + "/" + name)


def _read_keys(survey: Survey, config: Optional[str], unit: Optional["Unit"]) -> None:
    from ...formats.slurm import munged as command_line
    from . import own_keys

    running = _munged() if survey.root.is_live else None
    arguments = running[1] if running else unit.arguments if unit else []
    options = command_line.options_in(arguments[1:] if arguments else _munge_arguments(survey))
    given = options.get("--key-file", "")
    found = _first_existing(survey, [MUNGE_KEY, "/usr/local" + MUNGE_KEY])
    key = os.path.normpath(given) if given.startswith("/") else found or MUNGE_KEY
    survey.read_secret(key)
    survey.stat(os.path.dirname(key))
    is_short = survey.stat(key).get("secret") and len(survey.root.read_or_nothing(key)) < command_line.SHORTEST_KEY
    munged = {"uid": running[0]} if running else None
    survey.facts["slurm"].update(munge_key=key, is_munge_forced="--force" in options, munged=munged)
    survey.facts["slurm"].update(munge_options=options, is_munge_key_short=bool(is_short))
    own_keys.record(survey, [os.path.dirname(config)] if config else DIRECTORIES)


def _munge_arguments(survey: Survey) -> List[str]:
    """The options for a munged whose unit was not found. Older packages call the variable DAEMON_ARGS."""
    variables = _service_variables(survey, "munge")
    return _words(variables.get("OPTIONS") or variables.get("DAEMON_ARGS", ""))


def _munged() -> Optional[Tuple[int, List[str]]]:
    """The uid and command line of a running munged. It does not run as root, so it is found by its pid file."""
    try:
        directory = "/proc/{}/".format(int(Root().read("/run/munge/munged.pid")))
        arguments = os.fsdecode(Root().read(directory + "cmdline")).rstrip("\0").split("\0")
        uid = os.stat(directory).st_uid
    except (OSError, ValueError):
        return None
    return (uid, arguments) if os.path.basename(arguments[0]) == "munged" else None


def _version(survey: Survey) -> Optional[str]:
    """Slurm's version. No client command is asked: even with -V, those wait for a configuration or ask DNS for one."""
    told = _version_of_daemon() if survey.root.is_live else None
    return told or _version_of_library(survey)


def _version_of_daemon() -> Optional[str]:
    for name in ("slurmd", "slurmctld"):
        program = programs.find(name, ("/opt/slurm/sbin",))
        match = program and re.search(r"(?m)^slurm\S* (\d+\.\d+\S*)", programs.run([program, "-V"])[1])
        if match:
            return match.group(1)
    return None


def _version_of_library(survey: Survey) -> Optional[str]:
    for directory in _LIBRARY_DIRECTORIES:
        matches = (re.match(r"libslurm\.so\.(\d{1,4})\Z", name) for name in survey.root.names_in(directory))
        numbers = [int(match.group(1)) for match in matches if match]
        if len(numbers) == 1:
            return _RELEASES.get(numbers[0])
    return None


def _ask_for_names(survey: Survey, steps: List["Step"], hostname: str) -> None:
    """List the names to resolve: the controllers', the host's own and, on a controller or a login host, the nodes'."""
    from ...formats import hostlist
    from ...formats.slurm import slurm_nodes

    settings, described = slurm_nodes.sort_out(steps)
    controllers = slurm_nodes.controllers(settings)
    label = hostname.lower().partition(".")[0]
    is_controller = label in (each.name.lower().partition(".")[0] for each in controllers)
    survey.is_server = survey.is_server or is_controller
    if not survey.root.is_live:
        return
    survey.names_to_resolve.update(each.address for each in controllers)
    survey.names_to_resolve.add(label)
    facts = survey.facts["slurm"]
    # A login host needs the nodes for srun. Were every node to ask for all others, they would flood the name service.
    may_submit = not (facts["is_running"] or facts["node_name"] or facts["is_dynamic"])
    nodes: List[slurm_nodes.Machine] = []
    for record in slurm_nodes.records(described, "nodename"):
        if is_controller or may_submit or "nodeaddr" in record.options:
            try:
                nodes += slurm_nodes.nodes_of(record, hostlist.MOST_NAMES - len(nodes))
            except ValueError:
                may_submit = False
                break  # A rule reports the broken host list.
    survey.names_to_resolve.update(node.address for node in nodes if node.hostname == label)
    is_listed = any(node.hostname.lower().partition(".")[0] in (label, "localhost") for node in nodes)
    if is_controller or (may_submit and not is_listed):
        survey.names_to_resolve.update(node.address for node in nodes if not node.may_be_absent)
