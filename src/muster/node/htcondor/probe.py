"""Record HTCondor's configuration files and templates, and its keys by keyed digest."""

import posixpath
from typing import TYPE_CHECKING, Dict, List, Optional

from .. import installed, machine, units
from ..survey import Survey, Watch
from . import condor_files

if TYPE_CHECKING:
    from ...formats.condor.reader import Reading
    from .condor_survey import CondorSurvey

KEY_FILES = ("SEC_PASSWORD_FILE", "SEC_TOKEN_POOL_SIGNING_KEY_FILE")
KEY_DIRECTORIES = ("SEC_PASSWORD_DIRECTORY", "SEC_TOKEN_SYSTEM_DIRECTORY")
_MOST_KEYS = 100


def probe(survey: Survey) -> None:
    master = machine.daemon("condor_master") if survey.root.is_live else None
    root_config = survey.variables.get("muster_htcondor_config") or condor_files.find_root_config(survey.root, master)
    if not root_config:
        if survey.root.exists("/usr/sbin/condor_master"):
            installed.record_unconfigured(survey, "htcondor", Watch("condor_master", "condor", ["condor"]))
        return
    from ...formats.condor.hosts import collector_names, is_host_name
    from ...formats.condor.reader import DAEMONS, Reading
    from ...formats.condor.statements import items
    from . import condor_machine, condor_tools, view
    from .condor_survey import CondorSurvey

    units.record(survey, "condor")
    version = survey.variables.get("muster_htcondor_version") or survey.stated.get("versions", {}).get("htcondor")
    if survey.root.is_live and not version:
        version = condor_tools.version()
    files = CondorSurvey(survey, root_config, version)
    readings = [Reading(files, files.machine)]
    if not readings[0].is_alike_for_daemons or readings[0].is_true("ENABLE_PERSISTENT_CONFIG"):
        readings += [Reading(files, files.machine, daemon) for daemon in DAEMONS]
    files.read_for_own_name()
    installed.record(survey, "htcondor", ("condor_master",), [readings[0].value("SBIN").text], unit="condor")
    keys: Dict[str, str] = {}
    for reading in readings:
        _read_keys(files, reading, keys)
    for reading in readings:
        _read_keys_for_repairs(files, reading, keys)
    tokens: Dict[str, List[List[object]]] = {}
    for directory in {keys.get(reading.value("SEC_TOKEN_SYSTEM_DIRECTORY").text) for reading in readings}:
        if directory:
            condor_machine.read_tokens(survey, directory, tokens)
    suspects = {} if files.machine.is_windows else condor_machine.look_into(files, readings)
    files.record_built_ins()
    survey.facts["htcondor"] = {
        "root": root_config,
        "version": version,
        "is_windows": files.machine.is_windows,
        "detected": files.detected,
        "places": files.places,
        "keys": keys,
        "tokens": tokens,
        "has_own_account": condor_machine.has_own_account(survey, master),
        "suspect_libraries": suspects,
        "has_usual_drop_ins": bool(survey.root.names_in(condor_files.USUAL_DROP_INS)),
    }
    daemons = items(readings[0].value("DAEMON_LIST").text.upper())
    if "COLLECTOR" in daemons:
        survey.is_server = True
        if survey.reads_running_state and not readings[0].macros.why_incomplete:
            view.ask_about(survey, root_config, "SCHEDD" in daemons)
    elif master and survey.reads_running_state and condor_tools.find("condor_master"):
        listed, port = (readings[0].value(name).known or "" for name in ("COLLECTOR_HOST", "COLLECTOR_PORT"))
        view.want_collectors(survey, items(listed), port)
    if survey.reads_running_state:
        from . import watching

        of_master = (each for each in readings if each.macros.subsystem == "MASTER")
        watching.watch(survey, next(of_master, readings[0]))
    if survey.root.is_live:
        names = [name for reading in readings for name in collector_names(reading.value("COLLECTOR_HOST").text)]
        names += survey.variables.get("muster_htcondor_manager", [])
        if "COLLECTOR" in daemons or "SCHEDD" in daemons:
            lists = [knob for knob in readings[0].macros.assigned if "ALLOW_" in knob or "DENY_" in knob]
            names += [each.rpartition("/")[2] for knob in lists for each in items(readings[0].value(knob).text)]
        survey.names_to_resolve.update(filter(is_host_name, names))


def _read_keys(files: "CondorSurvey", reading: "Reading", places: Dict[str, str]) -> None:
    survey = files.survey
    for knob in KEY_FILES + KEY_DIRECTORIES:
        written = reading.value(knob).text
        path = None if written in places else _locate_keys(files, reading, knob)
        if not path:
            continue
        places[written] = path
        survey.stat(path)
        survey.look_at(path)
        inside = [path + "/" + name for name in survey.root.names_in(path)[:_MOST_KEYS]]
        for each in [path] if knob in KEY_FILES else inside:
            # A key that lies among the configuration files has been read as one.
            survey.contents.pop(survey.stat(each).pop("content", ""), None)
            _read_key(survey, each)


def _locate_keys(files: "CondorSurvey", reading: "Reading", knob: str) -> Optional[str]:
    """Every package's first file sets ETC to /etc/condor. A copy that lacks that line has its keys there even so."""
    value, etc = reading.value(knob), reading.value("ETC")
    path = files.locate(value.text)
    is_by_default = not value.origin and not etc.origin and value.text.startswith(etc.text + "/")
    is_packaged_copy = files.survey.is_copy and files.machine.root == condor_files.USUAL_ROOT
    if path and is_by_default and is_packaged_copy and not files.survey.root.exists(path):
        return posixpath.dirname(condor_files.USUAL_ROOT) + value.text[len(etc.text) :]
    return path


def _read_keys_for_repairs(files: "CondorSurvey", reading: "Reading", places: Dict[str, str]) -> None:
    """Read the key files that a repair may bring into use: the declared ones, and those that a later line overrides."""
    declared = files.survey.variables.get("muster_htcondor_settings", {})
    for knob in KEY_FILES:
        origin = reading.value(knob).origin
        texts = [each.raw for each in origin.history()] if origin else []
        if knob in declared:
            texts.append(declared[knob])
        for written in (reading.macros.expand(text).text for text in texts):
            path = None if written in places else files.locate(written)
            if path and "content" not in files.survey.stat(path):
                places[written] = path
                _read_key(files.survey, path)


def _read_key(survey: Survey, path: str) -> None:
    if survey.stat(path)["kind"] != "directory":
        survey.read_secret(path, used_part)


def used_part(key: bytes) -> bytes:
    return key.partition(b"\0")[0]
