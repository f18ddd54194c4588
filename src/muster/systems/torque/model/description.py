"""A host's PBS settings, each with the line that sets it, for `muster show`."""

from typing import Any

from muster.formats.settings import Setting
from muster.model.settings import InForce, Written, in_force, shown
from muster.systems.torque.model.install import Install
from muster.systems.torque.model.mom import Mom
from muster.systems.torque.model.server import Server

_SERVER_NAME = Setting("server_name", adds_up=True)


def describe(install: Install, mom: Mom | None, server: Server | None) -> dict[str, Any]:
    settings = shown(_default_servers(install))
    if mom:
        settings |= shown(_mom_settings(mom))
    if server:
        settings |= _server_settings(server)
    return {
        "product": install.product.name,
        "product_version": install.version_text,
        "home": install.home,
        "settings": settings,
    }


def _default_servers(install: Install) -> dict[str, InForce]:
    if not install.has_read_default_servers():
        return {}
    name = _SERVER_NAME.name
    lines = tuple(Written(name, each.name, each.place.path, each.place.line) for each in install.default_servers)
    return {name: InForce(_SERVER_NAME, lines, None)}


def _mom_settings(mom: Mom) -> dict[str, InForce]:
    """All that the MOM takes from its config, the rest of a long line included."""
    lines = (mom.written(entry) for entry in mom.entries if mom.knows(entry.key))
    settings = in_force(mom.table, lines)
    for key, setting in settings.items():
        if not key.startswith("$"):  # The report gives a static resource one value, and never a list.
            settings[key] = setting._replace(row=setting.row._replace(adds_up=False))
    return settings


def _server_settings(server: Server) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    for node in server.nodes:
        value = " ".join([*(f"{key}={value}" for key, value in node.entry.attributes.items()), *node.entry.properties])
        settings[f"node {node.name}"] = {"value": value, "path": node.place.path, "line": node.place.line}
    for name, values in (server.settings or {}).items():
        settings[f"server {name}"] = {"value": ",".join(values), "path": None, "line": None}
    return settings
