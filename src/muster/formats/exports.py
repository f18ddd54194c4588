"""/etc/exports: which clients may write to an NFS share."""

from typing import List, NamedTuple

from . import lines
from .lines import Line
from .mounts import normal


class Export(NamedTuple):
    line: int
    path: str
    client: str
    is_writable: bool


class Exports(NamedTuple):
    lines: List[Line]
    entries: List[Export]


def parse(data: bytes) -> Exports:
    all_lines = lines.split(data)
    entries = []
    path, default = "", False
    for line in all_lines:
        for word in lines.uncommented_words(line.text.rstrip(lines.BLANKS).rstrip("\\")):
            if not path:
                path, default = normal(word.strip('"')), False
            elif word.startswith("-"):
                default = _is_writable(word[1:], default)
            else:
                # In `host (rw)`, the host gets the default, and the options are for everyone else.
                client, _, options = word.partition("(")
                entries.append(Export(line.number, path, client or "*", _is_writable(options.rstrip(")"), default)))
        if not line.text.rstrip(lines.BLANKS).endswith("\\"):
            path = ""
    return Exports(all_lines, entries)


def _is_writable(options: str, default: bool) -> bool:
    modes = [option for option in options.split(",") if option in ("rw", "ro")]
    return modes[-1] == "rw" if modes else default
