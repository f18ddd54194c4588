"""Parse a tree's host.yml, which states what a copied host's files can't: addresses, versions, modes."""

import contextlib
import ipaddress
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import yaml

from muster import yaml_text
from muster.failure import MusterError, warn
from muster.formats import mounts
from muster.formats.spelling import nearest
from muster.variables import for_templates, schema

PATH = "/host.yml"


class Access(NamedTuple):
    mode: int
    owner: str | None
    group: str | None


def parse(data: bytes, where: str) -> dict[str, Any]:
    document = yaml_text.load(data, where, with_libyaml=True) or {}
    if not isinstance(document, dict):
        raise MusterError(f"{where} must be a mapping, with keys such as addresses and cpus")
    facts = {}
    for key, value in document.items():
        if key not in _KEYS:
            meant = nearest(key, _KEYS)
            hint = f"did you mean {meant}?" if meant else "the keys are " + ", ".join(_KEYS)
            raise MusterError(f"{where} has an unknown key, {key}: {hint}")
        try:
            if value not in ("null", "~") and (value != "" or key == "qmgr"):
                facts[key] = _KEYS[key](value)
        except ValueError as expected:
            raise MusterError(f"{where}: {key} must be {expected}") from None
        except MusterError as error:
            raise MusterError(f"{where}: {error}") from None
    return facts


def site_variables(data: bytes, where: str) -> dict[str, Any]:
    """`vars` for templates: with YAML's types, as an inventory would give them."""
    document = yaml_text.with_types(data, yaml_text.load(data, where, with_libyaml=True))
    written = document.get("vars") if isinstance(document, dict) else None
    return for_templates.without_secrets(written) if isinstance(written, dict) else {}


def with_access(data: bytes, path: str, access: Access) -> bytes:
    """The file with one entry of `modes` replaced or added, and every other byte as it was."""
    loader = yaml.BaseLoader(data)
    codec = loader.encoding or "utf-8"
    text = data.decode(codec)
    value = json.dumps(f"{access.mode:04o}" + (f" {access.owner}:{access.group}" if access.owner else ""))
    start, end, new = _edit_of_modes(loader.get_single_node(), text, path, value)
    changed = (text[:start] + new + text[end:]).encode(codec)
    wanted = parse(data, "host.yml")
    wanted["modes"] = wanted.get("modes", {}) | _modes({path: json.loads(value)})
    with contextlib.suppress(MusterError):
        if parse(changed, "host.yml") == wanted:
            return changed
    raise MusterError(f"host.yml is written so that the entry of {path} under modes can't be set alone: set it by hand")


def _edit_of_modes(document: yaml.Node | None, text: str, path: str, value: str) -> tuple[int, int, str]:
    """Where the text to replace starts and ends, and what takes its place."""
    entry = f"{json.dumps(path, ensure_ascii=False)}: {value}"
    if not isinstance(document, yaml.MappingNode):
        return len(text), len(text), f"\nmodes: {{{entry}}}\n"
    modes = next((node for key, node in document.value if key.value == "modes"), None)
    if modes is None:
        return _added_to(document, text, f"modes: {{{entry}}}")
    if not isinstance(modes, yaml.MappingNode):  # It is empty.
        return modes.start_mark.index, modes.end_mark.index, f" {{{entry}}}"
    for name, old in reversed(modes.value):
        if mounts.normal(name.value) == path:
            return old.start_mark.index, old.end_mark.index, value
    return _added_to(modes, text, entry)


def _added_to(mapping: yaml.MappingNode, text: str, entry: str) -> tuple[int, int, str]:
    """A new entry goes before the first, whose start is easier to tell than the end of the last."""
    if not mapping.value:
        return mapping.start_mark.index, mapping.end_mark.index, f"{{{entry}}}"
    first = mapping.value[0][0].start_mark
    ending = "\r\n" if "\r\n" in text else "\n"
    return first.index, first.index, entry + (", " if mapping.flow_style else ending + " " * first.column)


def _addresses(value: object) -> list[dict[str, str]]:
    try:
        return [{"address": each} for each in schema.words(value) if ipaddress.ip_interface(each).version == 4]
    except ValueError:
        raise ValueError("a list of addresses, such as [192.0.2.7] or [192.0.2.7/24]") from None


def _mapping(value: object) -> Mapping[str, object]:
    if not isinstance(value, dict):
        raise ValueError("a mapping")
    return value


def _modes(value: object) -> dict[str, Access]:
    modes = {}
    for path, access in _mapping(value).items():
        match = re.fullmatch(r"0?([0-7]{3,4})(?:\s+([^\s:]+):([^\s:]+))?", str(access).strip())
        if not match:
            raise ValueError(f'a mapping from path to "0644 root:root", and {path} is {access!r}')
        modes[mounts.normal(path)] = Access(int(match[1], 8), match[2], match[3])
    return modes


def _variables(value: object) -> dict[str, Any]:
    for name in _mapping(value):
        if name in schema.declared() and schema.declared()[name].is_for_run:
            warn(f"{name} has no effect in a host.yml: give it with -e, or in an inventory")
    return schema.checked(_mapping(value))


def _command_output(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text")
    return value


_KEYS: dict[str, Callable[[object], Any]] = {
    "addresses": _addresses,
    "cpus": schema.positive_number,
    "os": schema.text,
    "versions": lambda value: {name: schema.text(version) for name, version in _mapping(value).items()},
    "groups": schema.words,
    "vars": _variables,
    "qmgr": _command_output,
    "modes": _modes,
    "partial": schema.boolean,
}
