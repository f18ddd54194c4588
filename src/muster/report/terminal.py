"""Text that is safe to print, and host lists that are short enough to read."""

import re
from collections.abc import Iterable

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet

from muster.node import secrets

_LONGEST_LINE = 2000


def printable(text: str) -> str:
    """One line, with escapes in place of whatever a terminal would obey or hide."""
    text = secrets.PATTERN.sub("<secret>", text)
    if len(text) > _LONGEST_LINE:
        text = text[:_LONGEST_LINE] + "..."
    return "".join(each if each.isprintable() or each == "\t" else _escape(each) for each in text)


def _escape(character: str) -> str:
    is_raw_byte = "\udc80" <= character <= "\udcff"
    return f"\\x{ord(character) - 0xDC00:02x}" if is_raw_byte else ascii(character)[1:-1]


def fold(hosts: Iterable[str]) -> str:
    """node01 and node02 give node[01-02]. A name that NodeSet would take for a pattern is left as it is."""
    names = set(hosts)
    plain = {
        name for name in names if re.fullmatch(r"[A-Za-z][\w.-]*", name, re.ASCII) and not re.search(r"\d{9}", name)
    }
    folded = [str(NodeSet.fromlist(sorted(plain), resolver=RESOLVER_NOGROUP))] if plain else []
    return ",".join([*folded, *sorted(names - plain)])


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def span(seconds: float) -> str:
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    name, length = next(((name, length) for name, length in units if seconds >= 2 * length), ("second", 1))
    return count(max(0, round(seconds / length)), name)
