"""A cluster file's blocks and keys, against those that Open OnDemand's loader reads. It passes over all others."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import yaml

from muster.formats.secrets.digests import MARK
from muster.formats.spelling import nearest, slip_for
from muster.systems.slurm.model.portal import ERB, ClusterFile, children

_ADAPTERS = [
    "ccq",
    "coder",
    "fujitsu_tcs",
    "htcondor",
    "kubernetes",
    "linux_host",
    "lsf",
    "pbspro",
    "psij",
    "sge",
    "slurm",
    "systemd",
    "torque",
]
_MAPPINGS = ("job", "login", "metadata", "batch_connect", "custom")
_BLOCKS = (*_MAPPINGS, "acls")
_SLURM_KEYS = ["adapter", "acls", "bin", "bin_overrides", "cluster", "conf", "strict_host_checking", "submit_host"]
_KEYS = {"job": ("adapter",), "login": ("host",), "metadata": ("title", "url", "hidden")}
_ACL_TYPES = ("allowlist", "blocklist", "whitelist", "blacklist")
NULLS = ("", "~", "null", "Null", "NULL")
_NO_JOBS = "the portal offers no jobs on this cluster"


@dataclass(frozen=True)
class LayoutFault:
    line: int
    message: str
    cure: str
    is_fatal: bool = True  # The portal fails, or can't submit to the cluster.


def faults_of(file: ClusterFile) -> list[LayoutFault]:
    """If one is fatal, that alone: a slipped line usually displaces several keys."""
    if file.document is None or file.refused or _is_null(file.document):
        return []
    found = list(_of_document(file))
    return [each for each in found if each.is_fatal][:1] or found or list(_lacking(file))


def _is_null(node: yaml.Node | None) -> bool:
    return node is None or (isinstance(node, yaml.ScalarNode) and not node.style and node.value in NULLS)


def _is_other_than(kind: type[yaml.Node], node: yaml.Node | None) -> bool:
    """Hiding a secret hides what kind of value it is, and a tag may make it any kind."""
    if node and node.tag.rpartition(":")[2] not in ("map", "seq", "str"):
        return False
    return not isinstance(node, kind) and not (isinstance(node, yaml.ScalarNode) and MARK in node.value)


def _meant(word: str, known: Collection[str]) -> str | None:
    return None if word in known else slip_for(word, known) or nearest(word.lower(), known, 0.85)


def _of_document(file: ClusterFile) -> Iterator[LayoutFault]:
    top = children(file.document)
    if _is_other_than(yaml.MappingNode, file.document):
        yield LayoutFault(1, "The file is no mapping, so the portal loads none of its clusters.", "put it all under v2")
        return
    if "v2" not in top:
        if "v1" not in top:
            line = next((line for key, (line, _) in top.items() if key.lower() in ("v2", *_BLOCKS)), 1)
            yield LayoutFault(line, "The file has no v2 block, so the portal does not load it.", "put it all under v2")
        return
    line, v2 = top["v2"]
    if _is_other_than(yaml.MappingNode, v2) and not _is_null(v2):
        yield LayoutFault(line, "v2 is no mapping, so the portal fails to load it.", "give each key a line of its own")
        return
    blocks = children(v2)
    for name, (line, node) in blocks.items():
        is_wrong = name in _MAPPINGS and not _is_null(node) and _is_other_than(yaml.MappingNode, node)
        if is_wrong and getattr(node, "value", None) != []:
            message = f"v2.{name} is no mapping, so the portal fails to load it."
            yield LayoutFault(line, message, "write each key as `key: value`, with a space")
        elif (meant := _meant(name, _BLOCKS)) and not children(file.node_at("v2", meant)):
            yield _unread(line, f"v2.{name}", f"write {meant}", is_fatal=meant == "job")
    yield from _unrun_erb(file)
    yield from _misplaced(file)
    yield from _of_job(file)
    for place in (("v2",), ("v2", "job")):
        if "acls" in children(file.node_at(*place)):
            yield from _of_acls(*children(file.node_at(*place))["acls"])
    for block, known in _KEYS.items():
        keys = children(file.node_at("v2", block))
        for key, (line, _) in keys.items():
            meant = _meant(key, _SLURM_KEYS if block == "job" and file.is_for_slurm else known)
            if meant and meant not in keys:
                yield _unread(line, f"v2.{block}.{key}", f"write {meant}")


def _lacking(file: ClusterFile) -> Iterator[LayoutFault]:
    """Keys that are missing, where no misspelt or misplaced one stands for them."""
    if "v2" not in children(file.document) or "v1" in children(file.document):
        return
    login = children(file.node_at("v2", "login"))
    if login and _is_null(file.node_at("v2", "login", "host")):
        message = "v2.login has no host, so the portal's shell for this cluster leads nowhere."
        yield LayoutFault(children(file.node_at("v2"))["login"][0], message, "add `host: NAME`", is_fatal=False)
    elif not (login or file.job or children(file.node_at("v2", "custom"))):
        message = "v2 has neither a job nor a login block, so the portal offers nothing on this cluster."
        cure = "add `job` with an adapter, or `login` with a host"
        yield LayoutFault(children(file.document)["v2"][0], message, cure, is_fatal=False)


def _unrun_erb(file: ClusterFile) -> Iterator[LayoutFault]:
    """A site's own apps may run what is under `custom`."""
    todo = [(name, file.node_at("v2", name)) for name in ("job", "login", "metadata", "batch_connect")]
    for block, node in todo:
        todo += [(block, child) for _, child in children(node).values()]
        if isinstance(node, yaml.ScalarNode) and ERB.search(node.value):
            message = f"The portal runs no ERB in a cluster file, so v2.{block} gets the tag itself as text."
            yield LayoutFault(node.start_mark.line + 1, message, "write the value out", is_fatal=block == "job")


