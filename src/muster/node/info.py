"""What the *_info modules return: one file, read by the parser that the rules use."""

from typing import Optional, Tuple

from ..formats import hosts_equiv, lines, mom_config, nodes_file, server_name, shell_variables
from ..formats.mom_directives import DIRECTIVES, parse_version
from .root import Root
from .survey import Json, Survey
from .torque_home import find_homes


class Unreadable(Exception):
    """The file is there, or may be, and was not read."""


def mom(top: Optional[str], home: Optional[str], version: Optional[str]) -> Json:
    root, release = Root(top), parse_version(version or "")
    if version and not release:
        raise Unreadable("version must be like 6.1.3 or 2.0.0p8, and is " + version)
    home = _home(root, home)
    is_openpbs = not release and bool(shell_variables.parse(root.read_or_nothing("/etc/pbs.conf")).value("PBS_EXEC"))
    data, result = _read(root, home and home + "/mom_priv/config")
    config = mom_config.parse(data, None if is_openpbs else mom_config.line_limit(release))

    def is_known(entry: mom_config.Entry) -> bool:
        known = DIRECTIVES.get(entry.name.lower())
        return is_openpbs or (known is not None and known.is_known_to(release))

    servers = [
        {"name": mom_config.server_host(entry.value), "path": result["path"], "line": entry.line}
        for entry in config.directives(*mom_config.SERVER_DIRECTIVES)
        if entry.value and is_known(entry)
    ]
    if home and not servers:
        names, file = _read(root, home + "/server_name")
        found = server_name.parse(names).servers
        servers = [{"name": each.host, "path": file["path"], "line": each.line} for each in found]
    usecps = [(entry.line, mom_config.parse_usecp(entry.value)) for entry in config.directives("usecp")]
    result.update(
        home=home,
        servers=servers,
        directives=[
            {"name": entry.name.lower(), "value": entry.value, "line": entry.line, "known": is_known(entry)}
            for entry in config.entries
            if entry.is_directive
        ],
        resources=[
            {"name": entry.name, "value": entry.value, "line": entry.line}
            for entry in config.entries
            if not entry.is_directive
        ],
        usecp=[dict(usecp._asdict(), line=line) for line, usecp in usecps if usecp],
    )
    return result


def nodes(top: Optional[str], home: Optional[str]) -> Json:
    root = Root(top)
    home = _home(root, home)
    data, result = _read(root, home and home + "/server_priv/nodes")
    entries = nodes_file.parse(data).entries
    result.update(
        home=home,
        nodes=[
            {
                "name": name,
                "np": entry.np or 1,
                "attributes": entry.attributes,
                "properties": entry.properties,
                "line": entry.line,
            }
            for entry in entries
            for name in entry.nodes
        ],
        problems=[
            {"line": entry.line, "fatal": bool(entry.fatal), "reason": entry.fatal or entry.dropped}
            for entry in entries
            if entry.fatal or entry.dropped
        ],
    )
    return result


def equiv(top: Optional[str], path: str) -> Json:
    data, result = _read(Root(top), path)
    parsed = hosts_equiv.parse(data)
    reached = {entry.line for entry in parsed.effective}
    result["entries"] = [
        {
            "host": entry.host,
            "user": entry.user,
            "denies": entry.denies,
            "netgroup": entry.is_netgroup,
            "reached": entry.line in reached,
            "line": entry.line,
        }
        for entry in parsed.entries
    ]
    return result


def _home(root: Root, given: Optional[str]) -> Optional[str]:
    return given.rstrip("/") if given else next(iter(find_homes(root)), None)


def _read(root: Root, path: Optional[str]) -> Tuple[bytes, Json]:
    if not path:
        return b"", {"path": None, "exists": False}
    survey = Survey(root, {"name": "", "variables": {}, "key": ""})
    data, record = survey.read(path), survey.stat(path)
    if record.get("error"):
        raise Unreadable("{} was not read: {}".format(path, record["error"]))
    # A task's result must be valid UTF-8. Each stray byte becomes one `?`, so that lines keep their length.
    return lines.decode(data).encode("utf-8", "replace"), {"path": path, "exists": record["kind"] != "absent"}
