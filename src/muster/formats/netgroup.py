"""/etc/netgroup, as glibc reads it. A directory's netgroups list their members in the same way."""

import re
from typing import Dict, NamedTuple, Tuple

from . import lines

PATH = "/etc/netgroup"

_MEMBER = re.compile(r"\s*(?:\(([^,]*),([^,]*),([^)]*)\)|([^\s(]\S*))")


class Triple(NamedTuple):
    """An empty field matches anything."""

    host: str
    user: str
    domain: str


class Netgroup(NamedTuple):
    triples: Tuple[Triple, ...]
    netgroups: Tuple[str, ...]


def parse(data: bytes) -> Dict[str, Netgroup]:
    """A name starts in the first column, and the first line for a name wins."""
    found: Dict[str, Netgroup] = {}
    for line in lines.decode(data).replace("\\\n", " ").split("\n"):
        match = re.match(r"(\S+)(.*)", line)
        if match:
            found.setdefault(match.group(1), members(match.group(2)))
    return found


def members(text: str) -> Netgroup:
    """A malformed triple ends the list."""
    triples, netgroups = [], []
    match = _MEMBER.match(text)
    while match:
        if match.group(4):
            netgroups.append(match.group(4))
        else:
            triples.append(Triple(*("".join(each.split()[:1]) for each in match.group(1, 2, 3))))
        match = _MEMBER.match(text, match.end())
    return Netgroup(tuple(triples), tuple(netgroups))
