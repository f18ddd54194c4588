"""A file of /etc/pam.d, as Linux-PAM reads it. A carriage return is no white space there."""

import re
from typing import List, NamedTuple, Optional, Tuple

from . import lines
from .lines import Line
from .secrets.syntax import Syntax

DIRECTORIES = ("/etc/pam.d", "/usr/lib/pam.d")
TYPES = ("account", "auth", "password", "session")
INCLUDE_ALL = "@include"
# Modules for databases and one-time passwords take credentials as arguments.
SYNTAX = Syntax("]", is_always_secret=re.compile(r"(?i)(?:pass(?:w(?:or)?d)?|secret|bindpw|key|token)\Z").search)

SEPERMIT, SHELLS = "/etc/security/sepermit.conf", "/etc/shells"

_USUALLY_CONSULTED = {
    "pam_access.so": ("/etc/security/access.conf", "/etc/security/access.d/"),
    "pam_sepermit.so": (SEPERMIT,),
    "pam_shells.so": (SHELLS,),
    "pam_nologin.so": ("/etc/nologin",),
    "pam_time.so": ("/etc/security/time.conf",),
}
_CONSULT_NAMED = ("pam_access.so", "pam_listfile.so", "pam_nologin.so", "pam_time.so")
_TOKEN = re.compile(r"\[((?:\\\]|[^\]])*)\]?|[^ \t]+")


class Entry(NamedTuple):
    line: int
    type: str  # In lower case, and without its leading -.
    control: str  # Without its brackets.
    module: str  # Or the file to include.
    arguments: Tuple[str, ...]
    may_be_missing: bool = False  # Its type has a leading -.

    @property
    def includes(self) -> bool:
        return self.type == INCLUDE_ALL or self.control.lower() in ("include", "substack")

    def option(self, name: str) -> Optional[str]:
        given = [each[len(name) + 1 :] for each in self.arguments if each.startswith(name + "=")]
        return given[-1] if given else None


class PamFile(NamedTuple):
    lines: List[Line]
    entries: List[Entry]


def parse(data: bytes) -> PamFile:
    file = PamFile(lines.split(data), [])
    pending: List[str] = []
    start = 0
    for line in file.lines:
        text, comment, _ = (line.text + line.ending.rstrip("\n")).partition("#")
        text = text.strip(" \t")
        if not text:
            continue
        start = start if pending else line.number
        if text.endswith("\\") and not comment:
            pending.append(text[:-1])
            continue
        file.entries.append(_entry(start, " ".join([*pending, text])))
        pending = []
    return file


def _entry(line: int, text: str) -> Entry:
    found = _TOKEN.finditer(text)
    tokens = [each.group() if each.group(1) is None else each.group(1).replace("\\]", "]") for each in found]
    kind, control, module = [*tokens, "", "", ""][:3]
    if kind.lower() == INCLUDE_ALL:
        return Entry(line, INCLUDE_ALL, "", control, ())
    return Entry(line, re.sub(r"\A-", "", kind.lower()), control, module, tuple(tokens[3:]), kind.startswith("-"))


def consulted(entry: Entry) -> List[str]:
    """The files by which a line's module decides. A directory ends in a slash, and stands for its *.conf."""
    module = entry.module.rpartition("/")[2]
    named = entry.option("accessfile") or entry.option("file") or entry.option("conffile") or ""
    if module in _CONSULT_NAMED and named.startswith("/"):
        return [named]
    return list(_USUALLY_CONSULTED.get(module, ()))


def paths_of(name: str) -> List[str]:
    """Where a service or an include is looked for, in order."""
    return [name] if name.startswith("/") else [directory + "/" + name for directory in DIRECTORIES]