def _unread(line: int, key: str, cure: str, is_fatal: bool = False) -> LayoutFault:
    return LayoutFault(line, f"Nothing reads {key}{f', so {_NO_JOBS}' if is_fatal else ''}.", cure, is_fatal)


def _misplaced(file: ClusterFile) -> Iterator[LayoutFault]:
    """Blocks and keys that stand a level too high, or under a neighbour, and are missing where they belong."""
    job = _SLURM_KEYS if file.is_for_slurm else _KEYS["job"]
    for place in ((), ("v2",), ("v2", "login"), ("v2", "metadata"), ("v2", "job"), ("v2", "batch_connect")):
        for key, (line, node) in children(file.node_at(*place)).items():
            if key in _MAPPINGS and children(node):
                home: tuple[str, ...] = ("v2",)
            elif key in job and key != "acls" and place in ((), ("v2",), ("v2", "login")) and not _is_null(node):
                home = ("v2", "job")
            else:
                continue
            if place != home and _is_null(file.node_at(*home, key)):
                cure = f"indent it to stand directly under {home[-1]}"
                yield _unread(line, ".".join((*place, key)), cure, is_fatal=key in ("job", "adapter"))


def _of_job(file: ClusterFile) -> Iterator[LayoutFault]:
    if not file.job:
        return
    if "adapter" not in file.job:
        slips = (entry.line for key, entry in file.job.items() if _meant(key, ["adapter"]))
        line = next(slips, children(file.node_at("v2"))["job"][0])
        yield LayoutFault(line, f"v2.job has no adapter, so {_NO_JOBS}.", "add one, such as `adapter: slurm`")
        return
    adapter, line = file.value("adapter") or "", file.job["adapter"].line
    if adapter not in _ADAPTERS:
        meant = _meant(adapter, _ADAPTERS) or next((each for each in _ADAPTERS if each in adapter.lower()), None)
        # A site may install an adapter of its own.
        is_sure = not adapter or _meant(adapter, _ADAPTERS) is not None
        cure = f"write {meant}" if meant else "name one of " + ", ".join(_ADAPTERS)
        yield LayoutFault(line, f"Open OnDemand comes with no adapter `{adapter}`.", cure, is_sure)
    if adapter == "torque" and "host" not in file.job:
        yield LayoutFault(line, f"The torque adapter has no host, so {_NO_JOBS}.", "add `host: SERVER` to v2.job")
    overrides = file.node_at("v2", "job", "bin_overrides")
    if file.is_for_slurm and overrides and _is_other_than(yaml.MappingNode, overrides):
        message = "bin_overrides is no mapping, so every Slurm command of the portal fails."
        yield LayoutFault(file.job["bin_overrides"].line, message, "list commands under it, or remove it")


def _of_acls(line: int, node: yaml.Node | None) -> Iterator[LayoutFault]:
    if isinstance(node, yaml.MappingNode) and not node.value:
        return
    if not isinstance(node, yaml.SequenceNode):
        yield LayoutFault(line, "acls is no list, so the portal fails on this cluster.", "start each entry with `- `")
        return
    for entry in node.value:
        keys = {key: value for key, (_, value) in children(entry).items()}
        is_valid = isinstance(keys.get("groups"), yaml.SequenceNode)
        is_valid &= "type" not in keys or getattr(keys["type"], "value", "") in _ACL_TYPES
        if "adapter" not in keys or (getattr(keys["adapter"], "value", "") == "group" and not is_valid):
            message = "An entry of acls is not one that the portal takes, so it fails on this cluster."
            cure = "give it `adapter: group`, a list of groups, and the type allowlist or blocklist"
            yield LayoutFault(entry.start_mark.line + 1, message, cure)
