"""Open OnDemand's cluster files: plain YAML, loaded with Ruby's `safe_load`, and never as a template."""

import posixpath
import re
from dataclasses import dataclass, field

import yaml

from muster.formats import lines
from muster.model.host import Host
from muster.model.settings import Written
from muster.model.terms import Place
from muster.node import secrets
from muster.node.slurm.probe import PORTAL_DIRECTORY

DEEPEST = 100
LARGEST = 512 * 1024
_TOO_DEEP = f"nests more than {DEEPEST} deep"
ERB = re.compile("<%")
# What Ruby makes an object of, where it is not quoted.
_SYMBOL = re.compile(":.+")
_DATE = re.compile(
    r"\d{4}-(?:1[012]|0\d|\d)-(?:[12]\d|3[01]|0\d|\d)"
    r"|\d{4}-\d\d?-\d\d?(?:[Tt]|\s+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:\s*(?:Z|[-+]\d\d?:?(?:\d\d)?))?"
)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # libyaml, which Ruby uses too.


@dataclass(frozen=True)
class Entry:
    value: str | None  # None unless the value is plain text.
    line: int


@dataclass(frozen=True)
class ClusterFile:
    job: dict[str, Entry] = field(default_factory=dict)  # v2.job
    refused: Entry | None = None  # The first thing in it at which `safe_load` raises.
    error: Entry | None = None  # Why the file is not YAML.
    limit: Entry | None = None  # Why Muster did not read the file.
    document: yaml.Node | None = field(default=None, compare=False, repr=False)

    def node_at(self, *keys: str) -> yaml.Node | None:
        node = self.document
        for key in keys:
            node = children(node).get(key, (0, None))[1]
        return node

    def value(self, key: str) -> str | None:
        return self.job[key].value if key in self.job else None

    @property
    def is_for_slurm(self) -> bool:
        return self.value("adapter") == "slurm"


class Portal:
    def __init__(self, host: Host) -> None:
        self.host = host
        found = {path: host.read(path, parse) for path in sorted(host.paths_in(PORTAL_DIRECTORY))}
        self.files = {path: file for path, file in found.items() if file}
        for path, file in self.files.items():
            if file.limit:
                host.undecided(f"{path}:{file.limit.line} {file.limit.value}")
        self.slurm_files = {path: file for path, file in self.files.items() if file.is_for_slurm}
        # A file that can't be read is taken to be for the Slurm that the host has.
        self.may_use_slurm = bool(self.slurm_files) or any(
            not file or file.error or file.limit or ERB.search(file.value("adapter") or "") for file in found.values()
        )

    @property
    def job_settings(self) -> list[Written]:
        """What each file has under v2.job, named for `muster show` and `muster compare`."""
        return [
            Written(f"{posixpath.basename(path)} v2.job.{key}", entry.value or "(not plain text)", path, entry.line)
            for path, file in self.files.items()
            for key, entry in file.job.items()
        ]

    @property
    def place(self) -> Place:
        """The line that makes the portal submit to Slurm, with `--export=NONE`."""
        if not self.slurm_files:
            return self.host.at(next(iter(self.files), None))
        path, file = next(iter(self.slurm_files.items()))
        return self.host.at(path, file.job["adapter"].line)


def parse(data: bytes) -> ClusterFile:
    if len(data) > LARGEST:
        return ClusterFile(limit=Entry(f"is larger than {LARGEST >> 10} KiB", 1))
    text = re.sub("^" + lines.BYTE_ORDER_MARK, " ", lines.decode(data))  # Ruby counts it as a column.
    source = lines.encode(text)
    try:
        depth, refused = 0, None
        for event in yaml.parse(source, _LOADER):  # Composing recurses, in C.
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            refused = refused or _refusal_of(event)
            if depth > DEEPEST and event.start_mark:
                return ClusterFile(limit=Entry(_TOO_DEEP, event.start_mark.line + 1))
            if isinstance(event, yaml.DocumentEndEvent):  # Ruby reads the first document alone.
                break
        document = next(yaml.compose_all(source, _LOADER), None)
    except yaml.YAMLError as error:
        if "nesting depth" in str(error):  # A newer libyaml looks ahead, and reaches its own limit first.
            return ClusterFile(limit=Entry(_TOO_DEEP, _describe(error, source).line))
        if "duplicate anchor" in str(error):  # Ruby allows it, and PyYAML does not.
            return ClusterFile(limit=Entry("uses one anchor twice", _describe(error, source).line))
        if refused and "undefined alias" in str(error):
            return ClusterFile(refused=refused)
        found = _describe(error, source)
        if secrets.MARK in text:  # The quote that the file lacks may have gone with a secret.
            return ClusterFile(limit=Entry(f"is not YAML once its secrets are hidden: {found.value}", found.line))
        return ClusterFile(error=_blame_erb(text) or found)
    v2 = children(children(document).get("v2", (0, None))[1])
    job = entries(v2.get("job", (0, None))[1])
    return ClusterFile(job, refused, document=document)


def _refusal_of(event: yaml.Event) -> Entry | None:
    line = event.start_mark.line + 1 if event.start_mark else 1
    if isinstance(event, yaml.AliasEvent):
        return Entry("a YAML alias", line)
    tag = getattr(event, "tag", None) or ""
    if tag.startswith("!ruby/"):
        return Entry("a Ruby object", line)
    if isinstance(event, yaml.ScalarEvent) and not event.style and not tag:
        if _SYMBOL.fullmatch(event.value):
            return Entry("a word that starts with a colon", line)
        if _DATE.fullmatch(event.value):
            return Entry("a date without quotes", line)
    return None


def _blame_erb(text: str) -> Entry | None:
    """The first tag that stands for a statement, which is never YAML."""
    tag = re.search(r"(?m)^[ \t]*<%", text)
    return tag and Entry("it has ERB, which the portal does not run", text.count("\n", 0, tag.start()) + 1)


def _describe(error: yaml.YAMLError, source: bytes) -> Entry:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        # Where a quote or a key is left open, the parser notices some lines later.
        is_open = error.context_mark and re.search("quoted|simple key|flow", error.context or "")
        mark = error.context_mark if is_open and error.context_mark else error.problem_mark
        return Entry(error.problem, min(mark.line + 1, len(source.splitlines())))
    return Entry(getattr(error, "reason", "not text"), source.count(b"\n", 0, getattr(error, "position", 0)) + 1)


def children(node: yaml.Node | None) -> dict[str, tuple[int, yaml.Node | None]]:
    """A mapping's values, each with the line of its key. Merge keys are followed, each mapping once."""
    found: dict[str, tuple[int, yaml.Node | None]] = {}
    todo, seen = [node], set()
    while todo:
        mapping = todo.pop(0)
        if isinstance(mapping, yaml.MappingNode) and id(mapping) not in seen:
            seen.add(id(mapping))
            for key, value in reversed(mapping.value):
                if key.value == "<<":
                    todo += value.value if isinstance(value, yaml.SequenceNode) else [value]
                elif isinstance(key, yaml.ScalarNode):
                    found.setdefault(key.value, (key.start_mark.line + 1, value))
    return found


def entries(node: yaml.Node | None) -> dict[str, Entry]:
    return {
        key: Entry(value.value if isinstance(value, yaml.ScalarNode) else None, line)
        for key, (line, value) in sorted(children(node).items(), key=lambda item: item[1][0])
    }
